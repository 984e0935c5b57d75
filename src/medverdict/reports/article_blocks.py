"""The body of an article's report: the tally, each claim with the false ones first, and the text."""

from collections.abc import Iterator

from medverdict.domain.articles import ArticleClaim, ArticleResult
from medverdict.domain.scoring import Outcome, outcome_of
from medverdict.reports import wording
from medverdict.reports.article_wording import GATE_OUTCOMES, SKIP_REASONS, summary_lines
from medverdict.reports.blocks import Banner, Block, Facts, Heading, Item, Items, Paragraph, Title
from medverdict.reports.claim_blocks import banner, part_blocks, reasons, review_blocks, scope
from medverdict.reports.references import References

_STUDIES_A_PART = 3
_GROUPS: dict[Outcome, str] = {
    "refuted": "Refuted claims",
    "unchecked": "Claims that were not checked",
    "prejudged": "Claims that a chat model only guessed at",
    "not_enough_information": "Claims with not enough information",
    "supported": "Supported claims",
}
_SEVERITIES = ["high", "medium", "low", None]


def article_blocks(result: ArticleResult, references: References) -> Iterator[Block]:
    yield Title("Article check", wording.article_name(result))
    outcome_banner, lines = _summary(result)
    yield outcome_banner
    if result.status == "partial":
        yield Paragraph("Partial: something failed, so less was checked than was sought.", "strong")
    if result.error:
        yield Paragraph(result.error.message)
    yield from scope(result.claims)
    facts = {"Address": result.url, "In answer to": result.question, "Kind of article": result.article_class}
    if known := [(name, value) for name, value in facts.items() if value]:
        yield Facts(known)
    if lines:
        yield Items([Item(line) for line in lines])
    if result.reviews:
        yield Heading(2, "Review")
        yield from review_blocks(result.reviews)
    numbered = sorted(enumerate(result.claims, 1), key=lambda pair: _SEVERITIES.index(pair[1].severity))
    for outcome, heading in _GROUPS.items():
        group = [(number, claim) for number, claim in numbered if outcome_of(claim) == outcome]
        if group:
            yield Heading(2, f"{heading} ({len(group)})")
        for number, claim in group:
            yield from _claim(result, number, claim, references)
    if result.skipped:
        yield Heading(2, "Text that was not checked")
        yield Items(
            [Item(f"“{item.claim or item.text}” ({SKIP_REASONS[item.reason]})") for item in result.skipped]
        )


def text_blocks(result: ArticleResult) -> Iterator[Block]:
    """The article, with each claim's number after the words that make it."""
    if not result.text.strip():
        return
    ends = {
        (place.end, number)
        for number, claim in enumerate(result.claims, 1)
        for place in [claim, *claim.occurrences]
    }
    pieces, done = [], 0
    for end, number in sorted(ends):
        pieces += [result.text[done:end], f" [claim {number}]"]
        done = end
    yield Heading(2, "The text")
    lines = "".join([*pieces, result.text[done:]]).splitlines()
    yield from (Paragraph(line, "reading") for line in lines if line.strip())


def _summary(result: ArticleResult) -> tuple[Banner, list[str]]:
    """The banner, and the lines that go under it. A run that failed shows no tally."""
    if result.status not in ("completed", "partial"):
        gate = [GATE_OUTCOMES[result.gate.outcome]] if result.gate else []
        return Banner("no_verdict", wording.without_verdict(result.status), wording.NO_VERDICT), gate
    headline, *rest = summary_lines(result)
    return Banner("tally", headline, rest.pop(0) if result.counts.claims else ""), rest


def _claim(
    article: ArticleResult, number: int, claim: ArticleClaim, references: References
) -> Iterator[Block]:
    yield Heading(3, f"Claim {number}: {claim.claim}")
    if claim.prejudgment and claim.prejudgment.accepted:
        guess = wording.spoken(claim.prejudgment.label)
        yield Paragraph(f"Not checked. A chat model's first guess, from no evidence, was “{guess}”.")
        return
    outcome = banner(claim)
    details = f"{outcome.details}, {claim.severity} severity" if claim.severity else outcome.details
    yield Paragraph(f"{outcome.headline} ({details})", "strong")
    if (said := " ".join(article.text[claim.start : claim.end].split())).rstrip(".") != claim.claim.rstrip(
        "."
    ):
        yield Paragraph(f"In the text: “{said}”", "aside")
    yield from reasons(claim)
    yield from review_blocks(claim.reviews)
    whole = len(claim.subclaims) == 1 and isinstance(claim.logic, str)
    for part in claim.subclaims:
        yield from part_blocks(
            claim, part, references, level=None if whole else 4, most_studies=_STUDIES_A_PART
        )
