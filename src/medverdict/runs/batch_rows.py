"""The rows of a batch, and the hash by which a later batch knows each one again."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.requests import CheckRequest, Options, parse_request
from medverdict.formats.files import reading
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import Row, read_rows
from medverdict.runs.weights import weights_fingerprint
from medverdict.settings import Settings

CLAIM_COLUMNS = ("claim", "claims", "statement", "question", "text")


@dataclass(frozen=True)
class BatchRow:
    id: str | int
    place: str
    claim: str
    request: CheckRequest | ErrorInfo
    label: str | None = None
    hash: str = ""


def read_batch(path: Path, settings: Settings, options: Options) -> list[BatchRow]:
    """Every row, bad ones too. One without an id is known by its number among the rows."""
    given, searched = _settings_keys(settings)
    rows = []
    for number, row in enumerate(read_rows(path, CLAIM_COLUMNS), 1):
        if isinstance(row, BadRecord):
            rows.append(BatchRow(number, row.place, "", BadInputError(row.message).info))
        else:
            rows.append(_read_row(row, number, options, given, searched))
    if not rows:
        raise BadInputError(f"{path} holds no claims.")
    return rows


def _read_row(row: Row, number: int, options: Options, given: str, searched: str) -> BatchRow:
    fields = row.fields
    claim = next((fields[name] for name in CLAIM_COLUMNS if name in fields), None)
    row_id = fields.get("id", fields.get("_id"))
    if row_id is None or row_id == "":
        row_id = number
    elif not isinstance(row_id, int):
        row_id = _writable(row_id)
    label = None if fields.get("label") is None else _writable(fields["label"])
    own_options = _from_cell(fields.get("options")) or {}
    if isinstance(own_options, Mapping):
        own_options = {**options.model_dump(), **own_options}
    try:
        request = parse_request({"claim": claim, "evidence": _evidence(fields), "options": own_options})
    except BadInputError as error:
        return BatchRow(row_id, row.place, _writable(claim or ""), error.info, label)
    key = request.model_dump_json() + (given if request.evidence else searched)
    return BatchRow(
        row_id, row.place, request.claim, request, label, hashlib.sha256(key.encode()).hexdigest()[:24]
    )


def _evidence(fields: Mapping[str, Any]) -> Any:
    evidence = _from_cell(fields.get("evidence"))
    # In SciFact's claim files this field maps paper ids to their annotations, and holds no text.
    is_annotation = isinstance(evidence, Mapping) and all(
        name.isdigit() and isinstance(value, list) for name, value in evidence.items()
    )
    return None if is_annotation else evidence


def _from_cell(value: Any) -> Any:
    """A table's cell may hold a list or an object as JSON."""
    if isinstance(value, str) and value.startswith(('["', "[{", '{"', "[]", "{}")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _writable(value: object) -> str:
    return str(value).encode("utf-8", "replace").decode()


def _settings_keys(settings: Settings) -> tuple[str, str]:
    """What decides a verdict beside the row: where it gives its evidence, and where evidence is sought."""
    given = f"{version('medverdict')} {settings.settings_hash} {weights_fingerprint()}"
    remote = "offline"
    if not settings.offline:
        remote = (
            f"{settings.sources.model_dump_json()} {bool(settings.tavily_api_key)} {bool(settings.jina_key)}"
        )
    return given, f"{given} {remote} {_library_state(settings.library)}"


def _library_state(library: Path | None) -> list[tuple[int, int]]:
    """Changes when the library's content does. Merely reading an index touches only its lock files."""
    if library is None:
        return []
    with reading(library):
        paths = sorted(library.rglob("*")) if library.is_dir() else [library]
    state = []
    for path in paths:
        with contextlib.suppress(OSError):
            if path.is_file() and not path.name.endswith(("lock", "-wal", "-shm")):
                state.append((path.stat().st_size, path.stat().st_mtime_ns))
    return state
