"""What a reviewer does with a run."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response

from medverdict.domain.articles import AnyResult
from medverdict.domain.reviews import Changes, Review, ReviewRequest
from medverdict.runs.recheck import recheck_request
from medverdict.store.base import RunSummary
from medverdict_app.api.dependencies import IdempotencyKey, TheRuns

router = APIRouter(prefix="/runs")


@router.get("/{run_id}/summary")
async def get_summary(run_id: str, runs: TheRuns) -> RunSummary:
    """A run as the history lists it: with its date, and the article or earlier run that it belongs to."""
    return RunSummary.model_validate((await runs.record(run_id)).model_dump())


@router.post("/{run_id}/reviews", status_code=201)
async def add_review(run_id: str, review: ReviewRequest, runs: TheRuns) -> AnyResult:
    """Record a person's verdict or note in the result's `reviews`. The machine's verdict stays."""
    return await runs.add_review(run_id, Review(**dict(review), timestamp=datetime.now(UTC)))


@router.post("/{run_id}/recheck", status_code=202)
async def recheck_run(
    run_id: str,
    changes: Annotated[Changes, Body(default_factory=Changes)],
    runs: TheRuns,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> AnyResult:
    """Check a finished run again, with parts reworded or studies left out, as a new run."""
    asked = await recheck_request(await runs.get(run_id), await runs.request(run_id), changes)
    run = await runs.submit(asked, idempotency_key)
    response.headers["Location"] = request.url_for("get_run", run_id=run.id).path
    return run
