"""A Celery worker. Its threads only wait: the graphs run on the process's loop, and share its models."""

import asyncio
import contextlib
import logging
import signal
import socket
import threading
from collections.abc import Callable
from typing import Any

from medverdict.domain.errors import MedVerdictError
from medverdict.domain.results import SCHEMA_VERSION
from medverdict.runs.broker import REPORT_SECONDS, TASK, Broker, WorkerReport
from medverdict.runs.live import LiveRun
from medverdict.runs.loop import wait_for
from medverdict.runs.manager import Runs
from medverdict.runs.pipeline import ClaimPipeline
from medverdict.runs.queues import worker_queues
from medverdict.settings import Settings

logger = logging.getLogger(__name__)
_CANDIDATES = 20
_EXIT_SECONDS = 5


class Worker:
    def __init__(self, runs: Runs, pipeline: ClaimPipeline, settings: Settings) -> None:
        self.name = f"{socket.gethostname()}-{runs.executor.worker[:8]}"
        self._runs = runs
        self._pipeline = pipeline
        self._settings = settings
        self._broker = Broker(settings)
        self._queues = worker_queues(settings)
        self._slots = settings.runs.max_concurrent
        self._tasks_under_way = 0
        self._reporter: asyncio.Task[None] | None = None

    def run(self, on_ready: Callable[[], None]) -> None:
        """Load the models, then work until SIGTERM or Ctrl-C. For the main thread."""
        from celery.worker import WorkController, state

        sources = wait_for(self._load())

        def work() -> None:
            wait_for(self._work())

        self._broker.celery.task(work, name=TASK, shared=False)
        self._broker.celery.set_default()  # the pool's threads look their task up there
        stop = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._ask_to_stop(stop))

        def consume() -> None:
            try:
                WorkController(**self._celery_options(on_ready)).start()
            finally:
                stop.set()

        consumer = threading.Thread(target=consume, name="medverdict-celery", daemon=True)
        consumer.start()
        wait_for(self._start(sources))
        while not stop.wait(0.2):
            pass
        was_asked = consumer.is_alive()
        state.should_stop = 0  # an exit status, which makes Celery take no more messages
        wait_for(self._stop())
        consumer.join(_EXIT_SECONDS)
        if not was_asked:
            raise MedVerdictError("Celery has stopped working; see the log.")

    def _celery_options(self, on_ready: Callable[[], None]) -> dict[str, Any]:
        return {
            "app": self._broker.celery,
            "hostname": f"medverdict@{self.name}",
            "pool_cls": "threads",
            "concurrency": self._slots,
            "queues": [self._broker.channel(queue) for queue in self._queues],
            "ready_callback": lambda _: on_ready(),
            "without_mingle": True,
            "without_gossip": True,
            "without_heartbeat": True,
        }

    @staticmethod
    def _ask_to_stop(stop: threading.Event) -> None:
        stop.set()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)  # a second one ends the process, and its runs start over

    async def _load(self) -> list[str]:
        if self._settings.library:
            await self._pipeline.require_sources(None)
        await self._pipeline.load_models()
        return [source.name for source in await self._pipeline.sources()]

    async def _start(self, sources: list[str]) -> None:
        self._runs.recovery.start(self._call_for_waiting)
        report = WorkerReport(name=self.name, slots=self._slots, queues=self._queues, sources=sources)
        self._reporter = asyncio.create_task(self._keep_reporting(report))

    async def _stop(self) -> None:
        if self._reporter:
            self._reporter.cancel()
        await self._broker.withdraw(self.name)
        await self._runs.drain(self._settings.server.shutdown_grace)

    async def _work(self) -> None:
        """One message's task: the oldest waiting run, and the next while any wait."""
        self._tasks_under_way += 1
        try:
            # Where the store is down, they are called for again when it is back.
            with contextlib.suppress(MedVerdictError):
                while run := await self._take():
                    await run.until_saved()
        finally:
            self._tasks_under_way -= 1

    async def _take(self) -> LiveRun | None:
        while self._runs.executor.accepting:
            waiting = [
                record
                for queue in self._queues
                for record in await self._runs.store.waiting(queue, _CANDIDATES)
                if record.schema_version <= SCHEMA_VERSION
            ]
            if not waiting:
                break
            for record in sorted(waiting, key=lambda record: record.timestamp):
                if run := await self._runs.executor.adopt(record):
                    return run
        return None

    async def _call_for_waiting(self) -> None:
        """Makes up for messages that Redis has lost, and calls for runs that start over."""
        for queue in self._queues:
            if (free := self._slots - self._tasks_under_way) > 0:
                waiting = len(await self._runs.store.waiting(queue, free))
                if waiting and (missing := waiting - await self._broker.calls_waiting(queue)) > 0:
                    await self._broker.call_workers(queue, missing)

    async def _keep_reporting(self, report: WorkerReport) -> None:
        while True:
            report.metrics = self._runs.metrics.render().decode()
            with contextlib.suppress(MedVerdictError):
                await self._broker.report(report)
            await asyncio.sleep(REPORT_SECONDS)
