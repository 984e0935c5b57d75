"""`medverdict batch`."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.usage import Usage
from medverdict.reports.wording import LABELS, count, one_line
from medverdict.runs.batch_scores import ScoredAnswer, median_claims, score_groups
from medverdict.runs.loop import wait_for
from medverdict_app.cli import article_options as flags
from medverdict_app.cli import common
from medverdict_app.cli.article_display import show_groups
from medverdict_app.cli.common import err

if TYPE_CHECKING:
    from medverdict import Checker
    from medverdict.runs.batch_output import BatchOutput
    from medverdict.runs.batch_rows import BatchRow


@dataclass
class _Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    gates: Counter[str] = field(default_factory=Counter)
    answers: list[ScoredAnswer] = field(default_factory=list)


def batch(
    file: Annotated[
        Path,
        typer.Argument(
            help="JSONL, JSON, CSV, TSV or xlsx with a `claim` or a `response` a row, or one claim a line."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", help="Where results go: a .jsonl, .csv or .tsv file. Required, but for --estimate."
        ),
    ] = None,
    estimate: Annotated[
        bool,
        typer.Option(
            "--estimate", help="Say what the rows still to do would ask of chat models, and run nothing."
        ),
    ] = False,
    no_cache: flags.NoCacheOption = False,
    domain: flags.DomainOption = flags.Domain.health,
    types: flags.TypeOption = None,
    max_claims: flags.MaxClaimsOption = None,
    examples: flags.ExamplesOption = None,
    k: flags.KOption = None,
    labels: flags.LabelsOption = 3,
    rubric: flags.RubricOption = None,
    fail_under: flags.FailUnderOption = None,
    fail_on: flags.FailOnOption = None,
    library: common.LibraryOption = None,
    source: common.SourceOption = None,
    published_before: common.BeforeOption = None,
    published_after: common.AfterOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the answers' table, or the estimate, as JSON.")
    ] = False,
) -> None:
    """Check a file of claims or of answers. Run it again to resume, and to retry the rows that failed."""
    from medverdict.runs.batch_output import finished_rows, open_output
    from medverdict.runs.batch_rows import read_batch

    if not out and not estimate:
        raise BadInputError("Say where the results go, with --out FILE.")
    options = flags.read_article_options(
        common.read_options(source, published_before, published_after, no_cache=no_cache),
        rubric,
        domain=domain.value,
        types=types,
        k=k,
        labels=labels,
        fail_under=fail_under,
        fail_on=fail_on and fail_on.value,
    )
    with common.open_checker(
        config, library, offline, **flags.article_settings(max_claims, examples)
    ) as checker:
        rows = read_batch(file, checker.settings, options)
        if estimate or not out:
            done = finished_rows(out) if out and not no_cache else set()
            _estimate(checker, [row for row in rows if row.hash not in done], as_json)
            return
        with open_output(out, file, checker.settings.home, afresh=no_cache) as output:
            if kept := sum(map(output.has, rows)):
                err.print(f"Resuming: {kept:,} of {count(len(rows), 'row')} already done.")
            slots = _prepare(checker, [row for row in rows if not output.has(row)], options.sources)
            tally = _run(checker, rows, output, slots)
            k = k or median_claims(tally.answers)
            if tally.answers and not options.k:
                output.rewrite(k)
    groups = score_groups(tally.answers, k)
    if as_json:
        common.write_utf8(json.dumps([group.model_dump() for group in groups], indent=2) + "\n")
    elif groups:
        show_groups(groups)
    _finish(tally, out, gated=options.gated)


def _estimate(checker: "Checker", rows: Sequence["BatchRow"], as_json: bool) -> None:
    claims, usage, good = 0, Usage(), 0
    for row in rows:
        try:
            if isinstance(row.request, ErrorInfo):
                raise BadInputError(row.request.message)
            found, more = wait_for(checker.pipeline.forecast(row.request))
        except BadInputError as error:
            err.print(one_line(f"{row.place}: {error}"), style="red", soft_wrap=True)
            continue
        claims, usage, good = claims + found, usage + more, good + 1
    cost = usage.cost if usage.calls else 0.0
    if as_json:
        figures = {"rows": good, "claims": claims, **usage.model_dump(exclude={"cached_calls"}), "cost": cost}
        common.write_utf8(json.dumps(figures, indent=2) + "\n")
        return
    for line in (
        f"To do: {count(good, 'row')}, with about {count(claims, 'claim')}. Nothing was run.",
        f"Chat model calls: {usage.calls:,}",
        f"Tokens: {usage.input_tokens:,} in, {usage.output_tokens:,} out",
        "Cost: unknown, as the provider has no prices set" if cost is None else f"Cost: {cost:,.4f}",
    ):
        common.out.print(line, soft_wrap=True)


def _prepare(checker: "Checker", rows: Sequence["BatchRow"], sources: list[str] | None) -> int:
    """How many rows can run at once. What would fail them all ends the batch, with the output untouched."""
    requests = [row.request for row in rows if not isinstance(row.request, ErrorInfo)]
    if not requests:
        return 1
    wait_for(checker.runs.ping())
    if any(request.evidence is None for request in requests):
        with err.status("Opening the sources. A new library file is indexed first."):
            wait_for(checker.pipeline.require_sources(sources))
    return wait_for(checker.runs.prepare())


def _run(checker: "Checker", rows: Sequence["BatchRow"], output: "BatchOutput", slots: int) -> _Tally:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from medverdict.runs.batch import BAD_ROW, run_batch

    tally = _Tally()
    columns = ("Checking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task("", total=len(rows), completed=sum(map(output.has, rows)))

        def note(row: "BatchRow", result: AnyResult) -> None:
            if not output.has(row):
                progress.advance(bar)
            is_bad = result.error and result.error.code == BAD_ROW
            outcome = "bad input" if is_bad else _outcome(result)
            tally.outcomes[outcome] += 1
            if result.error and outcome in ("bad input", "failed"):
                message = result.error.message if is_bad else f"{row.place}: {result.error.message}"
                err.print(one_line(message), style="red", soft_wrap=True)
            if isinstance(result, ArticleResult):
                counts = result.counts if result.status in ("completed", "partial") else None
                tally.answers.append(ScoredAnswer(row.model, row.prompt_source, counts))
                tally.gates.update([result.gate.outcome] if result.gate and not is_bad else [])

        asyncio.run(run_batch(checker.runs, rows, output, slots, note))
    return tally


def _outcome(result: AnyResult) -> str:
    if result.status != "completed":
        return "partial" if result.status == "partial" else "failed"
    if isinstance(result, ArticleResult):
        return "checked"
    return LABELS[result.verdict.label] if result.verdict else "stopped early"


def _finish(tally: _Tally, out: Path, *, gated: bool) -> None:
    outcomes, gates = tally.outcomes, tally.gates
    listed = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common())
    err.print(one_line(f"Wrote {count(outcomes.total(), 'row')} to {out}: {listed}."), soft_wrap=True)
    if gated or gates:
        err.print(
            f"Gate: {gates['passed']:,} passed, {gates['failed']:,} failed, "
            f"{gates['could_not_check']:,} could not be checked.",
            soft_wrap=True,
        )
    if outcomes["failed"] or outcomes["partial"]:
        err.print("Run the same command again to retry the failed and partial rows.")
    if outcomes["failed"] or gates["could_not_check"]:
        raise typer.Exit(common.COULD_NOT_CHECK)
    if outcomes["bad input"]:
        raise typer.Exit(common.BAD_INPUT)
    if gates["failed"]:
        raise typer.Exit(flags.GATE_FAILED)
