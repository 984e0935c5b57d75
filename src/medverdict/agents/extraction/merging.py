"""Merges claims that say the same thing. The test is strict: one wrongly merged goes unchecked."""

import re

from medverdict.domain.articles import ExtractedClaim
from medverdict.text.clauses import opening_length
from medverdict.text.terms import stem, word_set
from medverdict.text.tokens import expand_contractions, lowered

# A number with its sign and its point, a word, or a symbol that bears on meaning.
_TOKEN = re.compile(r"(?<!\w)[-−+]?\.?\d+(?:[.,·]\d+)*|\w+|[%<>≤≥=$€£/,+]")
_IDLE = word_set("a an the also do does your indeed really actually ,")
_SAME = {
    word: words[0]
    for words in map(
        str.split,
        (
            "reduc lower decreas cut",
            "increas rais",
            "risk chanc likelihood",
            "is are",
            "has have",
            "treat treatment",
        ),
    )
    for word in words
}


def merge_duplicates(claims: list[ExtractedClaim]) -> list[ExtractedClaim]:
    """The first wording of each claim, with every place where it occurs."""
    merged: dict[tuple[object, ...], ExtractedClaim] = {}
    for claim in claims:
        first = merged.setdefault(
            (claim.type == "attribution", *_meaning(claim.claim)), claim.model_copy(deep=True)
        )
        first.occurrences += [place for place in claim.occurrences if place not in first.occurrences]
    return list(merged.values())


def _meaning(claim: str) -> list[str]:
    """Every number, negation and hedge is kept, and so is the order: "A causes B" is not "B causes A"."""
    words = lowered(_TOKEN.findall(expand_contractions(claim)))
    opening = opening_length(words) if words else 0
    words = [word for word in [*words[opening:], *words[:opening]] if word not in _IDLE]
    for at, word in enumerate(words[:-3]):
        is_passive = word in ("is", "are") and words[at + 1].endswith("ed") and words[at + 2] == "by"
        if (
            is_passive
            and not re.match(r"\d|no$|only$", words[at + 3])
            and words[0] not in ("no", "all", "most", "some")
        ):
            words = [*words[at + 3 :], words[at + 1], *words[:at]]
            break
    stems = [stem(word) if word.isalpha() and len(word) > 3 else word for word in words]
    return [_SAME.get(word, word) for word in stems]
