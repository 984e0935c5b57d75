"""The one reader of rows: JSONL, a JSON array, CSV, TSV, xlsx, and text with one item a line."""

import json
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.formats.delimited import split_rows
from medverdict.formats.files import read_lines, reading, suffix_of
from medverdict.formats.records import BadRecord

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

_DELIMITERS = ",\t;|"
# How far down a header row is looked for.
_HEAD = 50
_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*([{"\]]|$))')
# What is left around a table that was copied from a chat or a README.
_CODE_FENCE = re.compile(r"```(?:csv|tsv|jsonl?|te?xt)?\s*")
# Pasted text brings raw tabs into strings.
_JSON = json.JSONDecoder(strict=False)

_Cells = tuple[str, Sequence[str]]


@dataclass(frozen=True)
class Row:
    """Field names are lower case, with "_" for a space. Cells are text, and empty ones are left out."""

    place: str
    fields: dict[str, Any]


def read_rows(path: Path, expected: Collection[str]) -> Iterator[Row | BadRecord]:
    """The rows of a file. A table's header is the row near its top that has most names from `expected`.

    A line of plain text, or a string in a JSON array, gives `{"text": ...}`. A fault in one row gives a
    `BadRecord`, and a fault in the whole file raises `BadInputError`.
    """
    suffix = suffix_of(path)
    names = {_field_name(name) for name in expected}
    if suffix in WORKBOOK_SUFFIXES:
        yield from _workbook_rows(path, names)
        return
    if suffix in (".xls", ".ods", ".numbers"):
        raise BadInputError(f"{path}: {suffix} files are not read; save it as .xlsx or CSV.")
    rest = (line if not _CODE_FENCE.fullmatch(line) else "\n" for line in read_lines(path))
    head = _through_first_lines(rest)
    lines = chain(head, rest)
    filled = [line for line in head if line.strip()]
    if not filled:
        return
    if suffix in JSON_SUFFIXES or _JSON_START.match(filled[0]):
        yield from _json_rows(path, filled, lines)
    elif suffix in DELIMITED_SUFFIXES or is_header_line(filled[0], names):
        delimiter = _choose_delimiter(head, names)
        if delimiter is None:
            raise _no_header(path, names, filled[0])
        header = max(head, key=lambda line: _likeness(("", line.replace('"', "").split(delimiter)), names))
        rows = split_rows(lines, delimiter, trim=delimiter in header)
        yield from _table_rows(rows, names, delimiter)
    else:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield Row(f"line {number}", {"text": line.strip()})


def safe_cell(value: object) -> str:
    """A value as CSV cell text that no spreadsheet takes for a formula."""
    text = "" if value is None else str(value)
    if isinstance(value, int | float):
        return text
    starts_formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if starts_formula else text


def is_header_line(line: str, names: Collection[str]) -> bool:
    """Whether a line of text heads a table, as in a spreadsheet's "Unicode text" export or piped CSV."""
    # In a sentence, a comma has a space after it.
    cells = re.split(r"\t" if "\t" in line or re.search(r"[,;]\s", line) else r"[,;](?=\S)", line)
    return any(_field_name(cell.strip('"\n')) in names for cell in cells)


@lru_cache(maxsize=1024)
def _field_name(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip().rstrip(":*").strip().lower())


def _through_first_lines(lines: Iterator[str]) -> list[str]:
    head, filled = [], 0
    for line in lines:
        head.append(line)
        filled += bool(line.strip())
        if filled == _HEAD:
            break
    return head


def _no_header(path: Path, names: Collection[str], first_row: str) -> BadInputError:
    wanted = ", ".join(sorted(names))
    return BadInputError(
        f"{path}: no header row has one of the columns {wanted}. The first row is {first_row.strip()[:80]!r}."
    )


def _json_rows(path: Path, head: list[str], lines: Iterable[str]) -> Iterator[Row | BadRecord]:
    first = head[0].strip()
    is_array = first.startswith("[") and not (first.endswith("]") and len(head) > 1)
    if is_array or first == "{" or (suffix_of(path) == ".json" and not first.endswith("}")):
        yield from _json_values(path, "".join(lines))
        return
    for number, line in enumerate(lines, 1):
        if line := line.strip().removesuffix(","):
            try:
                yield _json_row(f"line {number}", _JSON.decode(line))
            except (ValueError, RecursionError) as error:
                yield BadRecord(f"line {number}", f"not valid JSON ({_json_fault(error)})")


def _json_values(path: Path, text: str) -> Iterator[Row | BadRecord]:
    """An array, or indented objects one after another."""
    values: list[Any] = []
    between, position = re.compile(r"[\s,]*"), 0
    while (gap := between.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _JSON.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            where = f" line {error.lineno}:" if isinstance(error, json.JSONDecodeError) else ""
            raise BadInputError(f"{path}:{where} not valid JSON ({_json_fault(error)}).") from None
        values.extend(value if isinstance(value, list) else [value])
    for number, value in enumerate(values, 1):
        yield _json_row(f"item {number}", value)


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "a value is too large or too deeply nested"


def _json_row(place: str, value: object) -> Row | BadRecord:
    if isinstance(value, dict):
        return Row(place, {_field_name(key): field for key, field in value.items()})
    if isinstance(value, str):
        return Row(place, {"text": value})
    return BadRecord(place, "expected a JSON object or a string")


def _likeness(row: _Cells | BadRecord, names: Collection[str]) -> tuple[int, ...]:
    """How like a header a row is: by its known names, then by its width. Empty where it has none."""
    cells = set() if isinstance(row, BadRecord) else {_field_name(cell[:80]) for cell in row[1]} - {""}
    known = len(cells.intersection(names))
    return (known, len(cells)) if known else ()


def _choose_delimiter(head: list[str], names: Collection[str]) -> str | None:
    matches = {
        delimiter: max((_likeness(row, names) for row in split_rows(head, delimiter)), default=())
        for delimiter in _DELIMITERS
    }
    best = max(matches, key=matches.__getitem__)
    return best if matches[best] else None


def _table_rows(
    rows: Iterator[_Cells | BadRecord], names: Collection[str], delimiter: str | None
) -> Iterator[Row | BadRecord]:
    filled = (row for row in rows if isinstance(row, BadRecord) or any(cell.strip() for cell in row[1]))
    head = list(islice(filled, _HEAD))
    found = max(head, key=lambda row: _likeness(row, names))
    assert not isinstance(found, BadRecord)
    header = [_field_name(cell) for cell in found[1]]
    for row in chain(head[head.index(found) + 1 :], filled):
        if isinstance(row, BadRecord):
            yield row
            continue
        place, cells = row
        if delimiter and any(cell.strip() for cell in cells[len(header) :]):
            if len(header) > 1:
                message = f"{len(cells)} cells under {len(header)} columns"
                yield BadRecord(place, f"{message}; put quotes around text that holds {delimiter!r}")
                continue
            cells = [delimiter.join(cells)]  # With one column, a comma belongs to the text.
        fields: dict[str, Any] = {}
        for name, cell in zip(header, cells, strict=False):
            if name and cell.strip():
                fields.setdefault(name, cell.strip())
        # Tables that were joined together repeat their header.
        if not fields or any(_field_name(cell[:80]) != name for name, cell in fields.items()):
            yield Row(place, fields)


def _workbook_rows(path: Path, names: Collection[str]) -> Iterator[Row | BadRecord]:
    import openpyxl

    first_row, found = "", False
    with reading(path), path.open("rb") as stream:
        try:
            with warnings.catch_warnings(action="ignore"):
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                rows = _sheet_cells(sheet, f"sheet {sheet.title}, " if len(sheets) > 1 else "")
                head = list(islice(rows, _HEAD))
                first_row = first_row or (", ".join(head[0][1]) if head else "")
                if any(_likeness(row, names) for row in head):
                    found = True
                    yield from _table_rows(chain(head, rows), names, None)
        except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError, ValueError):
            raise BadInputError(f"{path}: not an xlsx workbook, or a damaged or encrypted one.") from None
    if first_row and not found:
        raise _no_header(path, names, first_row)


def _sheet_cells(sheet: Any, prefix: str) -> Iterator[_Cells]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [_cell_text(value) for value in values]
        if any(cells):
            yield f"{prefix}row {number}", cells


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).replace("_x000D_", "").strip()
