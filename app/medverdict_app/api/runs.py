"""Reading, cancelling and erasing runs."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from medverdict.domain.articles import AnyResult
from medverdict.domain.results import FINAL_STATUSES
from medverdict.store.base import LogRecord, RunPage, RunQuery
from medverdict_app.api.dependencies import TheChecker, TheRuns
from medverdict_app.api.streams import STREAM_SPEC, event_stream

router = APIRouter(prefix="/runs")


@router.get("")
async def list_runs(query: Annotated[RunQuery, Query()], runs: TheRuns) -> RunPage:
    """The history, newest first."""
    return await runs.history(query)


@router.get("/{run_id}")
async def get_run(run_id: str, runs: TheRuns) -> AnyResult:
    """A run's result. Until it ends, that is its status and no verdict."""
    return await runs.get(run_id)


@router.delete("/{run_id}", status_code=204)
async def erase_run(run_id: str, runs: TheRuns) -> None:
    """Cancel a run, then erase it with its events, logs and reviews, and an article's claims."""
    await runs.erase(run_id)


@router.post("/{run_id}/cancel")
async def cancel_run(run_id: str, runs: TheRuns) -> AnyResult:
    """Stop a run. One that has already ended stays as it is."""
    return await runs.cancel(run_id)


@router.get(
    "/{run_id}/events",
    response_class=Response,
    responses={
        **STREAM_SPEC,
        204: {"description": "The run has ended, and the client has seen every event."},
    },
)
async def follow_run(
    run_id: str, runs: TheRuns, checker: TheChecker, last_event_id: Annotated[int, Header(ge=0, le=2**53)] = 0
) -> Response:
    """A run's events, from the start or after `Last-Event-ID`."""
    ended = (await runs.get(run_id)).status in FINAL_STATUSES
    if ended and last_event_id and not await runs.events_after(run_id, last_event_id):
        return Response(status_code=204)  # which stops an EventSource from reconnecting
    return event_stream(runs, checker.settings.server, run_id, last_event_id)


@router.get("/{run_id}/logs")
async def get_logs(run_id: str, runs: TheRuns) -> list[LogRecord]:
    """One entry for each execution of a graph node, in the order in which they ended."""
    return await runs.logs(run_id)
