"""The run store in one SQLite file, which several processes may share."""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from medverdict.domain.errors import StoreError
from medverdict.domain.events import Event
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict.store.base import (
    EVENT,
    STORE_FORMAT,
    LogRecord,
    RunPage,
    RunQuery,
    RunRecord,
    outcome_fields,
    read_record,
    read_summary,
    refuse_newer,
)

T = TypeVar("T")
_BUSY_SECONDS = 15

# The request and result have a table of their own, so that listing runs never reads past them.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS run_logs (
    run_id TEXT PRIMARY KEY, claim TEXT NOT NULL, status TEXT NOT NULL, verdict TEXT, confidence REAL,
    timestamp TEXT NOT NULL, duration_seconds REAL, parent_id TEXT, attempt INTEGER NOT NULL, owner TEXT,
    worker TEXT NOT NULL, lease_until TEXT NOT NULL, final_event_id INTEGER, schema_version INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_time ON run_logs (timestamp, run_id);
CREATE INDEX IF NOT EXISTS runs_by_status ON run_logs (status, timestamp);
CREATE INDEX IF NOT EXISTS runs_by_parent ON run_logs (parent_id);
CREATE TABLE IF NOT EXISTS run_bodies (
    run_id TEXT PRIMARY KEY REFERENCES run_logs ON DELETE CASCADE, request TEXT NOT NULL, result TEXT);
CREATE TABLE IF NOT EXISTS events (
    run_id TEXT REFERENCES run_logs ON DELETE CASCADE, id INTEGER, attempt INTEGER NOT NULL,
    data TEXT NOT NULL, PRIMARY KEY (run_id, id));
CREATE TABLE IF NOT EXISTS node_logs (
    run_id TEXT REFERENCES run_logs ON DELETE CASCADE, attempt INTEGER, sequence INTEGER,
    data TEXT NOT NULL, PRIMARY KEY (run_id, attempt, sequence));
PRAGMA user_version = {STORE_FORMAT};
COMMIT;
"""
_UNFINISHED = "status IN ('queued', 'running')"
_HELD = f"run_id = :run_id AND attempt = :attempt AND {_UNFINISHED}"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.description = f"SQLite at {path}"
        self._path = path
        self._connection: sqlite3.Connection | None = None
        # A thread of its own: it owns the connection, and never waits behind a model.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="medverdict-sqlite")

    async def ping(self) -> None:
        await self._select("SELECT 1 FROM run_logs LIMIT 1")

    async def create(self, run: RunRecord, request: CheckRequest) -> None:
        fields = run.model_dump(exclude={"id"})
        fields |= {"run_id": run.id, "timestamp": _time(run.timestamp), "lease_until": _time(run.lease_until)}

        def write(db: sqlite3.Connection) -> None:
            marks = ", ".join(f":{name}" for name in fields)
            db.execute(f"INSERT INTO run_logs ({', '.join(fields)}) VALUES ({marks})", fields)
            db.execute("INSERT INTO run_bodies VALUES (?, ?, NULL)", (run.id, request.model_dump_json()))

        await self._transact(write)

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            if not _update(db, run_id, attempt, {"status": "running"}):
                return False
            db.executemany(
                "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)",
                [(run_id, event.id, attempt, event.model_dump_json()) for event in events],
            )
            db.executemany(
                "INSERT OR IGNORE INTO node_logs VALUES (?, ?, ?, ?)",
                [(run_id, attempt, log.sequence, log.model_dump_json()) for log in logs],
            )
            return True

        return await self._transact(write)

    async def finish(self, result: Result, attempt: int, event_id: int) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            if not _update(db, result.id, attempt, outcome_fields(result, event_id)):
                return False
            db.execute(
                "UPDATE run_bodies SET result = ? WHERE run_id = ?", (result.model_dump_json(), result.id)
            )
            return True

        return await self._transact(write)

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        def write(db: sqlite3.Connection) -> set[str]:
            statement = (
                f"UPDATE run_logs SET lease_until = ? WHERE worker = ? AND run_id = ? AND {_UNFINISHED}"
            )
            return {id_ for id_ in run_ids if db.execute(statement, (_time(until), worker, id_)).rowcount}

        return await self._transact(write)

    async def expired(self, now: datetime) -> list[RunRecord]:
        rows = await self._select(
            f"SELECT * FROM run_logs WHERE {_UNFINISHED} AND lease_until < ?", _time(now)
        )
        return [read_record(dict(row)) for row in rows]

    async def record(self, run_id: str) -> RunRecord | None:
        rows = await self._select("SELECT * FROM run_logs WHERE run_id = ?", run_id)
        return read_record(dict(rows[0])) if rows else None

    async def result(self, run_id: str) -> Result | None:
        rows = await self._select(
            "SELECT result FROM run_bodies WHERE run_id = ? AND result NOT NULL", run_id
        )
        return Result.model_validate_json(rows[0][0]) if rows else None

    async def events(self, run_id: str, after: int = 0) -> list[Event]:
        rows = await self._select(
            "SELECT data FROM events WHERE run_id = ? AND id > ? ORDER BY id", run_id, after
        )
        return [EVENT.validate_json(row[0]) for row in rows]

    async def logs(self, run_id: str) -> list[LogRecord]:
        rows = await self._select(
            "SELECT data FROM node_logs WHERE run_id = ? ORDER BY attempt, sequence", run_id
        )
        return [LogRecord.model_validate_json(row[0]) for row in rows]

    async def history(self, query: RunQuery) -> RunPage:
        filters = {"status = ?": query.status, "verdict = ?": query.label, "contains(claim, ?)": query.q}
        chosen = {condition: value for condition, value in filters.items() if value}
        runs = f"FROM run_logs WHERE {' AND '.join(chosen) or 'TRUE'}"
        page = f"SELECT * {runs} ORDER BY timestamp DESC, run_id DESC LIMIT ? OFFSET ?"
        rows = await self._select(page, *chosen.values(), query.limit, query.offset)
        ((total,),) = await self._select(f"SELECT count(*) {runs}", *chosen.values())
        return RunPage(runs=[read_summary(dict(row)) for row in rows], total=total)

    async def erase(self, run_id: str) -> None:
        statement = "DELETE FROM run_logs WHERE run_id = :id OR parent_id = :id"
        await self._transact(lambda db: db.execute(statement, {"id": run_id}).rowcount)

    async def aclose(self) -> None:
        if self._connection is not None:
            await asyncio.wrap_future(self._thread.submit(self._connection.close))
            self._connection = None
        self._thread.shutdown(wait=False)

    async def _select(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        return await self._transact(lambda db: db.execute(statement, values).fetchall())

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            try:
                self._connection = self._connection or _connect(self._path)
                with self._connection:
                    return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                reason = getattr(error, "strerror", None) or error
                raise StoreError(
                    f"Cannot use the run store {self._path}: {reason}. "
                    "Mend or move it, or set MEDVERDICT_HOME to a folder that can be written."
                ) from None

        return await asyncio.wrap_future(self._thread.submit(run))


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as on_error:
        db = on_error.enter_context(contextlib.closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)))
        ((version,),) = db.execute("PRAGMA user_version")
        refuse_newer(f"The run store {path}", version, STORE_FORMAT)
        if version == 0:
            _use_write_ahead_log(db)
            db.executescript(_SCHEMA)
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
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


def _update(db: sqlite3.Connection, run_id: str, attempt: int, fields: dict[str, Any]) -> bool:
    changes = ", ".join(f"{name} = :{name}" for name in fields)
    values = {**fields, "run_id": run_id, "attempt": attempt}
    return db.execute(f"UPDATE run_logs SET {changes} WHERE {_HELD}", values).rowcount == 1


def _time(moment: datetime) -> str:
    """Of one length, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
