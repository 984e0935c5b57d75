"""The contract of a run store."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field, TypeAdapter

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import StoreError
from medverdict.domain.events import Event, NodeLog
from medverdict.domain.results import SCHEMA_VERSION, Label, Status
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import RunRequest

STORE_FORMAT = 1
UNFINISHED: tuple[Status, ...] = ("queued", "running")
EVENT: TypeAdapter[Event] = TypeAdapter(Event)
RESULT: TypeAdapter[AnyResult] = TypeAdapter(AnyResult)
Kind = Literal["claim", "article"]
_NO_NUL = r"^[^\x00]*$"


class RunSummary(BaseModel):
    """A run as the history lists it."""

    id: str
    kind: Kind = "claim"
    claim: str  # of an article, its first words or its URL
    status: Status = "queued"
    verdict: Label | None = None
    confidence: float | None = None
    score: float | None = None
    timestamp: datetime  # of its submission, in UTC
    duration_seconds: float | None = None
    attempt: int = 1
    parent_id: str | None = None
    recheck_of: str | None = None


class RunRecord(RunSummary):
    """All that is stored of a run but its request and result, which may be large."""

    schema_version: int = SCHEMA_VERSION
    owner: str | None = None  # whose run it is; null where callers are not told apart
    request_hash: str = ""
    queue: str | None = None  # says who may take it up; null where it ends with its process
    profile: str = ""  # names the settings under which it was accepted
    worker: str | None = None  # the process that holds it, which must keep moving `lease_until`
    lease_until: datetime
    crashes: int = 0  # processes that died while they worked on it
    last_event_id: int = 0  # once it has ended, of `run.finished`: set in the same write as the result

    @property
    def ended(self) -> bool:
        return self.status not in UNFINISHED


class LogRecord(NodeLog):
    """A node log whose output is fit to store."""

    attempt: int = 1
    sequence: int  # its place in the attempt, which makes a repeated write harmless


class RunQuery(BaseModel):
    status: Status | None = None
    label: Label | None = None
    kind: Kind | None = None
    q: str | None = Field(None, max_length=2000, pattern=_NO_NUL, description="Text in the claim.")
    parent_id: str | None = Field(
        None,
        max_length=64,
        pattern=_NO_NUL,
        description="List this article's claims, which are else left out.",
    )
    recheck_of: str | None = Field(None, max_length=64, pattern=_NO_NUL, description="List its re-checks.")
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=2**31)

    def equal_fields(self, owner: str | None) -> dict[str, Any]:
        """What a listed record has. Claims of an article are listed only when they are asked for."""
        fields = {
            "status": self.status,
            "verdict": self.label,
            "kind": self.kind,
            "recheck_of": self.recheck_of,
            "owner": owner,
        }
        return {name: value for name, value in fields.items() if value} | {
            "parent_id": self.parent_id or None
        }


class RunPage(BaseModel):
    runs: list[RunSummary]  # newest first
    total: int


class RunStore(Protocol):
    """Any method raises `StoreError` when the store cannot be used, and works again once it can.

    A write that names an `attempt` is refused, with False, unless the run is unfinished and in that attempt.
    """

    description: str

    async def ping(self) -> None: ...

    async def create(self, run: RunRecord, request: RunRequest) -> bool:
        """False where a run has that id already."""

    async def append(
        self, run_id: str, attempt: int, events: Sequence[Event], logs: Sequence[LogRecord]
    ) -> bool:
        """Add events and logs, each at most once, and mark the run as running."""

    async def finish(self, result: AnyResult, attempt: int, event_id: int) -> bool:
        """Store the result, and with it the id of `run.finished`."""

    async def reassign(self, run: RunRecord, changes: Mapping[str, Any]) -> bool:
        """Change an unfinished run, unless its attempt, worker or lease has changed since it was read."""

    async def renew(self, worker: str, run_ids: Sequence[str], until: datetime) -> set[str]:
        """Extend a worker's leases on some runs. Returns those that it still holds."""

    async def add_review(self, run_id: str, review: Review) -> None: ...

    async def stranded(self, now: datetime, dead: Sequence[str], born_before: datetime) -> list[RunRecord]:
        """Unfinished runs whose worker is dead or has let its lease run out, and those that are too old."""

    async def waiting(self, queue: str, limit: int) -> list[RunRecord]:
        """The oldest runs of a queue that no worker holds."""

    async def count(self, **fields: str | None) -> int:
        """Runs whose records have these values."""

    async def ended_before(self, moment: datetime, limit: int) -> list[str]:
        """Ids of finished runs, other than an article's claims, that were submitted before a moment."""

    async def records(self, run_ids: Sequence[str]) -> dict[str, RunRecord]: ...

    async def children(self, run_id: str) -> list[RunRecord]: ...

    async def request(self, run_id: str) -> RunRequest | None: ...

    async def results(self, run_ids: Sequence[str]) -> dict[str, AnyResult]:
        """Of those that have finished, each with its reviews."""

    async def events(self, run_id: str, after: int = 0) -> list[Event]:
        """In order, and without `run.finished`, which the record and the result give."""

    async def logs(self, run_id: str) -> list[LogRecord]: ...

    async def history(self, query: RunQuery, owner: str | None = None) -> RunPage: ...

    async def erase(self, run_id: str) -> None:
        """Remove a run, its children, and all their events, logs and reviews."""

    async def aclose(self) -> None: ...


def progress_fields(events: Sequence[Event]) -> dict[str, Any]:
    """The fields of a record that change when events are added."""
    return {"status": "running"} | ({"last_event_id": events[-1].id} if events else {})


def outcome_fields(result: AnyResult, event_id: int) -> dict[str, Any]:
    """The fields of a record that change when its run ends."""
    fields = {
        "status": result.status,
        "duration_seconds": result.provenance.seconds,
        "last_event_id": event_id,
    }
    if isinstance(result, ArticleResult):
        return fields | {"score": result.score}
    if result.verdict:
        return fields | {"verdict": result.verdict.label, "confidence": result.verdict.confidence}
    return fields


def refuse_newer(what: str, found: int, known: int) -> None:
    if found > known:
        message = f"{what} has format {found}, and this MedVerdict reads up to {known}. Upgrade MedVerdict."
        raise StoreError(message, code="newer_format")


def read_record(fields: Mapping[str, Any]) -> RunRecord:
    return RunRecord.model_validate({**fields, "id": fields["run_id"]})


def read_summary(fields: Mapping[str, Any]) -> RunSummary:
    return RunSummary.model_validate({**fields, "id": fields["run_id"]})
