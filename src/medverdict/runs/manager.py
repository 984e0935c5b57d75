"""The life of runs. A run belongs to this manager, not to the caller that started it."""

import asyncio
import contextlib
import copy
from collections.abc import AsyncGenerator
from typing import Self, overload

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import BadInputError, MedVerdictError, StoreError
from medverdict.domain.events import Event, RunFinished
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Result
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import ArticleRequest, RunRequest
from medverdict.runs.archive import IDS_PER_ATTEMPT, Archive
from medverdict.runs.errors import CANCELLED, ClosedError, RunNotFoundError, require_finished
from medverdict.runs.executor import Executor
from medverdict.runs.intake import Intake
from medverdict.runs.live import LiveRun
from medverdict.runs.loop import on_process_loop
from medverdict.runs.metrics import Metrics
from medverdict.runs.pipeline import ClaimPipeline
from medverdict.runs.recovery import Recovery
from medverdict.runs.unfinished import without_verdict
from medverdict.runs.watch import Watch
from medverdict.settings import Settings
from medverdict.store import open_store
from medverdict.store.base import LogRecord, RunPage, RunQuery, RunRecord, RunStore


def open_runs(settings: Settings, pipeline: ClaimPipeline, local: bool = False) -> "Runs":
    """Connects to nothing yet. `local` keeps the work from workers, for a pipeline that they lack."""
    return Runs(open_store(settings), pipeline, settings, local)


class Runs:
    """Every public method may be awaited from any event loop."""

    def __init__(
        self, store: RunStore, pipeline: ClaimPipeline, settings: Settings, local: bool = False
    ) -> None:
        archive = Archive(store)
        self.store = store
        self.store_description = store.description
        self.metrics = Metrics()
        self.executor = Executor(archive, pipeline, settings, self.metrics)
        self.recovery = Recovery(archive, self.executor, settings, self.metrics)
        self.intake = Intake(archive, self.executor, pipeline, settings, local)
        self._archive = archive
        self._pipeline = pipeline
        self._watch = Watch(store)
        self._owner: str | None = None

    def owned_by(self, owner: str | None) -> Self:
        """A view in which new runs are an owner's, and nobody else's exist. None sees all."""
        view = copy.copy(self)
        view._owner = owner
        return view

    @on_process_loop
    async def serve(self) -> None:
        """From now on runs outlive this process, and it takes up those that other services have left."""
        self.intake.serve()
        self.recovery.start(None if self.intake.broker else self.recovery.adopt_waiting)

    @on_process_loop
    async def prepare(self) -> int:
        """Raises what would fail every run, and returns how many can work at once."""
        await self.ping()
        slots = await self.intake.choose_workers()
        if self.intake.broker is None:
            await self._pipeline.load_models()
        return slots

    @on_process_loop
    async def submit(self, request: RunRequest, idempotency_key: str | None = None) -> AnyResult:
        """Store a new run and queue it. Bad input is refused before there is a run."""
        return await self._archive.result(await self.intake.accept(request, self._owner, idempotency_key))

    @overload
    async def check(self, request: CheckRequest) -> Result: ...
    @overload
    async def check(self, request: ArticleRequest) -> ArticleResult: ...
    async def check(self, request: RunRequest) -> AnyResult:
        """Submit and wait. A caller that gives up cancels the run."""
        run_id = (await self.submit(request)).id
        try:
            return await self.wait(run_id)
        except asyncio.CancelledError:
            with contextlib.suppress(MedVerdictError):
                await asyncio.shield(self.cancel(run_id))
            raise

    @on_process_loop
    async def get(self, run_id: str) -> AnyResult:
        """The result so far: a run that has not ended has a status and no verdict."""
        if run := self._live(run_id):
            return run.result
        return await self._archive.result(await self.record(run_id))

    @on_process_loop
    async def record(self, run_id: str) -> RunRecord:
        record = await self._archive.find(run_id)
        if record and await self.recovery.settle(record):
            record = await self._archive.find(run_id)
        if record is None or self._owner not in (None, record.owner):
            raise RunNotFoundError(run_id)
        return record

    @on_process_loop
    async def request(self, run_id: str) -> RunRequest:
        return await self._archive.request(await self.record(run_id))

    @on_process_loop
    async def events_after(self, run_id: str, after: int) -> list[Event]:
        """Waits for at least one event. An empty list means that the run has ended and all were seen."""
        record = None
        while True:
            run = self._live(run_id)
            if run and (after + 1 >= run.first_id) and (events := await run.events_after(after)) is not None:
                return events
            try:
                record = await self.record(run_id)
                if (events := await self._archive.events(record, after)) or record.ended:
                    return events
            except RunNotFoundError:
                if known := record or (run and run.record):
                    return [_erased(known)]
                raise
            except StoreError as error:
                if error.code != StoreError.code:
                    raise
            if self._watch.closed:
                raise ClosedError(
                    f"This process is stopping. Run {run_id} is kept, and another will finish it."
                )
            await self._watch.for_news(run_id, after)

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[Event, None]:
        """Each event after an id, once and as it happens, through `run.finished`. It waits for the store."""
        while events := await self.events_after(run_id, after):
            for event in events:
                yield event
            if isinstance(events[-1], RunFinished):
                return
            after = events[-1].id

    @on_process_loop
    async def wait(self, run_id: str) -> AnyResult:
        async for event in self.follow(run_id):
            if isinstance(event, RunFinished):
                return event.result
        raise RunNotFoundError(run_id)

    @on_process_loop
    async def cancel(self, run_id: str) -> AnyResult:
        """A run that has already ended stays as it is."""
        # An article's gate needs its request, which a run that waits may have left in the store.
        if run := self._live(run_id):
            if run.options is None and run.record.kind == "article":
                run.options = (await self._archive.request(run.record)).options
            run.stop("cancelled", CANCELLED)
            if result := await run.wait():
                return result
        while not (record := await self.record(run_id)).ended:
            if await self._archive.end(record, "cancelled", CANCELLED):
                self.metrics.count_ending("cancelled")
        return await self._archive.result(record)

    @on_process_loop
    async def erase(self, run_id: str) -> None:
        if article := (await self.record(run_id)).parent_id:
            message = f"Run {run_id} is a claim of an article. Erase the article's run, {article}."
            raise BadInputError(message, code="part_of_article")
        await self.cancel(run_id)
        await self.store.erase(run_id)

    @on_process_loop
    async def add_review(self, run_id: str, review: Review) -> AnyResult:
        record = await self.record(run_id)
        require_finished(await self._archive.result(record))
        await self.store.add_review(run_id, review)
        return await self._archive.result(record)

    @on_process_loop
    async def history(self, query: RunQuery) -> RunPage:
        await self.recovery.settle_all()
        return await self.store.history(query, self._owner)

    @on_process_loop
    async def logs(self, run_id: str) -> list[LogRecord]:
        await self.record(run_id)
        return await self.store.logs(run_id)

    @on_process_loop
    async def ping(self) -> None:
        """Raises the reason why no run would be accepted now."""
        self.intake.require_open()
        await self.store.ping()

    @on_process_loop
    async def require_worker(self) -> None:
        """Raises where the work is left to workers, and none is there."""
        if self.intake.broker and self.intake.queue:
            await self.intake.broker.require_worker(self.intake.queue)

    @on_process_loop
    async def render_metrics(self) -> bytes:
        """What cannot be had from the store or the broker just now is left as it was, or left out."""
        reports = []
        if self.intake.broker:
            with contextlib.suppress(MedVerdictError):
                reports = await self.intake.broker.workers()
            with contextlib.suppress(MedVerdictError):
                self.metrics.queued.set(await self.store.count(status="queued", parent_id=None, worker=None))
        return self.metrics.render({report.name: report.metrics for report in reports})

    @on_process_loop
    async def drain(self, grace: float = 0) -> None:
        """Accept no more runs. Of those unfinished after `grace` seconds, a service's wait in the store."""
        self.recovery.stop()
        await self.executor.drain(grace)
        self._watch.close()

    @on_process_loop
    async def aclose(self) -> None:
        await self.drain()
        if self.intake.broker:
            await self.intake.broker.aclose()
        await self.store.aclose()

    def _live(self, run_id: str) -> LiveRun | None:
        run = self.executor.live.get(run_id)
        return run if run and run.held and self._owner in (None, run.record.owner) else None


def _erased(record: RunRecord) -> RunFinished:
    """For those who were following it."""
    result = without_verdict(record, "cancelled", CANCELLED)
    return RunFinished(id=record.attempt * IDS_PER_ATTEMPT, run_id=record.id, result=result)
