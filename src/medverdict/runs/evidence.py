"""Evidence that a user gives as files."""

from collections.abc import Sequence
from pathlib import Path

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.documents import read_documents
from medverdict.formats.records import BadRecord


def read_evidence(paths: Sequence[Path]) -> list[Document]:
    """All of it or none: a verdict on the readable part of the evidence could be the wrong one."""
    documents: list[Document] = []
    for path in paths:
        records = list(read_documents(path))
        if bad := next((record for record in records if isinstance(record, BadRecord)), None):
            raise BadInputError(f"{path}, {bad.place}: {bad.message.rstrip('.')}.")
        found = [record for record in records if isinstance(record, Document)]
        if not found:
            raise BadInputError(f"{path} holds no evidence.")
        documents += found
    return documents
