"""The output of a batch: in input order, written as it goes, and safe to kill at any moment.

Each result first goes to a journal beside the output, `NAME.resume`, in the order in which runs end. The
output is then written from the journal. A JSONL output holds all that the journal does, so its journal is
removed at the end; a CSV output keeps it.
"""

import codecs
import contextlib
import csv
import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import BadInputError
from medverdict.domain.results import SCHEMA_VERSION
from medverdict.domain.run_requests import ArticleRequest
from medverdict.domain.scoring import scored
from medverdict.formats.tables import safe_cell
from medverdict.reports.table import ANSWER_COLUMNS, COLUMNS, answer_cells, claim_cells
from medverdict.runs.batch_rows import BatchRow

Line = dict[str, Any]
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FIRST_BYTES = b'{"input_id"'
_RESULT: TypeAdapter[AnyResult] = TypeAdapter(AnyResult)


def output_line(row: BatchRow, result: AnyResult) -> Line:
    return {
        "input_id": row.id,
        **({"model": row.model, "prompt_source": row.prompt_source} if row.is_answer else {}),
        **result.model_dump(mode="json"),
        "input_label": row.label,
        "input_hash": row.hash,
    }


class BatchOutput:
    def __init__(self, path: Path, journal: BinaryIO, finished: dict[str, int]) -> None:
        self._path = path
        self._delimiter = _DELIMITERS.get(path.suffix.lower())
        self._journal = journal
        self._finished = finished  # a row's hash, and the offset of its result in the journal
        self._waiting: dict[int, tuple[BatchRow, int]] = {}
        self._written: list[tuple[BatchRow, int]] = []
        self._columns: Sequence[str] = COLUMNS

    def earlier(self, row: BatchRow) -> AnyResult | None:
        """The completed result that an earlier batch gave this row under these settings."""
        return self._read(row, self._finished[row.hash]) if row.hash in self._finished else None

    def has(self, row: BatchRow) -> bool:
        return row.hash in self._finished

    def begin(self, rows: Sequence[BatchRow]) -> None:
        """Empty the output. What it held is in the journal by now."""
        names = (name for row in rows for name in (ANSWER_COLUMNS if row.is_answer else COLUMNS))
        self._columns = list(dict.fromkeys(names))
        self._path.write_bytes(self._header())

    def rewrite(self, k: float) -> None:
        """Write the output again, now that the K of answers that name none is known."""
        with self._path.open("wb") as output:
            output.write(self._header())
            for row, offset in self._written:
                output.write(self._line(row, self._read(row, offset, k)))

    def reuse(self, index: int, row: BatchRow) -> None:
        self._place(index, row, self._finished[row.hash])

    def add(self, index: int, row: BatchRow, result: AnyResult) -> None:
        offset = self._journal.seek(0, io.SEEK_END)
        self._journal.write(_encode(output_line(row, result)))
        self._journal.flush()
        self._place(index, row, offset)

    def _place(self, index: int, row: BatchRow, offset: int) -> None:
        self._waiting[index] = (row, offset)
        with self._path.open("ab") as output:
            while len(self._written) in self._waiting:
                row, offset = self._waiting.pop(len(self._written))
                output.write(self._line(row, self._read(row, offset)))
                self._written.append((row, offset))

    def _read(self, row: BatchRow, offset: int, k: float | None = None) -> AnyResult:
        """An answer is scored afresh, so another rubric, K or threshold checks nothing again."""
        self._journal.seek(offset)
        result = _RESULT.validate_json(self._journal.readline())
        if isinstance(result, ArticleResult) and isinstance(row.request, ArticleRequest):
            options = row.request.options
            return scored(result, options.model_copy(update={"k": options.k or k}))
        return result

    def _header(self) -> bytes:
        names = ["input_id", *self._columns, "input_label"]
        return codecs.BOM_UTF8 + self._cells(names) if self._delimiter else b""

    def _line(self, row: BatchRow, result: AnyResult) -> bytes:
        if not self._delimiter:
            return _encode(output_line(row, result))
        cells = answer_cells(result) if isinstance(result, ArticleResult) else claim_cells(result)
        cells |= {"model": row.model, "prompt_source": row.prompt_source}
        return self._cells([row.id, *map(cells.get, self._columns), row.label])

    def _cells(self, values: list[Any]) -> bytes:
        text = io.StringIO()
        # Every cell is quoted: where ";" is the list separator, a spreadsheet would split a bare one there.
        writer = csv.writer(text, delimiter=self._delimiter or ",", quoting=csv.QUOTE_ALL)
        writer.writerow(map(safe_cell, values))
        return text.getvalue().encode()


@contextlib.contextmanager
def open_output(path: Path, source: Path, home: Path, *, afresh: bool = False) -> Iterator[BatchOutput]:
    journal_path = Path(f"{path}.resume")
    try:
        _refuse_to_destroy(path, source)
        _refuse_to_destroy(journal_path, source)
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock(path, home):
            finished = _gather(path, journal_path)
            try:
                with journal_path.open("r+b") as journal:
                    yield BatchOutput(path, journal, {} if afresh else finished)
            finally:
                if not journal_path.stat().st_size:
                    journal_path.unlink()
            if path.suffix.lower() not in _DELIMITERS:
                journal_path.unlink(missing_ok=True)
    except Timeout:
        raise BadInputError(f"Another batch is writing {path}.") from None
    except OSError as error:
        raise BadInputError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def finished_rows(path: Path) -> set[str]:
    """The hashes of the rows that a batch would not check again. Nothing is changed."""
    files = (path, Path(f"{path}.resume")) if path.is_file() else ()
    return {row_hash for file in files for row_hash, _ in _completed_lines(file)}


def _lock(path: Path, home: Path) -> FileLock:
    (home / "locks").mkdir(parents=True, exist_ok=True)
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:24]
    return FileLock(home / "locks" / f"batch-{name}.lock", timeout=0)


def _refuse_to_destroy(path: Path, source: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".json"):
        raise BadInputError(f"Results are written as .jsonl, .csv or .tsv, not as {path.suffix}.")
    if not path.exists():
        return
    if path.samefile(source):
        raise BadInputError(f"{path} is the input. Choose another file for --out.")
    if not path.is_file():
        raise BadInputError(f"{path} is not a regular file. Choose a file for --out.")
    with path.open("rb") as stream:
        first = stream.readline().removeprefix(codecs.BOM_UTF8)
    is_torn = _FIRST_BYTES.startswith(first)
    if not (is_torn or first.lstrip(b'{"').startswith(b"input_id") or b'"input_hash"' in first):
        raise BadInputError(f"{path} exists and holds no batch results. Remove it, or choose another --out.")


def _gather(path: Path, journal_path: Path) -> dict[str, int]:
    """Put every completed result into a new journal, which replaces the old one in a single step."""
    finished: dict[str, int] = {}
    kept: dict[str, str] = {}
    fresh = Path(f"{journal_path}.new")
    with fresh.open("wb") as journal:
        # Removing the output is how a user starts afresh.
        for earlier in (path, journal_path) if path.exists() else ():
            for row_hash, line in _completed_lines(earlier):
                # The last result of a row counts: `--no-cache` adds it after the earlier one.
                if kept.get(row_hash) != (run_id := json.loads(line).get("id", "")):
                    finished[row_hash], kept[row_hash] = journal.tell(), run_id
                    journal.write(line + b"\n")
    fresh.replace(journal_path)
    return finished


def _completed_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    if not path.exists():
        return
    with path.open("rb") as lines:
        for raw in lines:
            line = raw.removeprefix(codecs.BOM_UTF8).strip()
            try:
                result, row_hash = _RESULT.validate_json(line), json.loads(line)["input_hash"]
            except (ValueError, KeyError):
                continue  # torn, or a line of a table
            if result.status == "completed" and result.schema_version == SCHEMA_VERSION and row_hash:
                yield str(row_hash), line


def _encode(line: Line) -> bytes:
    # ASCII, so that no reader splits a line at a U+2028 in a quote.
    return json.dumps(line).encode() + b"\n"
