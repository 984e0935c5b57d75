"""The three ways to start a run."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.results import Result
from medverdict.domain.run_requests import RunRequest
from medverdict.runs.errors import ClosedError
from medverdict_app.api.bodies import read_request, request_body_spec
from medverdict_app.api.dependencies import IdempotencyKey, TheChecker, TheRuns
from medverdict_app.api.problems import RETRY_LATER, problem
from medverdict_app.api.streams import STREAM_SPEC, event_stream

router = APIRouter()
_BODY = request_body_spec()


async def _submit(
    asked: Annotated[RunRequest, Depends(read_request)], runs: TheRuns, idempotency_key: IdempotencyKey = None
) -> AnyResult:
    return await runs.submit(asked, idempotency_key)


Submitted = Annotated[Result | ArticleResult, Depends(_submit)]


@router.post("/fact-check", response_model=AnyResult, openapi_extra=_BODY)
async def fact_check(run: Submitted, runs: TheRuns) -> AnyResult | Response:
    """Check a claim or an article, and wait. A run that fails is a 503 problem with its `run_id`."""
    try:
        result = await runs.wait(run.id)
    except ClosedError as error:
        return problem(503, error.info, run.id, RETRY_LATER)
    if result.error and result.status == "failed":
        return problem(503, result.error, result.id, RETRY_LATER)
    if result.error and result.status == "cancelled":
        return problem(409, result.error, result.id)
    return result


@router.post("/fact-check-stream", response_class=Response, responses=STREAM_SPEC, openapi_extra=_BODY)
async def fact_check_stream(run: Submitted, runs: TheRuns, checker: TheChecker, request: Request) -> Response:
    """Check a claim or an article, and stream its events. The run goes on if the client leaves."""
    location = request.url_for("get_run", run_id=run.id).path
    return event_stream(runs, checker.settings.server, run.id, headers={"Location": location})


@router.post("/runs", status_code=202, openapi_extra=_BODY)
async def submit_run(run: Submitted, request: Request, response: Response) -> AnyResult:
    """Start a run and answer at once, with its `id` and a `Location`."""
    response.headers["Location"] = request.url_for("get_run", run_id=run.id).path
    return run
