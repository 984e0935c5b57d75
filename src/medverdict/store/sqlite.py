"""The run store in one SQLite file, which several processes may share."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from medverdict.domain.articles import AnyResult
from medverdict.domain.errors import StoreError
from medverdict.domain.events import Event
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import RunRequest, restore_request
from medverdict.store.base import (
    EVENT,
    RESULT,
    LogRecord,
    RunPage,
    RunQuery,
    RunRecord,
    outcome_fields,
    progress_fields,
    read_record,
    read_summary,
)
from medverdict.store.sqlite_file import connect

T = TypeVar("T")
_UNFINISHED = "status IN ('queued', 'running')"
_LISTED = "IN (SELECT value FROM json_each(?))"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.description = f"SQLite at {path}"
        self._path = path
        self._connection: sqlite3.Connection | None = None
        # A thread of its own: it owns the connection, and never waits behind a model.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="medverdict-sqlite")

    async def ping(self) -> None:
        await self._execute("SELECT 1 FROM run_logs LIMIT 1")

    async def create(self, run: RunRecord, request: RunRequest) -> bool:
        fields = {"run_id": run.id, **run.model_dump(exclude={"id"})}

        def write(db: sqlite3.Connection) -> bool:
            row = f"run_logs ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})"
            if not db.execute(f"INSERT INTO {row} ON CONFLICT DO NOTHING", _bound(*fields.values())).rowcount:
                return False
            db.execute("INSERT INTO run_bodies VALUES (?, ?, NULL)", (run.id, request.model_dump_json()))
            return True

        return await self._transact(write)

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            if not _update(db, {"run_id": run_id, "attempt": attempt}, progress_fields(events)):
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

    async def finish(self, result: AnyResult, attempt: int, event_id: int) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            if not _update(db, {"run_id": result.id, "attempt": attempt}, outcome_fields(result, event_id)):
                return False
            db.execute(
                "UPDATE run_bodies SET result = ? WHERE run_id = ?", (result.model_dump_json(), result.id)
            )
            return True

        return await self._transact(write)

    async def reassign(self, run: RunRecord, changes: Mapping[str, Any]) -> bool:
        as_read = {"run_id": run.id, **run.model_dump(include={"attempt", "worker", "lease_until"})}
        return await self._transact(lambda db: _update(db, as_read, changes))

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        def write(db: sqlite3.Connection) -> set[str]:
            lease = {"lease_until": until}
            return {run_id for run_id in run_ids if _update(db, {"run_id": run_id, "worker": worker}, lease)}

        return await self._transact(write)

    async def add_review(self, run_id: str, review: Review) -> None:
        statement = "INSERT INTO reviews SELECT run_id, ? FROM run_logs WHERE run_id = ?"
        await self._execute(statement, review.model_dump_json(), run_id)

    async def stranded(self, now: datetime, dead: Sequence[str], born_before: datetime) -> list[RunRecord]:
        lost = f"(worker NOT NULL AND lease_until < ?) OR worker {_LISTED} OR timestamp < ?"
        return await self._records(f"{_UNFINISHED} AND ({lost})", now, list(dead), born_before)

    async def waiting(self, queue: str, limit: int) -> list[RunRecord]:
        free = "status = 'queued' AND parent_id IS NULL AND queue = ? AND worker IS NULL"
        return await self._records(f"{free} ORDER BY timestamp LIMIT ?", queue, limit)

    async def count(self, **fields: str | None) -> int:
        rows = await self._execute(f"SELECT count(*) FROM run_logs WHERE {_equal(fields)}", *fields.values())
        return int(rows[0][0])

    async def ended_before(self, moment: datetime, limit: int) -> list[str]:
        old = f"parent_id IS NULL AND timestamp < ? AND NOT {_UNFINISHED} LIMIT ?"
        return [run.id for run in await self._records(old, moment, limit)]

    async def records(self, run_ids: Sequence[str]) -> dict[str, RunRecord]:
        return {run.id: run for run in await self._records(f"run_id {_LISTED}", list(run_ids))}

    async def children(self, run_id: str) -> list[RunRecord]:
        return await self._records("parent_id = ? ORDER BY timestamp", run_id)

    async def request(self, run_id: str) -> RunRequest | None:
        rows = await self._execute("SELECT request FROM run_bodies WHERE run_id = ?", run_id)
        return await asyncio.to_thread(lambda: restore_request(json.loads(rows[0][0]))) if rows else None

    async def results(self, run_ids: Sequence[str]) -> dict[str, AnyResult]:
        def read(db: sqlite3.Connection) -> dict[str, AnyResult]:
            ids = _bound(list(run_ids))
            rows = db.execute(f"SELECT run_id, result FROM run_bodies WHERE run_id {_LISTED}", ids).fetchall()
            found = {run_id: RESULT.validate_json(result) for run_id, result in rows if result}
            for run_id, data in db.execute(
                f"SELECT * FROM reviews WHERE run_id {_LISTED} ORDER BY rowid", ids
            ):
                if run_id in found:
                    found[run_id].reviews.append(Review.model_validate_json(data))
            return found

        return await self._transact(read)

    async def events(self, run_id: str, after: int = 0) -> list[Event]:
        rows = await self._execute(
            "SELECT data FROM events WHERE run_id = ? AND id > ? ORDER BY id", run_id, after
        )
        return [EVENT.validate_json(row[0]) for row in rows]

    async def logs(self, run_id: str) -> list[LogRecord]:
        rows = await self._execute(
            "SELECT data FROM node_logs WHERE run_id = ? ORDER BY attempt, sequence", run_id
        )
        return [LogRecord.model_validate_json(row[0]) for row in rows]

    async def history(self, query: RunQuery, owner: str | None = None) -> RunPage:
        fields = query.equal_fields(owner)
        runs = f"FROM run_logs WHERE {_equal(fields)}{' AND contains(claim, ?)' if query.q else ''}"
        values = [*fields.values(), *filter(None, [query.q])]
        page = f"SELECT * {runs} ORDER BY timestamp DESC, run_id DESC LIMIT ? OFFSET ?"
        rows = await self._execute(page, *values, query.limit, query.offset)
        ((total,),) = await self._execute(f"SELECT count(*) {runs}", *values)
        return RunPage(runs=[read_summary(dict(row)) for row in rows], total=total)

    async def erase(self, run_id: str) -> None:
        await self._execute("DELETE FROM run_logs WHERE run_id = ? OR parent_id = ?", run_id, run_id)

    async def aclose(self) -> None:
        if self._connection is not None:
            await asyncio.wrap_future(self._thread.submit(self._connection.close))
            self._connection = None
        self._thread.shutdown(wait=False)

    async def _records(self, condition: str, *values: Any) -> list[RunRecord]:
        rows = await self._execute(f"SELECT * FROM run_logs WHERE {condition}", *values)
        return [read_record(dict(row)) for row in rows]

    async def _execute(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        return await self._transact(lambda db: db.execute(statement, _bound(*values)).fetchall())

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            try:
                self._connection = self._connection or connect(self._path)
                with self._connection:
                    return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                reason = getattr(error, "strerror", None) or error
                raise StoreError(
                    f"Cannot use the run store {self._path}: {reason}. "
                    "Mend or move it, or set MEDVERDICT_HOME to a folder that can be written."
                ) from None

        return await asyncio.wrap_future(self._thread.submit(run))


def _update(db: sqlite3.Connection, chosen: Mapping[str, Any], changes: Mapping[str, Any]) -> bool:
    assignments = ", ".join(f"{name} = ?" for name in changes)
    statement = f"UPDATE run_logs SET {assignments} WHERE {_equal(chosen)} AND {_UNFINISHED}"
    return db.execute(statement, _bound(*changes.values(), *chosen.values())).rowcount == 1


def _equal(fields: Mapping[str, Any]) -> str:
    return " AND ".join(f"{name} IS ?" for name in fields) or "TRUE"


def _bound(*values: Any) -> list[Any]:
    """Times are of one length, so that they sort as text. A list is JSON, for `_LISTED`."""

    def plain(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.astimezone(UTC).isoformat(timespec="microseconds")
        return json.dumps(value) if isinstance(value, list) else value

    return list(map(plain, values))
