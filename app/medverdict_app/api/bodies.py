"""How JSON and uploads become a run's request."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import CheckRequest
from medverdict.domain.run_requests import ArticleRequest, RunRequest, parse_run_request
from medverdict.formats.unpacked import unpacked_size
from medverdict.settings.service import ServerSettings
from medverdict_app.api.dependencies import TheChecker
from medverdict_app.api.limits import read_json, require_few_documents, require_little_text

_MAX_FILES = 50
_MULTIPART = "multipart/form-data"
_SUBJECTS = ("claim", "article", "url")
_FILE = {"type": "string", "format": "binary"}
_FORM_SCHEMA = {
    "type": "object",
    "description": "Exactly one of `claim`, `article` and `url`.",
    "properties": {
        "claim": {"type": "string"},
        "article": {**_FILE, "description": "Text, Markdown, HTML or PDF."},
        "url": {"type": "string"},
        "question": {"type": "string"},
        "evidence": {"type": "array", "items": _FILE},
        "options": {"type": "string", "description": "The request's `options`, as JSON."},
    },
}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    target = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    merged = {**target, **schema}
    return {
        key: _inlined(value, definitions) for key, value in merged.items() if key not in ("$ref", "$defs")
    }


def request_body_spec() -> dict[str, Any]:
    """The OpenAPI of what `read_request` reads. FastAPI can describe JSON or a form, but not either."""
    schemas = [kind.model_json_schema() for kind in (CheckRequest, ArticleRequest)]
    as_json = {
        "schema": {"anyOf": [_inlined(schema, schema["$defs"]) for schema in schemas]},
        "example": {"claim": "Smoking causes lung cancer."},
    }
    content = {"application/json": as_json, _MULTIPART: {"schema": _FORM_SCHEMA}}
    return {"requestBody": {"required": True, "content": content}}


async def read_request(request: Request, checker: TheChecker) -> RunRequest:
    server = checker.settings.server
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == _MULTIPART:
        limits = {"max_files": _MAX_FILES, "max_part_size": server.max_body_bytes}
        async with request.form(**limits) as form:
            return await asyncio.to_thread(lambda: _parse(_read_form(form.multi_items(), server), server))
    if media_type != "application/json" and not media_type.endswith("+json"):
        message = "Send JSON, with the header `Content-Type: application/json`, or a multipart form."
        raise BadInputError(message, code="unsupported_media_type")
    body = await request.body()
    return await asyncio.to_thread(lambda: _parse(read_json(body, "The body"), server))


def _parse(data: Any, server: ServerSettings) -> RunRequest:
    if isinstance(data, dict) and isinstance(data.get("evidence"), list):
        require_few_documents(len(data["evidence"]), server)
    request = parse_run_request(data)
    require_little_text(request.evidence or [], server)
    return request


def _read_form(items: Sequence[tuple[str, UploadFile | str]], server: ServerSettings) -> dict[str, Any]:
    from medverdict.runs.article_files import read_article
    from medverdict.runs.evidence import read_evidence_stream

    # A browser sends fields that were left empty. Empty evidence stays, as it is an error.
    items = [(name, value) for name, value in items if _is_filled(value) or name == "evidence"]
    _require_small_unpacked([value for _, value in items if isinstance(value, UploadFile)], server)
    file_is = "evidence" if any(name in _SUBJECTS for name, _ in items) else "article"
    fields: dict[str, Any] = {}
    for name, value in items:
        name = file_is if name == "file" else name
        if name == "evidence":
            evidence = fields.setdefault(name, [])
            if isinstance(value, str):
                evidence.append(value)
            else:
                evidence += read_evidence_stream(
                    value.file, _plain_name(value), server.max_evidence_documents + 1
                )
            require_few_documents(len(evidence), server)
        elif name in fields:
            raise BadInputError(f"The form has `{name[:40]}` twice. Send one, and any others as `evidence`.")
        elif isinstance(value, str):
            fields[name] = read_json(value, "The field `options`") if name == "options" else value
        elif name == "article":
            fields |= read_article(value.file, _plain_name(value))
        else:
            raise BadInputError(f"The form field `{name[:40]}` is a file. Upload `article` or `evidence`.")
    return fields


def _is_filled(value: UploadFile | str) -> bool:
    return bool(value) if isinstance(value, str) else bool(value.size or value.filename)


def _require_small_unpacked(uploads: Sequence[UploadFile], server: ServerSettings) -> None:
    room = server.max_unpacked_bytes
    for upload in uploads:
        room -= unpacked_size(upload.file.read(), room)
        upload.file.seek(0)
        if room < 0:
            limit = f"the limit of {server.max_unpacked_bytes:,} bytes"
            raise BadInputError(
                f"With {_plain_name(upload)}, the uploads unpack to over {limit}.", code="too_large"
            )


def _plain_name(upload: UploadFile) -> str:
    """Readers go by a file's name. Only its plain characters are kept, so it can't point anywhere."""
    last_part = re.split(r"[/\\]", upload.filename or "")[-1]
    return re.sub(r"[^\w. -]", "_", last_part, flags=re.ASCII)[-100:].lstrip(". ") or "upload.txt"
