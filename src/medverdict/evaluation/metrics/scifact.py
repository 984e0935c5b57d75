"""SciFact's official abstract-level and sentence-level scores (Wadden et al. 2020)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from medverdict.evaluation.datasets.cases import GoldDocument
from medverdict.evaluation.metrics.classification import Scores, scores_from_counts

_MOST_RATIONALE_SENTENCES = 3


class Reading(NamedTuple):
    """The non-neutral label given to one abstract, and the sentences chosen for it, best first."""

    label: str
    sentences: list[int]


class Counts(NamedTuple):
    correct: int
    predicted: int
    gold: int


def claim_counts(gold: Sequence[GoldDocument], readings: Mapping[str, Reading]) -> dict[str, Counts]:
    """What one claim adds to each score."""
    found = [(document, readings[document.id]) for document in gold if document.id in readings]
    labelled = [(document, reading) for document, reading in found if document.label == reading.label]
    abstracts = (len(readings), len(gold))
    sentences = (
        sum(len(reading.sentences) for reading in readings.values()),
        sum(len(rationale) for document in gold for rationale in document.rationales),
    )
    return {
        "abstract_label_only": Counts(len(labelled), *abstracts),
        "abstract_rationalized": Counts(sum(_is_rationalized(*pair) for pair in labelled), *abstracts),
        "sentence_selection": Counts(sum(_credited_sentences(*pair) for pair in found), *sentences),
        "sentence_label": Counts(sum(_credited_sentences(*pair) for pair in labelled), *sentences),
    }


def pooled(counts: Sequence[Counts]) -> Scores:
    return scores_from_counts(*map(sum, zip(*counts, strict=True)))


def _is_rationalized(document: GoldDocument, reading: Reading) -> bool:
    first = set(reading.sentences[:_MOST_RATIONALE_SENTENCES])
    return any(first.issuperset(rationale) for rationale in document.rationales)


def _credited_sentences(document: GoldDocument, reading: Reading) -> int:
    """A sentence counts only if its whole rationale was chosen."""
    chosen = set(reading.sentences)
    return len({index for found in document.rationales if chosen.issuperset(found) for index in found})
