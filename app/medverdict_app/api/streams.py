"""A run's events as server-sent events."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent

from medverdict import Checker, MedVerdictError

logger = logging.getLogger(__name__)

# After the runs' own grace, for their last event to be stored and sent.
FAREWELL_SECONDS = 10
STREAM_SPEC: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "`run.started`, `claim.decomposed`, `search.finished`, `evidence.selected`, "
        "`subclaim.judged`, and last `run.finished`, whose data holds `result`.",
        "content": {"text/event-stream": {"schema": {"type": "string"}}},
    }
}


def event_stream(
    checker: Checker, run_id: str, after: int = 0, headers: dict[str, str] | None = None
) -> EventSourceResponse:
    async def events() -> AsyncIterator[ServerSentEvent]:
        try:
            async for event in checker.runs.follow(run_id, after):
                yield ServerSentEvent(event.model_dump_json(), event=event.event, id=str(event.id))
        except MedVerdictError as error:
            # Too late for a status code. A client that reconnects is told why, or gets the rest.
            logger.warning("The stream of run %s ended early. %s", run_id, error)

    server = checker.settings.server
    response = EventSourceResponse(
        events(), headers=headers, sep="\n", shutdown_grace_period=server.shutdown_grace + FAREWELL_SECONDS
    )
    response.ping_interval = server.heartbeat
    return response
