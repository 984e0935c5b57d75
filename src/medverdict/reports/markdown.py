"""A result as Markdown. Text from users and sources is escaped, so it stays text."""

import re
from collections.abc import Iterator

from medverdict.domain.results import Result, SubClaimResult, Verdict
from medverdict.reports import wording

_MARKUP = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def render_markdown(result: Result) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def _blocks(result: Result) -> Iterator[str]:
    yield f"# {_escape(result.claim)}"
    details = f" ({wording.verdict_details(result.verdict)})" if result.verdict else ""
    yield f"**{wording.headline(result)}**{details}"
    if result.verdict:
        yield from _reasons(result.verdict)
    if result.status == "partial":
        yield f"**{wording.PARTIAL}**"
    if result.error:
        yield _escape(result.error.message)
    if isinstance(result.logic, dict):
        yield f"Logic: `{wording.logic_text(result.logic)}`"
    for part in result.subclaims:
        yield from _part(result, part)
    yield "---"
    models = ", ".join(f"{role}: {name}" for role, name in result.provenance.models.items())
    about = [
        f"Run {result.id}",
        result.provenance.version and f"MedVerdict {result.provenance.version}",
        models,
    ]
    yield _escape("; ".join(filter(None, about + result.provenance.fallbacks)))
    yield wording.DISCLAIMER


def _reasons(verdict: Verdict) -> Iterator[str]:
    if verdict.explanation:
        yield _escape(verdict.explanation)
    if verdict.certainty_reasons:
        yield _escape(wording.certainty_text(verdict))


def _part(result: Result, part: SubClaimResult) -> Iterator[str]:
    yield f"## {part.id}: {_escape(part.text)}"
    yield _escape(wording.part_outcome(part))
    for evidence in part.evidence:
        yield f"> {_escape(evidence.quote)}"
        yield f"**{evidence.stance.capitalize()}.** {_source(result, evidence.document, evidence.section)}"
        if evidence.findings:
            yield "\n".join(f"- Note: {_escape(finding.message)}" for finding in evidence.findings)
    if not part.verdict and part.retrieved:
        yield "\n".join(f"{rank}. {_source(result, id_)}" for rank, id_ in enumerate(part.retrieved, 1))
    yield from map(_escape, wording.part_notes(result, part))


def _source(result: Result, document_id: str, section: str | None = None) -> str:
    text = _escape(wording.source_text(result, document_id, section))
    url = wording.source_url(result, document_id)
    return f"[{text}]({url})" if url else text


def _escape(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", wording.one_line(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
