"""Evidence that a user gives as files."""

import shutil
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.documents import read_documents
from medverdict.formats.files import reading
from medverdict.formats.records import BadRecord


def read_evidence(paths: Sequence[Path]) -> list[Document]:
    """All of it or none: a verdict on the readable part of the evidence could be the wrong one."""
    documents: list[Document] = []
    for path in paths:
        with reading(path), path.open("rb") as stream:
            documents += _read_file(path) if stream.seekable() else read_evidence_stream(stream, path.name)
    return documents


def read_evidence_stream(stream: BinaryIO, name: str, most: int | None = None) -> list[Document]:
    """Readers go by a file's name and read it more than once, so a pipe or an upload is saved first.

    Reading stops after `most` records, so that a caller with a limit can refuse a file before it is built.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        try:
            return _read_file(path, most)
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(path), name), code=error.code) from None


def _read_file(path: Path, most: int | None = None) -> list[Document]:
    records = list(islice(read_documents(path), most))
    if bad := next((record for record in records if isinstance(record, BadRecord)), None):
        raise BadInputError(f"{path}, {bad.place}: {bad.message.rstrip('.')}.")
    if found := [record for record in records if isinstance(record, Document)]:
        return found
    raise BadInputError(f"{path} holds no evidence.")
