"""`medverdict library`: build, inspect and search a library of your own papers."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from medverdict.domain.errors import BadInputError
from medverdict.reports.wording import count, one_line
from medverdict_app.cli.common import (
    BAD_INPUT,
    ConfigOption,
    JsonOption,
    LibraryOption,
    OfflineOption,
    err,
    out,
)

if TYPE_CHECKING:
    from rich.progress import Progress

    from medverdict.domain.documents import Document
    from medverdict.settings import Settings
    from medverdict.sources.library.ingest import Tally

app = typer.Typer(no_args_is_help=True, help="Build, inspect and search a library of your own papers.")

FolderOption = Annotated[Path | None, typer.Option("--library", help="The library's folder.")]


@app.command()
def add(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="Files and folders.")] = None,
    library: FolderOption = None,
    embed: Annotated[
        bool, typer.Option("--embed", help="Also store embeddings. Run it again to resume.")
    ] = False,
    offline: OfflineOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add files and folders. The library is made if it is not there."""
    from dataclasses import asdict

    from medverdict.sources.library.ingest import Tally

    settings, folder = _settings(library, offline, config)
    if not paths and not embed:
        raise BadInputError("Name the files or folders to add.")
    tally = _add(folder, paths) if paths else Tally()
    if paths and not as_json:
        _say(_describe(tally))
    embedded = _embed(folder, settings) if embed else 0
    if as_json:
        print(json.dumps({**asdict(tally), "embedded": embedded}))
    elif embed:
        _say(f"Embedded {count(embedded, 'document')}.")
    if tally.files_failed:
        raise typer.Exit(BAD_INPUT)


@app.command("list")
def list_library(
    library: LibraryOption = None,
    documents: Annotated[
        bool, typer.Option("--documents", help="List each document, not each file.")
    ] = False,
    offline: OfflineOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the library holds. With --documents --json, export it as JSONL."""
    from medverdict.sources.library.embedding import count_embedded
    from medverdict.sources.library.layout import FORMAT_VERSION
    from medverdict.sources.library.source import open_library

    settings, path = _settings(library, offline, config)
    snapshot = open_library(path, settings.home)
    if documents:
        for document in snapshot.documents():
            print(json.dumps(_as_data(document)) if as_json else one_line(_heading(document)))
        return
    files, model, embedded = snapshot.files(), snapshot.vectors.model, count_embedded(snapshot)
    if as_json:
        embeddings = {"model": model.name, "documents": embedded} if model else None
        summary = {"format_version": FORMAT_VERSION, "documents": len(snapshot), "embeddings": embeddings}
        print(json.dumps({**summary, "files": files}))
        return
    for file, number in files.items():
        _say(f"{number:>10,}  {file}")
    vectors = f"{embedded:,} embedded by {model.name}" if model else "no embeddings"
    _say(f"{count(len(snapshot), 'document')} from {count(len(files), 'file')}; {vectors}.")


@app.command()
def remove(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="An id, pmid:N, doi:D, or a file or folder that was added."),
    ],
    library: FolderOption = None,
    offline: OfflineOption = False,
    config: ConfigOption = None,
) -> None:
    """Take documents out of the library. Your files are left alone."""
    from medverdict.sources.library import removal

    _, folder = _settings(library, offline, config)
    _say(f"Removed {count(removal.remove(folder, names), 'document')}.")


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...", help="Plain words, or a claim.")],
    library: LibraryOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most documents to show.")] = 10,
    offline: OfflineOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the documents that a check would get from the library, best first."""
    import asyncio

    from medverdict.graphs.parts import Parts
    from medverdict.sources.base import Query
    from medverdict.sources.library import LibrarySource
    from medverdict.text.synonyms import concepts

    settings, path = _settings(library, offline, config)
    text = " ".join(words).encode(errors="replace").decode()
    if not any(char.isalnum() for char in text):
        raise BadInputError("There is no word to search for.")

    async def find() -> list["Document"]:
        source = LibrarySource(path, settings.home, Parts(settings).embedder)
        await source.prepare()
        return (await source.search(Query(text, tuple(concepts(text)), limit))).documents

    found = asyncio.run(find())
    if as_json:
        print(json.dumps([_as_data(document) for document in found]))
        return
    for rank, document in enumerate(found, 1):
        style = "bold red" if "retracted" in document.flags else "bold"
        out.print(Text(f"{rank}. {one_line(_heading(document))}", style), soft_wrap=True)
        if body := document.text or next((section.text for section in document.sections), ""):
            _say(f"   {body[:200]}{'…' * (len(body) > 200)}")
    if not found:
        _say("No document matches.")


def _settings(library: Path | None, offline: bool, config: Path | None) -> tuple["Settings", Path]:
    from medverdict.settings import load_settings

    settings = load_settings(config, library=library, offline=offline or None)
    if settings.library is None:
        raise BadInputError("Name the library with --library, or set MEDVERDICT_LIBRARY.")
    return settings, settings.library


def _add(folder: Path, paths: list[Path]) -> "Tally":
    from medverdict.sources.library.ingest import add_files, find_files

    files = find_files(paths, _warn)
    places = {file: place for place, file in enumerate(files)}
    with _progress() as bar:
        task = bar.add_task("Reading", total=len(files))

        def show(file: Path, tally: "Tally") -> None:
            description = one_line(f"{file.name}: {count(tally.documents, 'document')}")
            bar.update(task, completed=places[file], description=description)

        return add_files(folder, files, _warn, show)


def _embed(folder: Path, settings: "Settings") -> int:
    import asyncio

    from medverdict.graphs.parts import Parts
    from medverdict.sources.library.embedding import embed_library

    with _progress() as bar:
        task = bar.add_task("Embedding", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        return asyncio.run(embed_library(folder, Parts(settings).embedder, show))


def _progress() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    return Progress(*columns, TimeRemainingColumn(), console=err, transient=True, disable=not err.is_terminal)


def _describe(tally: "Tally") -> str:
    counts = {
        "replaced": tally.replaced,
        "unchanged": tally.unchanged,
        "deleted": tally.deleted,
        "with a title and no text": tally.title_only,
    }
    parts = [f"Added {count(tally.added, 'document')} from {count(tally.files_read, 'file')}"]
    parts += [f"{number:,} {what}" for what, number in counts.items() if number]
    for number, noun, what in (
        (tally.bad_records, "bad record", "left out"),
        (tally.files_known, "file", "already in the library"),
        (tally.files_failed, "file", "could not be read"),
    ):
        if number:
            parts.append(f"{count(number, noun)} {what}")
    return "; ".join(parts) + "."


def _heading(document: "Document") -> str:
    year = f" ({document.year})" if document.year else ""
    flags = "".join(f" [{flag}]" for flag in document.flags)
    return f"{document.id}{flags}  {document.title or ''}{year}".rstrip()


def _as_data(document: "Document") -> dict[str, object]:
    return document.model_dump(exclude_defaults=True, exclude={"source"})


def _say(text: str) -> None:
    out.print(one_line(text), soft_wrap=True)


def _warn(text: str) -> None:
    err.print(Text(one_line(text), "yellow"), soft_wrap=True)
