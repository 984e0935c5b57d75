"""Results and events in a terminal."""

from collections.abc import Iterator

from rich.style import Style
from rich.text import Text

from medverdict.domain.events import ClaimDecomposed, Event, EvidenceSelected, SearchFinished, SubClaimJudged
from medverdict.domain.results import Evidence, Result, SubClaimResult
from medverdict.domain.usage import Usage
from medverdict.reports import wording
from medverdict.reports.wording import count, one_line
from medverdict_app.cli.common import out

COLOURS = {
    "supported": "green",
    "supports": "green",
    "refuted": "red",
    "refutes": "red",
    "not_enough_information": "yellow",
    "neutral": "yellow",
}
_NO_VERDICT = "magenta"
# Studies that take no side and have nothing to note would bury those that do.
_MOST_BYSTANDERS = 2

# How far a line is indented, and the line.
_Line = tuple[int, Text]


def show_result(result: Result) -> None:
    for indent, text in _lines(result):
        # A pipe gets whole lines, for grep.
        for line in text.wrap(out, max(out.width - indent, 20)) if out.is_terminal else [text]:
            out.print(Text(" " * indent) + line, soft_wrap=True)


def progress_line(event: Event) -> str | None:
    match event:
        case ClaimDecomposed(subclaims=parts):
            return f"{count(len(parts), 'part')}: " + " | ".join(f"{part.id} {part.text}" for part in parts)
        case SearchFinished(subclaim_id=part_id, search=search):
            outcome = count(search.hits, "hit") if search.status == "ok" else "failed"
            return f"{part_id} searched {search.source}: {outcome}"
        case EvidenceSelected(subclaim_id=part_id, documents=documents, passages=passages):
            return f"{part_id} chose {count(passages, 'passage')} from {count(len(documents), 'document')}"
        case SubClaimJudged(subclaim=part):
            return f"{part.id} {wording.part_outcome(part)}"
    return None


def _lines(result: Result) -> Iterator[_Line]:
    verdict = result.verdict
    yield 0, _text(result.claim, "bold")
    if result.translation:
        yield 0, _text(f"In English: {result.translation}", "bold")
    colour = COLOURS[verdict.label] if verdict else _NO_VERDICT
    details = f" ({wording.verdict_details(verdict)})" if verdict else ""
    yield 0, Text.assemble((wording.headline(result), f"bold {colour}"), details)
    if verdict and verdict.explanation:
        yield 0, _text(verdict.explanation)
    if verdict and verdict.certainty_reasons:
        yield 0, _text(wording.certainty_text(verdict), "dim")
    if result.status == "partial":
        yield 0, _text(wording.PARTIAL, _NO_VERDICT)
    if result.error:
        yield 0, _text(result.error.message, _NO_VERDICT)
    if isinstance(result.logic, dict):
        yield 0, _text(f"Logic: {wording.logic_text(result.logic)}")
    for part in result.subclaims:
        yield 0, Text()
        yield from _part_lines(result, part)
    yield 0, Text()
    for fallback in result.provenance.fallbacks:
        yield 0, _text(f"Note: {fallback}", _NO_VERDICT)
    yield (
        0,
        _text(f"Run {result.id}, {result.provenance.seconds:.1f} s{_usage(result.provenance.usage)}", "dim"),
    )
    yield 0, _text(wording.DISCLAIMER, "dim")


def _usage(usage: Usage) -> str:
    if usage == Usage():
        return ""
    cached = f" and {usage.cached_calls} cached" if usage.cached_calls else ""
    cost = "" if usage.cost is None else f", cost {usage.cost:g}"
    tokens = count(usage.input_tokens + usage.output_tokens, "token")
    return f", {count(usage.calls, 'chat call')}{cached}, {tokens}{cost}"


def _judging_lines(part: SubClaimResult) -> Iterator[_Line]:
    for document_id, steps in part.judging.studies.items() if part.judging else ():
        if len(steps) > 1:
            labels = ", then ".join(step.label.replace("_", " ") for step in steps)
            yield 4, _text(f"The chat model on {document_id}: {labels}", "dim")
    if part.deciding_words is not None:
        yield 4, _text("Deciding words:" if part.deciding_words else "No single word decides it.")
    for word in part.deciding_words or ():
        place = "the claim" if word.evidence_index is None else part.evidence[word.evidence_index].document
        effect = "flips the judgment" if word.flips else f"lowers its confidence by {word.drop:.2f}"
        yield 6, Text.assemble(_text(f"“{word.text}”", "bold"), one_line(f" in {place}: masking it {effect}"))


def _part_lines(result: Result, part: SubClaimResult) -> Iterator[_Line]:
    yield 0, _text(f"{part.id}  {part.text}", "bold")
    yield 4, _text(wording.part_outcome(part), COLOURS[part.verdict.label] if part.verdict else _NO_VERDICT)
    yield from _judging_lines(part)
    by_document: dict[str, list[Evidence]] = {}
    for evidence in part.evidence:
        by_document.setdefault(evidence.document, []).append(evidence)
    hidden = [
        document_id
        for document_id, quotes in by_document.items()
        if all(evidence.stance == "neutral" and not evidence.findings for evidence in quotes)
    ][_MOST_BYSTANDERS:]
    for document_id, quotes in by_document.items():
        if document_id not in hidden:
            yield 0, Text()
            yield from _study_lines(result, quotes)
    if not part.verdict and part.retrieved:
        for rank, document_id in enumerate(part.retrieved, 1):
            yield 4, _text(f"{rank}. {wording.source_text(result, document_id)}")
    notes = wording.part_notes(result, part)
    if hidden:
        notes.insert(0, f"Also neutral, and quoted in --json: {', '.join(hidden)}")
    if notes and by_document:
        yield 0, Text()
    for note in notes:
        yield 4, _text(note, "dim" if note.startswith(("Searched", "Also neutral")) else "")


def _study_lines(result: Result, quotes: list[Evidence]) -> Iterator[_Line]:
    first = quotes[0]
    stance = (f"{first.stance.capitalize()}: ", f"bold {COLOURS[first.stance]}")
    yield 4, Text.assemble(stance, wording.source_text(result, first.document))
    for evidence in quotes:
        section = (one_line(f" ({evidence.section})") if evidence.section else "", "dim")
        yield 6, Text.assemble(_text(f"“{evidence.quote}”", COLOURS[evidence.stance]), section)
    for message in dict.fromkeys(finding.message for evidence in quotes for finding in evidence.findings):
        yield 6, _text(f"Note: {message}", _NO_VERDICT)
    if url := wording.source_url(result, first.document):
        yield 6, _text(url, Style(dim=True, link=url))


def _text(text: str, style: str | Style = "") -> Text:
    return Text(one_line(text), style)
