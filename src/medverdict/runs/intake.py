"""How a request becomes a run, and whether this process or a worker gets it."""

import asyncio
import hashlib
import logging
import uuid
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from medverdict.domain.errors import BadInputError
from medverdict.domain.run_requests import ArticleRequest, RecheckRequest, RunRequest, headline
from medverdict.runs.archive import Archive, request_hash
from medverdict.runs.errors import BrokerError, ClosedError, QueueFullError
from medverdict.runs.executor import Executor
from medverdict.runs.pipeline import Pipeline
from medverdict.runs.queues import profile_of, service_queue
from medverdict.settings import Settings
from medverdict.store.base import RunRecord

if TYPE_CHECKING:
    from medverdict.runs.broker import Broker

logger = logging.getLogger(__name__)


class Intake:
    """A service's runs join a queue, and outlive it. A command's do only where workers get them."""

    def __init__(
        self, archive: Archive, executor: Executor, pipeline: Pipeline, settings: Settings, local: bool
    ) -> None:
        self.queue: str | None = None
        self._archive = archive
        self._executor = executor
        self._pipeline = pipeline
        self._settings = settings
        self._may_use_broker = bool(settings.runs.broker_url) and not local
        self._broker: Broker | None = None
        self._profile = profile_of(settings)
        self._slots: int | None = None
        self._choosing = asyncio.Lock()
        self._arriving = 0

    @property
    def broker(self) -> "Broker | None":
        """Set where the work is left to workers."""
        return self._broker

    def serve(self) -> None:
        self.queue, self._slots = service_queue(self._settings), self._settings.runs.max_concurrent
        if self._may_use_broker:
            self._broker = _open_broker(self._settings)

    async def choose_workers(self) -> int:
        """A command uses workers only if they have its settings. Returns how many runs can work at once."""
        async with self._choosing:
            if self._slots is None:
                slots = await self._slots_of_workers() if self._may_use_broker else 0
                self._slots = slots or self._settings.runs.max_concurrent
        return self._slots

    async def accept(self, request: RunRequest, owner: str | None, idempotency_key: str | None) -> RunRecord:
        self.require_open()
        await self.choose_workers()
        record = await self._new_record(request, owner, idempotency_key)
        if idempotency_key and (earlier := await self._earlier(record)):
            return earlier
        await self._vet(request)
        self._arriving += 1
        try:
            await self._require_room(self._arriving)
            # Shielded: a run that is stored must also start, even if its caller has left.
            created = await asyncio.shield(self._start(record, request))
        finally:
            self._arriving -= 1
        return created or await self._earlier(record) or await self.accept(request, owner, idempotency_key)

    def require_open(self) -> None:
        if not self._executor.accepting:
            raise ClosedError("MedVerdict has been closed or is shutting down, and takes no new run.")

    async def _slots_of_workers(self) -> int:
        broker = _open_broker(self._settings)
        try:
            workers = await broker.workers(self._profile)
            reason = "No worker has this command's settings, library and --offline."
        except BrokerError as error:
            workers, reason = [], str(error)
        if workers:
            self._broker, self.queue = broker, self._profile
        else:
            logger.warning("%s The work is done in this process.", reason)
            await broker.aclose()
        return sum(worker.slots for worker in workers)

    async def _new_record(self, request: RunRequest, owner: str | None, key: str | None) -> RunRecord:
        # A key decides the id, so the store itself refuses a second run, whichever process asks.
        run_id = hashlib.sha256(f"{owner}\n{key}".encode()).hexdigest()[:32] if key else uuid.uuid4().hex
        return RunRecord(
            id=run_id,
            kind="article" if isinstance(request, ArticleRequest) else "claim",
            claim=headline(request),
            timestamp=(now := datetime.now(UTC)),
            lease_until=now,
            recheck_of=request.recheck_of if isinstance(request, RecheckRequest) else None,
            owner=owner,
            request_hash=request_hash(request),
            queue=self.queue,
            profile=self._profile,
        )

    async def _earlier(self, record: RunRecord) -> RunRecord | None:
        earlier = await self._archive.find(record.id)
        if earlier and earlier.request_hash != record.request_hash:
            message = "This Idempotency-Key was used for a different request. Send a new key."
            raise BadInputError(message, code="idempotency_key_reused")
        return earlier

    async def _vet(self, request: RunRequest) -> None:
        if self._broker is None:
            await self._pipeline.vet(request)
            return
        # The sources are the workers': opening a library here could load a model.
        options = request.options.model_copy(update={"stop_after": "decomposition"})
        await self._pipeline.vet(request.model_copy(update={"options": options}))
        if request.evidence is None and request.options.stop_after != "decomposition":
            await self._broker.require_sources(self.queue or "", request.options.sources)

    async def _require_room(self, arriving: int) -> None:
        limits = self._settings.runs
        if self._broker:
            waiting = await self._archive.store.count(status="queued", parent_id=None, queue=self.queue)
            room = max(limits.max_queued, 1) - waiting
        else:
            room = limits.max_concurrent + limits.max_queued - self._executor.load
        if arriving > room:
            raise QueueFullError("Too many runs are waiting. Try again shortly.")

    async def _start(self, record: RunRecord, request: RunRequest) -> RunRecord | None:
        if self._broker is None:
            record = record.model_copy(update=self._executor.lease())
        if not await self._archive.store.create(record, request):
            return None
        if self._broker:
            await self._broker.call_workers(self.queue or "")
        else:
            # Evidence can be large, so a service's waiting runs leave theirs in the store.
            waits = self.queue and self._executor.load >= self._settings.runs.max_concurrent
            self._executor.start(record, None if waits and request.evidence else request)
        return record


def _open_broker(settings: Settings) -> "Broker":
    from medverdict.runs.broker import Broker

    return Broker(settings)
