"""Limits on a request. Each refuses before the memory is spent."""

import json
import re
from collections.abc import Sequence
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.settings.service import ServerSettings

MAX_NESTING = 32
MAX_JSON_VALUES = 200_000
# A string, closed or not, or a mark of structure.
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)


class BodyLimit:
    """Refuses a body by its stated length, or else as soon as it passes the limit."""

    def __init__(self, app: ASGIApp, limit: int) -> None:
        self._app = app
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            headers = Headers(scope=scope)
            self._refuse_over(int(headers.get("content-length", 0)))
            if headers.get("content-encoding", "identity").lower() != "identity":
                raise HTTPException(415, "Send the body uncompressed. An uploaded file may be gzipped.")
            message = await receive()
            received += len(message.get("body", b""))
            self._refuse_over(received)
            return message

        await self._app(scope, counted if scope["type"] == "http" else receive, send)

    def _refuse_over(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"The request is larger than the limit of {self._limit:,} bytes.")


def read_json(data: bytes | str, what: str) -> Any:
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
        _require_modest_shape(text, what)
        return json.loads(text)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    except UnicodeError:
        reason = "it is not UTF-8"
    except BadInputError:
        raise
    except ValueError:
        reason = "a number is too large"
    raise BadInputError(f"{what} is not valid JSON: {reason}.", code="bad_json")


def require_few_documents(count: int, server: ServerSettings) -> None:
    if count > server.max_evidence_documents:
        message = (
            f"The evidence has more than {server.max_evidence_documents:,} documents. Make it a library."
        )
        raise BadInputError(message, code="too_large")


def require_little_text(documents: Sequence[Document], server: ServerSettings) -> None:
    size = sum(
        len(document.text) + len(document.title or "") + sum(len(part.text) for part in document.sections)
        for document in documents
    )
    if size > server.max_evidence_characters:
        message = f"The evidence has {size:,} characters. The limit is {server.max_evidence_characters:,}."
        raise BadInputError(message, code="too_large")


def _require_modest_shape(text: str, what: str) -> None:
    """Parsed, `[[], [], ...]` takes twenty times its size."""
    depth = values = 0
    for count, token in enumerate(_JSON_TOKEN.finditer(text)):
        mark = text[token.start()]
        depth += (mark in "[{") - (mark in "]}")
        values += mark in "[{,"
        if depth > MAX_NESTING:
            raise BadInputError(f"{what} is nested more than {MAX_NESTING} deep.", code="bad_json")
        if values > MAX_JSON_VALUES or count > 4 * MAX_JSON_VALUES:
            raise BadInputError(f"{what} holds more than {MAX_JSON_VALUES:,} values.", code="too_large")
