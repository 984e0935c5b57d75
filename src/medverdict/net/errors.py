"""Why a request failed, in words that hold no address and no key."""

import json
import logging
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from medverdict.domain.errors import SourceError

_CREDENTIALS = re.compile(r"(?<=api_key=)[^&\s\"']+|(?<=://)[^/@\s]+(?=@)")
_MEANING = {
    401: "the key was refused",
    402: "the account has no credit",
    403: "access was refused",
    429: "too many requests",
    432: "the plan's limit is used up",
    433: "the spending cap is reached",
}


class RequestError(SourceError):
    """A failed request. Parsers raise it too, for an error that arrives inside HTTP 200."""

    def __init__(
        self, message: str, *, transient: bool = False, status: int | None = None, wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.transient = transient  # worth another try
        self.status = status
        self.wait = wait  # seconds, from Retry-After


def status_error(status: int, body: bytes, retry_after: str | None) -> RequestError:
    # The bodies of refusals are not shown: NCBI's echoes the key, or the caller's address.
    meaning = _MEANING.get(status) or (_complaint(body) if status in (400, 422) else "")
    return RequestError(
        f"HTTP {status}" + (f" ({meaning})" if meaning else ""),
        transient=status == 429 or status >= 500,
        status=status,
        wait=_seconds(retry_after),
    )


def _complaint(body: bytes) -> str:
    """What a service says is wrong with a request."""
    text = body.decode(errors="replace").strip()
    try:
        said = json.loads(text)
    except ValueError:
        return "" if text.startswith("<") else text
    for name in ("detail", "error", "messages", "message", "errMsg"):
        if isinstance(said, dict) and name in said:
            said = said[name]
    return (
        "" if isinstance(said, dict) else "; ".join(map(str, said)) if isinstance(said, list) else str(said)
    )


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def hide_credentials(record: logging.LogRecord) -> bool:
    """A log filter. The HTTP client logs each address, and NCBI's key travels in the address."""
    message = record.getMessage()
    if _CREDENTIALS.search(message):
        record.msg, record.args = _CREDENTIALS.sub("***", message), ()
    return True
