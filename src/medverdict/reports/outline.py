"""A whole report, as blocks."""

from collections.abc import Iterator
from datetime import datetime

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.reports import wording
from medverdict.reports.article_blocks import article_blocks, text_blocks
from medverdict.reports.blocks import Block, Facts, Heading, Item, Items, Paragraph
from medverdict.reports.claim_blocks import claim_blocks
from medverdict.reports.references import References, claims_of


def outline(result: AnyResult, checked: datetime | None) -> Iterator[Block]:
    references = References()
    if isinstance(result, ArticleResult):
        yield from article_blocks(result, references)
    else:
        yield from claim_blocks(result, references)
    if references.by_id:
        yield Heading(2, "References")
        yield Items([Item(study.text, study.url) for study in references.by_id.values()], numbered=True)
    if isinstance(result, ArticleResult):
        yield from text_blocks(result)
    yield Heading(2, "About this check")
    yield Facts([(name, value) for name, value in _about(result, checked) if value])
    yield Paragraph(wording.DISCLAIMER, "strong")


def _about(result: AnyResult, checked: datetime | None) -> Iterator[tuple[str, str | None]]:
    provenance, usage = result.provenance, result.provenance.usage
    yield "Date", wording.moment(checked) if checked else None
    yield "Run", result.id
    yield "Re-check of run", None if isinstance(result, ArticleResult) else result.recheck_of
    yield "Status", result.status
    yield "Time taken", f"{provenance.seconds:,.1f} s"
    searches = [search for claim in claims_of(result) for part in claim.subclaims for search in part.searches]
    failed = sum(search.status == "failed" for search in searches)
    yield "Searches", f"{len(searches):,}{f', of which {failed:,} failed' if failed else ''}"
    spent = [
        wording.count(usage.calls, "call"),
        usage.cached_calls and f"{usage.cached_calls:,} more from the cache",
        f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out",
        usage.cost is not None and f"cost {usage.cost:g}",
    ]
    used = usage.calls or usage.cached_calls
    yield "Chat model", ", ".join(item for item in spent if item) if used else "no calls, no tokens"
    yield "Version", provenance.version and f"MedVerdict {provenance.version}"
    yield "Settings hash", provenance.settings_hash
    yield from ((f"Model: {wording.spoken(role)}", name) for role, name in provenance.models.items())
    yield from (("Fallback", fallback) for fallback in provenance.fallbacks)
