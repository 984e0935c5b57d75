"""Check the rows of a batch, a few at a time."""

import asyncio
from collections.abc import Callable, Sequence

from medverdict.domain.articles import AnyResult, ArticleResult, Gate
from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.results import Result
from medverdict.runs.batch_output import BatchOutput
from medverdict.runs.batch_rows import BatchRow
from medverdict.runs.manager import Runs

BAD_ROW = "bad_row"


async def run_batch(
    runs: Runs,
    rows: Sequence[BatchRow],
    output: BatchOutput,
    concurrency: int,
    on_result: Callable[[BatchRow, AnyResult], None],
) -> None:
    """Give every row a line. An error that is no row's own, such as a lost store, ends the batch."""
    output.begin(rows)
    to_check = []
    for index, row in enumerate(rows):
        if earlier := output.earlier(row):
            output.reuse(index, row)
            on_result(row, earlier)
        else:
            to_check.append((index, row))
    queue = iter(to_check)

    async def work() -> None:
        for index, row in queue:
            result = await _check(runs, row)
            output.add(index, row, result)
            on_result(row, result)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(concurrency):
                workers.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _check(runs: Runs, row: BatchRow) -> AnyResult:
    if isinstance(row.request, ErrorInfo):
        return _bad_row(row, row.request.message)
    try:
        return await runs.check(row.request)
    except BadInputError as error:
        return _bad_row(row, str(error))


def _bad_row(row: BatchRow, message: str) -> AnyResult:
    """It never became a run, so it has no id."""
    error = ErrorInfo(code=BAD_ROW, message=f"{row.place}: {message}")
    if row.is_answer:
        gate = Gate(outcome="could_not_check", explanation=error.message) if row.gated else None
        return ArticleResult(id="", status="failed", error=error, gate=gate)
    return Result(id="", status="failed", error=error, claim=row.claim)
