"""Finds the words that a judgment hangs on, by masking each in turn and judging again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from medverdict.agents.veracity.candidates import Candidate
from medverdict.domain.labels import Label
from medverdict.models.protocols import Entailment, Judge
from medverdict.settings.pipeline import RefinementSettings
from medverdict.text.grammar_words import NEGATIONS
from medverdict.text.terms import stems

MASK = "[MASK]"
_SURE, _UNLIKELY = 0.98, 0.01
# In the order of `Entailment`.
_LABELS: tuple[Label, ...] = ("supported", "not_enough_information", "refuted")

Key = TypeVar("Key")


class Opinion(NamedTuple):
    label: Label
    # None where a server gives no log-probabilities.
    chances: Mapping[Label, float] | None


class Assessor(Protocol):
    async def assess(self, pairs: Sequence[tuple[str, str]]) -> list[Opinion]:
        """For each (evidence, claim)."""


class NliAssessor:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    async def assess(self, pairs: Sequence[tuple[str, str]]) -> list[Opinion]:
        rows = [dict(zip(_LABELS, found, strict=True)) for found in await self._judge.judge(pairs)]
        return [Opinion(max(row, key=row.__getitem__), row) for row in rows]


def firmly(label: Label) -> Entailment:
    """A chat model's chances are on no scale that the weighing was fitted for, so it gets only the label."""
    return Entailment(*(_SURE if label == other else _UNLIKELY for other in _LABELS))


class Effect(NamedTuple):
    flips: bool
    drop: float


def effect_on(label: Label, before: Opinion, after: Opinion) -> Effect:
    assert before.chances is not None
    drop = before.chances[label] - after.chances[label] if after.chances else 0.0
    return Effect(after.label != before.label, round(drop, 4))


def mask(text: str, words: str) -> str:
    """Every mention: with one left, the judge would lose nothing."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    return re.sub(rf"(?<!\w){pattern}(?!\w)", MASK, text, flags=re.IGNORECASE)


def promise(candidate: Candidate, claim: str) -> int:
    """Which to mask first, where there are too many: negations, then the claim's own words, then cues."""
    if candidate.kind == "negation" or candidate.text.lower() in NEGATIONS:
        return 0
    if not set(stems(claim)).isdisjoint(stems(candidate.text)):
        return 1
    return 2 if candidate.kind != "word" else 3


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    first: dict[str, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.text.lower(), candidate)
    return list(first.values())


def strongest(effects: Mapping[Key, Effect], settings: RefinementSettings) -> list[Key]:
    """Those that flip the label or lower its confidence by the threshold, the strongest first."""
    kept = [key for key, effect in effects.items() if effect.flips or effect.drop >= settings.threshold]
    return sorted(kept, key=lambda key: (not effects[key].flips, -round(effects[key].drop, 2)))
