"""An article's claims, and its result."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from medverdict.domain.errors import ErrorInfo
from medverdict.domain.results import SCHEMA_VERSION, Provenance, Result, Status
from medverdict.domain.reviews import Review

ArticleClass = Literal["academic", "news", "product", "blog", "policy", "opinion"]
ClaimType = Literal[
    "factual",
    "statistical",
    "attribution",
    "institutional",
    "temporal",
    "comparative",
    "monetary",
    "technical",
]


class Place(BaseModel):
    """Code points in the article's text."""

    start: int
    end: int


class Skipped(Place):
    """Text that gave no checked claim."""

    text: str
    reason: str


class Placement(Place):
    """What an article adds to a claim's result. `start` and `end` are of its first occurrence."""

    type: ClaimType = "factual"
    occurrences: list[Place] = []
    # Of a refuted claim.
    severity: Literal["high", "medium", "low"] | None = None


class ExtractedClaim(Placement):
    claim: str


class ArticleClaim(Placement, Result):
    """A child run's result, with its place. One that never became a run has the id ""."""


class Counts(BaseModel):
    claims: int = 0
    supported: int = 0
    refuted: int = 0
    not_enough_information: int = 0
    unchecked: int = 0
    by_type: dict[ClaimType, int] = {}


class Gate(BaseModel):
    outcome: Literal["passed", "failed", "could_not_check"]
    explanation: str = ""


class ArticleResult(BaseModel):
    schema_version: int = SCHEMA_VERSION
    kind: Literal["article"] = "article"
    id: str
    status: Status
    error: ErrorInfo | None = None
    title: str | None = None
    url: str | None = None
    text: str = ""
    article_class: ArticleClass | None = None
    # Null with no claims.
    score: float | None = None
    counts: Counts = Counts()
    gate: Gate | None = None
    claims: list[ArticleClaim] = []
    skipped: list[Skipped] = []
    reviews: list[Review] = []
    provenance: Provenance = Provenance()


AnyResult = Annotated[Result | ArticleResult, Field(discriminator="kind")]
