"""A library folder: its parts, its format version and its index's fields."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.sources.library.analysis import build_analyzer, searchable_text
from medverdict.sources.library.catalog import Catalog

FORMAT_VERSION = 1
MANIFEST = "medverdict-library.json"
INDEX = "index"
CATALOG = "catalog.sqlite3"
_LOCK = "write.lock"
_ANALYZER = "medverdict"


def is_library(folder: Path) -> bool:
    with library_errors(folder):
        return (folder / MANIFEST).is_file()


def create_library(folder: Path) -> None:
    """Make an empty library, unless there is one. The manifest comes last, so a crash leaves none."""
    if is_library(folder):
        return
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder}: this is a file. A library that can be changed is a folder.")
    with library_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")}
        if names and _LOCK not in names:
            raise BadInputError(f"{folder}: this folder holds other files. Name a new or empty one.")
        with write_lock(folder, wait=5):
            if is_library(folder):
                return
            (folder / INDEX).mkdir(exist_ok=True)
            tantivy.Index(_schema(), str(folder / INDEX))
            Catalog(folder / CATALOG).create()
            draft = folder / f"{MANIFEST}.tmp"
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION}) + "\n")
            draft.replace(folder / MANIFEST)


def open_index(folder: Path) -> tantivy.Index:
    """The library's index, for writing. It shows a commit only after `reload()`."""
    check_library(folder)
    with library_errors(folder):
        index = tantivy.Index.open(str(folder / INDEX))
        index.config_reader("manual")
    index.register_tokenizer(_ANALYZER, build_analyzer())
    return index


def open_searcher(folder: Path) -> tuple[tantivy.Schema, tantivy.Searcher]:
    """The library's last commit, also where the folder is read-only."""
    check_library(folder)
    with library_errors(folder), ExitStack() as stack:
        place = folder / INDEX
        if not os.access(place, os.W_OK):
            # tantivy writes a lock file even to read, so it is given a folder of links.
            place = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for file in (folder / INDEX).resolve().iterdir():
                if file.suffix != ".lock":
                    (place / file.name).symlink_to(file)
        index = tantivy.Index.open(str(place))
        index.config_reader("manual")
        return index.schema, index.searcher()


@contextmanager
def write_lock(folder: Path, wait: float = 0) -> Iterator[None]:
    """One writer at a time. The system frees the lock when its process dies."""
    lock = FileLock(folder / _LOCK, timeout=wait)
    try:
        with library_errors(folder):
            lock.acquire()
    except Timeout:
        raise BadInputError(f"{folder}: another command is changing this library. Wait for it.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def library_errors(folder: Path) -> Iterator[None]:
    """tantivy reports a full disk or a damaged index as ValueError."""
    try:
        yield
    except (BadInputError, Timeout):
        raise
    except (OSError, ValueError) as error:
        raise BadInputError(f"{folder}: the library cannot be used ({error}).") from None


def references(document: Document) -> list[str]:
    """The names by which a paper is known outside the library."""
    names = {"pmid": document.pmid, "doi": document.doi, "pmcid": document.pmcid}
    found = [f"{kind}:{name}".lower() for kind, name in names.items() if name]
    if document.id.lower().startswith(("pmid:", "doi:")) and document.id.lower() not in found:
        found.append(document.id.lower())
    return found


def to_entry(document: Document, stored: bytes, origin: str) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_text("id", document.id)
    for reference in references(document):
        entry.add_text("reference", reference)
    entry.add_text("origin", origin)
    entry.add_text("body", searchable_text(document))
    entry.add_bytes("document", stored)
    entry.add_integer("key", content_key(document))
    if document.year is not None:
        entry.add_integer("year", document.year)
    return entry


def content_key(document: Document) -> int:
    """63 bits that order equal scores, and tie an embedding to the text it was made from."""
    content = f"{document.id}\0{document.title or ''}\0{document.text}".encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("id", "reference", "origin"):
        builder.add_text_field(name, stored=name == "origin", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("body", tokenizer_name=_ANALYZER, index_option="freq")
    builder.add_bytes_field("document", stored=True)
    builder.add_integer_field("key", indexed=True, fast=True)
    builder.add_integer_field("year", indexed=True)
    return builder.build()


def check_library(folder: Path) -> None:
    """Raise unless the folder is a library in the format that this version reads."""
    if not is_library(folder):
        if not folder.exists():
            raise BadInputError(f"{folder}: no such library or file.")
        raise BadInputError(
            f"{folder}: this is not a library folder. "
            f"Make one from it with: medverdict library add {folder} --library NEW_FOLDER"
        )
    try:
        version = int(json.loads((folder / MANIFEST).read_bytes())["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        raise BadInputError(f"{folder}: {MANIFEST} is damaged or cannot be read.") from None
    if version != FORMAT_VERSION:
        advice = "Upgrade MedVerdict." if version > FORMAT_VERSION else "Add its files to a new library."
        raise BadInputError(
            f"{folder}: the library has format {version}; this MedVerdict reads {FORMAT_VERSION}. {advice}"
        )
