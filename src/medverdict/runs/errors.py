"""Why a run cannot be had, and why one ended early."""

from typing import TypeVar

from medverdict.domain.articles import ArticleResult
from medverdict.domain.errors import BadInputError, ErrorInfo, MedVerdictError
from medverdict.domain.results import FINAL_STATUSES, Result

Outcome = TypeVar("Outcome", bound=Result | ArticleResult)


class RunNotFoundError(BadInputError):
    code = "run_not_found"

    def __init__(self, run_id: str) -> None:
        super().__init__(f"No run has the id {run_id[:80]!r}.")


class QueueFullError(MedVerdictError):
    code = "queue_full"


class ClosedError(MedVerdictError):
    code = "shutting_down"


class BrokerError(MedVerdictError):
    code = "broker_unavailable"


CANCELLED = ErrorInfo(code="cancelled", message="The run was cancelled.")
INTERRUPTED = ErrorInfo(
    code="interrupted", message="The process that worked on this run stopped first. Submit it again."
)


def timed_out(seconds: float, setting: str) -> ErrorInfo:
    return ErrorInfo(code="timeout", message=f"The run took over {seconds:g} seconds (setting {setting}).")


def given_up(crashes: int) -> ErrorInfo:
    message = (
        f"The run was given up: the process that worked on it died {crashes} times. "
        "It may need more memory than there is. Try less text or less evidence."
    )
    return ErrorInfo(code="given_up", message=message)


def require_finished(result: Outcome) -> Outcome:
    if result.status not in FINAL_STATUSES:
        raise BadInputError(f"Run {result.id} is still {result.status}.", code="run_unfinished")
    return result
