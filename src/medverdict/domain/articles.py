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
Severity = Literal["high", "medium", "low"]
SkipReason = Literal[
    # Text that asserts nothing that a source could settle.
    "greeting",
    "reassurance",
    "referral",
    "advice",
    "personal",
    "opinion",
    "question",
    "heading",
    "boilerplate",
    "reference",
    "methods",
    "no_statement",
    "vague",
    # Claims that the user asked to leave out.
    "irrelevant",
    "type_filter",
    "merged",
    # Statements of fact that went unchecked.
    "max_claims",
    "out_of_domain",
    "not_english",
    "unreadable",
]
UNCHECKED_REASONS: frozenset[SkipReason] = frozenset(
    {"max_claims", "out_of_domain", "not_english", "unreadable"}
)


class Place(BaseModel):
    """Code points in the article's text."""

    start: int
    end: int


class Skipped(Place):
    """Text that gave no checked claim: `text` is the article's, from `start` to `end`."""

    text: str
    reason: SkipReason
    # The claim that was drawn from the text, if any.
    claim: str | None = None


class Prejudgment(BaseModel):
    """A chat model's first opinion, from no evidence. It is never a verdict."""

    label: Literal["supported", "likely_supported", "unsure", "likely_refuted", "refuted"]
    # From the label's log-probability; null where the server gave none.
    probability: float | None = None
    # It passed the threshold, so the claim was not checked.
    accepted: bool = False


class Placement(Place):
    """What an article adds to a claim's result. `start` and `end` are of its first occurrence."""

    type: ClaimType = "factual"
    occurrences: list[Place] = []
    # Of a refuted claim.
    severity: Severity | None = None
    prejudgment: Prejudgment | None = None


class ExtractedClaim(Placement):
    claim: str


class ArticleClaim(Placement, Result):
    """A child run's result, with its place. One that never became a run has the id ""."""


class Counts(BaseModel):
    """`claims` is the sum of the next five. Some of the unchecked are listed under `skipped`."""

    claims: int = 0
    supported: int = 0
    refuted: int = 0
    not_enough_information: int = 0
    unchecked: int = 0
    prejudged: int = 0
    # Of the entries of the result's `claims`.
    by_type: dict[ClaimType, int] = {}


class Scores(BaseModel):
    """Every share is of all claims, the unchecked ones too, and is null with no claims."""

    labels: Literal[2, 3] = 3
    # Supported and unsupported, or the three verdicts.
    by_label: dict[str, int] = {}
    precision: float | None = None
    # With three labels: the precision without the claims that the evidence left open.
    decided_precision: float | None = None
    # Recall and F1 are null without K.
    k: float | None = None
    recall: float | None = None
    f1_at_k: float | None = None
    words: int = 0
    claims_per_100_words: float = 0.0
    # Both are null without a rubric.
    rubric: float | None = None
    by_category: dict[str, int] | None = None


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
    question: str | None = None
    text: str = ""
    article_class: ArticleClass | None = None
    # The rubric's score if there is one, or else the precision. Null with no claims, and in a failed run.
    score: float | None = None
    scores: Scores = Scores()
    counts: Counts = Counts()
    # Null unless a gate was asked for.
    gate: Gate | None = None
    claims: list[ArticleClaim] = []
    skipped: list[Skipped] = []
    # Queries sent to the sources, for all claims.
    searches: int = 0
    reviews: list[Review] = []
    # Its `usage` is that of the extraction and of all claims.
    provenance: Provenance = Provenance()

    @property
    def passed(self) -> bool:
        """True only if a gate was asked for, and the text passed it."""
        return self.status == "completed" and self.gate is not None and self.gate.outcome == "passed"


AnyResult = Annotated[Result | ArticleResult, Field(discriminator="kind")]
