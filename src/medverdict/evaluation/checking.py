"""Runs cases through the shipped pipeline as a batch, which is what lets an evaluation resume."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from medverdict.checker import Checker
from medverdict.domain.articles import AnyResult
from medverdict.domain.documents import Document
from medverdict.domain.requests import Options
from medverdict.domain.results import Result
from medverdict.evaluation.folder import REQUESTS, RESULTS, write_lines
from medverdict.runs.batch import run_batch
from medverdict.runs.batch_output import open_output
from medverdict.runs.batch_rows import BatchRow, read_batch
from medverdict.runs.loop import wait_for
from medverdict.settings import Settings

# Called with the number of claims done, and of all.
OnProgress = Callable[[int, int], object]


class Task(NamedTuple):
    """All that the pipeline learns of a case."""

    id: str
    claim: str
    evidence: list[Document] | None
    options: Options


class Checked(NamedTuple):
    results: list[Result]
    resumed: int
    # Wall time over the claims checked now, with the models loaded and the library open.
    seconds_per_claim: float | None


def check_all(settings: Settings, tasks: Sequence[Task], folder: Path, on_progress: OnProgress) -> Checked:
    write_lines(folder / REQUESTS, map(_row, tasks))
    rows = read_batch(folder / REQUESTS, settings, Options())
    results: dict[str, Result] = {}

    def keep(row: BatchRow, result: AnyResult) -> None:
        assert isinstance(result, Result)
        results[row.place] = result
        on_progress(len(results), len(rows))

    with (
        open_output(folder / RESULTS, folder / REQUESTS, settings.home) as output,
        Checker(settings) as checker,
    ):
        to_check = sum(not output.has(row) for row in rows)
        concurrency = settings.runs.max_concurrent
        if to_check:
            # A bad library or model is then one error, not one a claim.
            if settings.library:
                wait_for(checker.pipeline.require_sources(None))
            concurrency = wait_for(checker.runs.prepare())
        on_progress(0, len(rows))
        started = time.perf_counter()
        wait_for(run_batch(checker.runs, rows, output, concurrency, keep))
        seconds = time.perf_counter() - started
    in_order = [results[row.place] for row in rows]
    return Checked(in_order, len(rows) - to_check, seconds / to_check if to_check else None)


def _row(task: Task) -> dict[str, Any]:
    row: dict[str, Any] = {"id": task.id, "claim": task.claim}
    if task.evidence is not None:
        row["evidence"] = [document.model_dump(exclude_defaults=True) for document in task.evidence]
    return row | {"options": task.options.model_dump(mode="json", exclude_defaults=True)}
