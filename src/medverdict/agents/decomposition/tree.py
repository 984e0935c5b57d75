"""A claim as AND, OR and NOT over statements, before they have ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Operator = Literal["and", "or"]


@dataclass
class Statement:
    tokens: list[str]
    citations: list[str] = field(default_factory=list)


@dataclass
class Not:
    term: "Term"


@dataclass
class Group:
    operator: Operator
    terms: list["Term"]
    # Set on a doubtful split: the statement to fall back on unless the judge confirms the parts.
    whole: Statement | None = None


Term: TypeAlias = Statement | Not | Group


def statements(term: Term) -> Iterator[Statement]:
    if isinstance(term, Statement):
        yield term
    elif isinstance(term, Not):
        yield from statements(term.term)
    else:
        for inner in term.terms:
            yield from statements(inner)


def negated(term: Term) -> Term:
    return term.term if isinstance(term, Not) else Not(term)


@dataclass(frozen=True)
class Split:
    """One coordination taken apart. `denied` holds the places of the parts that the claim says are false."""

    operator: Operator
    parts: Sequence[list[str]]
    denied: frozenset[int] = frozenset()
    doubtful: bool = False
