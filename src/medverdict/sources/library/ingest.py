"""Adding files to a library."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.documents import SUFFIXES, read_documents
from medverdict.formats.files import reading, suffix_of
from medverdict.formats.prose import file_id_prefix
from medverdict.formats.records import BadRecord, Deletion, RetractionNotice
from medverdict.sources.library.layout import create_library, is_library, references
from medverdict.sources.library.writer import Writer, open_writer, serialise

# What a poorer record of the same paper, such as a reference manager's, must not erase.
_KEPT_FIELDS = ("text", "title", "year", "doi", "pmcid", "publication_types", "mesh", "sections", "flags")
_PUBMED_FILE = re.compile(r"pubmed\d+n\d+\.xml")


@dataclass
class Tally:
    """What an add did. Fields that do not start with "files" count records."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    deleted: int = 0
    title_only: int = 0
    bad_records: int = 0
    files_read: int = 0
    files_known: int = 0
    files_failed: int = 0

    @property
    def documents(self) -> int:
        return self.added + self.replaced + self.unchanged


def add_files(
    folder: Path,
    files: Iterable[Path],
    report: Callable[[str], None],
    progress: Callable[[Path, Tally], None] = lambda path, tally: None,
) -> Tally:
    """Add the files in order, making the library if need be. Each fault goes to `report` with its place."""
    create_library(folder)
    with open_writer(folder) as writer:
        ingest = _Ingest(writer, report, progress)
        for path in files:
            ingest.add_file(path)
    return ingest.tally


def find_files(paths: Iterable[Path], report: Callable[[str], None]) -> list[Path]:
    """The files named, in that order, and the readable ones under each folder, in order of name."""
    files: list[Path] = []
    for path in paths:
        with reading(path):
            if path.is_fifo():
                raise BadInputError(f"{path}: a library takes files, not a pipe. Save it to a file first.")
        if not path.exists():
            raise BadInputError(f"{path}: no such file or folder.")
        found = list(_walk(path, report)) if path.is_dir() else [path]
        if not found:
            raise BadInputError(f"{path}: this folder holds no file of a kind that can be read.")
        files += found
    return files


def _walk(folder: Path, report: Callable[[str], None]) -> Iterator[Path]:
    if is_library(folder):
        return
    with reading(folder):
        entries = sorted(folder.iterdir(), key=_number_order)
    for entry in entries:
        # Hidden files, Office's lock files and PubMed's checksums.
        if entry.name.startswith((".", "~$")) or entry.suffix == ".md5":
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _walk(entry, report)
        elif entry.is_file() and suffix_of(entry) in SUFFIXES:
            yield entry
        else:
            report(f"{entry}: skipped, as this kind of file is not read.")


def _number_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number.group().zfill(20), path.name)


def file_digest(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def origin_of(path: Path) -> str:
    return str(path.resolve()).encode(errors="replace").decode()


class _Ingest:
    def __init__(
        self, writer: Writer, report: Callable[[str], None], progress: Callable[[Path, Tally], None]
    ) -> None:
        self.tally = Tally()
        self._writer = writer
        self._report = report
        self._progress = progress
        self._read_pubmed_file = False

    def add_file(self, path: Path) -> None:
        self._progress(path, self.tally)
        try:
            digest = file_digest(path)
            # Reading a baseline file again would undo the updates that came after it. For the same
            # reason, once a missing file of PubMed's series is read, those after it are applied again.
            in_series = _PUBMED_FILE.match(path.name) is not None
            if self._writer.has_file(digest) and not (in_series and self._read_pubmed_file):
                self.tally.files_known += 1
                return
            self._read_pubmed_file |= in_series
            self._add_records(path)
        except BadInputError as error:
            self.tally.files_failed += 1
            self._report(str(error))
        else:
            self.tally.files_read += 1
            self._writer.finish_file(digest, origin_of(path))

    def _add_records(self, path: Path) -> None:
        origin, whole_file, usable = origin_of(path), file_id_prefix(path), 0
        for record in read_documents(path):
            if isinstance(record, BadRecord):
                self.tally.bad_records += 1
                self._report(f"{path}: {record.place}: {record.message}")
                continue
            usable += 1
            if isinstance(record, Deletion):
                self._delete(self._writer.find("reference", f"pmid:{record.pmid}"))
            else:
                if record.id.startswith(whole_file):  # an edited file takes the place of its earlier text
                    self._delete(set(self._writer.find("origin", origin)) - {record.id})
                self._add_document(record, path, origin)
            if usable % 500 == 0:
                self._progress(path, self.tally)
        if not usable:
            raise BadInputError(f"{path}: it holds no usable record.")

    def _delete(self, identifiers: Iterable[str]) -> None:
        for identifier in identifiers:
            self._writer.delete(identifier)
            self.tally.deleted += 1

    def _add_document(self, document: Document, path: Path, origin: str) -> None:
        for paper in _retracted_by(document):
            self._writer.retract(paper, document.id)
        stored = self._writer.get(document.id)
        if stored and stored.json != serialise(document):
            earlier = stored.document
            if not set(references(earlier)).isdisjoint(references(document)):
                kept = {name: getattr(earlier, name) for name in _KEPT_FIELDS if not getattr(document, name)}
                document = document.model_copy(update=kept)
            elif earlier.title != document.title or (stored.origin != origin and not document.title):
                self._report(f"{path}: id {document.id!r} replaces another document, from {stored.origin}")
        if stored is None:
            self.tally.added += 1
        elif stored.json == serialise(document):
            self.tally.unchanged += 1
            return
        else:
            self.tally.replaced += 1
        self.tally.title_only += not (document.text or document.sections)
        self._writer.put(document, origin, replace=stored is not None)


def _retracted_by(document: Document) -> list[str]:
    """The papers that this record shows to be retracted: itself, or those that a notice names."""
    if isinstance(document, RetractionNotice):
        return document.retracts
    types = {name.lower() for name in document.publication_types}
    return references(document) if "retracted" in document.flags or "retracted publication" in types else []
