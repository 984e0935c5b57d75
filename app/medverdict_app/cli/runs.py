"""`medverdict runs`: the history of this machine's store, or of the MongoDB that is set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import TypeAdapter, ValidationError
from rich.table import Table
from rich.text import Text

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import as_bad_input
from medverdict.reports import FORMATS, report_format
from medverdict.reports.wording import LABELS, count, one_line
from medverdict.runs.errors import require_finished
from medverdict.runs.loop import wait_for
from medverdict.store.base import LogRecord, RunQuery
from medverdict_app.cli.common import ConfigOption, JsonOption, err, open_checker, out, write_utf8
from medverdict_app.cli.display import COLOURS, show_result

if TYPE_CHECKING:
    from medverdict.store.base import RunPage

app = typer.Typer(no_args_is_help=True, help="List, show and export earlier runs.")
RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, as `runs list` shows it.")]


@app.command("list")
def list_runs(
    status: Annotated[str | None, typer.Option(help="Only runs with this status, such as failed.")] = None,
    label: Annotated[str | None, typer.Option(help="Only this verdict, such as refuted.")] = None,
    search: Annotated[str | None, typer.Option(help="Only claims that hold this text.")] = None,
    limit: Annotated[int, typer.Option(help="Runs to show.")] = 20,
    offset: Annotated[int, typer.Option(help="Runs to skip.")] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first."""
    try:
        query = RunQuery.model_validate(
            {"status": status, "label": label, "q": search, "limit": limit, "offset": offset}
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
        write_utf8(FORMATS["json"].render(result))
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
    format_name: Annotated[str, typer.Option("--format", help=" or ".join(FORMATS) + ".")] = "markdown",
    path: Annotated[Path | None, typer.Option("--out", help="A file. Default: standard output.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write a finished run as a report."""
    report = report_format(format_name)
    with open_checker(config) as checker:
        text = report.render(require_finished(wait_for(checker.runs.get(run_id))))
    if path is None:
        write_utf8(text)
        return
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}.") from None


def _show_page(page: "RunPage") -> None:
    outcomes = [LABELS[run.verdict] if run.verdict else run.status for run in page.runs]
    outcomes = [
        f"{outcome} (partial)" if run.status == "partial" else outcome
        for run, outcome in zip(page.runs, outcomes, strict=True)
    ]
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
