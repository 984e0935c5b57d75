"""What kind of study a document reports: from its publication types and MeSH terms, else from its text."""

import re
from dataclasses import dataclass

from medverdict.domain.documents import Design, Document
from medverdict.domain.participants import PEOPLE, count_participants


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{text})\b", re.IGNORECASE)


ANIMALS = _pattern(
    r"mice|mouse|murine|rats?|rodents?|rabbits?|hamsters?|ferrets?|guinea pigs?|zebrafish|drosophila"
    r"|(?:fruit )?flies|c\. elegans|nematodes?|yeast(?! infection| rice)|macaques?|monkeys?"
    r"|non-?human primates?|piglets?|pigs|porcine|(?<=in )dogs|beagles?|sheep|xenografts?|animals"
    r"|animal (?:models?|stud(?:y|ies)|experiments?)"
)
CELLS = _pattern(
    r"in vitro(?! fertili)|cell lines?|cell cultures?|cultured|organoids?|in silico|petri dish(?:es)?|"
    r"test tubes?|(?:vero|hela|hek293\w*|cancer|tumou?r) cells"
)
HUMANS = _pattern(PEOPLE)
_STUDIED_HUMANS = re.compile(
    r"\b(?:\d[\d,]*|hundred|thousand|enrolled|recruited|included"
    rf"|from)\s+(?:[\w-]+\s+){{0,4}}?{HUMANS.pattern}|\b(?:clinical|phase \w+|human) (?:trial|study)\b",
    re.IGNORECASE,
)
_RANDOMISED = _pattern(
    r"(?<!non-)(?<!not )(?<!non )randomi[sz]ed|randomly (?:assigned|allocated|divided)|rcts?|"
    r"(?:placebo|sham)-controlled|double-blind\w*"
)
_OBSERVED = _pattern(
    r"cohorts?|case[-– ]control|cross[-– ]sectional|observational|survey(?:s|ed)?|retrospective\w*|"
    r"registry|population-based|longitudinal study|prospective stud(?:y|ies)|ecological study"
)
# In order of precedence.
_BY_TYPE: list[tuple[Design, re.Pattern[str]]] = [
    ("protocol", _pattern("protocol")),
    ("guideline", _pattern("guideline|consensus (?:development conference|statement)")),
    ("systematic_review", _pattern("systematic[- ]review|meta-analysis")),
    (
        "randomized_trial",
        _pattern("(?<!non-)randomi[sz]ed controlled trial|(?:pragmatic clinical|equivalence) trial"),
    ),
    ("case_report", _pattern("case[- ]reports?")),
    ("observational", _pattern("observational study|twin study")),
    (
        "opinion",
        _pattern("editorial|comment|commentary|letter|news|newspaper article|interview|personal narrative"),
    ),
    ("narrative_review", _pattern("review")),
]
_OBSERVATIONAL_MESH = re.compile(
    r"(?:cohort|case-control|cross-sectional|retrospective|longitudinal) studies|health surveys"
)
_BY_TEXT: list[tuple[Design, re.Pattern[str]]] = [
    (
        "protocol",
        _pattern(
            r"(?:study|trial|this) protocol (?:for|describes)|a protocol for"
            r"|will be (?:randomi[sz]ed|recruited|enrolled)"
        ),
    ),
    (
        "guideline",
        _pattern(r"(?:this|these) (?:\w+ ){0,2}guidelines? (?:\w+ )?(?:recommends?|provides?|updates?)"),
    ),
    (
        "systematic_review",
        _pattern(
            r"meta-analys[ie]s|systematic(?:ally)? review\w*|we pooled"
            r"|we searched (?:the )?(?:cochrane|medline|pubmed)"
        ),
    ),
    (
        "case_report",
        _pattern(
            r"case (?:report|series)|we (?:report|describe|present) (?:on )?(?:a|the|one|two"
            r"|three) (?:\S+ ){0,3}?(?:cases?|man|woman|boy|girl|patients?|child)|an? \d+-year-old"
        ),
    ),
]
_REVIEWS = _pattern(r"(?:this|our|present) (?:\w+ )?review|we (?:\w+ )?(?:review|summari[sz]e|discuss)")


@dataclass(frozen=True)
class StudyType:
    design: Design
    # True too for a review that pools only observational studies.
    observational: bool
    participants: int | None


def classify_study(document: Document) -> StudyType:
    text = f"{document.title or ''}. {document.text[:6000]}"
    design = document.design or _design(document, text)
    pooled_cohorts = design == "systematic_review" and _method(text) == "observational"
    return StudyType(design, design == "observational" or pooled_cohorts, count_participants(text))


def _design(document: Document, text: str) -> Design:
    mesh = {term.lower().lstrip("*").split("/")[0] for term in document.mesh}
    if "animals" in mesh and "humans" not in mesh:
        return "preclinical"
    types = "; ".join(document.publication_types)
    in_the_lab = (ANIMALS.search(text) or CELLS.search(text)) and not _STUDIED_HUMANS.search(text)
    for design, pattern in _BY_TYPE:
        if pattern.search(types):
            pools_animals = design == "systematic_review" and in_the_lab and not HUMANS.search(text)
            return "preclinical" if pools_animals else design
    if any(map(_OBSERVATIONAL_MESH.fullmatch, mesh)):
        return "observational"
    if in_the_lab:
        return "preclinical"
    for design, pattern in _BY_TEXT:
        if pattern.search(text):
            return design
    if _REVIEWS.search(text):
        return "narrative_review"
    return _method(text)


def _method(text: str) -> Design:
    """An observational paper often ends by calling for randomised trials, so the first mention tells."""
    randomised, observed = _RANDOMISED.search(text), _OBSERVED.search(text)
    if randomised and not (observed and observed.start() < randomised.start()):
        return "randomized_trial"
    return "observational" if observed else "unknown"


DESIGN_NAMES: dict[Design, str] = {
    "guideline": "a guideline",
    "systematic_review": "a systematic review",
    "randomized_trial": "a randomised trial",
    "observational": "an observational study",
    "case_report": "a case report",
    "preclinical": "an animal or cell study",
    "narrative_review": "a narrative review",
    "opinion": "an opinion piece",
    "protocol": "a study protocol",
    "database": "a database entry",
    "web": "a web page",
    "unknown": "a study of unknown design",
}
