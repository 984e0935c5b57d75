"""Says with a chat model which statements the literature can check."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from medverdict.agents.decomposition.classifier import (
    OFF_TOPIC,
    OPINION,
    Classification,
    LocalClassifier,
)
from medverdict.agents.decomposition.decomposer import MAX_PARTS
from medverdict.domain.claims import Kind
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import ChatError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt
from medverdict.text import topic_words as lists
from medverdict.text.terms import words
from medverdict.text.topics import forms, is_condition, is_medical

_INSTRUCTIONS = """
Give the kind of every statement, by its id. Whether it is true does not matter.
- verifiable: a statement of fact about health, medicine or biology, however absurd.
- non_verifiable: an opinion, a matter of taste, or no statement at all.
- out_of_domain: a statement of fact about something else.
"""
_EXAMPLE = (
    {"statements": {"1": "Garlic cures flu.", "2": "Garlic is delicious.", "3": "Rome is in Spain."}},
    {
        "kinds": [
            {"id": "1", "kind": "verifiable"},
            {"id": "2", "kind": "non_verifiable"},
            {"id": "3", "kind": "out_of_domain"},
        ]
    },
)
_UNSURE = Classification("out_of_domain", "The chat model found nothing here that a study could settle.")


class StatementKind(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    kind: Kind


class Kinds(BaseModel):
    kinds: list[StatementKind] = Field(max_length=MAX_PARTS + 1)


class ChatClassifier:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    async def classify(self, statements: Sequence[str]) -> list[Classification]:
        local = await LocalClassifier().classify(statements)
        numbered = {str(number): text for number, text in enumerate(statements, 1)}
        said: dict[str, Kind] = {}

        async def ask(ids: Sequence[str]) -> None:
            prompt = Prompt(_INSTRUCTIONS, {"statements": {id_: numbered[id_] for id_ in ids}}, [_EXAMPLE])
            reply = await self._chat.ask(prompt, Kinds, max_tokens=30 + 25 * len(ids))
            said.update({item.id: item.kind for item in reply.kinds if item.id in ids})

        try:
            missing = list(numbered)
            while missing:
                await self._chat.in_pieces(missing, ask, numbered.__getitem__)
                if said.keys().isdisjoint(missing):
                    raise ChatError(f"The chat model {self._chat.name} left out {len(missing)} of the parts.")
                missing = [id_ for id_ in missing if id_ not in said]
        except ChatError as error:
            note_fallback("classifier", error)
        return [_settle(numbered[id_], said.get(id_), own) for id_, own in zip(numbered, local, strict=True)]


def _settle(text: str, said: Kind | None, local: Classification) -> Classification:
    """An opinion leaves the logic, so a fact that passed for one would let half a claim decide the whole."""
    if said in (None, local.kind):
        return local
    if local.kind != "verifiable":
        # The rules guess at topics and tastes, but know a question or a greeting.
        return (
            Classification("verifiable") if said == "verifiable" and local in (OPINION, OFF_TOPIC) else local
        )
    found = words(text)
    if any(is_condition(word) or forms(word) & lists.EFFECT_VERBS for word in found):
        note_fallback("classifier", "The chat model would have set a health claim aside.", "It was checked.")
        return local
    if any(map(is_medical, found)):
        return local
    if said == "non_verifiable" and not lists.TASTE.isdisjoint(found):
        return OPINION
    return OFF_TOPIC if said == "out_of_domain" else _UNSURE
