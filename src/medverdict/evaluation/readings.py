"""A result's quotes and documents, restated in a benchmark's terms."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from medverdict.domain.logic import denials, evaluate
from medverdict.domain.results import Evidence, Result
from medverdict.evaluation.datasets.cases import REFUTED, SUPPORTED
from medverdict.evaluation.metrics.scifact import Reading


def ranked_documents(result: Result) -> list[str]:
    """What retrieval chose, best first. The parts of a compound claim take turns."""
    turns = chain.from_iterable(zip_longest(*(part.retrieved for part in result.subclaims)))
    return list(dict.fromkeys(id_ for id_ in turns if id_ is not None))


def read_documents(result: Result, sentences: Mapping[str, Sequence[str]]) -> dict[str, Reading]:
    """What each document with a stance says about the whole claim, and in which of its `sentences`."""
    if result.logic is None:
        return {}
    negated = denials(result.logic)
    quotes: dict[str, list[tuple[str, Evidence]]] = {}
    for part in result.subclaims:
        for quote in part.evidence:
            if quote.stance != "neutral" and part.id in negated:
                quotes.setdefault(quote.document, []).append((part.id, quote))

    readings = {}
    for document, found in quotes.items():
        found.sort(key=lambda item: -item[1].probability)
        values = {part: quote.stance == "supports" for part, quote in reversed(found)}
        value = evaluate(result.logic, values)
        if value is None:  # it speaks to some parts only: its strongest quote decides
            strongest = found[0][0]
            value = values[strongest] != negated[strongest]
        indices = (sentence_indices(quote, sentences.get(document, [])) for _, quote in found)
        readings[document] = Reading(SUPPORTED if value else REFUTED, list(dict.fromkeys(chain(*indices))))
    return readings


def sentence_indices(quote: Evidence, sentences: Sequence[str]) -> list[int]:
    """The sentences that share at least half of their own or of the quote's characters with it.

    The publisher's sentence boundaries may differ from ours. A quoted title matches none.
    """
    text = " ".join(sentences)
    at = text.find(quote.passage)
    start = at + quote.start if at >= 0 else text.find(quote.quote)
    if start < 0:
        return [index for index, sentence in enumerate(sentences) if sentence and sentence in quote.quote]
    end = start + len(quote.quote)
    indices, position = [], 0
    for index, sentence in enumerate(sentences):
        overlap = min(end, position + len(sentence)) - max(start, position)
        if overlap > 0 and 2 * overlap >= min(len(sentence), len(quote.quote)):
            indices.append(index)
        position += len(sentence) + 1
    return indices
