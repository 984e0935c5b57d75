"""Request bodies: their size limit, and how JSON and uploads become a `CheckRequest`."""

import asyncio
import json
import re
from typing import Any

from fastapi import Request
from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import ONLY_CLAIMS, CheckRequest, parse_request
from medverdict.runs.evidence import read_evidence_stream

_MAX_FILES = 50
_MULTIPART = "multipart/form-data"
_FORM_SCHEMA = {
    "type": "object",
    "required": ["claim"],
    "properties": {
        "claim": {"type": "string"},
        "evidence": {"type": "array", "items": {"type": "string", "format": "binary"}},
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
    schema = CheckRequest.model_json_schema()
    as_json = {
        "schema": _inlined(schema, schema["$defs"]),
        "example": {"claim": "Smoking causes lung cancer."},
    }
    content = {"application/json": as_json, _MULTIPART: {"schema": _FORM_SCHEMA}}
    return {"requestBody": {"required": True, "content": content}}


class BodyLimit:
    """Refuses a body by its stated length, or else as soon as it passes the limit."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app = app
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            self._refuse_over(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            self._refuse_over(received)
            return message

        await self._app(scope, counted if scope["type"] == "http" else receive, send)

    def _refuse_over(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"The request is larger than the limit of {self._limit:,} bytes.")


async def read_request(request: Request) -> CheckRequest:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == _MULTIPART:
        return parse_request(await _read_form(request))
    if media_type != "application/json" and not media_type.endswith("+json"):
        message = "Send JSON, with the header `Content-Type: application/json`, or a multipart form."
        raise BadInputError(message, code="unsupported_media_type")
    return parse_request(_read_json(await request.body(), "The body"))


def _read_json(data: bytes | str, what: str) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except UnicodeError:
        reason = "it is not UTF-8"
    except (ValueError, RecursionError):
        reason = "a value is too large or too deeply nested"
    raise BadInputError(f"{what} is not valid JSON: {reason}.", code="bad_json")


async def _read_form(request: Request) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    async with request.form(max_files=_MAX_FILES) as form:
        if "claim" not in form and any(isinstance(value, UploadFile) for value in form.values()):
            raise BadInputError(f"{ONLY_CLAIMS} An uploaded file is its evidence.", code="only_claims")
        for name, value in form.multi_items():
            if name in ("evidence", "file"):
                found = [value] if isinstance(value, str) else await asyncio.to_thread(_read_upload, value)
                fields.setdefault("evidence", []).extend(found)
            elif isinstance(value, UploadFile):
                raise BadInputError(f"The form field `{name[:40]}` is a file. Upload files as `evidence`.")
            elif name == "options":
                fields[name] = _read_json(value or "null", "The field `options`")
            else:
                fields[name] = value
    return fields


def _read_upload(upload: UploadFile) -> list[Document]:
    # Readers go by a file's name. Only its plain characters are kept, so it can't point anywhere.
    last_part = re.split(r"[/\\]", upload.filename or "")[-1]
    name = re.sub(r"[^\w. -]", "_", last_part, flags=re.ASCII)[-100:].lstrip(". ") or "upload.txt"
    return read_evidence_stream(upload.file, name)
