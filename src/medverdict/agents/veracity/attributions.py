"""A true finding must not support a made-up source, though the judge reads mostly the finding."""

import re
from collections.abc import Mapping

from medverdict.domain.documents import DocumentInfo
from medverdict.domain.results import Finding, SubClaimResult, Verdict
from medverdict.text.terms import STOPWORDS, words
from medverdict.text.word_classes import lemmas

_NAME_OR_YEAR = re.compile(r"\b(?:[A-Z][\w’'-]+|(?:19|20)\d\d)\b")
_WHAT_WAS_SAID = re.compile(
    r"(?<=\w) that .*|(?<=^According to )(?P<source>[^,]+),.*|.*, (?=according to |said )"
)
_IDLE = STOPWORDS | {"dr", "prof", "journal", "monday", "tuesday", "wednesday", "thursday", "friday"}


def with_source_confirmed(judged: SubClaimResult, papers: Mapping[str, DocumentInfo]) -> SubClaimResult:
    """An attribution stays Supported only if one supporting study has every name and year of its source."""
    if not judged.verdict or judged.verdict.label != "supported":
        return judged
    part = judged.model_copy(deep=True)
    supporting = [evidence for evidence in part.evidence if evidence.stance == "supports"]
    for evidence in supporting:
        passages = [one.passage for one in supporting if one.document == evidence.document]
        missing = _missing(part.text, papers.get(evidence.document, DocumentInfo()), passages)
        if not missing:
            return judged
        evidence.stance = "neutral"
        evidence.findings.append(Finding(kind="source", message=f"It does not name {', '.join(missing)}."))
    unsure = round(1 - judged.verdict.probabilities.get("refuted", 0.0), 4)
    part.verdict = Verdict(
        label="not_enough_information",
        confidence=unsure,
        reason="indirect_evidence",
        explanation="Studies report this, but none of them is the source that the claim names.",
        probabilities={"supported": 0.0, "refuted": round(1 - unsure, 4), "not_enough_information": unsure},
    )
    return part


def _missing(claim: str, paper: DocumentInfo, passages: list[str]) -> list[str]:
    source = _WHAT_WAS_SAID.sub(lambda said: said["source"] or "", claim)
    facts = [paper.title, paper.journal, paper.url, str(paper.year), *paper.authors, *passages]
    known = set(words(" ".join(filter(None, facts))))
    # "N Engl J Med" names the New England Journal of Medicine.
    shortened = words(paper.journal or "")
    return [
        name[0]
        for name in _NAME_OR_YEAR.finditer(source)
        if not (name.start() == 0 and lemmas(name[0].lower()) and not source.startswith(f"{name[0]} et al"))
        and not all(
            word in known | _IDLE or (len(shortened) > 2 and word.startswith(tuple(shortened)))
            for word in words(name[0])
        )
    ]
