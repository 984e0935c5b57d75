"""The contract of a run store."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol

from pydantic import BaseModel, Field, TypeAdapter

from medverdict.domain.errors import StoreError
from medverdict.domain.events import Event, NodeLog
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import SCHEMA_VERSION, Label, Result, Status

STORE_FORMAT = 1
UNFINISHED: tuple[Status, ...] = ("queued", "running")
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class RunSummary(BaseModel):
    """A run as the history lists it."""

    id: str
    claim: str
    status: Status = "queued"
    verdict: Label | None = None
    confidence: float | None = None
    timestamp: datetime  # of its submission, in UTC
    duration_seconds: float | None = None
    parent_id: str | None = None


class RunRecord(RunSummary):
    """All that is stored of a run but its request and result, which may be large."""

    schema_version: int = SCHEMA_VERSION
    attempt: int = 1
    owner: str | None = None  # whose run it is; null where callers are not told apart
    worker: str  # the process that works on it, which must keep moving `lease_until`
    lease_until: datetime
    final_event_id: int | None = None  # of `run.finished`, set in the same write as the result


class LogRecord(NodeLog):
    """A node log whose output is fit to store."""

    attempt: int = 1
    sequence: int  # its place in the attempt, which makes a repeated write harmless


class RunQuery(BaseModel):
    status: Status | None = None
    label: Label | None = None
    q: str | None = Field(None, max_length=2000, pattern=r"^[^\x00]*$", description="Text in the claim.")
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=2**31)


class RunPage(BaseModel):
    runs: list[RunSummary]  # newest first
    total: int


class RunStore(Protocol):
    """Any method raises `StoreError` when the store cannot be used, and works again once it can.

    A write that names an `attempt` is refused, with False, unless the run is unfinished and in that attempt.
    """

    description: str

    async def ping(self) -> None: ...

    async def create(self, run: RunRecord, request: CheckRequest) -> None: ...

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        """Add events and logs, each at most once, and mark the run as running."""

    async def finish(self, result: Result, attempt: int, event_id: int) -> bool:
        """Store the result, and with it the id of `run.finished`."""

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        """Extend a worker's leases on some runs. Returns those that it still holds."""

    async def expired(self, now: datetime) -> list[RunRecord]:
        """Unfinished runs whose lease has run out."""

    async def record(self, run_id: str) -> RunRecord | None: ...

    async def result(self, run_id: str) -> Result | None:
        """None until the run has finished."""

    async def events(self, run_id: str, after: int = 0) -> list[Event]:
        """In order, and without `run.finished`, which the record and the result give."""

    async def logs(self, run_id: str) -> list[LogRecord]: ...

    async def history(self, query: RunQuery) -> RunPage: ...

    async def erase(self, run_id: str) -> None:
        """Remove a run, its children, and all their events and logs."""

    async def aclose(self) -> None: ...


def outcome_fields(result: Result, event_id: int) -> dict[str, Any]:
    """The fields of a record that change when its run ends."""
    return {
        "status": result.status,
        "verdict": result.verdict.label if result.verdict else None,
        "confidence": result.verdict.confidence if result.verdict else None,
        "duration_seconds": result.provenance.seconds,
        "final_event_id": event_id,
    }


def refuse_newer(what: str, found: int, known: int) -> None:
    if found > known:
        message = f"{what} has format {found}, and this MedVerdict reads up to {known}. Upgrade MedVerdict."
        raise StoreError(message, code="newer_format")


def read_record(fields: dict[str, Any]) -> RunRecord:
    refuse_newer(f"Run {fields['run_id']}", fields["schema_version"], SCHEMA_VERSION)
    return RunRecord.model_validate({**fields, "id": fields["run_id"]})


def read_summary(fields: dict[str, Any]) -> RunSummary:
    return RunSummary.model_validate({**fields, "id": fields["run_id"]})
