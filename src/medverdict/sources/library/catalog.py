"""What a library records beside its index: the files it has taken in, and known retractions."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from medverdict.domain.errors import BadInputError

_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (digest TEXT PRIMARY KEY, path TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS files_by_path ON files (path);
CREATE TABLE IF NOT EXISTS retractions (paper TEXT, stated_by TEXT, PRIMARY KEY (paper, stated_by));
CREATE INDEX IF NOT EXISTS retractions_by_source ON retractions (stated_by);
"""


class Catalog:
    """Each call has its own connection, so any thread may call."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        with self._connect("rwc") as db:
            db.executescript(_SCHEMA)

    def has_file(self, digest: str) -> bool:
        with self._connect() as db:
            return db.execute("SELECT 1 FROM files WHERE digest = ?", [digest]).fetchone() is not None

    def record_files(self, files: Iterable[tuple[str, str]]) -> None:
        """Note each (digest, path) as taken in whole. A path's earlier content may be added again."""
        with self._connect() as db:
            for digest, path in files:
                db.execute("DELETE FROM files WHERE path = ?", [path])
                db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", [digest, path])

    def forget_files(self) -> None:
        with self._connect() as db:
            db.execute("DELETE FROM files")

    def record_retractions(self, retractions: Iterable[tuple[str, str]]) -> None:
        """Note each (reference to a paper, id of the record that says it is retracted)."""
        with self._connect() as db:
            db.executemany("INSERT OR IGNORE INTO retractions VALUES (?, ?)", retractions)

    def forget_retractions(self, stated_by: Iterable[str]) -> None:
        with self._connect() as db:
            db.executemany("DELETE FROM retractions WHERE stated_by = ?", [[source] for source in stated_by])

    def retracted(self, references: Collection[str]) -> set[str]:
        """Those of the references that name a retracted paper."""
        with self._connect() as db:
            query = "SELECT 1 FROM retractions WHERE paper = ?"
            return {paper for paper in references if db.execute(query, [paper]).fetchone()}

    @contextmanager
    def _connect(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        uri = f"{self._path.resolve().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(uri, timeout=30, uri=True)) as db, db:
                yield db
        except sqlite3.Error as error:
            raise BadInputError(f"{self._path}: the library's catalog cannot be used ({error}).") from None
