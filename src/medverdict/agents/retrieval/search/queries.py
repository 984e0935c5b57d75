"""The query writer: a sub-claim's key terms, from the strictest query to the loosest."""

import re
from dataclasses import replace
from itertools import chain

from medverdict.domain.claims import SubClaim
from medverdict.domain.requests import Options
from medverdict.sources.base import Query
from medverdict.text.synonyms import concepts, is_known
from medverdict.text.terms import STOPWORDS, stem, word_set, words

Concept = tuple[str, ...]

_MOST_CONCEPTS = 8
_MOST_REQUIRED = 4
_MOST_SYNONYMS = 6
# Names of genes, compounds and trials: a digit beside letters, or a capital after the first letter.
_CODE = re.compile(r"[^\W\d]-?\d|\d-?[^\W\d]|\w[A-Z]|[α-ω]")
# Words that a paper on the topic may well not use, or that nearly every paper does.
_VAGUE = frozenset(
    map(
        stem,
        word_set("""
        ability absence access accumulation action activate activation activity acute addition administration
        adult age aged amount analysis animal appear approach area availability average base based body case
        capacity care cell cellular chronic clinical common complex component concentration condition consume
        consumption contain content control country critical current daily data day deficiency defect degree
        detect determine develop development disease disorder dose drink drinking drug duration early eat
        eating elderly enzyme event experience exposure express expression factor feature form formation
        frequency frequent function future gene general group grow growth health healthy hour human identify
        illness incidence include individual infection intake interaction intervention large late later level
        life live living long loss main maintain management measure mechanism medical men method model
        moderate molecule month mouse mice multiple mutation natural need new normal number old older onset
        outcome overall part participant pathway patient pattern performance period population potential
        practice presence present prevalence primary problem process production program progression proportion
        protein quality range rapid rate ratio receive recent receptor regular remain report response routine
        score secondary setting severe severity short signal signaling single site size small specific stage
        standard state status structure subject success suffer support symptom system target term test
        therapy time tissue total treatment trial type value variant week women world year young children
        achieve additional agent carry consist drive exert permit possess predominant property
        reach represent respond serve spread tend
        """),
    )
)


def write_query(subclaim: SubClaim, options: Options, limit: int) -> Query:
    """All of a sub-claim's key concepts, the most telling first. None says which way the effect goes."""
    found = concepts(subclaim.text) or concepts(subclaim.search_query)
    found = found or [(word,) for word in words(subclaim.text) if word not in STOPWORDS]
    ranked = sorted(found, key=_how_telling, reverse=True)  # stable, so the subject wins a tie
    return Query(
        text=subclaim.text,
        concepts=tuple(concept[:_MOST_SYNONYMS] for concept in ranked[:_MOST_CONCEPTS]),
        limit=limit,
        published_before=options.published_before,
        published_after=options.published_after,
    )


def loosening_steps(query: Query) -> list[Query]:
    """Queries for a service that ANDs its terms, each asking for less than the one before."""
    every = query.concepts
    key = tuple(concept for concept in every if _how_telling(concept)) or every
    if len(key) == 1:
        key = every[:2]
    steps = [key[:_MOST_REQUIRED], key[:3]]
    if len(every) > 2:
        # The most telling concept with any of the others, and then either of the first two with any.
        steps += [key[:2], (every[0], _any_of(every[1:])), (_any_of(every[:2]), _any_of(every[2:]))]
    else:
        steps.append(every[:1])
    return [replace(query, concepts=step) for step in dict.fromkeys(steps)]


def _any_of(alternatives: tuple[Concept, ...]) -> Concept:
    return tuple(chain.from_iterable(concept[:3] for concept in alternatives))


def _how_telling(concept: Concept) -> int:
    """A guess at how rare and how central a concept is, from its form alone. 0 is vague."""
    name = concept[0]
    if all(stem(word) in _VAGUE for word in words(name)) and not (" " in name and is_known(name)):
        return 0
    return 2 if _CODE.search(name) else 1
