"""Log lines, as text or JSON. Each carries its run's id, and none holds a secret."""

import json
import logging
import logging.handlers
import re
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from urllib.parse import quote, quote_plus, unquote

from pydantic import BaseModel, SecretStr

from medverdict.domain.errors import BadInputError
from medverdict.runs.live import current_run
from medverdict.settings import Settings

_OURS = ("medverdict", "medverdict_app", "uvicorn")
# These say little of use below a warning. An HTTP client's logger is left alone: it shows whole URLs.
_LIBRARIES = ("asyncio", "celery", "kombu")
_FACTS = ("kind", "attempt", "status", "seconds", "error")
_URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@]*):(\S*)@")
_URL_KEY = re.compile(r"(?i)([?&][\w-]*(?:key|token|password|secret)=)[^&\s\"']+")
# Hiding anything shorter would show it, by what goes missing from ordinary words.
_SHORTEST_SECRET = 4


class _Formatter(logging.Formatter):
    def __init__(self, settings: Settings, timed: bool) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json"
        self._timed = timed
        forms = {form for secret in _secrets(settings) for form in _forms(secret)}
        self._secrets = sorted(
            (form for form in forms if len(form) >= _SHORTEST_SECRET), key=len, reverse=True
        )

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = self._hide(record.getMessage().rstrip())
        trace = self._hide(self.formatException(record.exc_info)) if record.exc_info else None
        facts = {"run_id": getattr(record, "run_id", None) or current_run.get()}
        facts |= {name: getattr(record, name, None) for name in _FACTS}
        if self._as_json:
            line = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            given = {**line, **facts, "exception": trace}
            return json.dumps({name: value for name, value in given.items() if value is not None})
        told = "".join(f" {name}={value}" for name, value in facts.items() if value is not None)
        start = f"{time} " if self._timed else ""
        return f"{start}{record.levelname}: {message}{told}" + (f"\n{trace}" if trace else "")

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return _URL_KEY.sub(r"\1***", _URL_PASSWORD.sub(r"\1:***@", text))


class _StandardError(logging.Handler):
    """Looks `sys.stderr` up each time, since a progress display stands in for it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except Exception:
            self.handleError(record)


def start_logging(settings: Settings, *, timed: bool = False) -> None:
    """`timed` is for processes that stay. A file and JSON always have the time."""
    handler = _open_handler(settings)
    handler.name = __name__
    handler.setFormatter(_Formatter(settings, timed or settings.log_file is not None))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    for name in (*_OURS, *_LIBRARIES):
        logger = logging.getLogger(name)
        for earlier in [earlier for earlier in logger.handlers if earlier.name == handler.name]:
            logger.removeHandler(earlier)
            earlier.close()
        logger.setLevel(level if name in _OURS else max(level, logging.WARNING))
        logger.addHandler(handler)


def _open_handler(settings: Settings) -> logging.Handler:
    if settings.log_file is None:
        return _StandardError()
    try:
        settings.log_file.parent.mkdir(parents=True, exist_ok=True)
        # It opens the file afresh once logrotate has moved it.
        return logging.handlers.WatchedFileHandler(settings.log_file, encoding="utf-8", errors="replace")
    except OSError as error:
        message = f"Cannot write the log file {settings.log_file}: {error.strerror}."
        raise BadInputError(message, code="bad_setting") from None


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value().strip()
    elif isinstance(value, BaseModel | Mapping):
        for item in dict(value).values():
            yield from _secrets(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets(item)


def _forms(secret: str) -> set[str]:
    """Of an address only the password is secret, and of `NAME:KEY` only the key."""
    if "://" in secret:
        found = _URL_PASSWORD.search(secret)
        parts = [found[2]] if found else []
    else:
        parts = [secret, secret.rpartition(":")[2]]
    return {form for part in parts for form in (part, unquote(part), quote(part, safe=""), quote_plus(part))}
