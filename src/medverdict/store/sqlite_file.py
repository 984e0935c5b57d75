"""Opening the SQLite store's file, and its tables."""

import contextlib
import sqlite3
import time
from pathlib import Path

from medverdict.store.base import STORE_FORMAT, refuse_newer

_BUSY_SECONDS = 15

# The request and result have a table of their own, so that listing runs never reads past them.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS run_logs (
    run_id TEXT PRIMARY KEY, kind TEXT NOT NULL, claim TEXT NOT NULL, status TEXT NOT NULL, verdict TEXT,
    confidence REAL, score REAL, timestamp TEXT NOT NULL, duration_seconds REAL, attempt INTEGER NOT NULL,
    parent_id TEXT, recheck_of TEXT, schema_version INTEGER NOT NULL, owner TEXT, request_hash TEXT NOT NULL,
    queue TEXT, profile TEXT NOT NULL, worker TEXT, lease_until TEXT NOT NULL, crashes INTEGER NOT NULL,
    last_event_id INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_parent ON run_logs (parent_id, timestamp, run_id);
CREATE INDEX IF NOT EXISTS runs_by_owner ON run_logs (owner, parent_id, timestamp, run_id);
CREATE INDEX IF NOT EXISTS runs_by_status ON run_logs (status, parent_id, timestamp);
CREATE TABLE IF NOT EXISTS run_bodies (
    run_id TEXT PRIMARY KEY REFERENCES run_logs ON DELETE CASCADE, request TEXT NOT NULL, result TEXT);
CREATE TABLE IF NOT EXISTS events (
    run_id TEXT REFERENCES run_logs ON DELETE CASCADE, id INTEGER, attempt INTEGER NOT NULL,
    data TEXT NOT NULL, PRIMARY KEY (run_id, id));
CREATE TABLE IF NOT EXISTS node_logs (
    run_id TEXT REFERENCES run_logs ON DELETE CASCADE, attempt INTEGER, sequence INTEGER,
    data TEXT NOT NULL, PRIMARY KEY (run_id, attempt, sequence));
CREATE TABLE IF NOT EXISTS reviews (run_id TEXT REFERENCES run_logs ON DELETE CASCADE, data TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS reviews_by_run ON reviews (run_id);
PRAGMA user_version = {STORE_FORMAT};
COMMIT;
"""


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as on_error:
        db = on_error.enter_context(contextlib.closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)))
        ((version,),) = db.execute("PRAGMA user_version")
        refuse_newer(f"The run store {path}", version, STORE_FORMAT)
        if version == 0:
            _use_write_ahead_log(db)
            db.executescript(_SCHEMA)
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")
        db.row_factory = sqlite3.Row
        # LIKE ignores case only in ASCII.
        db.create_function("contains", 2, lambda text, part: part.lower() in text.lower(), deterministic=True)
        on_error.pop_all()
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """This one statement does not wait for a lock, so processes that start together must retry it."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
