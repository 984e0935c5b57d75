"""Plain rows of `claim`, `label` and, if they have it, `evidence`."""

from pathlib import Path
from typing import Any

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets.cases import Case, Dataset, read_label
from medverdict.evaluation.datasets.files import given_or_find, other_fields, read_json_lines

_LABEL_FIELDS = ("label", "verified_label", "expect")


def load(path: Path, split: str, setting: str) -> Dataset:
    rows = read_json_lines(given_or_find(path, "claims.jsonl"))
    return Dataset("jsonl", split, setting, [_case(row, str(n), setting) for n, row in enumerate(rows, 1)])


def _case(row: dict[str, Any], place: str, setting: str) -> Case:
    given = next((row[name] for name in _LABEL_FIELDS if row.get(name) not in (None, "", [])), None)
    if given is None:
        raise BadInputError("The row has no `label`.")
    label, *also_right = map(read_label, given if isinstance(given, list) else [given])
    evidence = row.get("evidence") if setting == "given" else None
    return Case(
        id=str(row.get("id", place)),
        claim=row["claim"],
        label=label,
        evidence=None
        if evidence is None
        else [
            Document(id=f"evidence-{n}", text=item)
            if isinstance(item, str)
            else Document.model_validate(item)
            for n, item in enumerate(evidence if isinstance(evidence, list) else [evidence], 1)
        ],
        also_right=tuple(also_right),
        fields=other_fields(row, "id", "claim", "evidence", *_LABEL_FIELDS),
    )
