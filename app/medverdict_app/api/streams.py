"""A run's events as server-sent events."""

import logging
from collections.abc import AsyncIterator
from typing import Any

from sse_starlette import EventSourceResponse, ServerSentEvent

from medverdict import MedVerdictError
from medverdict.runs.manager import Runs
from medverdict.settings.service import ServerSettings

logger = logging.getLogger(__name__)

# After the runs' own grace, for their last event to be stored and sent.
FAREWELL_SECONDS = 10
_ONE_EVENT = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "event": {"type": "string"},
        "data": {"type": "string", "contentMediaType": "application/json"},
    },
}
STREAM_SPEC: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "`run.started`, `claim.decomposed`, `search.finished`, `evidence.selected`, "
        "`subclaim.judged`, and last `run.finished`, whose data holds `result`. An article has "
        "`claims.extracted` and `claim.judged`. A run that starts over sends `run.restarted`.",
        "content": {"text/event-stream": {"schema": _ONE_EVENT}},
    }
}


def event_stream(
    runs: Runs, server: ServerSettings, run_id: str, after: int = 0, headers: dict[str, str] | None = None
) -> EventSourceResponse:
    async def events() -> AsyncIterator[ServerSentEvent]:
        try:
            async for event in runs.follow(run_id, after):
                yield ServerSentEvent(event.model_dump_json(), event=event.event, id=str(event.id))
        except MedVerdictError as error:
            # Too late for a status code. A client that reconnects is told why, or gets the rest.
            logger.info("A stream ended early. %s", error, extra={"run_id": run_id})

    response = EventSourceResponse(
        events(), headers=headers, sep="\n", shutdown_grace_period=server.shutdown_grace + FAREWELL_SECONDS
    )
    response.ping_interval = server.heartbeat
    return response
