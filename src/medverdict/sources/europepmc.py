"""Europe PMC: abstracts, preprints and open-access full text."""

import contextlib
import json
import re
from dataclasses import replace
from typing import Any

from medverdict.domain.documents import Document, Flag
from medverdict.formats.jats import read_jats
from medverdict.formats.markup import html_to_text
from medverdict.formats.xml import first_year, parse_xml
from medverdict.net.errors import RequestError
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import boolean_query, date_range, quoted
from medverdict.text.synonyms import singular

_REVIEWS = '(PUB_TYPE:"systematic review" OR PUB_TYPE:"meta-analysis" OR PUB_TYPE:"practice guideline")'
_FLAG_BY_LINK: dict[str, Flag] = {
    "retraction in": "retracted",
    "retracted and republished in": "retracted",
    "expression of concern in": "concern",
    "erratum in": "erratum",
}
_FLAG_BY_TYPE: dict[str, Flag] = {
    "retracted publication": "retracted",
    "preprint-withdrawal": "retracted",
    "preprint-removal": "retracted",
    "preprint": "preprint",
}
_VERSION_LINKS = frozenset({"preprint of", "preprint in", "update of", "update in"})


class EuropePMC:
    name = "europepmc"
    kind: SourceKind = "literature"

    def __init__(self, context: SourceContext) -> None:
        self._service = context.service(
            "Europe PMC",
            "https://www.ebi.ac.uk/europepmc/webservices/rest/",
            per_second=5,
            timeout=15,
            retries=3,
        )

    async def search(self, query: Query) -> Hits:
        # Bare words also match the full text, where a paper mentions much that it is not about.
        text = boolean_query(_with_singulars(query), lambda name: f"TITLE_ABS:{quoted(name)}")
        if not text:
            return Hits([], text)
        if query.reviews_only:
            text += f" AND {_REVIEWS}"
        if days := date_range(query):
            text += f" AND FIRST_PDATE:[{days[0]} TO {days[1]}]"
        hits = await self._search(text, query.limit)
        # The preprint stands if its journal version cannot be had.
        with contextlib.suppress(RequestError):
            await self._add_journal_versions(hits)
        return hits

    async def _add_journal_versions(self, hits: Hits) -> None:
        """Puts each before its preprint, since it may not match the query itself."""
        found = {paper.id for paper in hits.documents}
        preprints = {
            version: paper
            for paper in hits.documents
            if "preprint" in paper.flags
            for version in paper.versions
            if re.fullmatch(r"pmid:\d+", version) and version not in found
        }
        if not preprints:
            return
        wanted = " OR ".join(version.replace("pmid:", "EXT_ID:") for version in preprints)
        journal = await self._search(f"({wanted}) AND SRC:MED", len(preprints))
        hits.readable += journal.readable
        for paper in journal.documents:
            if paper.id in preprints:
                hits.documents.insert(hits.documents.index(preprints[paper.id]), paper)

    async def lookup(self, reference: str) -> Document | None:
        scheme, _, value = reference.lower().partition(":")
        if scheme == "pmid" and value.isdecimal():
            value = str(int(value))
            text = f"EXT_ID:{value} AND SRC:MED"  # a quoted id finds nothing
        elif scheme == "doi":
            text = 'DOI:"{}"'.format(re.sub(r'["\\]', " ", value))
        else:
            return None
        hits = await self._search(text, 5)
        return next((paper for paper in hits.documents if value in (paper.pmid, paper.doi)), None)

    async def full_text(self, document: Document) -> Document:
        article = (await self._service.request(f"{document.pmcid}/fullTextXML", _read_article)).value
        flags = sorted({*document.flags, *article.flags})
        text = document.text or article.text
        return document.model_copy(update={"sections": article.sections, "text": text, "flags": flags})

    async def _search(self, text: str, limit: int) -> Hits:
        # One page is enough: it holds up to 1,000. With no `sort`, the order is by relevance.
        params = {
            "query": text,
            "format": "json",
            "resultType": "core",
            "pageSize": str(limit),
            "cursorMark": "*",
        }
        reply = await self._service.request("search", _read_search, params=params)
        found = reply.value[:limit]
        readable = [paper.id for paper, is_open in found if is_open]
        return Hits([paper for paper, _ in found], text, cached=reply.cached, readable=readable)


def _with_singulars(query: Query) -> Query:
    """Unlike PubMed, Europe PMC is not known to map "eggs" to "egg"."""
    return replace(query, concepts=tuple((*names, singular(names[0].lower())) for names in query.concepts))


def _read_search(content: bytes) -> list[tuple[Document, bool]]:
    """Each paper, and whether its full text is served."""
    reply = json.loads(content)
    if "errCode" in reply or "errMsg" in reply:
        raise RequestError(f"it reports an error ({reply.get('errMsg') or reply['errCode']})")
    if "hitCount" not in reply:
        raise RequestError("the reply holds no result", transient=True)
    records = reply["resultList"]["result"] if reply["hitCount"] else []
    papers = [(_read_record(record), record.get("isOpenAccess") == "Y") for record in records]
    return [
        (paper, is_open and bool(re.fullmatch(r"PMC\d+", paper.pmcid or ""))) for paper, is_open in papers
    ]


def _read_article(content: bytes) -> Document:
    if b"<errorBean" in content[:300] or parse_xml(content).tag not in ("article", "pmc-articleset"):
        raise RequestError("it has no full text of this paper")
    return read_jats(content)


def _listed(record: dict[str, Any], outer: str, inner: str) -> list[Any]:
    items = (record.get(outer) or {}).get(inner) or []
    return items if isinstance(items, list) else [items]


def _id(source: str, id_: str) -> str:
    return f"pmid:{id_}" if source == "MED" else f"{source.lower()}:{id_}"


def _read_record(record: dict[str, Any]) -> Document:
    source, id_ = record.get("source", "MED"), str(record["id"])
    pmid = record.get("pmid") or (id_ if source == "MED" else None)
    types = _listed(record, "pubTypeList", "pubType") or [
        *filter(None, record.get("pubType", "").split("; "))
    ]
    links = [
        (link.get("type", "").lower(), link)
        for link in _listed(record, "commentCorrectionList", "commentCorrection")
    ]
    flags = {_FLAG_BY_LINK[kind] for kind, _ in links if kind in _FLAG_BY_LINK}
    flags.update(_FLAG_BY_TYPE[name] for name in map(str.lower, types) if name in _FLAG_BY_TYPE)
    if source == "PPR":
        flags.add("preprint")
    if any(kind == "retraction of" for kind, _ in links):
        types = [*types, "Retraction of Publication"]
    journal = ((record.get("journalInfo") or {}).get("journal") or {}).get("title") or record.get(
        "journalTitle"
    )
    return Document(
        id=f"pmid:{pmid}" if pmid else _id(source, id_),
        text=html_to_text(record.get("abstractText") or ""),
        title=html_to_text(record.get("title") or "").replace("\n", " ") or None,
        year=first_year(str(record.get("pubYear") or record.get("firstPublicationDate") or "")),
        url=f"https://europepmc.org/article/{source}/{id_}",
        pmid=pmid,
        pmcid=record.get("pmcid"),
        doi=record.get("doi"),
        authors=[*filter(None, (record.get("authorString") or "").rstrip(".").split(", "))],
        journal=journal or (record.get("bookOrReportDetails") or {}).get("publisher"),
        publication_types=list(dict.fromkeys(types)),
        mesh=[
            name
            for heading in _listed(record, "meshHeadingList", "meshHeading")
            if (name := heading.get("descriptorName"))
        ],
        flags=sorted(flags),
        versions=[
            _id(link.get("source", "MED"), link["id"])
            for kind, link in links
            if kind in _VERSION_LINKS and link.get("id")
        ],
    )
