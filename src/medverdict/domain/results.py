"""Verdicts, and the result of a run."""

from typing import Literal

from pydantic import BaseModel

from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.judging import Judging
from medverdict.domain.labels import Label as Label
from medverdict.domain.logic import Logic
from medverdict.domain.reviews import Review
from medverdict.domain.usage import Usage

SCHEMA_VERSION = 1

Reason = Literal[
    "no_evidence", "conflicting_evidence", "indirect_evidence", "low_confidence", "nothing_to_verify"
]
Stance = Literal["supports", "refutes", "neutral"]
Certainty = Literal["high", "moderate", "low", "very_low"]
Status = Literal["queued", "running", "completed", "partial", "failed", "cancelled"]

FINAL_STATUSES: frozenset[Status] = frozenset({"completed", "partial", "failed", "cancelled"})


class Verdict(BaseModel):
    label: Label
    # The chance that the label is right.
    confidence: float
    # How good the evidence is, after GRADE.
    certainty: Certainty | None = None
    certainty_reasons: list[str] = []
    reason: Reason | None = None
    explanation: str = ""
    # The chance of each label, from which a compound's confidence follows.
    probabilities: dict[Label, float] = {}


class Finding(BaseModel):
    """Something a careful reader would note about a study: another dose, species or population."""

    kind: str
    message: str


class Evidence(BaseModel):
    """A verbatim quote: `passage[start:end] == quote`. The stance is its study's, on the sub-claim."""

    document: str
    section: str | None = None
    passage: str
    start: int
    end: int
    quote: str
    stance: Stance
    probability: float
    findings: list[Finding] = []


class Exclusion(BaseModel):
    document: str
    reason: str


class Search(BaseModel):
    source: str
    query: str
    status: Literal["ok", "failed"]
    hits: int = 0
    error: ErrorInfo | None = None
    # Words that the service did not know, and so ignored.
    dropped_terms: list[str] = []
    cached: bool = False


class Citation(BaseModel):
    """Whether a paper that the claim cites supports it. `stance` is null if the paper was not read."""

    reference: str
    status: Literal["found", "not_found", "retracted", "unchecked"]
    document: str | None = None
    stance: Stance | None = None


class DecidingWord(BaseModel):
    """A word or span whose masking flips the label or lowers its confidence by `drop`.

    The offsets are in the `passage` of `evidence[evidence_index]`, or in the sub-claim where that is null.
    """

    text: str
    start: int
    end: int
    evidence_index: int | None = None
    drop: float
    flips: bool = False


class SubClaimResult(SubClaim, BaseModel):
    verdict: Verdict | None = None
    error: ErrorInfo | None = None
    evidence: list[Evidence] = []
    excluded: list[Exclusion] = []
    searches: list[Search] = []
    cited: list[Citation] = []
    # The documents that retrieval chose, best first.
    retrieved: list[str] = []
    # Null unless they were asked for.
    deciding_words: list[DecidingWord] | None = None
    # Null unless a chat model judged.
    judging: Judging | None = None


class Provenance(BaseModel):
    version: str = ""
    models: dict[str, str] = {}
    settings_hash: str = ""
    fallbacks: list[str] = []
    seconds: float = 0.0
    usage: Usage = Usage()


class Result(BaseModel):
    schema_version: int = SCHEMA_VERSION
    kind: Literal["claim"] = "claim"
    id: str
    status: Status
    error: ErrorInfo | None = None
    claim: str
    # The claim in English, where it came in another language.
    translation: str | None = None
    verdict: Verdict | None = None
    logic: Logic | None = None
    subclaims: list[SubClaimResult] = []
    documents: dict[str, DocumentInfo] = {}
    # The run that this one checks again.
    recheck_of: str | None = None
    reviews: list[Review] = []
    provenance: Provenance = Provenance()
