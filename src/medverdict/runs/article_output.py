"""An article's result as a folder of files."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from medverdict.domain.articles import ArticleResult, Placement
from medverdict.domain.errors import BadInputError
from medverdict.domain.scoring import outcome_of
from medverdict.reports import render_json
from medverdict.reports.markdown import render_markdown

_MARK = "verdicts.jsonl"
_NAMES = ("article.md", "claims.jsonl", "evidence.jsonl", "skipped.jsonl", "report.md", "result.json", _MARK)


def prepare_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Refuses, before the work, a folder that cannot be written, or has files that would be lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        for path in (folder / name for name in _NAMES if (folder / name).exists()):
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise BadInputError(f"{path} is an input. Choose another folder for --out.")
            if not (folder / _MARK).exists():
                raise BadInputError(
                    f"{path} exists and is no earlier result. Choose another folder for --out."
                )
    except OSError as error:
        raise BadInputError(f"Cannot write in {folder}: {error.strerror}.") from None


def save_article(result: ArticleResult, folder: Path) -> None:
    """Lines of the JSONL files are joined by `index`, a claim's place in the result."""
    numbered = list(enumerate(result.claims))
    placed, judged = (
        {"claim", *Placement.model_fields},
        {"id", "claim", "status", "error", "verdict", "severity"},
    )
    files = {
        _MARK: _lines(
            {"index": at, "outcome": outcome_of(claim), **claim.model_dump(include=judged)}
            for at, claim in numbered
        ),
        "article.md": result.text,
        "claims.jsonl": _lines({"index": at, **claim.model_dump(include=placed)} for at, claim in numbered),
        "evidence.jsonl": _lines(_quotes(result)),
        "skipped.jsonl": _lines(entry.model_dump() for entry in result.skipped),
        "report.md": render_markdown(result, datetime.now(UTC)),
        "result.json": render_json(result),
    }
    try:
        for name, text in files.items():
            (folder / name).write_bytes(text.encode())
    except OSError as error:
        raise BadInputError(
            f"Cannot write in {folder}: {error.strerror}. The result is kept as run {result.id}."
        ) from None


def _quotes(result: ArticleResult) -> Iterator[dict[str, Any]]:
    for at, claim in enumerate(result.claims):
        for part in claim.subclaims:
            for evidence in part.evidence:
                source = claim.documents.get(evidence.document)
                yield {
                    "index": at,
                    "subclaim": part.text,
                    **evidence.model_dump(),
                    "source": source and source.model_dump(),
                }


def _lines(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
