"""Taking documents out of a library."""

from collections.abc import Sequence
from pathlib import Path

from medverdict.domain.errors import BadInputError
from medverdict.sources.library.ingest import origin_of
from medverdict.sources.library.reader import Snapshot
from medverdict.sources.library.writer import Writer, open_writer


def remove(folder: Path, names: Sequence[str]) -> int:
    """Remove documents by id, PMID or DOI, or by the file or folder they came from. All or none go."""
    with open_writer(folder) as writer:
        origins = Snapshot(folder).files()
        identifiers: set[str] = set()
        for name in names:
            found = _by_name(writer, name) or _by_path(writer, name, list(origins))
            if not found:
                raise BadInputError(f"{folder}: no document has the id {name!r} or came from such a file.")
            identifiers.update(found)
        # Any file may hold a removed document, and adding that file must bring it back.
        writer.catalog.forget_files()
        for identifier in identifiers:
            writer.delete(identifier)
        writer.commit()
        writer.catalog.forget_retractions(identifiers)
    return len(identifiers)


def _by_name(writer: Writer, name: str) -> list[str]:
    return writer.find("reference", name.lower()) + ([name] if writer.get(name) else [])


def _by_path(writer: Writer, name: str, origins: list[str]) -> list[str]:
    if not name.strip():  # An unset shell variable must not mean the working directory.
        return []
    path = origin_of(Path(name))
    inside = [origin for origin in origins if Path(origin).is_relative_to(path)]
    return [identifier for origin in inside for identifier in writer.find("origin", origin)]
