"""Query syntax that the services share. A user's text only ever becomes plain words."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta

from medverdict.sources.base import Query

_GREEK = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "ω": "omega"}
    | dict.fromkeys("‐‑–", "-")
    | {"’": "'"}
)
_WORD = re.compile(r"[^\W_]+(?:[-.'][^\W_]+)*")
_OPERATORS = frozenset({"and", "or", "not", "andnot"})


def plain_term(text: str) -> str:
    """Lower-case words with no operator, bracket, quote, wildcard or field name left in them."""
    text = unicodedata.normalize("NFKC", text).lower().translate(_GREEK)
    return " ".join(word for word in _WORD.findall(text) if word not in _OPERATORS)


def quoted(term: str) -> str:
    return term if term.isalnum() else f'"{term}"'


def boolean_query(query: Query, write: Callable[[str], str]) -> str:
    """`(a OR b) AND (c)`, with each term as `write` gives it. Empty where there is nothing to search for."""
    groups = []
    for concept in query.concepts:
        if terms := dict.fromkeys(filter(None, map(plain_term, concept))):
            groups.append(f"({' OR '.join(map(write, terms))})")
    return " AND ".join(groups)


def date_range(query: Query) -> tuple[date, date] | None:
    """The first and last day asked for, both inclusive. Services want both ends or neither."""
    if query.published_after is None and query.published_before is None:
        return None
    first, last, day = date(1600, 1, 1), date(2999, 12, 31), timedelta(days=1)
    start = min(max(query.published_after, first), last) + day if query.published_after else first
    end = min(max(query.published_before, first), last) - day if query.published_before else last
    return start, end
