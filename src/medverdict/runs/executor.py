"""The runs that this process holds: their turns, their leases, and what becomes of them when it stops."""

import asyncio
import contextlib
import contextvars
import logging
import uuid
from collections.abc import AsyncIterator, Coroutine
from datetime import UTC, datetime, timedelta
from typing import Any

from medverdict.domain.errors import StoreError
from medverdict.domain.run_requests import RunRequest
from medverdict.runs.archive import Archive
from medverdict.runs.attempt import Attempt
from medverdict.runs.errors import INTERRUPTED
from medverdict.runs.live import LiveRun, current_run
from medverdict.runs.metrics import Metrics
from medverdict.runs.pipeline import Pipeline
from medverdict.runs.presence import Presence
from medverdict.settings import Settings
from medverdict.store.base import RunRecord

logger = logging.getLogger(__name__)

_LAST_SAVE_SECONDS = 8
# A renewal also learns that another process has cancelled a run.
_RENEW_SECONDS = 1
# A run that was there at this many deaths works alone, so that it takes no others with it.
_SUSPECT_CRASHES = 2


class Executor:
    def __init__(self, archive: Archive, pipeline: Pipeline, settings: Settings, metrics: Metrics) -> None:
        self.worker = uuid.uuid4().hex
        self.live: dict[str, LiveRun] = {}
        self.presence = Presence(settings.home, self.worker)
        self.accepting = True
        self._archive = archive
        self._store = archive.store
        self._pipeline = pipeline
        self._settings = settings.runs
        self._metrics = metrics
        self._slots = asyncio.Semaphore(settings.runs.max_concurrent)
        self._line = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._leases: asyncio.Task[None] | None = None

    @property
    def load(self) -> int:
        """The runs that have or want a slot."""
        return sum(not run.record.parent_id for run in self.live.values())

    def lease(self) -> dict[str, Any]:
        """The fields of a record that this process holds."""
        return {"worker": self.worker, "lease_until": self._lease_end()}

    def start(self, record: RunRecord, request: RunRequest | None) -> LiveRun:
        """Queue a run that the store says is ours. Without a request, the stored one is read at its turn."""
        run = LiveRun(record, self._store)
        self._hold(run, request)
        if not self.accepting:
            self._give_up(run)
        return run

    async def adopt(self, record: RunRecord) -> LiveRun | None:
        """Take a waiting run, unless another process is quicker."""
        lease = self.lease()
        if not self.accepting or not await self._store.reassign(record, lease):
            return None
        return self.start(record.model_copy(update=lease), None)

    async def requeue(self, record: RunRecord, *, restart: bool, crashed: bool = False) -> bool:
        """Let a run wait for a worker. For one lease, only those with its own settings may take it."""
        changes = {
            "status": "queued",
            "worker": None,
            "lease_until": self._lease_end(),
            "attempt": record.attempt + restart,
            "crashes": record.crashes + crashed,
        }
        return await self._store.reassign(record, changes)

    async def drain(self, grace: float) -> None:
        """Runs under way get `grace` seconds. Then those of a queue go back to it, and the others fail."""
        self.accepting = False
        for run in list(self.live.values()):
            if not run.events:
                self._give_up(run)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(grace):
                await self._idle()
        for run in list(self.live.values()):
            self._give_up(run)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_SAVE_SECONDS):
                await self._idle()
        for run in self.live.values():
            logger.error("The run was not saved: the store is unavailable.", extra={"run_id": run.record.id})
            run.release()
        for task in [*self._tasks, self._leases]:
            if task:
                task.cancel()
        if not self._tasks:
            self.presence.leave()

    async def _idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _give_up(self, run: LiveRun) -> None:
        if run.record.parent_id or run.outcome or not run.held:
            return
        if run.record.queue:
            run.release()
            self._track(self._hand_back(run), run)
        else:
            run.stop("failed", INTERRUPTED)

    async def _hand_back(self, run: LiveRun) -> None:
        """Where the store is down, the lease runs out instead."""
        with contextlib.suppress(StoreError):
            while (record := await self._archive.find(run.record.id)) and not record.ended:
                if record.worker != self.worker or await self.requeue(record, restart=bool(run.events)):
                    logger.info("The run waits for another process.")
                    return

    def _hold(self, run: LiveRun, request: RunRequest | None) -> None:
        if stale := self.live.get(run.record.id):
            stale.release()
        self.live[run.record.id] = run
        run.options = request.options if request else None
        self.presence.enter()
        run.work = _spawn(self._work(run, request), run.record.id)
        self._track(self._keep(run), run)
        if self._leases is None or self._leases.done():
            self._leases = _spawn(self._renew_leases(), None)

    def _track(self, work: Coroutine[Any, Any, None], run: LiveRun) -> None:
        task = _spawn(work, run.record.id)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _work(self, run: LiveRun, request: RunRequest | None) -> None:
        async with contextlib.nullcontext() if run.record.parent_id else self._turn(run.record):
            parts = (self._archive, self._pipeline, self._metrics)
            await Attempt(run, *parts, self._settings.timeout, self.lease, self._hold).make(request)

    @contextlib.asynccontextmanager
    async def _turn(self, record: RunRecord) -> AsyncIterator[None]:
        wanted = self._settings.max_concurrent if record.crashes >= _SUSPECT_CRASHES else 1
        async with contextlib.AsyncExitStack() as slots:
            with self._metrics.queued.track_inprogress():
                async with self._line:
                    for _ in range(wanted):
                        await slots.enter_async_context(self._slots)
            with self._metrics.running.track_inprogress():
                yield

    async def _keep(self, run: LiveRun) -> None:
        record = run.record
        try:
            await run.save()
        finally:
            if self.live.get(record.id) is run:
                del self.live[record.id]
        with contextlib.suppress(StoreError):
            if run.saved:
                self._note_end(run)
                if record.attempt > 1:
                    await self._archive.end_children(record)
            elif await self._archive.find(record.parent_id or record.id) is None:
                # It was erased, and a write of ours may have come after.
                for run_id in filter(None, (record.id, record.parent_id)):
                    await self._store.erase(run_id)

    def _note_end(self, run: LiveRun) -> None:
        result = run.result
        if not run.record.parent_id:
            self._metrics.observe(result)
        facts = {"status": result.status, "seconds": result.provenance.seconds}
        logger.info("Run ended.", extra=facts | ({"error": result.error.code} if result.error else {}))

    async def _renew_leases(self) -> None:
        while self.live:
            await asyncio.sleep(min(self._settings.lease / 4, _RENEW_SECONDS))
            runs = [run for run in self.live.values() if not run.unstored]
            with contextlib.suppress(StoreError):
                held = await self._store.renew(
                    self.worker, [run.record.id for run in runs], self._lease_end()
                )
                for run in runs:
                    # One that has an outcome learns of it from its own last write.
                    if run.record.id not in held and not run.outcome:
                        run.release()
        self.presence.leave()

    def _lease_end(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self._settings.lease)


def _spawn(work: Coroutine[Any, Any, None], run_id: str | None) -> asyncio.Task[None]:
    # In a context of its own: a child's graph would otherwise become a subgraph of its article's.
    context = contextvars.Context()
    context.run(current_run.set, run_id)
    return asyncio.create_task(work, context=context)
