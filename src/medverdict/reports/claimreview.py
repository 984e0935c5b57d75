"""Verdicts as schema.org ClaimReview, in JSON-LD."""

import json
from datetime import datetime
from typing import Any

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.errors import BadInputError
from medverdict.domain.results import Label, Result, Verdict
from medverdict.domain.reviews import Review
from medverdict.domain.scoring import outcome_of
from medverdict.reports import wording
from medverdict.reports.references import Reference, claims_of, quoted_studies

# Not Enough Information has no place between false and true, so it gets a name and no number.
_RATINGS = {"refuted": 1, "supported": 5}


def render_claimreview(result: AnyResult, checked: datetime | None = None) -> str:
    """One object for a claim, and a `@graph` for an article. A claim with no verdict has no ClaimReview."""
    article = result if isinstance(result, ArticleResult) else None
    claims = (
        [claim for claim in article.claims if outcome_of(claim) in wording.LABELS]
        if article
        else claims_of(result)
    )
    reviews = [_claim_review(claim, claim.verdict, article, checked) for claim in claims if claim.verdict]
    if not reviews:
        raise BadInputError(f"Run {result.id} has no verdict, so it has no ClaimReview.", code="no_verdict")
    document = {"@context": "https://schema.org", **({"@graph": reviews} if article else reviews[0])}
    # It is made to be pasted into a <script> element, which a claim must not be able to close.
    return json.dumps(document, ensure_ascii=False, indent=2).replace("<", "\\u003c") + "\n"


def _claim_review(
    claim: Result, verdict: Verdict, article: ArticleResult | None, checked: datetime | None
) -> dict[str, Any]:
    url = wording.web_address(article.url) if article else None
    appearance = _thing("CreativeWork", url=url, name=article.title) if article and url else None
    caveat = wording.PARTIAL if claim.status == "partial" else None
    body = [f"An automated check ({wording.verdict_details(verdict)}).", caveat, wording.DISCLAIMER]
    return _thing(
        "ClaimReview",
        identifier=claim.id,
        claimReviewed=claim.claim,
        datePublished=checked and checked.date().isoformat(),
        author=_thing("Organization", name="MedVerdict"),
        itemReviewed=_thing("Claim", text=claim.claim, appearance=appearance),
        reviewRating=_rating(verdict.label, verdict.explanation),
        reviewBody=" ".join(filter(None, body)),
        citation=[_citation(study) for study in quoted_studies(claim)],
        review=[_review(review) for review in claim.reviews],
    )


def _rating(label: Label, explanation: str = "") -> dict[str, Any]:
    scale = {"ratingValue": _RATINGS[label], "bestRating": 5, "worstRating": 1} if label in _RATINGS else {}
    return _thing("Rating", alternateName=wording.LABELS[label], **scale, ratingExplanation=explanation)


def _review(review: Review) -> dict[str, Any]:
    return _thing(
        "Review",
        author=review.reviewer and _thing("Person", name=review.reviewer),
        datePublished=review.timestamp.date().isoformat(),
        reviewRating=review.label and _rating(review.label),
        reviewBody=review.note,
    )


def _citation(study: Reference) -> dict[str, Any]:
    info = study.info
    return _thing(
        "ScholarlyArticle" if info.doi or info.pmid else "CreativeWork",
        name=info.title or study.id,
        identifier=f"doi:{info.doi}" if info.doi else study.id,
        url=study.url,
        datePublished=info.year and str(info.year),
    )


def _thing(kind: str, **fields: Any) -> dict[str, Any]:
    return {"@type": kind, **{name: value for name, value in fields.items() if value}}
