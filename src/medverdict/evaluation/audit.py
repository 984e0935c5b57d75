"""Faults of the data itself, which limit what a score can mean."""

from collections.abc import Sequence
from typing import Any

from medverdict.evaluation.datasets import Case, Dataset


def repeated_rows(cases: Sequence[Case]) -> dict[str, list[list[str]]]:
    """Groups of ids with the same claim and evidence: `duplicates` share a label, `conflicts` do not."""
    groups: dict[tuple[str, ...], list[Case]] = {}
    for case in cases:
        # The same words from another kind of study may rightly have another label.
        evidence = sorted(_plain(item.model_dump_json(exclude={"id"})) for item in case.evidence or [])
        groups.setdefault((_plain(case.claim), *evidence), []).append(case)
    found: dict[str, list[list[str]]] = {"duplicates": [], "conflicts": []}
    for group in groups.values():
        if len(group) > 1:
            kind = "duplicates" if len({case.label for case in group}) == 1 else "conflicts"
            found[kind].append([case.id for case in group])
    return found


def count_years(dataset: Dataset, cases: Sequence[Case], cutoff_year: int, *, corpus: bool) -> dict[str, Any]:
    """How much of the given evidence, and of the corpus if it is searched, a cut-off can act on."""
    documents = [document for case in cases for document in case.evidence or []]
    documents += (dataset.corpus or []) if corpus else []
    years = [year for _, _, year in {(item.id, item.text, item.year) for item in documents}]
    return {
        "documents": len(years),
        "later": sum(year is not None and year > cutoff_year for year in years),
        "without_year": years.count(None),
    }


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".?! ")
