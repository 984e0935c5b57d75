"""`medverdict eval`: score the pipeline on labelled claims."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from medverdict.domain.errors import BadInputError
from medverdict.reports.wording import one_line
from medverdict_app.cli import common, judging
from medverdict_app.cli.common import err, out

if TYPE_CHECKING:
    from medverdict.evaluation.datasets import Dataset
    from medverdict.evaluation.experiment import Experiment
    from medverdict.evaluation.summary import Table
    from medverdict.settings import Settings

_NAMES = "scifact, bioasq, healthfc, healthver, pubmedqa or jsonl; decomposition; or compare."


class Stage(StrEnum):
    verdict = "verdict"
    retrieval = "retrieval"
    abstention = "abstention"


def evaluate(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES, show_default=False)],
    data: Annotated[Path, typer.Option(help="The data set's folder, or a file in it.", show_default=False)],
    split: Annotated[str | None, typer.Option(help="Default: the one that published figures use.")] = None,
    setting: Annotated[
        str | None, typer.Option(help="Where evidence comes from: open, given, abstracts, rationales...")
    ] = None,
    stage: Annotated[
        Stage, typer.Option(help="Score retrieval alone, or abstention once the cited papers are hidden.")
    ] = Stage.verdict,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Use this many claims, stratified by label.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the sample.")] = 0,
    without: Annotated[
        list[str] | None, typer.Option(metavar="COMPONENT", help="Switch a component off. Repeatable.")
    ] = None,
    cutoff_year: Annotated[
        int | None, typer.Option(min=1600, max=9998, help="Use nothing published after this year.")
    ] = None,
    without_nei: Annotated[
        bool, typer.Option("--without-nei", help="Leave out rows labelled Not Enough Information.")
    ] = False,
    folder: Annotated[
        Path | None, typer.Option("--out", help="The run's folder. Default: one under ./eval-results.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Check every claim again; do not resume.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(help="The folder of an earlier run to compare with.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(help="Write the cases as plain JSONL; check nothing.")
    ] = None,
    mode: judging.ModeOption = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"{judging.STRATEGIES}, or all. Repeat it to compare them."),
    ] = None,
    iterations: judging.IterationsOption = None,
    top_k: Annotated[
        list[int] | None, typer.Option(min=1, help="For wordr and wordcand. Repeat it to search a grid.")
    ] = None,
    threshold: Annotated[
        list[float] | None, typer.Option(min=0, max=1, help="For wordr and wordcand. Repeatable, likewise.")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Search the online sources too.")] = False,
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Score the pipeline on a labelled data set. It searches online only with --live, and resumes."""
    from medverdict.evaluation.experiment import Experiment

    if live and offline:
        raise BadInputError("Give either --live or --offline.")
    experiment = Experiment(stage.value, sample, seed, cutoff_year)
    for_verdicts = {
        "--split": split,
        "--setting": setting,
        "--stage": stage != Stage.verdict,
        "--cutoff-year": cutoff_year,
        "--without-nei": without_nei,
        "--export": export,
        "--live": live,
        "--mode": mode,
        "--strategy": strategy,
        "--iterations": iterations,
        "--top-k": top_k,
        "--threshold": threshold,
    }
    if name == "compare":
        _refuse(name, for_verdicts | {"--sample": sample, "--without": without, "--out": folder})
        return _compare(baseline, data, as_json)
    if name == "decomposition":
        _refuse(name, for_verdicts | {"--baseline": baseline})
        dataset, words = None, [name, data.stem]
    else:
        # A plain row is of little use without evidence, which SciFact's usual setting leaves to a search.
        usual = "abstracts" if export and name == "scifact" else None
        dataset = _load(name, data, split, setting or usual, without_nei)
        if export:
            return _export(dataset, experiment, export, as_json)
        words = [data.stem if name == "jsonl" else name, dataset.split, dataset.setting]

    from medverdict.evaluation import strategies, summary
    from medverdict.evaluation.folder import refuse_to_destroy
    from medverdict.evaluation.run import Run

    chosen = judging.evaluation_settings(mode, None, iterations)
    settings = _settings(
        config, offline, live, chosen | ({"without": sorted(set(without))} if without else {})
    )
    variants = strategies.variants_of(
        settings, judging.read_strategies(mode, strategy), top_k or [], threshold or []
    )
    if (top_k or threshold) and not any(name.startswith("word") for name in variants):
        raise BadInputError("--top-k and --threshold are for the strategies wordr and wordcand.")
    if several := len(variants) > 1:
        if stage != Stage.verdict or baseline:
            raise BadInputError(
                "Strategies are compared with one another, so leave out --stage and --baseline."
            )
        words += ["strategies"]
    else:
        ((variant, settings),) = variants.items()
        words += [variant] * settings.evaluation.chat_judges + ["api"] * (settings.evaluation.mode == "api")
    words += [stage.value] * (stage != Stage.verdict) + [f"by-{cutoff_year}"] * bool(cutoff_year)
    words += [f"without-{component}" for component in settings.evaluation.without]
    words += ["without-nei"] * without_nei + [f"sample-{sample}-seed-{seed}"] * bool(sample)
    words += ["live"] * live + [path.stem for path in (library, config) if path and path.stem]
    folder = folder or Path("eval-results", "-".join(words))
    refuse_to_destroy(folder, data, library)
    with _progress() as on_progress:
        run = Run(settings, folder, fresh, on_progress, library_only=not (live or settings.offline))
        if dataset is None:
            metrics = run.evaluate_decomposition(data, sample, seed)
        elif several:
            metrics = strategies.compare_strategies(run, variants, dataset, experiment, library)
        else:
            metrics = run.evaluate(dataset, experiment, library, baseline)

    if as_json:
        print(json.dumps(metrics, indent=2))
    else:
        shown = strategies if several and dataset else summary
        out.print(one_line(shown.title_of(metrics)), style="bold")
        _show(shown.tables_of(metrics), shown.notes_of(metrics))
    err.print(f"Written to {folder}", soft_wrap=True)
    if metrics["failed"]:
        err.print(
            f"Could not check {metrics['failed']} of the claims: see errors.md there. Run again to retry."
        )
        raise typer.Exit(common.COULD_NOT_CHECK)
    return None


def _settings(config: Path | None, offline: bool, live: bool, evaluation: Mapping[str, Any]) -> "Settings":
    """Offline, unless --live or a hosted model needs the network."""
    from medverdict.models.chat.endpoints import uses_hosted_model
    from medverdict.settings.loading import override

    with common.open_checker(config, offline=offline, evaluation=evaluation or None) as checker:
        settings = checker.settings
    if live and settings.offline:
        raise BadInputError("--live cannot be used while the setting `offline` is on.")
    return settings if live or uses_hosted_model(settings) else override(settings, offline=True)


def _refuse(name: str, options: Mapping[str, object]) -> None:
    if given := [option for option, value in options.items() if value]:
        raise BadInputError(f"`eval {name}` does not take {', '.join(given)}.")


def _load(name: str, data: Path, split: str | None, setting: str | None, without_nei: bool) -> "Dataset":
    from medverdict.evaluation.datasets import load
    from medverdict.evaluation.datasets.cases import UNDECIDED

    dataset = load(name, data, split, setting)
    cases = [case for case in dataset.cases if not (without_nei and case.label == UNDECIDED)]
    if not cases:
        raise BadInputError(f"Every row of {data} is Not Enough Information, so --without-nei leaves none.")
    return replace(dataset, cases=cases)


def _export(dataset: "Dataset", experiment: "Experiment", path: Path, as_json: bool) -> None:
    from medverdict.evaluation.export import export

    cases = experiment.cases(dataset)
    export(cases, path)
    for problem in dataset.bad_rows:
        err.print(one_line(f"Left out {problem}"), soft_wrap=True)
    if as_json:
        print(json.dumps({"path": str(path), "claims": len(cases)}))
    else:
        out.print(f"Wrote {len(cases)} claims to {path}", soft_wrap=True)


def _compare(baseline: Path | None, candidate: Path, as_json: bool) -> None:
    from medverdict.evaluation.run import compare_folders
    from medverdict.evaluation.summary import comparison_notes, comparison_tables

    if baseline is None:
        raise BadInputError("Name both runs: medverdict eval compare --baseline EARLIER --data LATER")
    both = compare_folders(baseline, candidate)
    if as_json:
        print(json.dumps(both, indent=2))
    else:
        _show(comparison_tables(both), comparison_notes(both))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], Any]]:
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("Checking", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _show(tables: Iterable["Table"], notes: Iterable[str]) -> None:
    from rich import box
    from rich.table import Table as RichTable

    for table in tables:
        shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index, heading in enumerate(table.header):
            is_text = all(row[index][:1].isalpha() for row in table.rows)
            shown.add_column(heading, justify="left" if is_text else "right", overflow="fold")
        for row in table.rows:
            shown.add_row(*map(one_line, row))
        out.print(f"\n{table.title}", style="bold")
        out.print(shown)
    out.print()
    for note in notes:
        out.print(one_line(note), soft_wrap=True)
