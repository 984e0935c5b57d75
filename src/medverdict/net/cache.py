"""Replies on disk, a file each. A cache that cannot be read or written is only slower."""

import contextlib
import gzip
import os
import time
import uuid
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

_FORMAT = "replies-v1"
_WRITES_BETWEEN_PRUNES = 500
_fresh: ContextVar[bool] = ContextVar("fresh_replies", default=False)


@contextlib.contextmanager
def fresh_replies(wanted: bool = True) -> Iterator[None]:
    """Within this, replies are still kept, and no kept one is used."""
    token = _fresh.set(wanted)
    try:
        yield
    finally:
        _fresh.reset(token)


class ReplyCache:
    """Safe to share between threads and processes. Its methods block."""

    def __init__(self, folder: Path, *, seconds: float, max_bytes: int) -> None:
        self._folder = folder / _FORMAT
        self._seconds = seconds
        self._max_bytes = max_bytes
        self._writes = 0

    def get(self, key: str) -> bytes | None:
        if _fresh.get():
            return None
        path = self._folder / key
        try:
            if 0 <= time.time() - path.stat().st_mtime + 1 <= self._seconds + 1:
                return gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error):
            pass
        return None

    def put(self, key: str, body: bytes) -> None:
        unfinished = self._folder / f"{uuid.uuid4().hex}.tmp"
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            unfinished.write_bytes(gzip.compress(body, compresslevel=3))
            unfinished.replace(self._folder / key)
            if self._writes % _WRITES_BETWEEN_PRUNES == 0:
                self._prune()
        self._writes += 1

    def _prune(self) -> None:
        """Removes what has expired, and the oldest of what does not fit."""
        files = []
        with os.scandir(self._folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        used = 0
        for written, size, path in sorted(files, reverse=True):
            used += size
            if used > self._max_bytes or time.time() - written > self._seconds:
                Path(path).unlink(missing_ok=True)
