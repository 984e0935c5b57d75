"""Which output of an NLI model means what."""

import re
from collections.abc import Mapping

from medverdict.domain.errors import ModelError
from medverdict.domain.results import Stance

_NAMES: dict[Stance, set[str]] = {
    "supports": {"entailment", "entails", "support", "supports", "supported"},
    "neutral": {"neutral", "nei", "noinfo", "not_enough_info", "not_enough_information"},
    "refutes": {"contradiction", "contradict", "contradicts", "refute", "refutes", "refuted"},
}


def entailment_column(id2label: Mapping[int, str]) -> int | None:
    """Of a model whose only other label is "not entailment"; None for any other model."""
    columns = {re.sub(r"[ -]", "_", label.lower()): int(column) for column, label in id2label.items()}
    is_binary = len(columns) == 2 and not {"not_entailment", "non_entailment"}.isdisjoint(columns)
    return columns.get("entailment") if is_binary else None


def stance_columns(id2label: Mapping[int, str], model_name: str) -> dict[Stance, int]:
    """Labels are matched whole, since "not_entailment" contains "entailment"."""
    columns = {
        stance: int(column)
        for stance, names in _NAMES.items()
        for column, label in id2label.items()
        if label.lower().replace(" ", "_") in names
    }
    if len(columns) != len(_NAMES) or len(id2label) != len(_NAMES):
        raise ModelError(
            f"{model_name} has the labels {', '.join(id2label.values())}, but the judge needs entailment, "
            "neutral and contradiction, or entailment and not_entailment. Set evaluation.veracity_model_name "
            "to an NLI model."
        )
    return columns
