"""Celery and Redis. The store is the queue: a message says only that a run waits, and may be lost."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from medverdict.domain.errors import BadInputError
from medverdict.net.shared_pace import missing_extra, open_redis
from medverdict.runs.errors import BrokerError
from medverdict.runs.queues import profile_of
from medverdict.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

logger = logging.getLogger(__name__)

TASK = "medverdict.work"
REPORT_SECONDS = 2
_REPORT_LIFE_SECONDS = 15
_SOCKET_SECONDS = 3


class WorkerReport(BaseModel):
    """What a worker that is ready tells the others, every few seconds."""

    name: str
    slots: int
    queues: list[str]
    sources: list[str]
    metrics: str = ""
    time: float = 0


class Broker:
    def __init__(self, settings: Settings) -> None:
        if not settings.runs.broker_url or not settings.mongo_uri:
            message = "Workers need both MEDVERDICT_RUNS__BROKER_URL (Redis) and MONGO_URI (their store)."
            raise BadInputError(message, code="bad_setting")
        self._redis = open_redis(settings.runs.broker_url)
        # Named after the database, so that several installations can share a Redis.
        self._prefix = f"medverdict.{settings.mongo_db_name}"
        self._reports = f"{self._prefix}.workers"
        self._quiet_until = 0.0
        self.celery = _celery(settings.runs.broker_url.get_secret_value(), settings.runs.lease)

    def channel(self, queue: str) -> str:
        """Celery's name for a queue."""
        return f"{self._prefix}.{queue}"

    async def call_workers(self, queue: str, times: int = 1) -> None:
        """A call that fails delays a run and no more: workers also look in the store."""

        def send() -> None:
            for _ in range(times):
                self.celery.send_task(TASK, queue=self.channel(queue), retry=False, ignore_result=True)

        if time.monotonic() < self._quiet_until:
            return
        try:
            await self._redis.ping()  # Celery is slow to give up
            await asyncio.to_thread(send)
        except Exception as error:
            self._quiet_until = time.monotonic() + _SOCKET_SECONDS
            logger.warning("Cannot reach Redis (%s). Runs wait until it is back.", type(error).__name__)

    async def calls_waiting(self, queue: str) -> int:
        with _explained():
            return int(await self._redis.llen(self.channel(queue)))

    async def report(self, report: WorkerReport) -> None:
        with _explained():
            report = report.model_copy(update={"time": (await self._redis.time())[0]})
            await self._redis.hset(self._reports, report.name, report.model_dump_json())

    async def withdraw(self, name: str) -> None:
        with contextlib.suppress(BrokerError), _explained():
            await self._redis.hdel(self._reports, name)

    async def workers(self, queue: str | None = None) -> list[WorkerReport]:
        """Those that are alive and ready, and take from a queue."""
        with _explained():
            now, _ = await self._redis.time()
            kept = await self._redis.hgetall(self._reports)
        alive = []
        for name, data in kept.items():
            with contextlib.suppress(ValidationError):
                report = WorkerReport.model_validate_json(data)
                if now - report.time > _REPORT_LIFE_SECONDS:
                    await self.withdraw(str(name))
                elif queue is None or queue in report.queues:
                    alive.append(report)
        return alive

    async def require_worker(self, queue: str) -> None:
        if not await self.workers(queue):
            flag = " --offline" if queue.endswith("offline") else ""
            raise BrokerError(f"No worker is ready. Start `medverdict worker{flag}`.", code="no_worker")

    async def require_sources(self, queue: str, wanted: list[str] | None) -> None:
        """Refuses what the workers could not search. With none in sight, that is left to them."""
        if time.monotonic() < self._quiet_until:
            return
        with contextlib.suppress(BrokerError):
            if workers := await self.workers(queue):
                names = sorted({name for worker in workers for name in worker.sources})
                if not names:
                    raise BadInputError(
                        "The workers have nothing to search. Give evidence, or give them a library."
                    )
                if unknown := next((name for name in wanted or () if name not in names), None):
                    raise BadInputError(
                        f"Unknown source {unknown[:80]!r}. The workers have: {', '.join(names)}."
                    )

    async def aclose(self) -> None:
        await self._redis.aclose()
        await asyncio.to_thread(self.celery.close)


async def describe_workers(settings: Settings) -> str:
    """For `doctor`. Raises where Redis cannot be used."""
    async with contextlib.aclosing(Broker(settings)) as broker:
        workers = await broker.workers()
    alike = sum(profile_of(settings) in worker.queues for worker in workers)
    return f"Redis answers. Workers ready: {len(workers)}; with these very settings: {alike}."


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    """The client's own messages are never passed on: they can quote parts of the address."""
    from redis import AuthenticationError, RedisError

    try:
        yield
    except AuthenticationError:
        raise BrokerError("Redis refused access. Check the password in runs.broker_url.") from None
    except (RedisError, OSError):
        raise BrokerError("Cannot reach Redis. Start it, or mend runs.broker_url.") from None


def _celery(url: str, lease: float) -> "Celery":
    try:
        from celery import Celery
    except ImportError:
        raise missing_extra() from None

    app = Celery("medverdict", set_as_current=False, fixups=[])
    app.conf.update(
        # Not `broker_url`, which another program's CELERY_BROKER_URL would override.
        broker_read_url=url,
        broker_write_url=url,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "visibility_timeout": math.ceil(2 * lease),  # Redis's default is an hour
            "socket_connect_timeout": _SOCKET_SECONDS,
            "socket_timeout": 10,
            "socket_keepalive": True,
            "max_retries": 1,
        },
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app
