"""The three ways to start a run."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict_app.api.bodies import read_request, request_body_spec
from medverdict_app.api.dependencies import TheChecker
from medverdict_app.api.problems import RETRY_LATER, problem
from medverdict_app.api.streams import STREAM_SPEC, event_stream

router = APIRouter()
Asked = Annotated[CheckRequest, Depends(read_request)]
_BODY = request_body_spec()


@router.post("/fact-check", response_model=Result, openapi_extra=_BODY)
async def fact_check(asked: Asked, checker: TheChecker) -> Result | Response:
    """Check a claim and wait for the result. A run that fails is a 503 problem with its `run_id`."""
    result = await checker.runs.wait((await checker.runs.submit(asked)).id)
    if result.error and result.status == "failed":
        return problem(503, result.error, result.id, RETRY_LATER)
    if result.error and result.status == "cancelled":
        return problem(409, result.error, result.id)
    return result


@router.post("/fact-check-stream", response_class=Response, responses=STREAM_SPEC, openapi_extra=_BODY)
async def fact_check_stream(asked: Asked, checker: TheChecker, request: Request) -> Response:
    """Check a claim and stream its events. The run goes on if the client leaves."""
    run = await checker.runs.submit(asked)
    return event_stream(checker, run.id, headers={"Location": request.url_for("get_run", run_id=run.id).path})


@router.post("/runs", status_code=202, openapi_extra=_BODY)
async def submit_run(asked: Asked, checker: TheChecker, request: Request, response: Response) -> Result:
    """Start a run and answer at once, with its `id` and a `Location`."""
    run = await checker.runs.submit(asked)
    response.headers["Location"] = request.url_for("get_run", run_id=run.id).path
    return run
