"""The files of a run's folder."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.evaluation.decomposition import Split, SplitPrediction
from medverdict.evaluation.predictions import ERROR_KINDS, SCHEMA_VERSION, Prediction
from medverdict.evaluation.scores import Block
from medverdict.evaluation.summary import Table, notes_of, tables_of, title_of
from medverdict.reports.wording import one_line

REQUESTS = "requests.jsonl"
RESULTS = "results.jsonl"
PREDICTIONS = "predictions.jsonl"
METRICS = "metrics.json"
SUMMARY = "summary.md"
ERRORS = "errors.md"

_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])")


def refuse_to_destroy(folder: Path, *inputs: Path | None) -> None:
    """A run may write over an earlier run, and over nothing else."""
    outputs = [folder / name for name in (REQUESTS, RESULTS, PREDICTIONS, METRICS, SUMMARY, ERRORS)]
    kept = [path for path in inputs if path and path.resolve() in map(Path.resolve, outputs)]
    if not (folder / REQUESTS).exists():  # every run writes this first
        kept += [path for path in outputs if path.exists()]
    if kept:
        raise BadInputError(f"The output would replace {kept[0]}. Choose another folder with --out.")


def write_text(path: Path, text: str) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path)
    except OSError as error:
        raise BadInputError(f"Cannot write {path}: {error.strerror}.") from error


def write_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    write_text(path, "".join(json.dumps(row) + "\n" for row in rows))


def write_summary(folder: Path, metrics: Block, plots: Sequence[str] = ()) -> None:
    write_text(folder / METRICS, json.dumps(metrics, indent=2) + "\n")
    page = markdown(title_of(metrics), notes_of(metrics), tables_of(metrics))
    write_text(
        folder / SUMMARY, page + "".join(f"\n![{name.removesuffix('.png')}]({name})\n" for name in plots)
    )


def markdown(title: str, notes: Iterable[str], tables: Iterable[Table]) -> str:
    lines = [f"# {escape(title)}", "", *(f"- {escape(note)}" for note in notes)]
    for table in tables:
        rows = [table.header, ["---"] * len(table.header), *table.rows]
        lines += ["", f"## {table.title}", "", *(f"| {' | '.join(map(escape, row))} |" for row in rows)]
    return "\n".join(lines) + "\n"


def write_predictions(folder: Path, predictions: Sequence[Prediction], title: str) -> None:
    write_lines(folder / PREDICTIONS, (row.model_dump(mode="json") for row in predictions))
    lines = [f"# Errors: {escape(title)}"]
    for kind, heading in ERROR_KINDS.items():
        if rows := [row for row in predictions if row.error_kind == kind]:
            lines += ["", f"## {heading} ({len(rows)})", ""]
            for row in sorted(rows, key=lambda row: -(row.confidence or 0)):
                lines += [f"- **{escape(row.id)}**: {escape(row.claim)}"]
                lines += [f"  - {escape(detail)}" for detail in _details(row)]
    write_text(folder / ERRORS, "\n".join(lines) + "\n")


def write_splits(folder: Path, predictions: Sequence[SplitPrediction], title: str) -> None:
    write_lines(folder / PREDICTIONS, (row.model_dump(mode="json") for row in predictions))
    lines = [f"# Errors: {escape(title)}"]
    wrong = sorted((row for row in predictions if not row.marks["all_right"]), key=lambda row: row.case.kind)
    for kind, rows in groupby(wrong, key=lambda row: row.case.kind):
        lines += ["", f"## {escape(kind)}", ""]
        for row in rows:
            lines += [
                f"- **{escape(row.case.id)}**: {escape(row.case.claim)}",
                f"  - Wanted: {_split(row.case)}",
            ]
            lines += [f"  - Got: {_split(row.predicted)}"] if row.predicted else []
            lines += [f"  - Error: {escape(row.error.message)}"] if row.error else []
    write_text(folder / ERRORS, "\n".join(lines) + "\n")


def read_run(path: Path) -> tuple[Block, list[Prediction]]:
    """A finished run, from its folder or a file in it."""
    folder = path.parent if path.is_file() else path
    try:
        metrics = json.loads((folder / METRICS).read_text(encoding="utf-8"))
        if metrics["schema_version"] != SCHEMA_VERSION:
            raise BadInputError(f"{folder} was written by another version of MedVerdict. Run it again.")
        if metrics["run"]["stage"] == "decomposition":
            raise BadInputError(f"{folder} holds decompositions, which cannot be compared.")
        with (folder / PREDICTIONS).open(encoding="utf-8") as lines:
            return metrics, [Prediction.model_validate_json(line) for line in lines]
    except BadInputError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise BadInputError(f"{folder} holds no finished run ({METRICS} and {PREDICTIONS}).") from error


def escape(text: str) -> str:
    """Text that stays text, on one line, in Markdown."""
    return _MARKDOWN.sub(lambda mark: "\\" + mark.group(), " ".join(one_line(text).split()))


def _split(split: Split) -> str:
    parts = (f"{text} ({kind})" for text, kind in zip(split.parts, split.kinds, strict=True))
    return escape(f"{' / '.join(parts)}; logic {json.dumps(split.logic)}")


def _details(row: Prediction) -> Iterator[str]:
    kind = f" ({row.fields['kind']})" if "kind" in row.fields else ""
    verdict = f"; got {row.predicted} at {row.confidence:.2f}. {row.explanation}" if row.predicted else ""
    yield f"Label: {' or '.join(row.expect or [row.label])}{kind}{verdict}"
    if row.error:
        yield f"Error: {row.error.message}"
    if row.parts and row.parts != [row.claim]:
        yield f"Parts: {' / '.join(row.parts)}"
    if row.gold:
        yield f"Relevant: {', '.join(gold.id for gold in row.gold)}. Retrieved: {', '.join(row.retrieved)}."
    yield from (f"Quote from {quote}" for quote in row.quotes)
