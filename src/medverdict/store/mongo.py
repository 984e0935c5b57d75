"""The run store in MongoDB."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime
from typing import Any

from gridfs import AsyncGridFSBucket
from pydantic import SecretStr
from pymongo import AsyncMongoClient, IndexModel, ReturnDocument, errors
from pymongo.asynchronous.collection import AsyncCollection
from pymongo.asynchronous.database import AsyncDatabase

from medverdict.domain.errors import BadInputError, StoreError
from medverdict.domain.events import Event
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict.store.base import (
    EVENT,
    STORE_FORMAT,
    UNFINISHED,
    LogRecord,
    RunPage,
    RunQuery,
    RunRecord,
    outcome_fields,
    read_record,
    read_summary,
    refuse_newer,
)
from medverdict.store.bson_codec import from_bson, to_bson

Fields = dict[str, Any]
Database = AsyncDatabase[Fields]

# Larger values go to GridFS. A run holds two, and BSON can be larger than JSON, within 16 MB a document.
MAX_INLINE_BYTES = 2_000_000
_TIMEOUTS = {"serverSelectionTimeoutMS": 3000, "connectTimeoutMS": 3000, "socketTimeoutMS": 20000}
_DUPLICATE_KEY = 11000
_NOT_ALLOWED = (13, 18, 8000)
_UNFINISHED = {"status": {"$in": UNFINISHED}}
_WITHOUT_BODIES = {"request": False, "result": False}
_INDEXES = {
    "run_logs": [
        IndexModel("run_id", unique=True),
        IndexModel([("timestamp", -1), ("run_id", -1)]),
        IndexModel([("status", 1), ("timestamp", -1)]),
        IndexModel("parent_id"),
    ],
    "node_logs": [
        IndexModel([("run_id", 1), ("attempt", 1), ("sequence", 1)], unique=True),
        IndexModel([("node_name", 1), ("timestamp", -1)]),
    ],
    "events": [IndexModel([("run_id", 1), ("id", 1)], unique=True)],
    "overflow.files": [IndexModel([("filename", 1), ("uploadDate", 1)])],
}


class MongoStore:
    def __init__(self, uri: SecretStr, name: str) -> None:
        self.description = f"MongoDB database {name}"
        self._uri = uri
        self._name = name
        self._client: AsyncMongoClient[Fields] | None = None
        self._prepared = False

    async def ping(self) -> None:
        async with self._database() as db:
            await db.command("ping")

    async def create(self, run: RunRecord, request: CheckRequest) -> None:
        async with self._database() as db:
            body = await _pack(db, run.id, "request", request.model_dump(mode="json", exclude_defaults=True))
            await db.run_logs.insert_one(
                {"run_id": run.id, **run.model_dump(exclude={"id"}), **body, "result": None}
            )

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        async with self._database() as db:
            if not await _update(db, run_id, attempt, {"status": "running"}):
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

    async def finish(self, result: Result, attempt: int, event_id: int) -> bool:
        async with self._database() as db:
            body = await _pack(db, result.id, "result", result.model_dump(mode="json"))
            if not await _update(db, result.id, attempt, outcome_fields(result, event_id) | body):
                if "result_file" in body:
                    await _overflow(db).delete(body["result_file"])
                return False
            await _insert_once(db.events, [_event_fields(result.id, attempt, event_id, "run.finished")])
            return True

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        async with self._database() as db:
            held = {"worker": worker, "run_id": {"$in": list(run_ids)}, **_UNFINISHED}
            await db.run_logs.update_many(held, {"$set": {"lease_until": until}})
            return set(await db.run_logs.distinct("run_id", held))

    async def expired(self, now: datetime) -> list[RunRecord]:
        async with self._database() as db:
            rows = db.run_logs.find({**_UNFINISHED, "lease_until": {"$lt": now}}, _WITHOUT_BODIES)
            return [read_record(row) async for row in rows]

    async def record(self, run_id: str) -> RunRecord | None:
        async with self._database() as db:
            row = await db.run_logs.find_one({"run_id": run_id}, _WITHOUT_BODIES)
            return read_record(row) if row else None

    async def result(self, run_id: str) -> Result | None:
        async with self._database() as db:
            row = await db.run_logs.find_one({"run_id": run_id}, ["result", "result_file"])
            data = await _unpack(db, row, "result") if row else None
            return Result.model_validate(data) if data else None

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

    async def history(self, query: RunQuery) -> RunPage:
        text = {"$regex": re.escape(query.q), "$options": "i"} if query.q else None
        filters = {"status": query.status, "verdict": query.label, "claim": text}
        chosen = {name: value for name, value in filters.items() if value}
        async with self._database() as db:
            rows = db.run_logs.find(chosen, _WITHOUT_BODIES, skip=query.offset, limit=query.limit)
            runs = [read_summary(row) async for row in rows.sort([("timestamp", -1), ("run_id", -1)])]
            return RunPage(runs=runs, total=await db.run_logs.count_documents(chosen))

    async def erase(self, run_id: str) -> None:
        async with self._database() as db:
            ids = {"$in": [run_id, *await db.run_logs.distinct("run_id", {"parent_id": run_id})]}
            for file_id in await db["overflow.files"].distinct("_id", {"filename": ids}):
                await _overflow(db).delete(file_id)
            # The run goes last, so that an erasure that fails half way can be asked for again.
            for collection in (db.events, db.node_logs, db.run_logs):
                await collection.delete_many({"run_id": ids})

    async def aclose(self) -> None:
        if self._client is not None:
            await self._client.close()

    @contextlib.asynccontextmanager
    async def _database(self) -> AsyncIterator[Database]:
        """The driver's own messages are never passed on: they can quote parts of the address."""
        try:
            db = self._connect()
            if not self._prepared:
                await _prepare(db)
                self._prepared = True
            yield db
        except errors.PyMongoError as error:
            self._prepared = False  # it may come back empty
            raise StoreError(_explain(error)) from None

    def _connect(self) -> Database:
        uri = self._uri.get_secret_value()
        timeouts: Fields = {name: ms for name, ms in _TIMEOUTS.items() if name.lower() not in uri.lower()}
        try:
            if not uri.startswith(("mongodb://", "mongodb+srv://")):
                raise ValueError
            if self._client is None:
                self._client = AsyncMongoClient(uri, tz_aware=True, **timeouts)
            return self._client[self._name]
        except errors.InvalidName:
            message = f"MONGO_DB_NAME {self._name!r} is not a valid database name."
        except (errors.ConfigurationError, ValueError, OSError):
            message = (
                "MONGO_URI is not a valid address. Write mongodb://USER:PASSWORD@HOST:PORT, "
                "with any of : / ? # @ % in the password percent-encoded."
            )
        raise BadInputError(message, code="bad_setting")


def _explain(error: errors.PyMongoError) -> str:
    if isinstance(error, errors.ConnectionFailure | errors.ConfigurationError):
        return "Cannot reach MongoDB. Start it, mend MONGO_URI, or unset that to use SQLite."
    code = getattr(error, "code", None)
    if code in _NOT_ALLOWED:
        return "MongoDB refused access. Check the user, password and authSource in MONGO_URI."
    return f"MongoDB failed with {type(error).__name__}{f', code {code}' if code else ''}. See its log."


async def _prepare(db: Database) -> None:
    marker = await db.meta.find_one_and_update(
        {"_id": "format"},
        {"$setOnInsert": {"version": STORE_FORMAT}},
        upsert=True,
        return_document=ReturnDocument.AFTER,
    )
    refuse_newer(f"The MongoDB database {db.name}", (marker or {})["version"], STORE_FORMAT)
    for name, indexes in _INDEXES.items():
        await db[name].create_indexes(indexes)


async def _update(db: Database, run_id: str, attempt: int, fields: Fields) -> bool:
    held = {"run_id": run_id, "attempt": attempt, **_UNFINISHED}
    return (await db.run_logs.update_one(held, {"$set": fields})).matched_count == 1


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
