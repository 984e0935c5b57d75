"""One attempt at a run: its pipeline's stream under a deadline, and an article's claims as child runs."""

import asyncio
import contextlib
import logging
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import MedVerdictError, describe_error
from medverdict.domain.events import RunRestarted, RunStarted
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict.domain.run_requests import RunRequest
from medverdict.net.cache import fresh_replies
from medverdict.runs.archive import Archive, patiently, request_hash
from medverdict.runs.errors import CANCELLED, timed_out
from medverdict.runs.live import LiveRun
from medverdict.runs.metrics import Metrics
from medverdict.runs.pipeline import Pipeline
from medverdict.runs.unfinished import without_verdict
from medverdict.store.base import RunRecord

logger = logging.getLogger(__name__)


class Attempt:
    def __init__(
        self,
        run: LiveRun,
        archive: Archive,
        pipeline: Pipeline,
        metrics: Metrics,
        timeout: float,
        lease: Callable[[], dict[str, Any]],
        start_child: Callable[[LiveRun, CheckRequest], None],
    ) -> None:
        self._run = run
        self._archive = archive
        self._pipeline = pipeline
        self._metrics = metrics
        self._timeout = timeout
        self._lease = lease
        self._start_child = start_child
        self._deadline = asyncio.timeout(timeout)
        self._evidence: object = None
        # An earlier attempt's children, by their request.
        self._earlier: dict[str, RunRecord] = {}

    async def make(self, request: RunRequest | None) -> None:
        """Ends the run. Without a request, the stored one is read and vetted."""
        run = self._run
        try:
            async with self._deadline:
                await self._begin()
                result = await self._stream(request or await self._stored_request())
        except Exception as error:
            reason = describe_error(error)
            if self._deadline.expired():
                reason = timed_out(self._timeout, "runs.timeout")
            elif not isinstance(error, MedVerdictError):
                logger.exception("The run failed.")
            result = without_verdict(run.record, "failed", reason, run.events, run.options)
        run.end(result)

    async def _begin(self) -> None:
        record = self._run.record
        if record.attempt > 1:
            self._run.add(RunRestarted(attempt=record.attempt))
        self._run.add(RunStarted(kind=record.kind, claim=record.claim))
        logger.info("Run started.", extra={"kind": record.kind, "attempt": record.attempt})
        # Stored as running before any work, so that a run which kills this process is blamed for it.
        await self._run.flush()
        if record.kind == "article" and record.attempt > 1:
            children = await patiently(lambda: self._archive.store.children(record.id))
            usable = (child for child in children if child.status not in ("failed", "cancelled"))
            self._earlier = {child.request_hash: child for child in usable}

    async def _stored_request(self) -> RunRequest:
        request = await patiently(lambda: self._archive.request(self._run.record))
        self._run.options = request.options
        await self._pipeline.vet(request)
        return request

    async def _stream(self, request: RunRequest) -> AnyResult:
        result = None
        self._evidence = request.evidence
        with fresh_replies(request.options.no_cache):
            async with contextlib.aclosing(self._pipeline.stream(request, self._check_child)) as items:
                async for item in items:
                    if isinstance(item, Result | ArticleResult):
                        result = item.model_copy(update={"id": self._run.record.id})
                        continue
                    try:
                        self._metrics.observe(item)
                        self._run.add(item)
                    except Exception:
                        logger.exception("A log or event of the run was lost.")
        if result is None:
            raise RuntimeError("The graph ended without a result.")
        result.model_dump_json()  # One that cannot be sent or stored must fail here, while it still can.
        return result

    async def _check_child(self, _number: int, request: CheckRequest) -> Result:
        # The article's evidence is stored once, with the article.
        stored = (
            request.model_copy(update={"evidence": None}) if request.evidence == self._evidence else request
        )
        earlier = self._earlier.pop(request_hash(stored), None)
        if earlier and earlier.ended:
            result = await patiently(lambda: self._archive.result(earlier))
        else:
            child = (earlier and await self._restarted(earlier)) or self._new_child(stored)
            self._run.children = [other for other in self._run.children if not other.saved] + [child]
            self._start_child(child, request)
            try:
                result = await child.wait() or without_verdict(child.record, "cancelled", CANCELLED)
            except asyncio.CancelledError:
                child.stop("cancelled", CANCELLED)
                raise
        if not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
        assert isinstance(result, Result)
        return result

    async def _restarted(self, child: RunRecord) -> LiveRun | None:
        changes = {"attempt": child.attempt + 1, "status": "queued", **self._lease()}
        if not await patiently(lambda: self._archive.store.reassign(child, changes)):
            return None
        return LiveRun(child.model_copy(update=changes), self._archive.store)

    def _new_child(self, request: CheckRequest) -> LiveRun:
        record = RunRecord(
            id=uuid.uuid4().hex,
            claim=request.claim,
            timestamp=datetime.now(UTC),
            parent_id=self._run.record.id,
            owner=self._run.record.owner,
            request_hash=request_hash(request),
            **self._lease(),
        )
        return LiveRun(record, self._archive.store, unstored=request)
