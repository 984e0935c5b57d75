"""The body of a claim's report. An article's report repeats some of it for each claim."""

from collections.abc import Iterator, Sequence
from typing import Literal

from medverdict.domain.logic import denials
from medverdict.domain.results import Evidence, Result, Search, SubClaimResult
from medverdict.domain.reviews import Review
from medverdict.reports import wording
from medverdict.reports.blocks import Banner, Block, Heading, Item, Items, Paragraph, Quotes, Title
from medverdict.reports.references import References, by_study


def claim_blocks(result: Result, references: References) -> Iterator[Block]:
    yield Title("Claim check", result.claim)
    if result.translation:
        yield Paragraph(f"Checked in English, as: {result.translation}")
    yield banner(result)
    yield from reasons(result)
    yield from scope([result])
    if result.reviews:
        yield Heading(2, "Review")
        yield from review_blocks(result.reviews)
    for part in result.subclaims:
        yield from part_blocks(result, part, references, level=2)
    searches = [
        Item(f"{part.id}, {_search_text(search)}") for part in result.subclaims for search in part.searches
    ]
    if searches:
        yield Heading(2, "Searches")
        yield Items(searches)


def banner(result: Result) -> Banner:
    if result.verdict:
        return Banner(result.verdict.label, wording.headline(result), wording.verdict_details(result.verdict))
    return Banner("no_verdict", wording.headline(result), wording.NO_VERDICT)


def reasons(result: Result) -> Iterator[Block]:
    if result.verdict and result.verdict.explanation:
        yield Paragraph(result.verdict.explanation)
    if result.verdict and result.verdict.certainty_reasons:
        yield Paragraph(wording.certainty_text(result.verdict), "aside")
    if result.status == "partial":
        yield Paragraph(wording.PARTIAL, "strong")
    if result.error:
        yield Paragraph(result.error.message)
    if isinstance(result.logic, dict):
        yield Paragraph(f"Logic: {wording.logic_text(result.logic)}", "aside")


def scope(claims: Sequence[Result]) -> Iterator[Block]:
    """A verdict on a user's own documents must not be filed as one on the literature."""
    judged = [part for claim in claims for part in claim.subclaims if part.verdict]
    if judged and not any(part.searches for part in judged):
        yield Paragraph("Checked only against the evidence that was given. Nothing was searched.")


def review_blocks(reviews: Sequence[Review]) -> Iterator[Block]:
    for review in reviews:
        said = f"Reviewer's verdict: {wording.LABELS[review.label]}" if review.label else "Reviewer's note"
        who = ", ".join(filter(None, [review.reviewer, wording.moment(review.timestamp)]))
        yield Paragraph(f"{said} ({who})", "strong")
        yield from (Paragraph(line) for line in review.note.splitlines() if line.strip())


def part_blocks(
    result: Result,
    part: SubClaimResult,
    references: References,
    *,
    level: Literal[2, 4] | None,
    most_studies: int | None = None,
) -> Iterator[Block]:
    """Without a `level`, the part is its whole claim, whose text and verdict have just been given."""
    if level:
        yield Heading(level, f"{part.id}: {part.text}")
        # A part can have a verdict though its run has none, and must not be read as the run's.
        yield Paragraph("Verdict on this part: " * bool(part.verdict) + wording.part_outcome(part), "strong")
        if result.logic and denials(result.logic).get(part.id):
            yield Paragraph("The claim denies this part. Each stance below is on the part as it is worded.")
        if part.verdict and not (result.verdict and result.verdict.explanation == part.verdict.explanation):
            yield Paragraph(part.verdict.explanation)
    studies = list(by_study(part).values())
    shown = _both_sides_first(studies)[:most_studies]
    yield from (study_block(result, quotes, references) for quotes in studies if quotes in shown)
    if not part.verdict and part.retrieved:
        yield Paragraph("Retrieved, with no verdict drawn from them:", "aside")
        found = [
            Item(wording.source_text(result, id_), wording.source_url(result, id_)) for id_ in part.retrieved
        ]
        yield Items(found, numbered=True)
    notes = wording.part_notes(result, part)
    if part.deciding_words:
        words = dict.fromkeys(f"“{word.text}”" for word in part.deciding_words)
        notes.insert(0, f"Deciding words: {', '.join(words)}")
    if len(shown) < len(studies):
        notes.insert(0, f"The report of run {result.id} quotes {len(studies) - len(shown)} more")
    if notes:
        yield Items([Item(note) for note in notes])


def study_block(result: Result, quotes: list[Evidence], references: References) -> Quotes:
    reference = references.cite(result, quotes[0].document)
    sections = ", ".join(dict.fromkeys(evidence.section for evidence in quotes if evidence.section))
    return Quotes(
        stance=quotes[0].stance,
        source=f"[{reference.number}] {wording.source_text(result, reference.id, sections)}",
        url=reference.url,
        quotes=[evidence.quote for evidence in quotes],
        notes=list(dict.fromkeys(finding.message for evidence in quotes for finding in evidence.findings)),
    )


def _both_sides_first(studies: list[list[Evidence]]) -> list[list[Evidence]]:
    """So that a shortened list never hides that studies disagree."""
    best = {quotes[0].stance: quotes for quotes in reversed(studies) if quotes[0].stance != "neutral"}
    return sorted(studies, key=lambda quotes: quotes not in best.values())


def _search_text(search: Search) -> str:
    outcome = wording.count(search.hits, "hit") if search.status == "ok" else "failed"
    return f"{search.source} ({outcome}{', from the cache' if search.cached else ''}): {search.query}"
