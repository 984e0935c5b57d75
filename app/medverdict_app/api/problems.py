"""Every error as `application/problem+json` (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from medverdict.domain.errors import BadInputError, ErrorInfo, MedVerdictError, describe_error
from medverdict.domain.requests import as_bad_input

MEDIA_TYPE = "application/problem+json"
RETRY_LATER = {"Retry-After": "5"}
_STATUS_BY_CODE = {
    "bad_json": 400,
    "run_not_found": 404,
    "run_unfinished": 409,
    "no_verdict": 409,
    "part_of_article": 409,
    "too_large": 413,
    "article_too_long": 413,
    "unsupported_media_type": 415,
    "queue_full": 429,
    "bad_setting": 503,  # the operator's to mend, not the caller's
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    run_id: str | None = None


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for status, description in (("4XX", "The request is wrong"), ("5XX", "Could not check"))
}


def problem(
    status: int, error: ErrorInfo, run_id: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    detail = error.message.encode("utf-8", "replace").decode()
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail, code=error.code, run_id=run_id
    )
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    for kind in (MedVerdictError, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    status, info = _describe(error)
    request.app.state.checker.runs.metrics.refusals.labels(info.code).inc()
    headers = RETRY_LATER if status in (429, 503) else getattr(error, "headers", None)
    return problem(status, info, headers=headers)


def _describe(error: Exception) -> tuple[int, ErrorInfo]:
    if isinstance(error, ClientDisconnect):
        error = HTTPException(400, "The connection closed before the request was whole.")
    if isinstance(error, HTTPException):
        code = "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
        return error.status_code, ErrorInfo(code=code, message=error.detail)
    if isinstance(error, RequestValidationError):
        error = as_bad_input({**item, "loc": item["loc"][1:]} for item in error.errors())
    if not isinstance(error, MedVerdictError):
        return 500, describe_error(error)
    return _STATUS_BY_CODE.get(error.code, 422 if isinstance(error, BadInputError) else 503), error.info
