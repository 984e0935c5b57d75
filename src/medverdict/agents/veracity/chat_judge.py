"""A chat model as the judge of one study. It reads the study's quotes, as the NLI model would."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field, field_validator

from medverdict.agents.veracity.masking import Opinion
from medverdict.domain.labels import Label
from medverdict.models.chat.client import Chat, Request, together
from medverdict.models.chat.errors import RejectedError
from medverdict.models.chat.prompts import Prompt, schema_of
from medverdict.models.chat.replies import Completion, chances_of, is_refusal, read_object

_JUDGE = """
Say what the evidence shows about the claim. Use the evidence alone, and none of your own knowledge.
- supported: the evidence states or implies the claim.
- refuted: the evidence states or implies the opposite, or found no such effect.
- not_enough_information: the evidence is about something else, or does not say.
"""
_REVISE = """
You answered this before. Weigh the `critique` or the `deciding_words` (the words of the evidence on which
your answer hung), and give your final label. Keep the earlier one if it is right.
"""
_EXAMPLES = [
    ({"evidence": evidence, "claim": "Zinc shortens colds."}, {"label": label})
    for evidence, label in (
        ("Colds lasted as long with zinc as with placebo.", "refuted"),
        ("Colds ended two days sooner with zinc.", "supported"),
        ("Zinc often left a bad taste.", "not_enough_information"),
    )
]
_CRITIQUES = {
    "basic": "Criticise the answer: what might be wrong with it?",
    "evidence": "Check the answer against the evidence: quote the words that agree with it or contradict it.",
    "contrast": "Say what smallest change to the evidence would flip the answer, and whether the evidence "
    "already reads that way.",
}
_SPELLINGS: dict[Label, tuple[str, ...]] = {
    "supported": ("supported", "supports", "support"),
    "refuted": ("refuted", "refutes", "refute"),
    "not_enough_information": ("not_enough_information", "not_enough_info", "nei", "neutral"),
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings}
# A sentence that only holds a label, such as "This is not supported", is no answer.
_BARE_LABEL = re.compile(r"\W*(?:(?:label|answer|verdict)\W*:\W*)?([a-z _-]+?)[\s.*\"'`]*", re.IGNORECASE)
_LONGEST_CRITIQUE = 800


def _spelled(text: str) -> str:
    return re.sub(r"[ -]", "_", text.strip().lower())


class Answer(BaseModel):
    label: Label

    @field_validator("label", mode="before")
    @classmethod
    def _read_spelling(cls, label: Any) -> Any:
        return _LABELS.get(_spelled(label), label) if isinstance(label, str) else label


class Critique(BaseModel):
    critique: str = Field(min_length=1)


class ChatJudge:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    @property
    def name(self) -> str:
        return self._chat.name

    async def assess(self, pairs: Sequence[tuple[str, str]]) -> list[Opinion]:
        prompts = [Prompt(_JUDGE, {"evidence": text, "claim": claim}, _EXAMPLES) for text, claim in pairs]
        return await together([self._label(prompt) for prompt in prompts])

    async def criticise(self, evidence: str, claim: str, label: Label, strategy: str) -> str:
        async def usable(reply: Critique) -> str:
            if is_refusal(reply.critique):
                raise RejectedError("it is no critique")
            return reply.critique[:_LONGEST_CRITIQUE]

        task = (
            f"You labelled what the evidence shows about a claim. {_CRITIQUES[strategy]} Use two sentences."
        )
        prompt = Prompt(task, {"evidence": evidence, "claim": claim, "answer": label})
        return await self._chat.ask_checked(prompt, Critique, usable, max_tokens=200)

    async def revise(self, evidence: str, claim: str, label: Label, feedback: Mapping[str, Any]) -> Opinion:
        data = {"evidence": evidence, "claim": claim, "earlier_answer": label, **feedback}
        return await self._label(Prompt(_JUDGE + _REVISE.lstrip(), data, _EXAMPLES))

    async def _label(self, prompt: Prompt) -> Opinion:
        request = Request((), Answer.__name__, schema_of(Answer), max_tokens=32, logprobs=True)
        return await self._chat.converse(prompt, request, _read_opinion)


async def _read_opinion(said: Completion) -> Opinion:
    bare = _BARE_LABEL.fullmatch(said.answer)
    label = _LABELS.get(_spelled(bare[1])) if bare else None
    label = label or read_object(said.answer, Answer).label
    written = "|".join(spelling.replace("_", "[ _-]") for spelling in _SPELLINGS[label])
    return Opinion(label, chances_of(said.tokens, written, label, list(_SPELLINGS)))
