"""The fitted numbers of the weighing. `training/fit.py` writes them from the Tune splits."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import BaseModel

PATH = Path(__file__).with_name("calibration.json")


class Calibration(BaseModel):
    # Logistic regressions, as a weight for each named feature.
    # The chance that a study bears on the claim and points the way it seems to.
    strength: dict[str, float]
    # The chance that a Supported or Refuted is right, and that a Not Enough Information is.
    decided: dict[str, float]
    undecided: dict[str, float]
    # The strength from which a study takes a side.
    counts_from: float
    # The joint strength from which a side can decide.
    decides_from: float


@cache
def shipped_calibration() -> Calibration:
    return Calibration.model_validate_json(PATH.read_text(encoding="utf-8"))


def logistic(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in features.items())
    return 1 / (1 + math.exp(-total))


def logit(chance: float) -> float:
    chance = min(max(chance, 0.005), 0.995)
    return math.log(chance / (1 - chance))
