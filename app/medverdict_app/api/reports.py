"""A finished run as a file."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from medverdict.reports import FORMATS, report_format
from medverdict.runs.errors import require_finished
from medverdict_app.api.dependencies import TheRuns

router = APIRouter(prefix="/runs")


@router.get(
    "/{run_id}/report",
    response_class=Response,
    responses={200: {"content": {report.media_type: {} for report in FORMATS.values()}}},
)
async def get_report(
    run_id: str,
    runs: TheRuns,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "markdown",
) -> Response:
    """A finished run as a file. A run with no verdict has no `claimreview`."""
    report = report_format(format)
    result = require_finished(await runs.get(run_id))
    content = await asyncio.to_thread(report.file, result, (await runs.record(run_id)).timestamp)
    headers = {
        "Content-Disposition": f'attachment; filename="medverdict-{result.id}.{report.suffix}"',
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, headers=headers, media_type=report.media_type)
