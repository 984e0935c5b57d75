"""The words that decided a verdict: those of the claim, and of the study that counts most."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from medverdict.agents.veracity.candidates import Candidate, cue_spans, words_and_entities
from medverdict.agents.veracity.checks import find_caveats
from medverdict.agents.veracity.masking import Assessor, Effect, effect_on, mask, promise, strongest
from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.domain.results import DecidingWord, Evidence
from medverdict.models.chat.errors import ChatError
from medverdict.settings.pipeline import RefinementSettings


class _Place(NamedTuple):
    word: Candidate
    # None: in the sub-claim.
    evidence_index: int | None

    def overlaps(self, other: "_Place") -> bool:
        touches = self.word.start < other.word.end and other.word.start < self.word.end
        return touches and self.evidence_index == other.evidence_index


async def find_deciding_words(
    wording: Wording,
    reading: Reading,
    evidence: Sequence[Evidence],
    assessor: Assessor,
    settings: RefinementSettings,
    *,
    checking: bool,
) -> list[DecidingWord]:
    places = (await asyncio.to_thread(_places, wording.text, reading, evidence))[: settings.max_candidates]
    premise, claim = reading.premise, reading.hypothesis
    pairs = [
        (premise, mask(claim, word.text)) if index is None else (mask(premise, word.text), claim)
        for word, index in places
    ]
    (before,) = await assessor.assess([(premise, claim)])
    if before.chances is None:
        raise ChatError("The chat model gives no log-probabilities.", code="no_log_probabilities")
    masked = zip(places, await assessor.assess(pairs), strict=True)
    effects = {place: effect_on(before.label, before, after) for place, after in masked}
    if checking:
        # Code, not the judge, compares figures: a word also decides where the checks turn on it.
        for place, lifts in (await asyncio.to_thread(_turning_checks, wording, reading, places)).items():
            effects[place] = Effect(
                True, round(before.chances[before.label], 4) if lifts else effects[place].drop
            )
    kept: list[_Place] = []
    for place in strongest(effects, settings):
        kept += [place] * (not any(map(place.overlaps, kept)))
    return [
        DecidingWord(
            text=place.word.text,
            start=place.word.start,
            end=place.word.end,
            evidence_index=place.evidence_index,
            **effects[place]._asdict(),
        )
        for place in kept[: settings.top_k]
    ]


def _places(claim: str, reading: Reading, evidence: Sequence[Evidence]) -> list[_Place]:
    """Each candidate at its first mention, the most promising first."""
    texts: list[tuple[str, int, int | None]] = [
        (quote.quote, quote.start, index)
        for index, quote in enumerate(evidence)
        if quote.document == reading.document.id
    ]
    first: dict[tuple[str, bool], _Place] = {}
    for text, offset, index in [*texts, (claim, 0, None)]:
        for word in [*cue_spans(text), *words_and_entities(text)]:
            moved = word._replace(start=word.start + offset, end=word.end + offset)
            first.setdefault((word.text.lower(), index is None), _Place(moved, index))
    return sorted(first.values(), key=lambda place: promise(place.word, claim))


def _turning_checks(wording: Wording, reading: Reading, places: Sequence[_Place]) -> dict[_Place, bool]:
    """Where masking changes the checks' outcome, and whether it lifts a finding that overruled the judge."""

    def outcome(study: Reading) -> set[str]:
        unchecked = replace(study, caveats=[])
        return {c.effect for c in find_caveats(wording, unchecked) if c.effect not in ("note", "not_alone")}

    def without(words: str) -> Reading:
        quotes = [
            replace(
                quote,
                span=quote.span._replace(text=mask(quote.span.text, words)),
                passage=quote.passage.model_copy(update={"text": mask(quote.passage.text, words)}),
            )
            for quote in reading.quotes
        ]
        document = reading.document.model_copy(update={"text": mask(reading.document.text, words)})
        return replace(reading, document=document, quotes=quotes, premise=mask(reading.premise, words))

    whole = outcome(reading)
    masked = {
        place: outcome(without(place.word.text)) for place in places if place.evidence_index is not None
    }
    return {place: bool(whole - found) for place, found in masked.items() if found != whole}
