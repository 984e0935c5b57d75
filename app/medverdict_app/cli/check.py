"""`medverdict check`."""

import contextlib
import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from medverdict.domain.errors import ModelError
from medverdict.domain.events import Event, RunFinished
from medverdict.domain.requests import CheckRequest, parse_request
from medverdict.domain.results import Result
from medverdict.reports import render_json
from medverdict.reports.wording import one_line
from medverdict.runs.loop import wait_for
from medverdict_app.cli import common, judging
from medverdict_app.cli.common import err
from medverdict_app.cli.display import progress_line, show_result

if TYPE_CHECKING:
    from medverdict import Checker


class Stage(StrEnum):
    decomposition = "decomposition"
    retrieval = "retrieval"


def check(
    claim: Annotated[str, typer.Argument(help="A statement or a yes/no question, in quotes.")],
    evidence: Annotated[
        list[Path] | None,
        typer.Option("--evidence", metavar="FILE", help="Use this file, and search nothing. Repeatable."),
    ] = None,
    library: common.LibraryOption = None,
    source: common.SourceOption = None,
    published_before: common.BeforeOption = None,
    published_after: common.AfterOption = None,
    stop_after: Annotated[Stage | None, typer.Option(help="End after this stage, with no verdict.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Also find the words that decided it.")] = False,
    mode: judging.ModeOption = None,
    strategy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"How a chat judge checks itself: {judging.STRATEGIES}."),
    ] = None,
    iterations: judging.IterationsOption = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Ask the sources and the chat model afresh.")
    ] = False,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Check one claim, and show the sentences that decide it."""
    from medverdict.runs.evidence import read_evidence

    options = common.read_options(
        source, published_before, published_after, stop_after=stop_after, explain=explain, no_cache=no_cache
    )
    documents = read_evidence(evidence) if evidence else None
    request = parse_request({"claim": claim, "evidence": documents, "options": options})
    evaluation = judging.evaluation_settings(mode, strategy, iterations) or None
    with common.open_checker(config, library, offline, evaluation=evaluation) as checker:
        if err.is_terminal:
            _prepare(checker, request)
        result = _follow(checker.stream(request.claim, request.evidence, options))
    if as_json:
        common.write_utf8(render_json(result))
    else:
        show_result(result)
    if result.status not in ("completed", "partial"):
        if result.error and (as_json or not common.out.is_terminal):
            err.print(one_line(f"Could not check: {result.error.message}"), soft_wrap=True)
        raise typer.Exit(common.COULD_NOT_CHECK)


def _prepare(checker: "Checker", request: CheckRequest) -> None:
    """Do the slow first steps under their own names. A spinner would hide a download's progress bars."""
    with err.status("Opening the sources. A new library file is indexed first."):
        wait_for(checker.runs.ping())
        wait_for(checker.pipeline.vet(request))
    err.print("Loading the models. They are downloaded on first use.", style="dim")
    with contextlib.suppress(ModelError):  # The run reports it, if it needs that model.
        wait_for(checker.runs.prepare())


def _follow(events: Iterable[Event]) -> Result:
    started = time.monotonic()
    with err.status("Checking") if err.is_terminal else contextlib.nullcontext():
        for event in events:
            if err.is_terminal and (line := progress_line(event)):
                timed = f"{time.monotonic() - started:5.1f} s  {one_line(line)}"
                err.print(timed, style="dim", no_wrap=True, overflow="ellipsis")
    if err.is_terminal:
        err.print()
    assert isinstance(event, RunFinished) and isinstance(event.result, Result)
    return event.result
