"""`medverdict batch`."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict.reports.wording import LABELS, count, one_line
from medverdict.runs.loop import wait_for
from medverdict_app.cli import common
from medverdict_app.cli.common import err

if TYPE_CHECKING:
    from medverdict import Checker
    from medverdict.runs.batch_output import BatchOutput
    from medverdict.runs.batch_rows import BatchRow


def batch(
    file: Annotated[Path, typer.Argument(help="JSONL, a JSON array, CSV, TSV, xlsx, or one claim a line.")],
    out: Annotated[Path, typer.Option("--out", help="Where results go: a .jsonl, .csv or .tsv file.")],
    library: common.LibraryOption = None,
    source: common.SourceOption = None,
    published_before: common.BeforeOption = None,
    published_after: common.AfterOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
) -> None:
    """Check a file of claims. Run it again to resume, and to retry the rows that failed."""
    from medverdict.runs.batch_output import open_output
    from medverdict.runs.batch_rows import read_batch

    options = common.read_options(source, published_before, published_after)
    with common.open_checker(config, library, offline) as checker:
        rows = read_batch(file, checker.settings, options)
        with open_output(out, file, checker.settings.home) as output:
            if kept := sum(map(output.has, rows)):
                err.print(f"Resuming: {kept:,} of {count(len(rows), 'row')} already done.")
            _prepare(checker, [row for row in rows if not output.has(row)], options.sources)
            tally = _run(checker, rows, output)
    outcomes = ", ".join(f"{number:,} {outcome}" for outcome, number in tally.most_common())
    err.print(one_line(f"Wrote {count(len(rows), 'row')} to {out}: {outcomes}."), soft_wrap=True)
    if tally["failed"] or tally["partial"]:
        err.print("Run the same command again to retry the failed and partial rows.")
    if tally["failed"]:
        raise typer.Exit(common.COULD_NOT_CHECK)
    if tally["bad input"]:
        raise typer.Exit(common.BAD_INPUT)


def _prepare(checker: "Checker", rows: Sequence["BatchRow"], sources: list[str] | None) -> None:
    """What would fail every row ends the batch once, before the output is touched."""
    requests = [row.request for row in rows if isinstance(row.request, CheckRequest)]
    if not requests:
        return
    wait_for(checker.runs.ping())
    if any(request.evidence is None for request in requests):
        with err.status("Opening the sources. A new library file is indexed first."):
            wait_for(checker.pipeline.require_sources(sources))
    wait_for(checker.pipeline.load_models())


def _run(checker: "Checker", rows: Sequence["BatchRow"], output: "BatchOutput") -> Counter[str]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from medverdict.runs.batch import BAD_ROW, run_batch

    tally: Counter[str] = Counter()
    columns = ("Checking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task("", total=len(rows), completed=sum(map(output.has, rows)))

        def note(row: "BatchRow", result: Result) -> None:
            if not output.has(row):
                progress.advance(bar)
            if result.error and result.error.code == BAD_ROW:
                tally["bad input"] += 1
                err.print(one_line(result.error.message), style="red", soft_wrap=True)
                return
            tally[_outcome(result)] += 1
            if result.error and not result.verdict:
                err.print(one_line(f"{row.place}: {result.error.message}"), style="red", soft_wrap=True)

        asyncio.run(run_batch(checker.runs, rows, output, checker.settings.runs.max_concurrent, note))
    return tally


def _outcome(result: Result) -> str:
    if result.status == "completed":
        return LABELS[result.verdict.label] if result.verdict else "stopped early"
    return "partial" if result.status == "partial" else "failed"
