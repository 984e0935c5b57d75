"""Scores the splitting of claims against cases that give the right parts, logic and kinds."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from medverdict.domain.claims import Kind
from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.logic import Logic, evaluate, ids_in, operator_and_terms
from medverdict.domain.results import Result
from medverdict.evaluation.datasets.files import given_or_find
from medverdict.evaluation.metrics.classification import scores_from_counts
from medverdict.evaluation.scores import Block, mean
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import read_rows
from medverdict.text.terms import stem, words

_ARTICLES = ("a", "an", "the")
_MOST_PARTS = 16


class Split(BaseModel):
    """The parts are s1, s2, ... in order."""

    parts: list[str]
    kinds: list[Kind]
    logic: Logic | None


class SplitCase(Split):
    id: str
    claim: str
    parts: list[str] = Field(min_length=1, max_length=_MOST_PARTS)
    # The kind of sentence, by which scores are grouped.
    kind: str = "all"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.kinds) != len(self.parts):
            raise ValueError("`kinds` needs one item for each of `parts`")
        if self.logic is not None and not _is_formula(self.logic, _ids(self)):
            raise ValueError(f"`logic` must join {', '.join(_ids(self))} with and, or and not")
        return self


class SplitPrediction(BaseModel):
    case: SplitCase
    predicted: Split | None
    error: ErrorInfo | None
    marks: dict[str, float]


def load_cases(path: Path) -> tuple[list[SplitCase], list[str]]:
    """The cases, and the place and problem of each row that is none."""
    cases, bad_rows = [], []
    for row in read_rows(given_or_find(path, "cases.jsonl"), ["claim"]):
        if isinstance(row, BadRecord):
            bad_rows.append(f"{row.place}: {row.message}.")
            continue
        parts = row.fields.get("parts")
        usual = {"kinds": ["verifiable"] * len(parts)} if isinstance(parts, list) else {}
        try:
            cases.append(
                SplitCase.model_validate(usual | row.fields | {"id": str(row.fields.get("id", row.place))})
            )
        except ValidationError as error:
            fault = error.errors()[0]
            bad_rows.append(": ".join([row.place, *map(str, fault["loc"][:1]), f"{fault['msg']}."]))
    if not cases:
        raise BadInputError(" ".join([f"{path} holds no decomposition cases.", *bad_rows[:1]]))
    return cases, bad_rows


def predict(case: SplitCase, result: Result) -> SplitPrediction:
    found = Split(
        parts=[part.text for part in result.subclaims],
        kinds=[part.kind for part in result.subclaims],
        logic=result.logic,
    )
    failed = result.status not in ("completed", "partial")
    marks = {name: 0.0 if failed else float(value) for name, value in _marks(case, found).items()}
    return SplitPrediction(case=case, predicted=None if failed else found, error=result.error, marks=marks)


def score(predictions: Sequence[SplitPrediction]) -> Block:
    totals = Counter(row.case.kind for row in predictions)
    right = Counter(row.case.kind for row in predictions if row.marks["all_right"])
    return {
        "claims": len(predictions),
        "failed": sum(row.predicted is None for row in predictions),
        "decomposition": {
            "scores": {name: mean([row.marks[name] for row in predictions]) for name in predictions[0].marks},
            "kinds": {kind: {"right": right[kind], "claims": totals[kind]} for kind in sorted(totals)},
        },
    }


def _marks(wanted: Split, found: Split) -> dict[str, float]:
    same_number = len(wanted.parts) == len(found.parts)
    same_words = list(map(_terms, wanted.parts)) == list(map(_terms, found.parts))
    same_kinds = wanted.kinds == found.kinds
    same_logic = same_number and _equivalent(wanted.logic, found.logic)
    overlaps = map(_overlap, wanted.parts, found.parts)
    return {
        "all_right": same_words and same_kinds and same_logic,
        "number_of_parts": same_number,
        "wording_of_parts": same_words,
        "word_overlap": sum(overlaps) / max(len(wanted.parts), len(found.parts)),
        "logic": same_logic,
        "kinds": same_kinds,
    }


def _terms(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in _ARTICLES]


def _overlap(wanted: str, found: str) -> float:
    gold, predicted = Counter(_terms(wanted)), Counter(_terms(found))
    return scores_from_counts((gold & predicted).total(), predicted.total(), gold.total()).f1


def _equivalent(one: Logic | None, other: Logic | None) -> bool:
    """Whether they have the same truth table, so that NOT (A OR B) equals NOT A AND NOT B."""
    if one is None or other is None:
        return one is other
    ids = sorted({*ids_in(one), *ids_in(other)})
    rows = (dict(zip(ids, values, strict=True)) for values in product((True, False), repeat=len(ids)))
    return all(evaluate(one, row) == evaluate(other, row) for row in rows)


def _ids(split: Split) -> list[str]:
    return [f"s{number}" for number in range(1, len(split.parts) + 1)]


def _is_formula(logic: Any, ids: Sequence[str]) -> bool:
    if not isinstance(logic, dict):
        return logic in ids
    if len(logic) != 1 or not ("not" in logic or isinstance(logic.get("and", logic.get("or")), list)):
        return False
    return all(_is_formula(term, ids) for term in operator_and_terms(logic)[1])
