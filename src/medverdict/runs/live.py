"""A run that this process holds: its numbered events, its followers, and its writes to the store."""

import asyncio
import logging
from collections.abc import Callable
from contextvars import ContextVar

from medverdict.domain.articles import AnyResult
from medverdict.domain.errors import ErrorInfo, StoreError
from medverdict.domain.events import Event, NodeLog, RunFinished
from medverdict.domain.requests import Options
from medverdict.domain.results import Status
from medverdict.domain.run_requests import RunRequest
from medverdict.runs.archive import IDS_PER_ATTEMPT, RETRY_SECONDS, by_reference
from medverdict.runs.errors import CANCELLED
from medverdict.runs.unfinished import without_verdict
from medverdict.store.base import LogRecord, RunRecord, RunStore
from medverdict.store.outputs import loggable

logger = logging.getLogger(__name__)
_CHILDREN_SECONDS = 5

# The run that the present task works on, for the log.
current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


class LiveRun:
    """`save` writes behind, so a slow store never holds up the graph.

    Followers get an event once it is stored, or once the store has failed to take it.
    """

    def __init__(self, record: RunRecord, store: RunStore, unstored: RunRequest | None = None) -> None:
        self.record = record
        self.first_id = (record.attempt - 1) * IDS_PER_ATTEMPT + 1
        self.events: list[Event] = []
        self.children: list[LiveRun] = []
        self.outcome: AnyResult | None = None
        self.ending: RunFinished | None = None
        self.held = True
        self.saved = False
        # The request of a run that the store does not know yet.
        self.unstored = unstored
        self.options: Options | None = None
        self.work: asyncio.Task[None] | None = None
        self._store = store
        self._saved_events = self._sent_events = self._log_count = 0
        self._unsaved_logs: list[LogRecord] = []
        self._unsaved = asyncio.Event()
        self._changed = asyncio.Event()

    @property
    def result(self) -> AnyResult:
        if self.ending:
            return self.ending.result
        return without_verdict(self.record, "running" if self.events else "queued")

    def add(self, item: Event | NodeLog) -> None:
        if self.outcome or not self.held:
            return
        if isinstance(item, NodeLog):
            self._log_count += 1
            fields = {**dict(item), "run_id": self.record.id, "output": loggable(item.output)}
            self._unsaved_logs.append(
                LogRecord(**fields, attempt=self.record.attempt, sequence=self._log_count)
            )
        else:
            # Deep, since the graph may go on to change what it has sent.
            numbering = {"id": self.first_id + len(self.events), "run_id": self.record.id}
            self.events.append(item.model_copy(update=numbering, deep=True))
        self._unsaved.set()

    def end(self, result: AnyResult) -> None:
        """The first outcome stands."""
        self.outcome = self.outcome or result
        for child in self.children:
            child.stop("cancelled", CANCELLED)
        self._unsaved.set()

    def stop(self, status: Status, error: ErrorInfo) -> None:
        if self.held and not self.outcome:
            self.end(without_verdict(self.record, status, error, self.events, self.options))
            self._cancel_work()

    def release(self) -> None:
        """The run is no longer this process's. Its followers turn to the store."""
        self.held = False
        for child in self.children:
            if not child.outcome:
                child.release()
        self._cancel_work()
        self._unsaved.set()
        self._wake_followers()

    async def events_after(self, after: int) -> list[Event] | None:
        """Waits for at least one. None are left when the list is empty; None means "ask the store"."""
        seen = max(after - self.first_id + 1, 0)
        await self._until(lambda: bool(self.ending) or self._sent_events > seen)
        if self.ending:
            return self.events[seen:] + ([self.ending] if self.ending.id > after else [])
        return self.events[seen : self._sent_events] if self.held else None

    async def wait(self) -> AnyResult | None:
        """None where the run was released first."""
        await self._until(lambda: bool(self.ending))
        return self.ending.result if self.ending else None

    async def flush(self) -> None:
        """Returns when the store has, or has failed to take, every event so far."""
        await self._until(lambda: self._sent_events == len(self.events))

    async def until_saved(self) -> None:
        await self._until(lambda: self.saved)

    async def save(self) -> None:
        """Write until the result is stored. While the store is down, followers still get their verdict."""
        warned = False
        while self.held and not self.saved:
            await self._unsaved.wait()
            self._unsaved.clear()
            outcome = self.outcome
            try:
                await (self._finish(outcome) if outcome else self._append())
            except Exception as error:
                if not warned:
                    reason = error if isinstance(error, StoreError) else type(error).__name__
                    logger.warning("The run is not saved yet. %s", reason)
                    warned = True
                self._sent_events = len(self.events)
                if outcome:
                    self.ending = self._ending_with(outcome)
                self._wake_followers()
                if outcome is self.outcome:
                    await asyncio.sleep(RETRY_SECONDS)
                self._unsaved.set()

    async def _append(self) -> None:
        if self.held and self.unstored:
            await self._store.create(self.record, self.unstored)
            self.unstored = None
        events, logs = self.events[self._saved_events :], self._unsaved_logs[:]
        if not self.held or not (events or logs):
            return
        if not await self._store.append(self.record.id, self.record.attempt, events, logs):
            self.release()
            return
        self._saved_events += len(events)
        self._sent_events = max(self._sent_events, self._saved_events)
        del self._unsaved_logs[: len(logs)]
        self._wake_followers()

    async def _finish(self, outcome: AnyResult) -> None:
        await self._append_last()
        # An article's result refers to its children's.
        async with asyncio.timeout(_CHILDREN_SECONDS):
            for child in self.children:
                await child.until_saved()
        ending = self._ending_with(outcome)
        if self.held and await self._store.finish(by_reference(outcome), self.record.attempt, ending.id):
            self.ending, self.saved = ending, True
            self._wake_followers()
        else:
            self.release()

    async def _append_last(self) -> None:
        """Telemetry that a working store refuses twice is given up: the result matters more."""
        for _ in range(2):
            try:
                return await self._append()
            except Exception:
                if self.unstored:
                    raise
                await self._store.ping()
        logger.warning("Some events or node logs of the run could not be stored.")
        return None

    async def _until(self, condition: Callable[[], bool]) -> None:
        while self.held and not condition():
            await self._changed.wait()

    def _ending_with(self, result: AnyResult) -> RunFinished:
        return RunFinished(id=self.first_id + len(self.events), run_id=self.record.id, result=result)

    def _cancel_work(self) -> None:
        if self.work:
            self.work.cancel()

    def _wake_followers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
