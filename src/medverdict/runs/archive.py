"""Runs as the store holds them: what is kept by reference is joined here, and others' runs are ended."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from medverdict.domain.articles import AnyResult, ArticleClaim, ArticleResult
from medverdict.domain.errors import ErrorInfo, StoreError
from medverdict.domain.events import Event, RunFinished
from medverdict.domain.results import SCHEMA_VERSION, Result, Status
from medverdict.domain.run_requests import RunRequest
from medverdict.runs.errors import CANCELLED, RunNotFoundError
from medverdict.runs.unfinished import without_verdict
from medverdict.store.base import RunRecord, RunStore, refuse_newer

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Each attempt numbers its events in a range of its own, since the one before may have sent more than it
# stored. The last id of a range is for the `run.finished` of a run that another process ends.
IDS_PER_ATTEMPT = 1_000_000
RETRY_SECONDS = 1.0
_RUN_ID = re.compile(r"[\w-]{1,64}", re.ASCII)


def request_hash(request: RunRequest) -> str:
    return hashlib.sha256(request.model_dump_json().encode()).hexdigest()[:32]


def by_reference(result: AnyResult) -> AnyResult:
    """A result as it is stored: an article leaves its claims' quotes and documents to their own runs."""
    if not isinstance(result, ArticleResult):
        return result
    bare: dict[str, object] = {"subclaims": [], "documents": {}, "reviews": []}
    claims = [claim.model_copy(update=bare) if claim.id else claim for claim in result.claims]
    return result.model_copy(update={"claims": claims})


async def patiently(read: Callable[[], Awaitable[T]]) -> T:
    """Waits for a store that is down."""
    warned = False
    while True:
        try:
            return await read()
        except StoreError as error:
            if error.code != StoreError.code:
                raise
            logger.log(logging.DEBUG if warned else logging.WARNING, "Waiting for the store. %s", error)
            warned = True
        await asyncio.sleep(RETRY_SECONDS)


class Archive:
    def __init__(self, store: RunStore) -> None:
        self.store = store

    async def find(self, run_id: str) -> RunRecord | None:
        record = (await self.store.records([run_id])).get(run_id) if _RUN_ID.fullmatch(run_id) else None
        if record:
            refuse_newer(f"Run {run_id}", record.schema_version, SCHEMA_VERSION)
        return record

    async def request(self, record: RunRecord) -> RunRequest:
        request = await self.store.request(record.id)
        if request is None:
            raise RunNotFoundError(record.id)
        if record.parent_id and request.evidence is None:
            article = await self.store.request(record.parent_id)
            request.evidence = article.evidence if article else None
        return request

    async def result(self, record: RunRecord) -> AnyResult:
        if not record.ended:
            return without_verdict(record, record.status)
        result = (await self.store.results([record.id])).get(record.id)
        if result is None:
            raise RunNotFoundError(record.id)
        if isinstance(result, ArticleResult):
            children = await self.store.results([claim.id for claim in result.claims if claim.id])
            result.claims = [_joined(claim, children.get(claim.id)) for claim in result.claims]
        return result

    async def events(self, record: RunRecord, after: int) -> list[Event]:
        """The record is read first: once it has ended, every event is in the store."""
        if record.last_event_id <= after:
            return []
        events = await self.store.events(record.id, after)
        if record.ended:
            events.append(
                RunFinished(id=record.last_event_id, run_id=record.id, result=await self.result(record))
            )
        return events

    async def end(self, record: RunRecord, status: Status, error: ErrorInfo) -> bool:
        """End another process's run. If that process lives, its next write is refused and it stops."""
        if record.ended:
            return False
        events, options = [], None
        if record.kind == "article" and (request := await self.store.request(record.id)):
            events, options = await self.store.events(record.id), request.options
        result = by_reference(without_verdict(record, status, error, events, options))
        if not await self.store.finish(result, record.attempt, record.attempt * IDS_PER_ATTEMPT):
            return False
        await self.end_children(record)
        return True

    async def end_children(self, record: RunRecord) -> None:
        if record.kind == "article":
            for child in await self.store.children(record.id):
                await self.end(child, "cancelled", CANCELLED)


def _joined(claim: ArticleClaim, child: AnyResult | None) -> ArticleClaim:
    if not isinstance(child, Result):
        return claim
    kept = {"subclaims": child.subclaims, "documents": child.documents, "reviews": child.reviews}
    return claim.model_copy(update=kept)
