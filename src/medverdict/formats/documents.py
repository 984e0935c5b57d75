"""Documents from any supported file."""

from collections.abc import Iterator
from pathlib import Path

from medverdict.formats.document_rows import COLUMNS, document_from_row
from medverdict.formats.records import BadRecord, Record
from medverdict.formats.tables import read_rows


def read_documents(path: Path) -> Iterator[Record]:
    """The records of a file, streamed. A fault in the whole file raises `BadInputError`."""
    for row in read_rows(path, COLUMNS):
        yield row if isinstance(row, BadRecord) else document_from_row(row)
