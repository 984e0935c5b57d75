"""Runs that nobody looks after: those of a dead process, those past their deadline, and old ones."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from medverdict.domain.errors import ErrorInfo, MedVerdictError
from medverdict.domain.results import SCHEMA_VERSION
from medverdict.runs.archive import Archive
from medverdict.runs.errors import CANCELLED, INTERRUPTED, given_up, timed_out
from medverdict.runs.executor import Executor
from medverdict.runs.metrics import Metrics
from medverdict.runs.queues import profile_of, service_queues
from medverdict.settings import Settings
from medverdict.store.base import RunRecord

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 1
# When the store has been down, every lease has run out. The living get this long to renew theirs.
_RENEWAL_SECONDS = 8
_RETENTION_SECONDS = 60
_AT_ONCE = 100
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Recovery:
    """Any process ends what cannot go on. Only `serve` and `worker` start a run over."""

    def __init__(self, archive: Archive, executor: Executor, settings: Settings, metrics: Metrics) -> None:
        self._archive = archive
        self._store = archive.store
        self._executor = executor
        self._settings = settings
        self._limits = settings.runs
        self._metrics = metrics
        self._trust_leases_from = 0.0
        self._next_retention = 0.0
        self._watch: asyncio.Task[None] | None = None

    async def settle(self, record: RunRecord, *, restart: bool = False) -> bool:
        """Whether the run was stranded, and has been changed."""
        if record.ended or record.schema_version > SCHEMA_VERSION:
            return False
        if record.timestamp < self._oldest() and not record.parent_id:
            return await self._fail(record, timed_out(self._limits.max_age, "runs.max_age"))
        if record.worker is None or record.id in self._executor.live:
            return False
        if record.lease_until >= self._now_for_leases() and record.worker not in self._dead():
            return False
        if record.parent_id:
            article = await self._archive.find(record.parent_id)
            return (not article or article.ended) and await self._archive.end(record, "cancelled", CANCELLED)
        if record.queue is None:
            return await self._fail(record, INTERRUPTED)
        return restart and await self._restart(record)

    async def settle_all(self, *, restart: bool = False) -> None:
        for record in await self._store.stranded(self._now_for_leases(), self._dead(), self._oldest()):
            await self.settle(record, restart=restart)

    async def adopt_waiting(self) -> None:
        """For a service that does its own work. A process with the run's own settings has the first turn."""
        profile = profile_of(self._settings)
        most = self._limits.max_concurrent + self._limits.max_queued
        for queue in service_queues(self._settings):
            for record in await self._store.waiting(queue, most):
                alike = record.profile == profile
                if record.schema_version > SCHEMA_VERSION or not (alike or record.lease_until < _now()):
                    continue
                if await self._executor.adopt(record) and not alike:
                    message = "The run was accepted under other settings, and goes on under this service's."
                    logger.warning(message, extra={"run_id": record.id})

    def start(self, hand_out: Callable[[], Awaitable[None]] | None) -> None:
        """Look after the runs until `stop`. `hand_out` gets those that wait to work."""
        self._watch = self._watch or asyncio.create_task(self._keep_watch(hand_out))

    def stop(self) -> None:
        if self._watch:
            self._watch.cancel()

    async def _keep_watch(self, hand_out: Callable[[], Awaitable[None]] | None) -> None:
        complaint = None
        self._distrust_leases()
        last_round = _now()
        while True:
            if _now() - last_round > timedelta(seconds=self._limits.lease / 2):  # the machine has slept
                self._distrust_leases()
            last_round = _now()
            try:
                await self.settle_all(restart=True)
                if hand_out:
                    await hand_out()
                await self.erase_old()
                complaint = None
            except Exception as error:
                self._distrust_leases()
                if complaint != str(error):
                    expected = isinstance(error, MedVerdictError)
                    logger.warning("Cannot look after the runs. %s", error, exc_info=not expected)
                complaint = str(error)
            await asyncio.sleep(min(self._limits.lease / 4, _ROUND_SECONDS))

    async def _restart(self, record: RunRecord) -> bool:
        crashed = record.status == "running"
        if record.crashes + crashed >= self._limits.max_attempts:
            return await self._fail(record, given_up(record.crashes + crashed))
        if changed := await self._executor.requeue(record, restart=True, crashed=crashed):
            self._metrics.restarts.inc()
            facts = {"run_id": record.id, "attempt": record.attempt + 1}
            logger.warning("The run's process died, and the run starts over.", extra=facts)
        return changed

    async def _fail(self, record: RunRecord, error: ErrorInfo) -> bool:
        if ended := await self._archive.end(record, "failed", error):
            self._metrics.count_ending("failed")
            logger.warning("%s", error.message, extra={"run_id": record.id, "error": error.code})
        return ended

    async def erase_old(self) -> None:
        days = self._limits.retention_days
        if days is None or time.monotonic() < self._next_retention:
            return
        old = await self._store.ended_before(_now() - timedelta(days=days), _AT_ONCE)
        for run_id in old:
            await self._store.erase(run_id)
            logger.info("The run was erased for its age.", extra={"run_id": run_id})
        if len(old) < _AT_ONCE:
            self._next_retention = time.monotonic() + min(_RETENTION_SECONDS, days * 86400)

    def _distrust_leases(self) -> None:
        self._trust_leases_from = time.monotonic() + min(self._limits.lease, _RENEWAL_SECONDS)

    def _now_for_leases(self) -> datetime:
        return _now() if time.monotonic() >= self._trust_leases_from else _LONG_AGO

    def _dead(self) -> list[str]:
        return self._executor.presence.dead(forget_after=2 * self._limits.lease)

    def _oldest(self) -> datetime:
        return _now() - timedelta(seconds=self._limits.max_age)


def _now() -> datetime:
    return datetime.now(UTC)
