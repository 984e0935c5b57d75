"""A file used as a library: indexed once, and found again by its content."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock

from medverdict.domain.errors import BadInputError
from medverdict.formats.files import suffix_of
from medverdict.sources.library.ingest import add_files, file_digest
from medverdict.sources.library.layout import FORMAT_VERSION, is_library, library_errors

logger = logging.getLogger(__name__)

_PROBLEMS = "problems.txt"
_PROBLEMS_SHOWN = 20


def cached_library(file: Path, home: Path) -> Path:
    """The folder of the file's index. Its bad records are logged on every use, not only the first."""
    folder = home / "libraries" / f"v{FORMAT_VERSION}-{file_digest(file)[:32]}{suffix_of(file)}.index"
    with library_errors(folder):
        if not is_library(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not is_library(folder):
                    _build(file, folder)
        problems = (folder / _PROBLEMS).read_text("utf-8").splitlines()
    for problem in problems[:_PROBLEMS_SHOWN]:
        logger.warning("%s: %s", file, problem)
    if len(problems) > _PROBLEMS_SHOWN:
        logger.warning("%s: all %d problems are listed in %s", file, len(problems), folder / _PROBLEMS)
    return folder


def _build(file: Path, folder: Path) -> None:
    draft = folder.with_suffix(".draft")
    for leftover in (draft, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    logger.info("Indexing %s", file)
    problems: list[str] = []
    try:
        tally = add_files(draft, [file], problems.append)
        places = [" ".join(problem.removeprefix(f"{file}: ").split()) for problem in problems]
        if tally.files_failed:
            first = f" The first fault is at {places[0]}." if len(problems) > 1 else ""
            raise BadInputError(problems[-1] + first)
        (draft / _PROBLEMS).write_text("".join(f"{place}\n" for place in places), "utf-8", "replace")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
