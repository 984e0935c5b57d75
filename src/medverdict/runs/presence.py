"""Tells at once that a process which shared this home has died: the system frees the lock that it held."""

import contextlib
import time
from pathlib import Path

from filelock import FileLock


class Presence:
    """Where the folder cannot be used, nobody is known to be dead, and only leases tell."""

    def __init__(self, home: Path, worker: str) -> None:
        self._folder = home / "processes"
        self._worker = worker
        self._lock = self._lock_of(worker)
        self._found_dead: dict[str, float] = {}

    def enter(self) -> None:
        if not self._lock.is_locked:
            with contextlib.suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                self._lock.acquire()
                # Only now, so that nobody finds the mark beside a lock that is not yet held.
                self._mark_of(self._worker).touch()

    def leave(self) -> None:
        """For a process that holds no run."""
        if self._lock.is_locked:
            self._remove(self._worker)
            self._lock.release()

    def dead(self, forget_after: float) -> list[str]:
        """A dead process's files go when its leases have run out anyway. They may be in another store."""
        with contextlib.suppress(OSError):
            for worker in {mark.stem for mark in self._folder.glob("*.busy")} - self._found_dead.keys():
                with contextlib.suppress(OSError), self._lock_of(worker):
                    if self._mark_of(worker).exists():
                        self._found_dead[worker] = time.monotonic()
        dead = list(self._found_dead)
        for worker in dead:
            if time.monotonic() - self._found_dead[worker] > forget_after:
                self._remove(worker)
                del self._found_dead[worker]
        return dead

    def _remove(self, worker: str) -> None:
        for path in (self._mark_of(worker), self._folder / f"{worker}.lock"):
            with contextlib.suppress(OSError):
                path.unlink()

    def _lock_of(self, worker: str) -> FileLock:
        return FileLock(self._folder / f"{worker}.lock", timeout=0, thread_local=False)

    def _mark_of(self, worker: str) -> Path:
        return self._folder / f"{worker}.busy"
