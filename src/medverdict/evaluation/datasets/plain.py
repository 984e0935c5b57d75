"""Plain rows of `claim`, `label` and, if they have it, `evidence`."""

from pathlib import Path

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import parse_request
from medverdict.evaluation.datasets.cases import Case, Dataset, read_label
from medverdict.evaluation.datasets.files import given_or_find, other_fields
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import Row, read_rows

_LABEL_FIELDS = ("expect", "verified_label", "label")


def load(path: Path, split: str, setting: str) -> Dataset:
    cases, bad_rows = [], []
    for row in read_rows(given_or_find(path, "claims.jsonl"), ("claim", "evidence", *_LABEL_FIELDS)):
        if isinstance(row, BadRecord):
            bad_rows.append(f"{row.place}: {row.message}.")
            continue
        try:
            cases.append(_case(row, setting))
        except BadInputError as error:
            bad_rows.append(f"{row.place}: {error}")
    return Dataset("jsonl", split, setting, cases, bad_rows=bad_rows)


def _case(row: Row, setting: str) -> Case:
    fields = row.fields
    label_field = next((name for name in _LABEL_FIELDS if fields.get(name) not in (None, "", [])), None)
    if label_field is None:
        raise BadInputError("The row has no `label`.")
    given = fields[label_field]
    labels = [read_label(item) for item in (given if isinstance(given, list) else [given])]
    evidence = fields.get("evidence") if setting == "given" else None
    request = parse_request({"claim": fields.get("claim"), "evidence": evidence or None})
    return Case(
        id=row.place if fields.get("id") is None else str(fields["id"]),
        claim=request.claim,
        label=labels[0],
        # Empty evidence stays empty: its check fails and counts as wrong, and nothing is searched.
        evidence=None if evidence is None else request.evidence or [],
        expect=tuple(labels) if label_field == "expect" or len(labels) > 1 else (),
        fields=other_fields(fields, "id", "claim", "evidence", label_field),
    )
