"""`medverdict runs`: the history of this machine's store, or of the MongoDB that is set."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError
from rich.table import Table
from rich.text import Text

from medverdict.domain.articles import ArticleResult
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import as_bad_input
from medverdict.reports import FORMATS, render_json, report_format
from medverdict.reports.wording import LABELS, count, one_line
from medverdict.runs.errors import require_finished
from medverdict.runs.loop import wait_for
from medverdict.store.base import LogRecord, RunPage, RunQuery, RunSummary
from medverdict_app.cli.article_display import show_article
from medverdict_app.cli.common import ConfigOption, JsonOption, err, open_checker, out, write_utf8
from medverdict_app.cli.display import COLOURS, show_result

app = typer.Typer(no_args_is_help=True, help="List, show and export earlier runs.")
RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, as `runs list` shows it.")]


@app.command("list")
def list_runs(
    status: Annotated[str | None, typer.Option(help="Only runs with this status, such as failed.")] = None,
    label: Annotated[str | None, typer.Option(help="Only this verdict, such as refuted.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only runs of this kind: claim or article.")] = None,
    search: Annotated[str | None, typer.Option(help="Only claims that hold this text.")] = None,
    limit: Annotated[int, typer.Option(help="Runs to show.")] = 20,
    offset: Annotated[int, typer.Option(help="Runs to skip.")] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first."""
    try:
        query = RunQuery.model_validate(
            {"status": status, "label": label, "kind": kind, "q": search, "limit": limit, "offset": offset}
        )
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None
    with open_checker(config) as checker:
        page = wait_for(checker.runs.history(query))
    if as_json:
        write_utf8(page.model_dump_json(indent=2) + "\n")
    else:
        _show_page(page)
        err.print(f"{len(page.runs):,} of {count(page.total, 'run')}", style="dim")


@app.command()
def show(run_id: RunId, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show a run's result."""
    with open_checker(config) as checker:
        result = wait_for(checker.runs.get(run_id))
    if as_json:
        write_utf8(render_json(result))
    elif isinstance(result, ArticleResult):
        show_article(result)
    else:
        show_result(result)


@app.command()
def logs(run_id: RunId, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each node that a run executed. With --json, their outputs too."""
    with open_checker(config) as checker:
        records = wait_for(checker.runs.logs(run_id))
    if as_json:
        write_utf8(TypeAdapter(list[LogRecord]).dump_json(records, indent=2).decode() + "\n")
        return
    table = Table("Started", "Stage", "Node", "Part", "ms", "Error", box=None, pad_edge=False)
    table.columns[4].justify = "right"
    for log in sorted(records, key=lambda log: log.timestamp):
        started = log.timestamp.astimezone().time().isoformat("milliseconds")
        error = Text(one_line(log.error.message) if log.error else "", "red")
        table.add_row(started, log.stage, log.node_name, log.subclaim, f"{log.duration_ms:,.0f}", error)
    out.print(table)


@app.command()
def export(
    run_id: RunId,
    format_name: Annotated[
        str | None,
        typer.Option("--format", help=f"{', '.join(FORMATS)}. Default: by the suffix of --out, or markdown."),
    ] = None,
    path: Annotated[Path | None, typer.Option("--out", help="A file. Default: standard output.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write a finished run as a report."""
    by_suffix = {f".{report.suffix}": name for name, report in FORMATS.items()}
    report = report_format(format_name or by_suffix.get(path.suffix.lower() if path else "", "markdown"))
    if report is FORMATS["pdf"] and path is None and sys.stdout.isatty():
        raise BadInputError("A terminal cannot show a PDF. Give --out FILE.")
    with open_checker(config) as checker:
        result = require_finished(wait_for(checker.runs.get(run_id)))
        content = report.file(result, wait_for(checker.runs.record(run_id)).timestamp)
    if not content:
        err.print("The run quotes no study, so the report is empty.", style="yellow")
    if path is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}.") from None


def _outcome(run: RunSummary) -> str:
    if run.kind == "article" and run.status in ("completed", "partial"):
        return "Article, no score" if run.score is None else f"Article, score {run.score:.2f}"
    return LABELS[run.verdict] if run.verdict else run.status


def _show_page(page: RunPage) -> None:
    outcomes = [_outcome(run) + " (partial)" * (run.status == "partial") for run in page.runs]
    width = max(map(len, outcomes), default=0)
    for run, outcome in zip(page.runs, outcomes, strict=True):
        when = f"{run.timestamp.astimezone():%Y-%m-%d %H:%M}"
        styled = (outcome.ljust(width), COLOURS.get(run.verdict or "", "magenta"))
        head = Text.assemble((run.id, "dim"), f"  {when}  ", styled)
        if out.is_terminal and out.width < len(head) + 50:
            out.print(head)
            out.print(f"  {one_line(run.claim)}", no_wrap=True, overflow="ellipsis")
        else:
            out.print(head + Text(f"  {one_line(run.claim)}"), soft_wrap=True)
