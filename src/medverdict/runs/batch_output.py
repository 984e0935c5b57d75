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
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from medverdict.domain.errors import BadInputError
from medverdict.domain.results import SCHEMA_VERSION, Result
from medverdict.formats.tables import safe_cell
from medverdict.reports.table import COLUMNS, table_row
from medverdict.runs.batch_rows import BatchRow

Line = dict[str, Any]
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FIRST_BYTES = b'{"input_id"'


def output_line(row: BatchRow, result: Result) -> Line:
    return {
        "input_id": row.id,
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
        self._next_index = 0

    def earlier(self, row: BatchRow) -> Result | None:
        """The completed result that an earlier batch gave this row under these settings."""
        return self._read(self._finished[row.hash]) if row.hash in self._finished else None

    def has(self, row: BatchRow) -> bool:
        return row.hash in self._finished

    def begin(self) -> None:
        """Empty the output. What it held is in the journal by now."""
        header = (
            codecs.BOM_UTF8 + self._cells(["input_id", *COLUMNS, "input_label"]) if self._delimiter else b""
        )
        self._path.write_bytes(header)

    def reuse(self, index: int, row: BatchRow) -> None:
        self._place(index, row, self._finished[row.hash])

    def add(self, index: int, row: BatchRow, result: Result) -> None:
        offset = self._journal.seek(0, io.SEEK_END)
        self._journal.write(_encode(output_line(row, result)))
        self._journal.flush()
        self._place(index, row, offset)

    def _place(self, index: int, row: BatchRow, offset: int) -> None:
        self._waiting[index] = (row, offset)
        with self._path.open("ab") as output:
            while self._next_index in self._waiting:
                row, offset = self._waiting.pop(self._next_index)
                result = self._read(offset)
                if self._delimiter:
                    output.write(self._cells([row.id, *table_row(result), row.label]))
                else:
                    output.write(_encode(output_line(row, result)))
                self._next_index += 1

    def _read(self, offset: int) -> Result:
        self._journal.seek(offset)
        return Result.model_validate_json(self._journal.readline())

    def _cells(self, values: list[Any]) -> bytes:
        text = io.StringIO()
        # Every cell is quoted: where ";" is the list separator, a spreadsheet would split a bare one there.
        writer = csv.writer(text, delimiter=self._delimiter or ",", quoting=csv.QUOTE_ALL)
        writer.writerow(map(safe_cell, values))
        return text.getvalue().encode()


@contextlib.contextmanager
def open_output(path: Path, source: Path, home: Path) -> Iterator[BatchOutput]:
    journal_path = Path(f"{path}.resume")
    try:
        _refuse_to_destroy(path, source)
        _refuse_to_destroy(journal_path, source)
        path.parent.mkdir(parents=True, exist_ok=True)
        with _lock(path, home):
            finished = _gather(path, journal_path)
            try:
                with journal_path.open("r+b") as journal:
                    yield BatchOutput(path, journal, finished)
            finally:
                if not journal_path.stat().st_size:
                    journal_path.unlink()
            if path.suffix.lower() not in _DELIMITERS:
                journal_path.unlink(missing_ok=True)
    except Timeout:
        raise BadInputError(f"Another batch is writing {path}.") from None
    except OSError as error:
        raise BadInputError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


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
    fresh = Path(f"{journal_path}.new")
    with fresh.open("wb") as journal:
        # Removing the output is how a user starts afresh.
        for earlier in (path, journal_path) if path.exists() else ():
            for row_hash, line in _completed_lines(earlier):
                if row_hash not in finished:
                    finished[row_hash] = journal.tell()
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
                result, row_hash = Result.model_validate_json(line), json.loads(line)["input_hash"]
            except (ValueError, KeyError):
                continue  # torn, or a line of a table
            if result.status == "completed" and result.schema_version == SCHEMA_VERSION and row_hash:
                yield str(row_hash), line


def _encode(line: Line) -> bytes:
    # ASCII, so that no reader splits a line at a U+2028 in a quote.
    return json.dumps(line).encode() + b"\n"
