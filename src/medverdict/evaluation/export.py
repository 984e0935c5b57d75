"""Any data set as plain JSONL, which `medverdict batch` and `medverdict eval jsonl` read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets import Case
from medverdict.evaluation.folder import write_lines


def export(cases: Sequence[Case], path: Path) -> None:
    if path.exists():
        raise BadInputError(f"{path} exists already. Remove it, or choose another name.")
    write_lines(path, map(_row, cases))


def _row(case: Case) -> dict[str, Any]:
    row: dict[str, Any] = {"id": case.id, "claim": case.claim}
    row |= {"expect": case.expect} if case.expect else {"label": case.label}
    if case.evidence is not None:
        row["evidence"] = [document.model_dump(exclude_defaults=True) for document in case.evidence]
    return row | {name: value for name, value in case.fields.items() if name not in row}
