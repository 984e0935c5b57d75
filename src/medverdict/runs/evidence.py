"""Evidence that a user gives as files."""

import shutil
import tempfile
from collections.abc import Sequence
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


def read_evidence_stream(stream: BinaryIO, name: str) -> list[Document]:
    """Readers go by a file's name and read it more than once, so a pipe or an upload is saved first."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        try:
            return _read_file(path)
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(path), name), code=error.code) from None


def _read_file(path: Path) -> list[Document]:
    records = list(read_documents(path))
    if bad := next((record for record in records if isinstance(record, BadRecord)), None):
        raise BadInputError(f"{path}, {bad.place}: {bad.message.rstrip('.')}.")
    if found := [record for record in records if isinstance(record, Document)]:
        return found
    raise BadInputError(f"{path} holds no evidence.")
