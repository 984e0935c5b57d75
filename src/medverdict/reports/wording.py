"""The words of a result, shared by the terminal and the reports. All are plain text, on one line."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from medverdict.domain.articles import ArticleResult
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.logic import Logic, operator_and_terms
from medverdict.domain.results import Citation, Result, Status, SubClaimResult, Verdict

DISCLAIMER = "A research aid, not medical advice. Read the sources before you rely on a verdict."
PARTIAL = "Partial: something failed, so this verdict rests on less than was sought."
NO_VERDICT = "this is no verdict, and says nothing about what is true"
LABELS = {"supported": "Supported", "refuted": "Refuted", "not_enough_information": "Not Enough Information"}
_KINDS = {"non_verifiable": "not a statement of fact", "out_of_domain": "not a medical statement"}
_FLAGS = {"concern": "expression of concern", "erratum": "has an erratum"}
_CITED = {
    "supports": "supports it",
    "refutes": "refutes it",
    "neutral": "does not decide it",
    "found": "was found, but not read",
    "not_found": "was not found",
    "retracted": "has been retracted",
    "unchecked": "could not be looked up",
}
# Control characters can command a terminal, and direction overrides can reorder what is shown.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def headline(result: Result) -> str:
    return LABELS[result.verdict.label] if result.verdict else without_verdict(result.status)


def without_verdict(status: Status) -> str:
    if status == "completed":
        return "No verdict: stopped early, as asked"
    return "Could not check" if status == "failed" else f"No verdict: {status}"


def article_name(result: ArticleResult) -> str:
    words = re.split(r"\n|(?<=[.?!])\s", result.text.lstrip("# \r\n")[:400])[0].split()
    opening = " ".join(words) if len(words) <= 14 else " ".join(words[:12]) + "…"
    return one_line(result.title or result.url or opening).strip() or "An article"


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def flag_names(info: DocumentInfo) -> list[str]:
    return [_FLAGS.get(flag, flag) for flag in info.flags]


def verdict_details(verdict: Verdict) -> str:
    details = [spoken(verdict.reason)] if verdict.reason else []
    # Rounding must not claim certainty.
    details.append(f"confidence {min(verdict.confidence, 0.99):.0%}")
    if verdict.certainty:
        details.append(f"{spoken(verdict.certainty)} certainty")
    return ", ".join(details)


def certainty_text(verdict: Verdict) -> str:
    return one_line(f"Certainty: {'. '.join(reason.rstrip('.') for reason in verdict.certainty_reasons)}.")


def part_outcome(part: SubClaimResult) -> str:
    if part.verdict:
        return f"{LABELS[part.verdict.label]} ({verdict_details(part.verdict)})"
    if part.error:
        return one_line(f"Could not check: {part.error.message}")
    if part.kind != "verifiable":
        return one_line(f"Not checked: {part.note or _KINDS[part.kind]}")
    return "Not judged"


def logic_text(logic: Logic, *, nested: bool = False) -> str:
    if isinstance(logic, str):
        return logic
    operator, terms = operator_and_terms(logic)
    worded = [logic_text(term, nested=True) for term in terms]
    if operator == "not":
        return f"NOT {worded[0]}"
    joined = f" {operator.upper()} ".join(worded)
    return f"({joined})" if nested else joined


def source_text(result: Result, document_id: str, section: str | None = None) -> str:
    info = result.documents.get(document_id, DocumentInfo())
    facts = [
        document_id if info.title else None,
        info.journal,
        info.year and str(info.year),
        info.design != "unknown" and spoken(info.design),
        info.species,
        *flag_names(info),
        section,
    ]
    known = ", ".join(fact for fact in facts if fact)
    name = info.title or document_id
    return one_line(f"{name} ({known})" if known else name)


def source_url(result: Result, document_id: str) -> str | None:
    return web_address(result.documents.get(document_id, DocumentInfo()).url)


def web_address(url: str | None) -> str | None:
    """Only http and https, and with nothing in it that could end a link."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    return quote(url, safe=":/?#@!$&*+,;=%")


def part_notes(result: Result, part: SubClaimResult) -> list[str]:
    """What a reader must know beside the quotes: what was cited, left out, or not found out."""
    notes = [_citation_note(citation) for citation in part.cited]
    notes += [
        f"Excluded, {spoken(item.reason)}: {source_text(result, item.document)}" for item in part.excluded
    ]
    for search in part.searches:
        if search.status == "failed":
            notes.append(
                f"Search of {search.source} failed{f': {search.error.message}' if search.error else ''}"
            )
        if search.dropped_terms:
            notes.append(f"{search.source} did not know, and ignored: {', '.join(search.dropped_terms)}")
    hits: dict[str, int] = {}
    for search in part.searches:
        if search.status == "ok":
            hits[search.source] = hits.get(search.source, 0) + search.hits
    if hits:
        notes.append("Searched: " + ", ".join(f"{name} ({count(n, 'hit')})" for name, n in hits.items()))
    return list(dict.fromkeys(map(one_line, notes)))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _citation_note(citation: Citation) -> str:
    outcome = citation.stance if citation.status == "found" and citation.stance else citation.status
    return f"The cited paper {citation.reference} {_CITED[outcome]}"
