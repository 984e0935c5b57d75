"""A run that this process works on: its numbered events, its followers, and its writes to the store."""

import asyncio
import logging
from datetime import UTC, datetime

from medverdict.domain.errors import ErrorInfo, StoreError
from medverdict.domain.events import Event, NodeLog, RunFinished
from medverdict.domain.results import Result, Status
from medverdict.runs.errors import CANCELLED
from medverdict.store.base import LogRecord, RunRecord, RunStore
from medverdict.store.outputs import loggable

logger = logging.getLogger(__name__)
_RETRY_SECONDS = 1.0


def without_verdict(record: RunRecord, status: Status, error: ErrorInfo | None = None) -> Result:
    result = Result(id=record.id, status=status, error=error, claim=record.claim)
    if error:
        result.provenance.seconds = round((datetime.now(UTC) - record.timestamp).total_seconds(), 2)
    return result


async def stored_ending(store: RunStore, run_id: str) -> RunFinished | None:
    record = await store.record(run_id)
    if record is None or record.final_event_id is None or (result := await store.result(run_id)) is None:
        return None
    return RunFinished(id=record.final_event_id, run_id=run_id, result=result)


class LiveRun:
    """Followers read from memory and `save` writes behind, so a slow store never holds up the graph."""

    def __init__(self, record: RunRecord, store: RunStore) -> None:
        self.record = record
        self.events: list[Event] = []
        self.ending: RunFinished | None = None
        self.work: asyncio.Task[None] | None = None
        self._store = store
        self._outcome: Result | None = None
        self._held = True
        self._saved_events = 0
        self._unsaved_logs: list[LogRecord] = []
        self._log_count = 0
        self._unsaved = asyncio.Event()
        self._changed = asyncio.Event()

    @property
    def result(self) -> Result:
        if self.ending:
            return self.ending.result
        return without_verdict(self.record, "running" if self.events else "queued")

    def add(self, item: Event | NodeLog) -> None:
        if self._outcome or self.ending:
            return
        if isinstance(item, NodeLog):
            self._log_count += 1
            fields = {**dict(item), "run_id": self.record.id, "output": loggable(item.output)}
            self._unsaved_logs.append(
                LogRecord(**fields, attempt=self.record.attempt, sequence=self._log_count)
            )
        else:
            # Deep, since the graph may go on to change what it has sent.
            numbering = {"id": len(self.events) + 1, "run_id": self.record.id}
            self.events.append(item.model_copy(update=numbering, deep=True))
            self._wake_followers()
        self._unsaved.set()

    def end(self, result: Result) -> None:
        """The first outcome stands."""
        self._outcome = self._outcome or result
        self._unsaved.set()

    def stop(self, status: Status, error: ErrorInfo) -> None:
        self.end(without_verdict(self.record, status, error))
        if self.work:
            self.work.cancel()

    def release(self) -> None:
        """The store says that the run is no longer ours: another process ended or erased it."""
        self._held = False
        self._unsaved.set()

    async def events_after(self, after: int) -> list[Event]:
        """Waits for at least one. None are left when the list is empty."""
        while not self.ending and len(self.events) <= after:
            await self._changed.wait()
        last: list[Event] = [self.ending] if self.ending and self.ending.id > after else []
        return self.events[after:] + last

    async def wait(self) -> Result:
        while not self.ending:
            await self._changed.wait()
        return self.ending.result

    async def save(self) -> None:
        """Write until the result is stored. While the store is down, followers still get their verdict."""
        warned = False
        while True:
            await self._unsaved.wait()
            self._unsaved.clear()
            outcome = self._outcome
            try:
                if ending := await self._write(outcome):
                    self._announce(ending)
                    return
            except Exception as error:
                if not warned:
                    reason = error if isinstance(error, StoreError) else type(error).__name__
                    logger.warning("Run %s is not saved yet. %s", self.record.id, reason)
                    warned = True
                if outcome:
                    self._announce(self._ending_with(outcome))
                if outcome is self._outcome:
                    await asyncio.sleep(_RETRY_SECONDS)
                self._unsaved.set()

    async def _write(self, outcome: Result | None) -> RunFinished | None:
        if outcome is None:
            await self._append()
        else:
            await self._append_last()
            ending = self._ending_with(outcome)
            if self._held and await self._store.finish(outcome, self.record.attempt, ending.id):
                return ending
            self._held = False
        if self._held:
            return None
        erased = self._ending_with(without_verdict(self.record, "cancelled", CANCELLED))
        return await stored_ending(self._store, self.record.id) or erased

    async def _append(self) -> None:
        events, logs = self.events[self._saved_events :], self._unsaved_logs[:]
        if self._held and (events or logs):
            if not await self._store.append(self.record.id, self.record.attempt, events, logs):
                self._held = False
            self._saved_events += len(events)
            del self._unsaved_logs[: len(logs)]

    async def _append_last(self) -> None:
        """Telemetry that a working store refuses twice is given up: the result matters more."""
        for _ in range(2):
            try:
                return await self._append()
            except Exception:
                await self._store.ping()
        logger.warning("Some events or node logs of run %s could not be stored.", self.record.id)
        return None

    def _ending_with(self, result: Result) -> RunFinished:
        return RunFinished(id=len(self.events) + 1, run_id=self.record.id, result=result)

    def _announce(self, ending: RunFinished) -> None:
        self.ending = self.ending or ending
        if self.work:
            self.work.cancel()
        self._wake_followers()

    def _wake_followers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
