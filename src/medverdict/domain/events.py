"""What happens in a run: one tagged union for SSE, the store and the terminal."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from medverdict.domain.articles import AnyResult, ArticleClaim, ArticleClass, ExtractedClaim, Skipped
from medverdict.domain.claims import SubClaim
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.logic import Logic
from medverdict.domain.results import Search, SubClaimResult
from medverdict.domain.usage import Usage


class BaseEvent(BaseModel):
    # Graphs leave both unset: only `runs` knows the run and numbers its events.
    id: int = 0
    run_id: str = ""


class RunStarted(BaseEvent):
    event: Literal["run.started"] = "run.started"
    kind: Literal["claim", "article"] = "claim"
    # Of an article, its first words or its URL.
    claim: str


class RunRestarted(BaseEvent):
    """The run starts over after a crash: what earlier events said of it no longer holds."""

    event: Literal["run.restarted"] = "run.restarted"
    attempt: int


class ClaimDecomposed(BaseEvent):
    event: Literal["claim.decomposed"] = "claim.decomposed"
    subclaims: list[SubClaim]
    logic: Logic | None


class SearchFinished(BaseEvent):
    event: Literal["search.finished"] = "search.finished"
    subclaim_id: str
    search: Search


class EvidenceSelected(BaseEvent):
    event: Literal["evidence.selected"] = "evidence.selected"
    subclaim_id: str
    documents: list[str]
    passages: int


class SubClaimJudged(BaseEvent):
    event: Literal["subclaim.judged"] = "subclaim.judged"
    subclaim: SubClaimResult


class ClaimsExtracted(BaseEvent):
    event: Literal["claims.extracted"] = "claims.extracted"
    title: str | None = None
    text: str
    article_class: ArticleClass | None = None
    claims: list[ExtractedClaim]
    skipped: list[Skipped] = []


class ClaimJudged(BaseEvent):
    event: Literal["claim.judged"] = "claim.judged"
    # Its place in the list of `claims.extracted`.
    index: int
    claim: ArticleClaim


class RunFinished(BaseEvent):
    event: Literal["run.finished"] = "run.finished"
    result: AnyResult


Event = Annotated[
    RunStarted
    | RunRestarted
    | ClaimDecomposed
    | SearchFinished
    | EvidenceSelected
    | SubClaimJudged
    | ClaimsExtracted
    | ClaimJudged
    | RunFinished,
    Field(discriminator="event"),
]


class NodeLog(BaseModel):
    """One execution of one graph node. `output` is raw here; the store makes it safe and short."""

    run_id: str = ""
    node_name: str
    stage: str
    subclaim: str | None = None  # its id
    timestamp: datetime
    duration_ms: float
    output: Any = None
    # Null where the node asked no chat model.
    usage: Usage | None = None
    error: ErrorInfo | None = None
