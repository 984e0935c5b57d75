"""Splitting CSV and TSV lines into cells, so that one broken row does not take the next ones with it."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from medverdict.formats.records import BadRecord

# The csv module's default is too small for a paper's full text.
_LONGEST_CELL = 16_000_000


class _Lines:
    """Numbered lines, of which those of the current row can be read again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = enumerate(lines, 1)
        self._again: deque[tuple[int, str]] = deque()
        self.row: list[tuple[int, str]] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self.row.append(self._again.popleft() if self._again else next(self._lines))
        return self.row[-1][1]

    def resume_after_first(self) -> None:
        self._again.extendleft(reversed(self.row[1:]))


def split_rows(
    text: Iterable[str], delimiter: str, *, trim: bool = False
) -> Iterator[tuple[str, list[str]] | BadRecord]:
    """Each row's place and cells. With `trim`, spaces after a delimiter are skipped."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=trim)
    while True:
        lines.row.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            lines.resume_after_first()
            yield _read_loosely(*lines.row[0], delimiter)
        else:
            yield f"line {lines.row[0][0]}", cells


def _read_loosely(number: int, line: str, delimiter: str) -> tuple[str, list[str]] | BadRecord:
    """A typed row, where quotation marks are part of the text or are followed by a space."""
    place = f"line {number}"
    if line.count('"') % 2 or len(line) > _LONGEST_CELL:
        return BadRecord(place, "a quotation mark is opened and not closed")
    if delimiter == "\t":
        return place, line.split(delimiter)
    return place, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
