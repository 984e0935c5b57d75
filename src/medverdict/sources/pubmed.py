"""PubMed, through NCBI's E-utilities."""

import io
import json
import re
from typing import NamedTuple

from medverdict.domain.documents import Document
from medverdict.formats.pubmed_xml import read_pubmed_xml
from medverdict.formats.records import BadRecord
from medverdict.formats.xml import parse_xml, text_of
from medverdict.net.errors import RequestError
from medverdict.net.service import Reply
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import boolean_query, date_range

# systematic[sb] leaves out papers that are only meta-analyses.
_REVIEWS = "(systematic[sb] OR meta-analysis[pt] OR guideline[pt])"


class _Found(NamedTuple):
    pmids: list[str]
    dropped_terms: list[str]
    translation: str


class PubMed:
    name = "pubmed"
    kind: SourceKind = "literature"

    def __init__(self, context: SourceContext) -> None:
        key = context.settings.ncbi_api_key
        self._service = context.service(
            "PubMed",
            "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/",
            # Just under NCBI's 10 and 3: it refuses some requests at the limit itself.
            per_second=9 if key else 2.7,
            timeout=15,
            retries=3,
            key=key,
            key_parameter="api_key",
        )
        email = context.settings.sources.pubmed.email
        self._common = {"db": "pubmed", "tool": "medverdict"} | ({"email": email} if email else {})

    async def search(self, query: Query) -> Hits:
        # A phrase goes in brackets, since quotes would turn off PubMed's own mapping to MeSH.
        term = boolean_query(query, lambda name: f"({name})" if " " in name else name)
        if not term:
            return Hits([], term)
        if query.reviews_only:
            term += f" AND {_REVIEWS}"
        dates = {}
        if days := date_range(query):
            dates = {"datetype": "pdat", "mindate": f"{days[0]:%Y/%m/%d}", "maxdate": f"{days[1]:%Y/%m/%d}"}
        found = await self._esearch(term, query.limit, dates)
        fetched = await self._efetch(found.value.pmids[: query.limit])
        cached = found.cached and fetched.cached
        return Hits(
            fetched.value, term, found.value.dropped_terms, cached, translation=found.value.translation
        )

    async def lookup(self, reference: str) -> Document | None:
        scheme, _, value = reference.partition(":")
        if scheme == "pmid" and value.isdecimal():
            return next(iter((await self._efetch([str(int(value))])).value), None)
        if scheme != "doi":
            return None
        term = re.sub(r'["\[\]*]', " ", value)
        found = await self._esearch(f'"{term}"[aid]', 5, {})
        papers = (await self._efetch(found.value.pmids)).value
        return next((paper for paper in papers if paper.doi == value.lower()), None)

    async def _esearch(self, term: str, limit: int, dates: dict[str, str]) -> Reply[_Found]:
        # With no `sort`, the newest records come first.
        params = {"term": term, "retmode": "json", "retmax": str(limit), "sort": "relevance"}
        return await self._service.request("esearch.fcgi", _read_search, params=self._common | params | dates)

    async def _efetch(self, pmids: list[str]) -> Reply[list[Document]]:
        if not pmids:
            return Reply([], cached=True)
        params = self._common | {"id": ",".join(pmids), "retmode": "xml"}
        reply = await self._service.request("efetch.fcgi", _read_articles, params=params)
        return Reply([reply.value[pmid] for pmid in pmids if pmid in reply.value], reply.cached)


def _read_search(content: bytes) -> _Found:
    if content.lstrip().startswith(b"<"):
        return _read_xml_search(content)
    reply = json.loads(content, strict=False)  # an error's text can hold a raw line break
    if "error" in reply:
        raise _reported(reply["error"])
    result = reply["esearchresult"]
    if "ERROR" in result:
        raise _reported(result["ERROR"])
    dropped = (result.get("errorlist") or {}).get("phrasesnotfound", [])
    return _Found(list(map(str, result["idlist"])), dropped, result.get("querytranslation", ""))


def _read_xml_search(content: bytes) -> _Found:
    root = parse_xml(content)
    if (error := root.find("ERROR")) is not None:
        raise _reported(text_of(error))
    if root.find("IdList") is None:
        raise ValueError("not a search result")
    return _Found(
        [text_of(pmid) for pmid in root.findall("IdList/Id")],
        [text_of(phrase) for phrase in root.findall("ErrorList/PhraseNotFound")],
        text_of(root.find("QueryTranslation")),
    )


def _reported(message: str) -> RequestError:
    # Most are passing faults of the back end. The first line says which; a C++ trace may follow.
    return RequestError(f"it reports an error ({message.strip().partition(chr(10))[0]})", transient=True)


def _read_articles(content: bytes) -> dict[str | None, Document]:
    records = list(read_pubmed_xml(io.BytesIO(content)))
    papers = {record.pmid: record for record in records if isinstance(record, Document)}
    if any(isinstance(record, BadRecord) for record in records) and (
        not papers or b"</PubmedArticleSet>" not in content
    ):
        raise ValueError("not a whole PubmedArticleSet")
    if not papers and b"<ERROR" in content:
        raise ValueError("an error in place of the records")
    return papers
