"""A result cut down for an assistant, whose context is dear. The fields that stay keep their names."""

from pydantic import BaseModel, model_validator

from medverdict.domain.articles import ClaimType, Counts, Place, Severity, Skipped
from medverdict.domain.claims import Kind
from medverdict.domain.documents import Design, Flag
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.logic import Logic
from medverdict.domain.results import Certainty, Exclusion, Finding, Label, Reason, Stance, Status

_QUOTES_A_STANCE_IN_AN_ARTICLE = 2


class VerdictDigest(BaseModel):
    label: Label
    confidence: float
    certainty: Certainty | None
    reason: Reason | None
    explanation: str


class QuoteDigest(BaseModel):
    document: str
    quote: str
    stance: Stance
    findings: list[Finding]


class PartDigest(BaseModel):
    id: str
    text: str
    kind: Kind
    note: str | None
    verdict: VerdictDigest | None
    error: ErrorInfo | None
    evidence: list[QuoteDigest]
    excluded: list[Exclusion]


class DocumentDigest(BaseModel):
    title: str | None
    year: int | None
    url: str | None
    design: Design
    flags: list[Flag]


class ClaimDigest(BaseModel):
    id: str
    status: Status
    error: ErrorInfo | None
    claim: str
    verdict: VerdictDigest | None
    logic: Logic | None
    subclaims: list[PartDigest]
    documents: dict[str, DocumentDigest]

    @model_validator(mode="after")
    def _only_named_documents(self) -> "ClaimDigest":
        self._drop_quotes()
        named = {quote.document for part in self.subclaims for quote in part.evidence}
        named |= {exclusion.document for part in self.subclaims for exclusion in part.excluded}
        self.documents = {id_: document for id_, document in self.documents.items() if id_ in named}
        return self

    def _drop_quotes(self) -> None:
        """A claim on its own keeps them all."""


class ArticleClaimDigest(Place, ClaimDigest):
    type: ClaimType
    severity: Severity | None

    def _drop_quotes(self) -> None:
        for part in self.subclaims:
            by_stance: dict[Stance, list[QuoteDigest]] = {}
            for quote in part.evidence:
                by_stance.setdefault(quote.stance, []).append(quote)
            if len(by_stance) > 1:
                by_stance.pop("neutral", None)
            part.evidence = [
                quote for quotes in by_stance.values() for quote in quotes[:_QUOTES_A_STANCE_IN_AN_ARTICLE]
            ]


class ArticleDigest(BaseModel):
    id: str
    status: Status
    error: ErrorInfo | None
    title: str | None
    score: float | None
    counts: Counts
    claims: list[ArticleClaimDigest]
    skipped: list[Skipped]
