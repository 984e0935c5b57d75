"""Fit the weighing of studies on the Tune splits: python -m training.fit --data DIR."""

import argparse
import asyncio
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from medverdict.agents.veracity import calibration as shipped
from medverdict.agents.veracity.calibration import Calibration
from medverdict.agents.veracity.strength import strength_features, strength_of
from medverdict.agents.veracity.weighing import weigh
from medverdict.domain.logic import evaluate
from medverdict.domain.results import Label
from medverdict.settings import load_settings
from training.examples.base import STANCES
from training.tune_sets import TUNE_SETS, Checked, check_set

Sets = Mapping[str, list[Checked]]
# A set, the features of one of its examples, and whether the outcome came about.
Row = tuple[str, dict[str, float], bool]

# Each set's say. SciFact alone marks which study holds the evidence, and has all three labels.
SAY = {
    "scifact": 3.0,
    "scifact-uncited": 0.5,
    "scifact-abstracts": 1.0,
    "scifact-rationales": 0.5,
    "bioasq": 1.5,
    "healthfc-given": 1.0,
    "healthfc-open": 0.7,
    "med-evidence": 0.7,
    "healthver": 0.3,
    "pubmedqa": 0.3,
}
# What calling a refuted claim Supported costs, beyond being wrong.
WRONG_SUPPORT_COST = 0.5
GRID = {
    "counts_from": (0.25, 0.3),
    "decides_from": (0.3, 0.35, 0.4, 0.45, 0.5),
}
_LABELS: dict[bool | None, Label] = {True: "supported", False: "refuted", None: "not_enough_information"}


def fit_logistic(rows: Sequence[Row], sets: Sets) -> dict[str, float]:
    names = list(rows[0][1])
    model = LogisticRegression(C=1.0, max_iter=1000).fit(
        [[features[name] for name in names] for _, features, _ in rows],
        [outcome for _, _, outcome in rows],
        sample_weight=[100 * SAY[name] / len(sets[name]) for name, _, _ in rows],
    )
    weights = zip(["bias", *names], [model.intercept_[0], *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}


def single_parts(sets: Sets) -> Iterator[tuple[str, Checked, str]]:
    """The cases whose label is that of their one sub-claim."""
    for name, cases in sets.items():
        for checked in cases:
            if isinstance(part := checked.result.logic, str) and part in checked.readings:
                yield name, checked, part


def study_rows(sets: Sets) -> Iterator[Row]:
    for name, checked, part in single_parts(sets):
        gold = {document.id for document in checked.case.gold}
        for reading in checked.readings[part]:
            if not reading.has("indirect", "inconclusive"):
                agrees = reading.direction == STANCES[checked.case.label]
                right = agrees and (not gold or reading.document.id in gold)
                yield name, strength_features(reading), right


def with_strengths(checked: Checked, weights: dict[str, float]) -> Checked:
    readings = {
        part: [replace(one, strength=strength_of(one, weights)) for one in found]
        for part, found in checked.readings.items()
    }
    return replace(checked, readings=readings)


def label_of(checked: Checked, calibration: Calibration) -> Label:
    truth = {label: value for value, label in _LABELS.items()}
    values = {part: truth[weigh(found, calibration).label] for part, found in checked.readings.items()}
    return _LABELS[None if checked.result.logic is None else evaluate(checked.result.logic, values)]


def scores(cases: list[Checked], calibration: Calibration) -> tuple[float, float]:
    """Macro-F1, and the share of refuted claims called Supported."""
    gold, found = [c.case.label for c in cases], [label_of(c, calibration) for c in cases]
    refuted = [label == "supported" for label, right in zip(found, gold, strict=True) if right == "refuted"]
    macro_f1 = f1_score(gold, found, labels=sorted(set(gold)), average="macro", zero_division=0)
    return float(macro_f1), float(np.mean(refuted or [0]))


def merit(sets: Sets, calibration: Calibration) -> float:
    measured = {name: scores(cases, calibration) for name, cases in sets.items()}
    return sum(SAY[name] * (f1 - WRONG_SUPPORT_COST * wrong) for name, (f1, wrong) in measured.items())


def fit(sets: Sets, start: Calibration) -> tuple[Calibration, Sets]:
    strength = fit_logistic(list(study_rows(sets)), sets)
    sets = {name: [with_strengths(checked, strength) for checked in cases] for name, cases in sets.items()}
    candidates = [
        start.model_copy(update={"strength": strength, **dict(zip(GRID, values, strict=True))})
        for values in itertools.product(*GRID.values())
    ]
    best = max((c for c in candidates if c.counts_from < c.decides_from), key=lambda c: merit(sets, c))
    # The confidence gates Supported, so it is fitted on the verdicts that pass without it.
    ungated = best.model_copy(update={"decided": {"bias": 1.0}})
    rows: dict[str, list[Row]] = {"decided": [], "undecided": []}
    for name, checked, part in single_parts(sets):
        weighing = weigh(checked.readings[part], ungated)
        # A set that lacks a label cannot tell how often that label is right.
        if len({other.case.label for other in sets[name]}) == 3 or (name == "bioasq" and not weighing.reason):
            outcome = weighing.label == checked.case.label
            rows["undecided" if weighing.reason else "decided"].append((name, weighing.features, outcome))
    return best.model_copy(update={kind: fit_logistic(found, sets) for kind, found in rows.items()}), sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the data sets")
    parser.add_argument("--work", type=Path, default=Path("training/work"), help="holds the cache")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    checked = {
        name: asyncio.run(check_set(name, arguments.data, arguments.work, load_settings()))
        for name in TUNE_SETS
    }
    calibration, sets = fit(checked, shipped.shipped_calibration())
    shipped.PATH.write_text(calibration.model_dump_json(indent=2) + "\n", encoding="utf-8")
    for name, cases in sets.items():
        macro_f1, wrong = scores(cases, calibration)
        print(
            f"{name:16} {len(cases):4} cases, macro-F1 {macro_f1:.3f}, refuted called Supported {wrong:.1%}"
        )


if __name__ == "__main__":
    main()
