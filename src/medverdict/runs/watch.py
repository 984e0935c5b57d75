"""Waiting for runs that other processes work on. However many are followed, the store gets one query."""

import asyncio
import contextlib

from medverdict.domain.errors import StoreError
from medverdict.store.base import RunStore

_POLL_SECONDS = 0.1
# A follower also looks for itself this often, since a run may be stranded or become this process's.
_LOOK_SECONDS = 1


class Watch:
    def __init__(self, store: RunStore) -> None:
        self.closed = False
        self._store = store
        self._waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self._poller: asyncio.Task[None] | None = None

    async def for_news(self, run_id: str, after: int) -> None:
        """Returns when the run may have an event after an id, or has ended."""
        news = asyncio.Event()
        self._waiting[news] = (run_id, after)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), _LOOK_SECONDS)
        finally:
            del self._waiting[news]

    def close(self) -> None:
        self.closed = True
        if self._poller:
            self._poller.cancel()
        for news in self._waiting:
            news.set()

    async def _poll(self) -> None:
        while self._waiting:
            await asyncio.sleep(_POLL_SECONDS)
            waiting = dict(self._waiting)
            with contextlib.suppress(StoreError):
                records = await self._store.records(list({run_id for run_id, _ in waiting.values()}))
                for news, (run_id, after) in waiting.items():
                    record = records.get(run_id)
                    if record is None or record.ended or record.last_event_id > after:
                        news.set()
