"""One scored claim: a line of predictions.jsonl."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from medverdict.domain.errors import ErrorInfo
from medverdict.domain.results import Evidence, Label, Reason, Result, Status
from medverdict.evaluation.datasets import Case, GoldDocument
from medverdict.evaluation.datasets.cases import REFUTED, SUPPORTED, UNDECIDED
from medverdict.evaluation.experiment import Stage
from medverdict.evaluation.metrics.scifact import Reading
from medverdict.evaluation.readings import ranked_documents, read_documents

SCHEMA_VERSION = 1
FAILED = "failed"
RECALL_DEPTH = 10

# The most harmful first.
ERROR_KINDS = {
    "refuted_called_supported": "Refuted, but called Supported",
    "undecided_called_supported": "Not Enough Information, but called Supported",
    "supported_called_refuted": "Supported, but called Refuted",
    "undecided_called_refuted": "Not Enough Information, but called Refuted",
    "still_decided": "Decided without the documents that decide it",
    "filtered": "Undecided: no part of the claim was checked",
    "not_retrieved": "No relevant document was retrieved",
    "conflicting_evidence": "Undecided: the evidence was read as conflicting",
    "indirect_evidence": "Undecided: the evidence was read as indirect",
    "low_confidence": "Undecided: the confidence was too low",
    "no_evidence": "Undecided: nothing was read as evidence",
    "wrong_reason": "The right label, for the wrong reason",
    "wrong_parts": "The right label, from the wrong number of parts",
    "bad_quote": "The right label, without a verbatim quote",
    FAILED: "Could not check",
}
_WRONG_DECISIONS = {
    (REFUTED, SUPPORTED): "refuted_called_supported",
    (UNDECIDED, SUPPORTED): "undecided_called_supported",
    (SUPPORTED, REFUTED): "supported_called_refuted",
    (UNDECIDED, REFUTED): "undecided_called_refuted",
}


class Prediction(BaseModel):
    schema_version: int = SCHEMA_VERSION
    id: str
    claim: str
    label: Label
    # Null when there is no verdict: the check failed, or stopped after retrieval.
    predicted: Label | None
    confidence: float | None = None
    reason: Reason | None = None
    # A key of ERROR_KINDS, or null when nothing is wrong.
    error_kind: str | None = None
    status: Status = "completed"
    error: ErrorInfo | None = None
    explanation: str = ""
    expect: tuple[Label, ...] = ()
    subsets: tuple[str, ...] = ()
    parts: list[str] = []
    gold: list[GoldDocument] = []
    retrieved: list[str] = []
    readings: dict[str, Reading] = {}
    quotes: list[str] = []
    seconds: float = 0.0
    fields: dict[str, Any] = {}

    @property
    def pair(self) -> tuple[str, str]:
        return self.label, self.predicted or FAILED

    @property
    def decided(self) -> bool:
        return self.predicted in (SUPPORTED, REFUTED)


def predict(case: Case, result: Result, stage: Stage, sentences: Mapping[str, Sequence[str]]) -> Prediction:
    verdict = result.verdict
    return Prediction(
        id=case.id,
        claim=case.claim,
        label=case.label,
        predicted=verdict.label if verdict else None,
        confidence=verdict.confidence if verdict else None,
        reason=verdict.reason if verdict else None,
        error_kind=_error_kind(case, result, stage),
        status=result.status,
        error=result.error,
        explanation=verdict.explanation if verdict else "",
        expect=case.expect,
        subsets=case.subsets,
        parts=[part.text for part in result.subclaims],
        gold=case.gold,
        retrieved=ranked_documents(result),
        readings=read_documents(result, sentences) if verdict else {},
        quotes=[f"{quote.document} ({quote.stance}): {quote.quote}" for quote in _quotes(result)],
        seconds=result.provenance.seconds,
        fields=case.fields,
    )


def _error_kind(case: Case, result: Result, stage: Stage) -> str | None:
    verdict = result.verdict
    if result.status not in ("completed", "partial"):
        return FAILED
    if stage == "retrieval":
        return "not_retrieved" if _missed(case, result) else None
    if verdict is None:
        return FAILED
    if stage == "abstention":
        return None if verdict.label == UNDECIDED else "still_decided"
    if verdict.label in (case.expect or [case.label]):
        return _unmet_expectation(case, result) if case.expect else None
    if verdict.label != UNDECIDED:
        return _WRONG_DECISIONS[case.label, verdict.label]
    if verdict.reason == "nothing_to_verify":
        return "filtered"
    return "not_retrieved" if _missed(case, result) else verdict.reason or "no_evidence"


def _missed(case: Case, result: Result) -> bool:
    relevant = {document.id for document in case.gold}
    searched = case.evidence is None and bool(relevant)
    return searched and relevant.isdisjoint(ranked_documents(result)[:RECALL_DEPTH])


def _unmet_expectation(case: Case, result: Result) -> str | None:
    """A test case may also name its reason and its number of parts, and its verdict must rest on quotes."""
    assert result.verdict
    if case.fields.get("reason", result.verdict.reason) != result.verdict.reason:
        return "wrong_reason"
    if str(case.fields.get("parts", len(result.subclaims))) != str(len(result.subclaims)):
        return "wrong_parts"
    quotes = _quotes(result)
    if not quotes and result.verdict.label != UNDECIDED:
        return "bad_quote"
    return None if all(_is_verbatim(quote, case) for quote in quotes) else "bad_quote"


def _is_verbatim(quote: Evidence, case: Case) -> bool:
    if quote.passage[quote.start : quote.end] != quote.quote:
        return False
    texts = [
        " ".join([document.title or "", document.text, *(section.text for section in document.sections)])
        for document in case.evidence or []
    ]
    return not texts or any(" ".join(quote.quote.split()) in " ".join(text.split()) for text in texts)


def _quotes(result: Result) -> list[Evidence]:
    return [quote for part in result.subclaims for quote in part.evidence]
