"""The result of a run that its graph did not bring to an end."""

from collections.abc import Sequence
from datetime import UTC, datetime

from medverdict.domain.articles import AnyResult, ArticleClaim, ArticleResult
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.events import ClaimJudged, ClaimsExtracted, Event
from medverdict.domain.requests import Options
from medverdict.domain.results import Result, Status
from medverdict.domain.run_requests import ArticleOptions
from medverdict.domain.scoring import scored
from medverdict.store.base import RunRecord


def without_verdict(
    record: RunRecord,
    status: Status,
    error: ErrorInfo | None = None,
    events: Sequence[Event] = (),
    options: Options | None = None,
) -> AnyResult:
    """An article keeps the claims that its events tell of, and its gate says that it could not be checked."""
    result: AnyResult
    if record.kind == "article":
        result = ArticleResult(id=record.id, status=status, error=error)
        _recall_claims(result, events)
        if error:
            result = scored(result, options if isinstance(options, ArticleOptions) else ArticleOptions())
    else:
        result = Result(
            id=record.id, status=status, error=error, claim=record.claim, recheck_of=record.recheck_of
        )
    if error:
        result.provenance.seconds = round((datetime.now(UTC) - record.timestamp).total_seconds(), 2)
    return result


def _recall_claims(result: ArticleResult, events: Sequence[Event]) -> None:
    for event in events:
        if isinstance(event, ClaimsExtracted):
            result.title, result.text, result.skipped = event.title, event.text, event.skipped
            result.article_class = event.article_class
            unchecked = {"id": "", "status": result.status, "error": result.error}
            result.claims = [ArticleClaim.model_validate(dict(claim) | unchecked) for claim in event.claims]
        elif isinstance(event, ClaimJudged) and event.index < len(result.claims):
            result.claims[event.index] = event.claim
