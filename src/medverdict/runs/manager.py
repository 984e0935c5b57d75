"""The life of runs. A run belongs to this manager, not to the caller that started it."""

import asyncio
import contextlib
import logging
import re
import uuid
from collections.abc import AsyncGenerator
from datetime import UTC, datetime, timedelta

from medverdict.domain.errors import ErrorInfo, MedVerdictError, StoreError, describe_error
from medverdict.domain.events import Event, RunFinished, RunStarted
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result, Status
from medverdict.runs.errors import CANCELLED, INTERRUPTED, ClosedError, QueueFullError, RunNotFoundError
from medverdict.runs.live import LiveRun, stored_ending, without_verdict
from medverdict.runs.loop import on_process_loop
from medverdict.runs.metrics import Metrics
from medverdict.runs.pipeline import Pipeline
from medverdict.settings.service import RunSettings
from medverdict.store.base import LogRecord, RunPage, RunQuery, RunRecord, RunStore

logger = logging.getLogger(__name__)

_RUN_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_POLL_SECONDS = 0.25
_LAST_SAVE_SECONDS = 8
# A process may have sent events that it had not yet stored. When another ends its run, it skips their ids.
_UNSAVED_EVENT_IDS = 1000


class Runs:
    """Every public method may be awaited from any event loop."""

    def __init__(self, store: RunStore, pipeline: Pipeline, settings: RunSettings) -> None:
        self.metrics = Metrics()
        self.store_description = store.description
        self._store = store
        self._pipeline = pipeline
        self._settings = settings
        self._worker = uuid.uuid4().hex
        self._slots = asyncio.Semaphore(settings.max_concurrent)
        self._live: dict[str, LiveRun] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._arriving = 0
        self._leases: asyncio.Task[None] | None = None
        self._accepting = True

    @on_process_loop
    async def submit(self, request: CheckRequest) -> Result:
        """Store a new run and queue it. Bad input is refused before there is a run."""
        self._require_open()
        await self._pipeline.vet(request)
        if len(self._live) + self._arriving >= self._settings.max_concurrent + self._settings.max_queued:
            raise QueueFullError("Too many runs are waiting. Try again shortly.")
        record = RunRecord(
            id=uuid.uuid4().hex,
            claim=request.claim,
            timestamp=datetime.now(UTC),
            worker=self._worker,
            lease_until=self._lease_end(),
        )
        self._arriving += 1
        try:
            await self._store.create(record, request)
        finally:
            self._arriving -= 1
        run = self._live[record.id] = LiveRun(record, self._store)
        run.work = asyncio.create_task(self._work(run, request))
        keeper = asyncio.create_task(self._keep(run))
        self._tasks.add(keeper)
        keeper.add_done_callback(self._tasks.discard)
        if self._leases is None or self._leases.done():
            self._leases = asyncio.create_task(self._renew_leases())
        if not self._accepting:
            run.stop("failed", INTERRUPTED)
        return run.result

    @on_process_loop
    async def check(self, request: CheckRequest) -> Result:
        """Submit and wait. A caller that gives up cancels the run."""
        run = self._live[(await self.submit(request)).id]
        try:
            return await run.wait()
        except asyncio.CancelledError:
            run.stop("cancelled", CANCELLED)
            raise

    @on_process_loop
    async def get(self, run_id: str) -> Result:
        """The result so far: a run that has not ended has a status and no verdict."""
        if run := self._live.get(run_id):
            return run.result
        record = await self._record(run_id)
        return await self._store.result(run_id) or without_verdict(record, record.status)

    @on_process_loop
    async def events_after(self, run_id: str, after: int) -> list[Event]:
        """Waits for at least one event. An empty list means that the run has ended and all were seen."""
        if run := self._live.get(run_id):
            return await run.events_after(after)
        while True:
            # The record first: once it is final, every event is in the store.
            final_id = (await self._record(run_id)).final_event_id
            events = await self._store.events(run_id, after)
            if final_id and final_id > after and (ending := await stored_ending(self._store, run_id)):
                events.append(ending)
            if events or final_id:
                return events
            await asyncio.sleep(_POLL_SECONDS)

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[Event, None]:
        """Each event after an id, once and as it happens, through `run.finished`."""
        while events := await self.events_after(run_id, after):
            for event in events:
                yield event
            if isinstance(events[-1], RunFinished):
                return
            after = events[-1].id

    @on_process_loop
    async def wait(self, run_id: str) -> Result:
        async for event in self.follow(run_id):
            if isinstance(event, RunFinished):
                return event.result
        raise RunNotFoundError(run_id)

    @on_process_loop
    async def cancel(self, run_id: str) -> Result:
        """A run that has already ended stays as it is."""
        if run := self._live.get(run_id):
            run.stop("cancelled", CANCELLED)
            return await run.wait()
        await self._end_in_store(await self._record(run_id), "cancelled", CANCELLED)
        return await self.get(run_id)

    @on_process_loop
    async def erase(self, run_id: str) -> None:
        await self.cancel(run_id)
        await self._store.erase(run_id)
        self._live.pop(run_id, None)

    @on_process_loop
    async def history(self, query: RunQuery) -> RunPage:
        for record in await self._store.expired(datetime.now(UTC)):
            await self._end_if_abandoned(record)
        return await self._store.history(query)

    @on_process_loop
    async def logs(self, run_id: str) -> list[LogRecord]:
        await self._record(run_id)
        return await self._store.logs(run_id)

    @on_process_loop
    async def ping(self) -> None:
        """Raises the reason why no run would be accepted now."""
        self._require_open()
        await self._store.ping()

    @on_process_loop
    async def drain(self, grace: float = 0) -> None:
        """Accept no more runs. Those that do not end within `grace` seconds are stored as failed."""
        self._accepting = False
        if self._tasks and grace:
            await asyncio.wait(self._tasks, timeout=grace)
        for run in self._live.values():
            run.stop("failed", INTERRUPTED)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_LAST_SAVE_SECONDS)
        for run_id in self._live:
            logger.error("Run %s was not saved: the store is unavailable.", run_id)
        for task in [*self._tasks, self._leases]:
            if task:
                task.cancel()

    @on_process_loop
    async def aclose(self) -> None:
        await self.drain()
        await self._store.aclose()

    async def _work(self, run: LiveRun, request: CheckRequest) -> None:
        with self.metrics.queued.track_inprogress():
            await self._slots.acquire()
        deadline = asyncio.timeout(self._settings.timeout)
        try:
            with self.metrics.running.track_inprogress():
                async with deadline:
                    result = await self._stream(run, request)
        except Exception as error:
            reason = describe_error(error)
            if deadline.expired():
                message = f"The run took over {self._settings.timeout:g} seconds (setting runs.timeout)."
                reason = ErrorInfo(code="timeout", message=message)
            elif not isinstance(error, MedVerdictError):
                logger.exception("Run %s failed.", run.record.id)
            result = without_verdict(run.record, "failed", reason)
        finally:
            self._slots.release()
        run.end(result)

    async def _stream(self, run: LiveRun, request: CheckRequest) -> Result:
        run.add(RunStarted(claim=request.claim))
        result = None
        async with contextlib.aclosing(self._pipeline.stream(request)) as items:
            async for item in items:
                if isinstance(item, Result):
                    result = item.model_copy(update={"id": run.record.id})
                    continue
                try:
                    self.metrics.observe(item)
                    run.add(item)
                except Exception:
                    logger.exception("A log or event of run %s was lost.", run.record.id)
        if result is None:
            raise RuntimeError("The graph ended without a result.")
        result.model_dump_json()  # One that cannot be sent or stored must fail here, while it still can.
        return result

    async def _keep(self, run: LiveRun) -> None:
        try:
            await run.save()
            self.metrics.observe(run.result)
            logger.info("Run %s: %s.", run.record.id, run.result.status)
        finally:
            self._live.pop(run.record.id, None)

    async def _renew_leases(self) -> None:
        while self._live:
            await asyncio.sleep(min(self._settings.lease / 4, 5))
            runs = dict(self._live)
            with contextlib.suppress(StoreError):
                held = await self._store.renew(self._worker, list(runs), self._lease_end())
                for run_id in runs.keys() - held:
                    runs[run_id].release()

    async def _record(self, run_id: str) -> RunRecord:
        record = await self._store.record(run_id) if _RUN_ID.fullmatch(run_id) else None
        if record and await self._end_if_abandoned(record):
            record = await self._store.record(run_id)
        if record is None:
            raise RunNotFoundError(run_id)
        return record

    async def _end_if_abandoned(self, record: RunRecord) -> bool:
        if record.id in self._live or record.lease_until >= datetime.now(UTC):
            return False
        return await self._end_in_store(record, "failed", INTERRUPTED)

    async def _end_in_store(self, record: RunRecord, status: Status, error: ErrorInfo) -> bool:
        """End another process's run. If that process lives, its next write is refused and it stops."""
        if record.final_event_id:
            return False
        last_id = max((event.id for event in await self._store.events(record.id)), default=0)
        result = without_verdict(record, status, error)
        return await self._store.finish(result, record.attempt, last_id + _UNSAVED_EVENT_IDS)

    def _lease_end(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self._settings.lease)

    def _require_open(self) -> None:
        if not self._accepting:
            raise ClosedError("MedVerdict has been closed or is shutting down, and takes no new run.")
