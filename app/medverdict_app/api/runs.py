"""Reading, cancelling and erasing runs."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from medverdict.domain.results import FINAL_STATUSES, Result
from medverdict.reports import FORMATS, report_format
from medverdict.runs.errors import require_finished
from medverdict.store.base import LogRecord, RunPage, RunQuery
from medverdict_app.api.dependencies import TheChecker
from medverdict_app.api.streams import STREAM_SPEC, event_stream

router = APIRouter(prefix="/runs")


@router.get("")
async def list_runs(query: Annotated[RunQuery, Query()], checker: TheChecker) -> RunPage:
    """The history, newest first."""
    return await checker.runs.history(query)


@router.get("/{run_id}")
async def get_run(run_id: str, checker: TheChecker) -> Result:
    """A run's result. Until it ends, that is its status and no verdict."""
    return await checker.runs.get(run_id)


@router.delete("/{run_id}", status_code=204)
async def erase_run(run_id: str, checker: TheChecker) -> None:
    """Cancel a run, then erase it with its events and logs."""
    await checker.runs.erase(run_id)


@router.post("/{run_id}/cancel")
async def cancel_run(run_id: str, checker: TheChecker) -> Result:
    """Stop a run. One that has already ended stays as it is."""
    return await checker.runs.cancel(run_id)


@router.get(
    "/{run_id}/events",
    response_class=Response,
    responses={
        **STREAM_SPEC,
        204: {"description": "The run has ended, and the client has seen every event."},
    },
)
async def follow_run(
    run_id: str, checker: TheChecker, last_event_id: Annotated[int, Header(ge=0, le=2**31)] = 0
) -> Response:
    """A run's events, from the start or after `Last-Event-ID`."""
    ended = (await checker.runs.get(run_id)).status in FINAL_STATUSES
    if ended and last_event_id and not await checker.runs.events_after(run_id, last_event_id):
        return Response(status_code=204)  # which stops an EventSource from reconnecting
    return event_stream(checker, run_id, last_event_id)


@router.get("/{run_id}/logs")
async def get_logs(run_id: str, checker: TheChecker) -> list[LogRecord]:
    """One entry for each execution of a graph node, in the order in which they ended."""
    return await checker.runs.logs(run_id)


@router.get(
    "/{run_id}/report",
    response_class=Response,
    responses={200: {"content": {report.media_type: {} for report in FORMATS.values()}}},
)
async def get_report(
    run_id: str,
    checker: TheChecker,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "markdown",
) -> Response:
    """A finished run as a file."""
    report = report_format(format)
    result = require_finished(await checker.runs.get(run_id))
    headers = {"Content-Disposition": f'attachment; filename="medverdict-{result.id}.{report.suffix}"'}
    return Response(report.render(result), headers=headers, media_type=report.media_type)
