"""An article's result, and a batch of answers' table, in a terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from medverdict.domain.articles import UNCHECKED_REASONS, ArticleClaim, ArticleResult
from medverdict.domain.scoring import outcome_of
from medverdict.reports import wording
from medverdict.reports.article_wording import SKIP_REASONS, false_claims, summary_lines, work_line
from medverdict.reports.table import deciding_evidence
from medverdict.reports.wording import one_line
from medverdict_app.cli.common import out
from medverdict_app.cli.display import COLOURS

if TYPE_CHECKING:
    from medverdict.runs.batch_scores import GroupScores

_NO_VERDICT = "magenta"
_OUTCOMES = {**wording.LABELS, "unchecked": "Not checked", "prejudged": "Prejudged, not checked"}
_SKIPPED_CHARACTERS = 90
_Line = tuple[int, Text]


def show_article(result: ArticleResult) -> None:
    for indent, text in _lines(result):
        for line in text.wrap(out, max(out.width - indent, 20)) if out.is_terminal else [text]:
            out.print(Text(" " * indent) + line, soft_wrap=True)


def claim_line(claim: ArticleClaim, number: str) -> Text:
    outcome = outcome_of(claim)
    label = (_OUTCOMES[outcome], COLOURS.get(outcome, _NO_VERDICT))
    return Text.assemble((f"{number} ", "dim"), label, ": ", one_line(claim.claim))


def show_groups(groups: Sequence["GroupScores"]) -> None:
    from rich import box
    from rich.table import Column, Table

    numbers = (
        "Answers",
        "Failed",
        "Claims",
        "Supported",
        "Refuted",
        "Undecided",
        "Unchecked",
        "Precision",
        "Recall",
    )
    headers = [Column(name, justify="right") for name in (*numbers, f"F1@{groups[0].k:g}")]
    table = Table("Model", "Source", *headers, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for group in groups:
        counts = (
            group.answers,
            group.failed,
            group.claims,
            group.supported,
            group.refuted,
            group.not_enough_information,
            group.unchecked,
        )
        shares = (
            "-" if share is None else f"{share:.2f}"
            for share in (group.precision, group.recall, group.f1_at_k)
        )
        names = (Text(one_line(name or "-")[:40]) for name in (group.model, group.prompt_source))
        table.add_row(*names, *(f"{number:,}" for number in counts), *shares)
    # At its full width, since a narrow terminal or a pipe would cut its figures.
    table.width = out.measure(table, options=out.options.update_width(1000)).maximum
    out.print(table, crop=False)


def _lines(result: ArticleResult) -> Iterator[_Line]:
    if name := result.title or result.url:
        yield 0, _text(name, "bold")
    if result.question:
        yield 0, _text(f"Question: {result.question[:300]}")
    yield from _false_claims(result)
    yield from _other_claims(result)
    yield from _skipped(result)
    yield 0, Text()
    first, *rest = summary_lines(result)
    yield 0, _text(first, "bold")
    for line in rest:
        yield 0, _text(line, "bold" if line.startswith("Gate") else "")
    if result.error:
        yield (
            0,
            _text(
                f"{'Partial' if result.status == 'partial' else 'Could not check'}: {result.error.message}",
                _NO_VERDICT,
            ),
        )
    for fallback in result.provenance.fallbacks:
        yield 0, _text(f"Note: {fallback}", _NO_VERDICT)
    read_as = f", read as {result.article_class}" if result.article_class else ""
    yield 0, _text(f"Run {result.id}{read_as}: {work_line(result)}", "dim")
    yield 0, _text(wording.DISCLAIMER, "dim")


def _false_claims(result: ArticleResult) -> Iterator[_Line]:
    for place, claim in enumerate(false_claims(result)):
        if not place:
            yield from _heading("Refuted", "red")
        yield 2, Text.assemble(_text(claim.claim, "bold"), (f" ({claim.severity} severity)", "red"))
        yield from _grounds(result, claim)


def _other_claims(result: ArticleResult) -> Iterator[_Line]:
    for outcome in ("not_enough_information", "supported", "prejudged", "unchecked"):
        claims = [claim for claim in result.claims if outcome_of(claim) == outcome]
        if claims:
            yield from _heading(_OUTCOMES[outcome], COLOURS.get(outcome, _NO_VERDICT))
        for claim in claims:
            yield 2, _text(claim.claim)
            yield from _grounds(result, claim)


def _grounds(result: ArticleResult, claim: ArticleClaim) -> Iterator[_Line]:
    lines = sorted({result.text.count("\n", 0, place.start) + 1 for place in claim.occurrences})
    facts = [f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}", claim.type]
    if claim.verdict:
        facts.append(wording.verdict_details(claim.verdict))
    if claim.prejudgment:
        facts.append(f"the chat model's first judgment: {wording.spoken(claim.prejudgment.label)}")
    yield 4, _text("; ".join(facts), "dim")
    if claim.error:
        yield 4, _text(claim.error.message, _NO_VERDICT)
    if evidence := deciding_evidence(claim):
        yield 4, _text(f"“{evidence.quote}”", COLOURS[outcome_of(claim)])
        for finding in evidence.findings:
            yield 4, _text(f"Note: {finding.message}", _NO_VERDICT)
        url = wording.source_url(claim, evidence.document) or ""
        yield 4, _text(f"{wording.source_text(claim, evidence.document)} {url}".strip(), "dim")


def _skipped(result: ArticleResult) -> Iterator[_Line]:
    for heading, style, unchecked in (
        ("Statements that were not checked", _NO_VERDICT, True),
        ("Skipped", "dim", False),
    ):
        entries = [entry for entry in result.skipped if (entry.reason in UNCHECKED_REASONS) == unchecked]
        if entries:
            yield from _heading(heading, style)
        for entry in entries:
            words = " ".join((entry.claim or entry.text).split())
            if len(words) > _SKIPPED_CHARACTERS and not entry.claim:
                words = words[:_SKIPPED_CHARACTERS].rstrip() + "…"
            yield (
                2,
                Text.assemble(
                    _text(words, "" if unchecked else "dim"), (f" ({SKIP_REASONS[entry.reason]})", style)
                ),
            )


def _heading(words: str, style: str) -> Iterator[_Line]:
    yield 0, Text()
    yield 0, Text(words, f"bold {style}")


def _text(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)
