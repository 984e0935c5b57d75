"""PMIDs and DOIs cited in a text."""

import re
from urllib.parse import unquote

_CITATION = re.compile(
    r"""
    (?:https?://)?(?:www\.)?(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed
        |europepmc\.org/(?:abstract|article)/med)/(?P<linked>\d{1,9})\b/?(?:[?\#][^\s)]+)?
    | \b(?:PMIDs?|PubMed\ ID)\s?[:\#]?\s?(?P<pmids>\d{1,9}(?:(?:[,;]\ ?|\ and\ )\d{6,9})*)\b
    | (?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|https?://[^\s/]+/doi/(?:[a-z]+/)?|\bdoi:?\s?|(?<![\w/.]))
        (?P<doi>10\.\d{4,9}(?:/|%2F)(?:[^\s()\[\]"?\#]|\([^\s()]*\))*[^\W_])
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A citation's place is held by one private-use character, which no other step splits or drops.
_FIRST_MARK = 0xE000
_MARK = "[\ue000-\uf8ff]"
_MARKS = rf"{_MARK}(?:(?:[\s,;]|and)*{_MARK})*"
_INTRODUCTION = (
    r"(?:\b(?:see(?: also)?|sources?|refs?|references?|according to|per|as shown in|cf)\b[.:]?\s*)?"
)
_CITED = re.compile(
    rf"\s?[(\[]{_INTRODUCTION}(?:[^()\[\]\ue000-\uf8ff]{{0,40}}(?:\d{{4}}|al\.)[,;] )?{_MARKS}[)\]]"
    rf"|,?\s?{_INTRODUCTION}{_MARKS}",
    re.IGNORECASE,
)


def mark_citations(text: str) -> tuple[str, list[list[str]]]:
    """The text with a mark in place of each citation, and the ids that each mark stands for."""
    cited: list[list[str]] = []

    def mark(match: re.Match[str]) -> str:
        if match["doi"]:
            cited.append([f"doi:{unquote(match['doi']).lower()}"])
        else:
            cited.append([f"pmid:{pmid}" for pmid in re.findall(r"\d+", match["linked"] or match["pmids"])])
        return chr(_FIRST_MARK + len(cited) - 1)

    marked = _CITATION.sub(mark, re.sub(_MARK, " ", text))
    # A citation after a full stop belongs to the sentence before it.
    marked = re.sub(rf"([.!?]+)[ \t]+([(\[]{_MARKS}[)\]]|{_MARKS}(?=\s+[A-Z]))", r" \2\1", marked)
    return marked, cited


def take_citations(sentence: str, cited: list[list[str]]) -> tuple[str, list[tuple[str, str]]]:
    """A marked sentence without its marks, and each id with the word that it follows."""
    found = []
    for group in _CITED.finditer(sentence):
        anchor = "".join(re.findall(r"\w+", sentence[: group.start()])[-1:])
        for mark in re.findall(_MARK, group[0]):
            found += [(id_, anchor) for id_ in cited[ord(mark) - _FIRST_MARK]]
    return _CITED.sub("", sentence).lstrip(" ,:").rstrip(), found
