"""The run store in MongoDB."""

import asyncio
import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from gridfs import AsyncGridFSBucket, NoFile
from pydantic import SecretStr
from pymongo import errors
from pymongo.asynchronous.collection import AsyncCollection

from medverdict.domain.articles import AnyResult
from medverdict.domain.events import Event
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import RunRequest, restore_request
from medverdict.store.base import (
    EVENT,
    RESULT,
    UNFINISHED,
    LogRecord,
    RunPage,
    RunQuery,
    RunRecord,
    outcome_fields,
    progress_fields,
    read_record,
    read_summary,
)
from medverdict.store.bson_codec import from_bson, to_bson
from medverdict.store.mongo_connection import Connection, Database, Fields

# Larger values go to GridFS. A run holds two, and BSON can be larger than JSON, within 16 MB a document.
MAX_INLINE_BYTES = 2_000_000
_DUPLICATE_KEY = 11000
_UNFINISHED = {"status": {"$in": UNFINISHED}}
_WITHOUT_BODIES = {"request": False, "result": False}


class MongoStore:
    def __init__(self, uri: SecretStr, name: str) -> None:
        self.description = f"MongoDB database {name}"
        self._connection = Connection(uri, name)
        self._database = self._connection.database

    async def ping(self) -> None:
        async with self._database() as db:
            await db.command("ping")

    async def create(self, run: RunRecord, request: RunRequest) -> bool:
        async with self._database() as db:
            # With its defaults, which a later version may change.
            body = await _pack(db, run.id, "request", request.model_dump(mode="json"))
            try:
                await db.run_logs.insert_one(
                    {"run_id": run.id, **run.model_dump(exclude={"id"}), **body, "result": None}
                )
            except errors.DuplicateKeyError:
                await _discard(db, body.get("request_file"))
                return False
            return True

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        async with self._database() as db:
            if not await _update(db, {"run_id": run_id, "attempt": attempt}, progress_fields(events)):
                return False
            rows = [
                _event_fields(run_id, attempt, event.id, event.event)
                | await _pack(db, run_id, "data", event.model_dump(mode="json"))
                for event in events
            ]
            await _insert_once(db.events, rows)
            rows = [
                log.model_dump(exclude={"output"}) | await _pack(db, run_id, "output", log.output)
                for log in logs
            ]
            await _insert_once(db.node_logs, rows)
            return True

    async def finish(self, result: AnyResult, attempt: int, event_id: int) -> bool:
        async with self._database() as db:
            body = await _pack(db, result.id, "result", result.model_dump(mode="json"))
            held = {"run_id": result.id, "attempt": attempt}
            if not await _update(db, held, outcome_fields(result, event_id) | body):
                await _discard(db, body.get("result_file"))
                return False
            await _insert_once(db.events, [_event_fields(result.id, attempt, event_id, "run.finished")])
            return True

    async def reassign(self, run: RunRecord, changes: Mapping[str, Any]) -> bool:
        as_read = {"run_id": run.id, **run.model_dump(include={"attempt", "worker", "lease_until"})}
        async with self._database() as db:
            return await _update(db, as_read, changes)

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        async with self._database() as db:
            held = {"worker": worker, "run_id": {"$in": list(run_ids)}, **_UNFINISHED}
            await db.run_logs.update_many(held, {"$set": {"lease_until": until}})
            return set(await db.run_logs.distinct("run_id", held))

    async def add_review(self, run_id: str, review: Review) -> None:
        async with self._database() as db:
            row = {"run_id": run_id, "timestamp": review.timestamp, "review": review.model_dump(mode="json")}
            await db.reviews.insert_one(row)

    async def stranded(self, now: datetime, dead: Sequence[str], born_before: datetime) -> list[RunRecord]:
        lost = [
            {"worker": {"$ne": None}, "lease_until": {"$lt": now}},
            {"worker": {"$in": list(dead)}},
            {"timestamp": {"$lt": born_before}},
        ]
        return await self._records({**_UNFINISHED, "$or": lost})

    async def waiting(self, queue: str, limit: int) -> list[RunRecord]:
        free = {"status": "queued", "parent_id": None, "queue": queue, "worker": None}
        return await self._records(free, sort=[("timestamp", 1)], limit=limit)

    async def count(self, **fields: str | None) -> int:
        async with self._database() as db:
            return await db.run_logs.count_documents(fields)

    async def ended_before(self, moment: datetime, limit: int) -> list[str]:
        old = {"parent_id": None, "timestamp": {"$lt": moment}, "status": {"$nin": UNFINISHED}}
        return [run.id for run in await self._records(old, limit=limit)]

    async def records(self, run_ids: Sequence[str]) -> dict[str, RunRecord]:
        return {run.id: run for run in await self._records({"run_id": {"$in": list(run_ids)}})}

    async def children(self, run_id: str) -> list[RunRecord]:
        return await self._records({"parent_id": run_id}, sort=[("timestamp", 1)])

    async def request(self, run_id: str) -> RunRequest | None:
        async with self._database() as db:
            row = await db.run_logs.find_one({"run_id": run_id}, ["request", "request_file"])
            return (
                await asyncio.to_thread(restore_request, await _unpack(db, row, "request")) if row else None
            )

    async def results(self, run_ids: Sequence[str]) -> dict[str, AnyResult]:
        chosen = {"run_id": {"$in": list(run_ids)}}
        found = {}
        async with self._database() as db:
            async for row in db.run_logs.find(chosen, ["run_id", "result", "result_file"]):
                if data := await _unpack(db, row, "result"):
                    found[row["run_id"]] = RESULT.validate_python(data)
            async for row in db.reviews.find(chosen).sort([("timestamp", 1), ("_id", 1)]):
                if row["run_id"] in found:
                    found[row["run_id"]].reviews.append(Review.model_validate(row["review"]))
        return found

    async def events(self, run_id: str, after: int = 0) -> list[Event]:
        async with self._database() as db:
            rows = db.events.find({"run_id": run_id, "id": {"$gt": after}, "event": {"$ne": "run.finished"}})
            return [EVENT.validate_python(await _unpack(db, row, "data")) async for row in rows.sort("id")]

    async def logs(self, run_id: str) -> list[LogRecord]:
        async with self._database() as db:
            rows = db.node_logs.find({"run_id": run_id}).sort([("attempt", 1), ("sequence", 1)])
            return [
                LogRecord.model_validate({**row, "output": await _unpack(db, row, "output")})
                async for row in rows
            ]

    async def history(self, query: RunQuery, owner: str | None = None) -> RunPage:
        chosen = query.equal_fields(owner)
        if query.q:
            chosen["claim"] = {"$regex": re.escape(query.q), "$options": "i"}
        async with self._database() as db:
            rows = db.run_logs.find(chosen, _WITHOUT_BODIES, skip=query.offset, limit=query.limit)
            runs = [read_summary(row) async for row in rows.sort([("timestamp", -1), ("run_id", -1)])]
            return RunPage(runs=runs, total=await db.run_logs.count_documents(chosen))

    async def erase(self, run_id: str) -> None:
        async with self._database() as db:
            children = await db.run_logs.distinct("run_id", {"parent_id": run_id})
            ids = {"$in": [run_id, *children]}
            for file_id in await db["overflow.files"].distinct("_id", {"filename": ids}):
                await _discard(db, file_id)
            # The run goes last, so that an erasure that fails half way can be asked for again.
            for collection in (db.events, db.node_logs, db.reviews):
                await collection.delete_many({"run_id": ids})
            await db.run_logs.delete_many({"parent_id": run_id})
            await db.run_logs.delete_one({"run_id": run_id})

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def _records(self, chosen: Fields, **options: Any) -> list[RunRecord]:
        async with self._database() as db:
            return [read_record(row) async for row in db.run_logs.find(chosen, _WITHOUT_BODIES, **options)]


async def _update(db: Database, chosen: Fields, changes: Mapping[str, Any]) -> bool:
    return (await db.run_logs.update_one(chosen | _UNFINISHED, {"$set": changes})).matched_count == 1


async def _insert_once(collection: AsyncCollection[Fields], rows: list[Fields]) -> None:
    if not rows:
        return
    try:
        await collection.insert_many(rows, ordered=False)
    except errors.BulkWriteError as error:
        if {problem["code"] for problem in error.details["writeErrors"]} != {_DUPLICATE_KEY}:
            raise


def _event_fields(run_id: str, attempt: int, event_id: int, name: str) -> Fields:
    return {
        "run_id": run_id,
        "id": event_id,
        "event": name,
        "attempt": attempt,
        "timestamp": datetime.now(UTC),
    }


def _overflow(db: Database) -> AsyncGridFSBucket:
    return AsyncGridFSBucket(db, "overflow")


async def _pack(db: Database, run_id: str, name: str, value: Any) -> Fields:
    """The fields that hold a value: itself, or the id of a GridFS file of its JSON."""
    encoded = json.dumps(value).encode()
    if len(encoded) <= MAX_INLINE_BYTES:
        return {name: to_bson(value)}
    return {name: None, f"{name}_file": await _overflow(db).upload_from_stream(run_id, encoded)}


async def _unpack(db: Database, row: Fields, name: str) -> Any:
    if file_id := row.get(f"{name}_file"):
        return json.loads(await (await _overflow(db).open_download_stream(file_id)).read())
    return from_bson(row[name])


async def _discard(db: Database, file_id: Any) -> None:
    if file_id:
        with contextlib.suppress(NoFile):
            await _overflow(db).delete(file_id)
