"""The one event loop of a process, on which all runs work.

MongoDB's client, the HTTP client and the rate limits are each bound to a loop. Keeping them on a loop of
our own lets any thread, and any other loop, share them.
"""

import asyncio
import concurrent.futures
import contextvars
import functools
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_lock = threading.Lock()
# By process id: a forked child inherits its parent's loop, but not the thread that turns it.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Block this thread until the work is done. Ctrl-C cancels it."""
    future = _start(work)
    try:
        return future.result()
    finally:
        future.cancel()


def on_process_loop(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make a coroutine function safe to await from any loop."""

    @functools.wraps(function)
    async def moved(*args: P.args, **kwargs: P.kwargs) -> T:
        work = function(*args, **kwargs)
        if asyncio.get_running_loop() is _process_loop():
            return await work
        return await asyncio.wrap_future(_start(work))

    return moved


def _start(work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
    # In an empty context: a caller inside a graph of its own would otherwise adopt ours as a subgraph.
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, _process_loop())


def _process_loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="medverdict-loop", daemon=True).start()
        return _loops[os.getpid()]
