"""What the web sources share."""

import re
from urllib.parse import urlsplit

from medverdict.domain.documents import Document
from medverdict.formats.xml import first_year
from medverdict.sources.base import Query

_MAX_QUERY_CHARACTERS = 400  # Tavily refuses more
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
_DECORATION = re.compile(r"^[ \t]*(?:#{1,6} |>+ |[=-]{3,}$)|\*\*|__", re.MULTILINE)
_PUBMED_PAGE = re.compile(
    r"https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|europepmc\.org/(?:article|abstract)/med)/(\d+)", re.I
)
_PMC_PAGE = re.compile(r"https?://(?:[\w.]+\.nih\.gov|europepmc\.org)/.*\b(PMC\d+)")


def web_query(query: Query) -> str:
    """The topics without the claim's direction: a search for the claim itself finds pages that repeat it."""
    in_order = sorted((concept[0] for concept in query.concepts), key=query.text.find)
    text = " ".join(" ".join(in_order or [query.text]).split())
    return text if len(text) <= _MAX_QUERY_CHARACTERS else text[:_MAX_QUERY_CHARACTERS].rsplit(" ", 1)[0]


def markdown_to_text(markdown: str) -> str:
    text = _DECORATION.sub("", _LINK.sub(r"\1", _IMAGE.sub("", markdown)))
    return "\n".join(line.strip() for line in text.splitlines() if line.strip())


def web_page(url: str, title: str | None, markdown: str, published: str | None) -> Document | None:
    """None for an address that is not a web page's, since results show it as a link."""
    if urlsplit(url).scheme not in ("http", "https"):
        return None
    # A page that shows a paper is no second study beside it, and goes with it if it is retracted.
    pmid, pmcid = _PUBMED_PAGE.match(url), _PMC_PAGE.match(url)
    return Document(
        id=f"web:{url.partition('#')[0]}",
        text=markdown_to_text(markdown),
        title=title or None,
        year=first_year(published or ""),
        url=url,
        journal=urlsplit(url).hostname,
        design="web",
        versions=[f"{scheme}:{found[1]}" for scheme, found in (("pmid", pmid), ("pmcid", pmcid)) if found],
    )
