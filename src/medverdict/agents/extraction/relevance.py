"""Finds the claims that have nothing to do with the question."""

from collections.abc import Sequence

import numpy as np

from medverdict.models.protocols import Embedder
from medverdict.text.terms import stem, stems, word_set
from medverdict.text.topic_words import EFFECT_VERBS

# Cosines under which a claim is unrelated to the question, and to every claim that is related to it.
_NEAR_QUESTION, _NEAR_CLAIM = 0.2, 0.4
_LINKS_NOTHING = frozenset(
    map(
        stem,
        EFFECT_VERBS
        | word_set("risk prevent cure treat use take people good best know tell explain please need thing"),
    )
)


async def find_irrelevant(claims: Sequence[str], question: str, embedder: Embedder) -> set[int]:
    """The places of claims that share neither a word nor a meaning with the question or its answer."""
    topics = [set(stems(claim)) - _LINKS_NOTHING for claim in claims]
    asked = set(stems(question)) - _LINKS_NOTHING
    related = {place for place, topic in enumerate(topics) if topic & asked}
    if not asked or len(_with_linked(related, topics)) == len(claims):
        return set()
    vectors = await embedder.embed_documents([("", text) for text in (question, *claims)])
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    related |= {int(place) for place in np.flatnonzero(vectors[1:] @ vectors[0] >= _NEAR_QUESTION)}
    # If nothing is related, the question was too vague to go by.
    if not (related := _with_linked(related, topics)):
        return set()
    nearest = (vectors[1:] @ vectors[1:][sorted(related)].T).max(axis=1)
    return {place for place in range(len(claims)) if place not in related and nearest[place] < _NEAR_CLAIM}


def _with_linked(related: set[int], topics: Sequence[set[str]]) -> set[int]:
    spoken_of = set().union(*(topics[place] for place in related))
    return related | {place for place, topic in enumerate(topics) if topic & spoken_of}
