"""Two runs side by side, on the claims that both have."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets.cases import LABELS
from medverdict.evaluation.metrics.bootstrap import paired_difference
from medverdict.evaluation.metrics.classification import accuracy
from medverdict.evaluation.predictions import Prediction
from medverdict.evaluation.scores import Block, macro_statistic, retrieval_measures

Rows = Sequence[Prediction]


def compare(baseline: Rows, candidate: Rows, stage: str) -> Block:
    earlier = {(row.id, row.claim, row.label): row for row in baseline}
    after = [row for row in candidate if (row.id, row.claim, row.label) in earlier]
    before = [earlier[row.id, row.claim, row.label] for row in after]
    if not after:
        raise BadInputError("The two runs have no claim in common.")
    pairs = list(zip(before, after, strict=True))
    moves = Counter((old.label, old.pair[1], new.pair[1]) for old, new in pairs if old.pair != new.pair)
    return {
        "claims": len(after),
        "only_in_baseline": len(baseline) - len(after),
        "only_in_candidate": len(candidate) - len(after),
        "differences": _differences(before, after, stage),
        "mended": [new.id for old, new in pairs if old.error_kind and not new.error_kind],
        "broken": [new.id for old, new in pairs if new.error_kind and not old.error_kind],
        "transitions": [
            {"label": label, "baseline": old, "candidate": new, "claims": count}
            for (label, old, new), count in moves.most_common()
        ],
    }


def _differences(before: Rows, after: Rows, stage: str) -> Block:
    if stage == "retrieval":
        old, new = ([retrieval_measures(row) for row in rows] for rows in (before, after))
        return {name: _difference([m[name] for m in old], [m[name] for m in new], fmean) for name in old[0]}

    def of(value: Callable[[Prediction], Any], statistic: Callable[[Sequence[Any]], float]) -> Block:
        return _difference([value(row) for row in before], [value(row) for row in after], statistic)

    if stage == "abstention":
        return {"still_decided": of(lambda row: row.error_kind is not None, fmean)}
    labels = [label for label in LABELS if any(row.label == label for row in after)]
    return {
        "accuracy": of(lambda row: row.pair, accuracy),
        "macro_f1": of(lambda row: row.pair, macro_statistic("f1", labels)),
        "coverage": of(lambda row: row.decided, fmean),
    }


def _difference(before: list[Any], after: list[Any], statistic: Callable[[Sequence[Any]], float]) -> Block:
    difference, p_value = paired_difference(before, after, statistic)
    return {
        "baseline": statistic(before),
        "candidate": statistic(after),
        "difference": difference._asdict(),
        "p_value": p_value,
    }
