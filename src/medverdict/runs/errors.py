"""Why a run cannot be had, and why one ended early."""

from medverdict.domain.errors import BadInputError, ErrorInfo, MedVerdictError
from medverdict.domain.results import FINAL_STATUSES, Result


class RunNotFoundError(BadInputError):
    code = "run_not_found"

    def __init__(self, run_id: str) -> None:
        super().__init__(f"No run has the id {run_id[:80]!r}.")


class QueueFullError(MedVerdictError):
    code = "queue_full"


class ClosedError(MedVerdictError):
    code = "shutting_down"


CANCELLED = ErrorInfo(code="cancelled", message="The run was cancelled.")
INTERRUPTED = ErrorInfo(
    code="interrupted", message="The process that worked on this run stopped first. Check the claim again."
)


def require_finished(result: Result) -> Result:
    if result.status not in FINAL_STATUSES:
        raise BadInputError(f"Run {result.id} is still {result.status}.", code="run_unfinished")
    return result
