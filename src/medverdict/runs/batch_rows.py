"""The rows of a batch, and the hash by which a later batch knows each one again."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.requests import CheckRequest, Options, parse_request
from medverdict.domain.run_requests import ArticleOptions, ArticleRequest, RunRequest, parse_article_request
from medverdict.formats.files import read_text, reading
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import Row, read_rows
from medverdict.runs.weights import weights_fingerprint
from medverdict.settings import Settings

CLAIM_COLUMNS = ("claim", "claims", "statement", "question", "text")
_SCORING_OPTIONS = ("k", "labels", "rubric", "fail_under", "fail_on")


class _Keys(NamedTuple):
    """What decides a result beside its row: with given evidence, with a search, and in an answer."""

    given: str
    searched: str
    articles: str


@dataclass(frozen=True)
class BatchRow:
    id: str | int
    place: str
    claim: str
    request: RunRequest | ErrorInfo
    label: str | None = None
    hash: str = ""
    is_answer: bool = False
    gated: bool = False
    model: str | None = None
    prompt_source: str | None = None


def read_batch(path: Path, settings: Settings, shared: Options) -> list[BatchRow]:
    """Every row, bad ones too. One without an id is known by its number among the rows."""
    keys, options = _settings_keys(settings), ArticleOptions.model_validate(dict(shared))
    records = list(read_rows(path, (*CLAIM_COLUMNS, "response")))
    # In a file of answers, a row whose `response` is empty must not be read as a claim by its `question`.
    has_answers = any(isinstance(row, Row) and "response" in row.fields for row in records)
    rows = []
    for number, record in enumerate(records, 1):
        if isinstance(record, BadRecord):
            error = BadInputError(record.message).info
            rows.append(BatchRow(number, record.place, "", error, is_answer=has_answers, gated=options.gated))
        else:
            rows.append(
                _read_row(record, number, options, keys, has_answers and "claim" not in record.fields)
            )
    if not rows:
        raise BadInputError(f"{path} holds no claims.")
    if options.gated and (claim := next((row for row in rows if not row.is_answer), None)):
        raise BadInputError(
            f"{path}, {claim.place}: a gate is for rows with a `response`, and this is a claim."
        )
    return rows


def _read_row(row: Row, number: int, options: ArticleOptions, keys: _Keys, is_answer: bool) -> BatchRow:
    fields = row.fields
    claim = "" if is_answer else next((fields[name] for name in CLAIM_COLUMNS if name in fields), None)
    row_id = fields.get("id", fields.get("_id"))
    if row_id is None or row_id == "":
        row_id = number
    elif not isinstance(row_id, int):
        row_id = _writable(row_id)
    own_options = _from_cell(fields.get("options")) or {}
    if isinstance(own_options, Mapping):
        own_options = {**(options if is_answer else options.of_claims()).model_dump(), **own_options}
    request: RunRequest | ErrorInfo
    try:
        given = {"evidence": _evidence(fields), "options": own_options}
        request = _read_answer(fields, given) if is_answer else parse_request({"claim": claim, **given})
    except BadInputError as error:
        request = error.info
    label, model, prompt_source = (
        None if fields.get(name) is None else _writable(fields[name])
        for name in ("label", "model", "prompt_source")
    )
    return BatchRow(
        id=row_id,
        place=row.place,
        claim=request.claim if isinstance(request, CheckRequest) else _writable(claim or ""),
        request=request,
        label=label,
        hash="" if isinstance(request, ErrorInfo) else _hash(request, keys),
        is_answer=is_answer,
        gated=options.gated,
        model=model,
        prompt_source=prompt_source,
    )


def _read_answer(fields: Mapping[str, Any], given: dict[str, Any]) -> ArticleRequest:
    response = fields.get("response")
    if not isinstance(response, str) or not response.strip():
        raise BadInputError("The `response` is empty, or is not text.")
    if (context := fields.get("context")) and isinstance(given["options"], Mapping):
        given["options"] = {**given["options"], "context": context}
    question = fields.get("question") or fields.get("prompt") or None
    return parse_article_request({"article": response, "question": question, **given})


def _hash(request: RunRequest, keys: _Keys) -> str:
    """What only scores the verdicts is left out. Whether there is a gate is not: it checks more."""
    key = request.model_dump_json(exclude={"options": {"no_cache", *_SCORING_OPTIONS}})
    key += keys.given if request.evidence else keys.searched
    if isinstance(request, ArticleRequest):
        key += f"{keys.articles} {request.options.gated}"
    return hashlib.sha256(key.encode()).hexdigest()[:24]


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


def _settings_keys(settings: Settings) -> _Keys:
    given = f"{version('medverdict')} {settings.settings_hash} {weights_fingerprint()}"
    remote = "offline"
    if not settings.offline:
        remote = (
            f"{settings.sources.model_dump_json()} {bool(settings.tavily_api_key)} {bool(settings.jina_key)}"
        )
    articles = settings.articles.model_dump_json(include={"max_claims", "extraction", "preverification"})
    if examples := settings.articles.extraction.examples:
        articles += read_text(examples.expanduser())
    return _Keys(given, f"{given} {remote} {_library_state(settings.library)}", articles)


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
