"""A chat model words a verdict's explanation. The label is settled by then, and the wording must fit it."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from medverdict.domain.errors import ModelError
from medverdict.domain.labels import Label
from medverdict.domain.results import SubClaimResult, Verdict
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import RejectedError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt
from medverdict.models.chat.replies import is_refusal
from medverdict.models.protocols import Judge
from medverdict.text.numerals import numerals
from medverdict.text.terms import stems

_INSTRUCTIONS = """
A health claim has been checked, and its verdict is final. In two or three plain sentences, tell a lay reader
why it got that verdict. Use only the findings and quotes given. Do not dispute or soften the verdict, do not
call any part minor, and give no advice.
"""
_HEADLINES: dict[Label, str] = {
    "supported": "Supported.",
    "refuted": "Refuted.",
    "not_enough_information": "Not enough information.",
}
_SOFTENING = re.compile(
    r"\b(?:minor|trivial|negligible|technicality|unimportant|(?:mostly|largely|essentially|basically|broadly)"
    r" (?:true|right|correct|accurate|supported))\b|https?:|www\.",
    re.IGNORECASE,
)
_OF_THE_CLAIM = r"(?:^|\b(?:claim|verdict|overall|it|this)(?: is| was|[:,])(?: \w+ly| therefore)? )"
_CALLS_IT: dict[Label, re.Pattern[str]] = {
    "supported": re.compile(_OF_THE_CLAIM + r"(?:true|correct|right|accurate|supported|confirmed)\b", re.I),
    "refuted": re.compile(_OF_THE_CLAIM + r"(?:false|untrue|wrong|incorrect|refuted|not true)\b", re.I),
}
_USUAL_STEMS = frozenset(
    stems("claim study trial review evidence research find found show say report support refute part result")
)
_QUOTES_A_PART, _LONGEST = 2, 900
# The share of its words that must come from what it was given.
_GROUNDED = 0.6
_LIKELY = 0.5


class Explanation(BaseModel):
    explanation: str = Field(min_length=1)


async def reword(
    claim: str, verdict: Verdict, parts: Sequence[SubClaimResult], chat: Chat, judge: Judge
) -> str:
    """The local explanation where the model's can't be used."""
    data = {
        "claim": claim,
        "verdict": verdict.label,
        "why": verdict.explanation,
        "parts": list(map(_findings, parts)),
    }
    given = json.dumps(data, ensure_ascii=False)

    async def fitting(reply: Explanation) -> str:
        text = " ".join(reply.explanation.split())
        said, known = stems(text), {*stems(given), *_USUAL_STEMS}
        if is_refusal(text) or len(text) > _LONGEST or len(said) < 4:
            raise RejectedError("it is no short explanation")
        if not numerals(text) <= numerals(given) or sum(s in known for s in said) < _GROUNDED * len(said):
            raise RejectedError("it says what the findings do not")
        softens = any(found[0].lower() not in given.lower() for found in _SOFTENING.finditer(text))
        if softens or any(
            label != verdict.label and calls.search(text) for label, calls in _CALLS_IT.items()
        ):
            raise RejectedError("it disputes the verdict")
        (reads,) = await judge.judge([(text, claim)])
        if (verdict.label != "supported" and reads.supports > _LIKELY) or (
            verdict.label != "refuted" and reads.refutes > _LIKELY
        ):
            raise RejectedError("it reads as another verdict")
        return f"{_HEADLINES[verdict.label]} {text}"

    try:
        return await chat.ask_checked(Prompt(_INSTRUCTIONS, data), Explanation, fitting, max_tokens=220)
    except ModelError as error:
        note_fallback("explainer", error)
        return verdict.explanation


def _findings(part: SubClaimResult) -> dict[str, Any]:
    if part.verdict is None:
        return {"statement": part.text, "finding": "Not checked."}
    quotes = [evidence.quote[:400] for evidence in part.evidence[:_QUOTES_A_PART]]
    return {"statement": part.text, "finding": part.verdict.label, "quotes": quotes}
