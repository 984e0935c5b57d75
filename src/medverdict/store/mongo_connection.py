"""Reaching the MongoDB database, and preparing its collections."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from pydantic import SecretStr
from pymongo import AsyncMongoClient, IndexModel, ReturnDocument, errors
from pymongo.asynchronous.database import AsyncDatabase

from medverdict.domain.errors import BadInputError, StoreError
from medverdict.store.base import STORE_FORMAT, refuse_newer

Fields = dict[str, Any]
Database = AsyncDatabase[Fields]

_DEFAULTS: Fields = {
    "serverSelectionTimeoutMS": 3000,
    "connectTimeoutMS": 3000,
    "socketTimeoutMS": 20000,
    # Otherwise a mongod that is killed forgets writes that it has acknowledged.
    "journal": True,
}
_NOT_ALLOWED = (13, 18, 8000)
_INDEXES = {
    "run_logs": [
        IndexModel("run_id", unique=True),
        IndexModel([("parent_id", 1), ("timestamp", -1), ("run_id", -1)]),
        IndexModel([("owner", 1), ("parent_id", 1), ("timestamp", -1), ("run_id", -1)]),
        IndexModel([("status", 1), ("parent_id", 1), ("timestamp", -1)]),
    ],
    "node_logs": [
        IndexModel([("run_id", 1), ("attempt", 1), ("sequence", 1)], unique=True),
        IndexModel([("node_name", 1), ("timestamp", -1)]),
    ],
    "events": [IndexModel([("run_id", 1), ("id", 1)], unique=True)],
    "reviews": [IndexModel([("run_id", 1), ("timestamp", 1)])],
    "overflow.files": [IndexModel([("filename", 1), ("uploadDate", 1)])],
}


class Connection:
    def __init__(self, uri: SecretStr, name: str) -> None:
        self._uri = uri
        self._name = name
        self._client: AsyncMongoClient[Fields] | None = None
        self._prepared = False

    async def aclose(self) -> None:
        if self._client is not None:
            await self._client.close()

    @contextlib.asynccontextmanager
    async def database(self) -> AsyncIterator[Database]:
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
        given = uri.partition("?")[2].lower()
        defaults = {name: value for name, value in _DEFAULTS.items() if name.lower() not in given}
        try:
            if not uri.startswith(("mongodb://", "mongodb+srv://")):
                raise ValueError
            if self._client is None:
                self._client = AsyncMongoClient(uri, tz_aware=True, **defaults)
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
