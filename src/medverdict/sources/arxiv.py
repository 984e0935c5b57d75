"""arXiv, by id, DOI, title, author or words."""

import re
from datetime import date

from medverdict.domain.documents import Document, Flag, Section
from medverdict.formats.xml import Element, parse_xml, text_of
from medverdict.net.errors import RequestError
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import boolean_query, date_range, plain_term, quoted

_ATOM = "{http://www.w3.org/2005/Atom}"
_ARXIV = "{http://arxiv.org/schemas/atom}"
_ID = r"\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7}"
_NAMED_ID = re.compile(rf"(?<![\d/.])(?:(?i:arxiv(?:\.org/(?:abs|pdf)/|[.:]))\s*)?({_ID})(?:v\d+)?(?!\d)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"\\]*\w")
_TITLE = re.compile(r"[\"“]([^\"“”]{10,300})[\"”]|(?<!\w)['‘]([^'‘’]{10,300})['’](?!\w)")
_NAME = r"[A-Z][\w'’-]+"
_FULL_NAME = rf"(?:(?:{_NAME}|[A-Z]\.) ){{0,2}}({_NAME})"
_AUTHOR = re.compile(
    rf"({_NAME}) (?:et al\b|and colleagues)"
    rf"|(?:paper|preprint|article|study|authored|written|published) by {_FULL_NAME}"
    rf"|{_FULL_NAME} (?:wrote|(?:co-?)?authored|published|is (?:an?|the)(?: \w+)? (?:co-?)?author)"
)
_TOPIC = re.compile(
    r"\b(?:arxiv|preprints?|papers? (?:by|titled|entitled|called)|authored|authors? of"
    r"|(?:machine|deep) learning"
    r"|neural networks?|language models?|artificial intelligence|(?-i:AI|LLMs?)|algorithms?|chatgpt|gpt-?\d"
    r"|transformers?|computational|simulations?|mathematical model\w*|alphafold)\b",
    re.IGNORECASE,
)
_ABOUT_PAPERS = frozenset(
    {"arxiv", "preprint", "paper", "article", "published", "author", "authors", "wrote"}
)
_WITHDRAWN = re.compile(
    r"\b(?:has been|is|was) (?:withdrawn|retracted)\b|^(?:withdrawn|retracted)\b", re.IGNORECASE
)
_MOST_PAPERS = 5
_MOST_CONCEPTS = 3
_MOST_AUTHORS = 30


class Arxiv:
    name = "arxiv"
    kind: SourceKind = "preprints"

    def __init__(self, context: SourceContext) -> None:
        self._service = context.service(
            "arXiv", "https://export.arxiv.org/api/", per_second=1 / 3, connections=1, retries=1
        )

    def can_answer(self, query: Query) -> bool:
        return bool(_TOPIC.search(query.text) or _NAMED_ID.search(query.text))

    async def search(self, query: Query) -> Hits:
        if ids := _NAMED_ID.findall(query.text):
            return await self._ask("id_list", ",".join(ids[:_MOST_PAPERS]))
        text = _search_query(query)
        if not text:
            return Hits([], text)
        if days := date_range(query):
            text += f" AND submittedDate:[{days[0]:%Y%m%d}0000 TO {days[1]:%Y%m%d}2359]"
        return await self._ask("search_query", text, min(query.limit, _MOST_PAPERS))

    async def lookup(self, reference: str) -> Document | None:
        if own := re.fullmatch(
            rf"(?:arxiv:|doi:10\.48550/arxiv\.)({_ID})(?:v\d+)?", reference, re.IGNORECASE
        ):
            return next(iter((await self._ask("id_list", own[1])).documents), None)
        if doi := _DOI.search(reference):
            papers = (await self._ask("search_query", f'all:"{doi.group()}"')).documents
            return next((paper for paper in papers if doi.group().lower() in paper.versions), None)
        return None

    async def _ask(self, parameter: str, value: str, limit: int = _MOST_PAPERS) -> Hits:
        params = {parameter: value, "start": "0", "max_results": str(limit), "sortBy": "relevance"}
        # A mirror's address may be that of the API, or of its one endpoint.
        path = "" if self._service.base_url.rstrip("/").endswith("/query") else "query"
        reply = await self._service.request(path, _read_feed, params=params)
        return Hits(reply.value[:limit], value, cached=reply.cached)


def _search_query(query: Query) -> str:
    if doi := _DOI.search(query.text):
        return f'all:"{doi.group()}"'
    # A title is searched without the author, so that a paper credited to the wrong one is found too.
    if (title := _TITLE.search(query.text)) and (title_words := re.findall(r"\w+", title.group().lower())):
        return f'ti:"{" ".join(title_words)}"'
    author = _AUTHOR.search(query.text)
    skipped = _ABOUT_PAPERS | set(plain_term(author.group() if author else "").split())
    topics = tuple(concept for concept in query.concepts if plain_term(concept[0]) not in skipped)
    text = boolean_query(Query(query.text, topics[:_MOST_CONCEPTS]), lambda name: f"all:{quoted(name)}")
    surname = plain_term(next(filter(None, author.groups()))) if author else ""
    return " AND ".join(filter(None, (surname and f"au:{quoted(surname)}", text)))


def _read_feed(content: bytes) -> list[Document]:
    feed = parse_xml(content)
    if feed.tag != f"{_ATOM}feed":
        raise ValueError("not a feed")
    entries = feed.findall(f"{_ATOM}entry")
    for entry in entries:
        if "/api/errors" in text_of(entry.find(f"{_ATOM}id")):
            raise RequestError(f"it reports an error ({text_of(entry.find(f'{_ATOM}summary'))})")
    total = text_of(feed.find("{http://a9.com/-/spec/opensearch/1.1/}totalResults"))
    if not entries and total not in ("", "0"):
        raise RequestError("it sent an empty page", transient=True)
    return [_read_entry(entry) for entry in entries if entry.find(f"{_ATOM}published") is not None]


def _read_entry(entry: Element) -> Document:
    id_ = re.sub(r"v\d+$", "", text_of(entry.find(f"{_ATOM}id")).partition("/abs/")[2])
    title = text_of(entry.find(f"{_ATOM}title"))
    authors = [text_of(name) for name in entry.findall(f"{_ATOM}author/{_ATOM}name")]
    first, last = (text_of(entry.find(f"{_ATOM}{name}"))[:10] for name in ("published", "updated"))
    submitted = date.fromisoformat(first)
    named = ", ".join(authors[:_MOST_AUTHORS]) + (" and others" if len(authors) > _MOST_AUTHORS else "")
    paper = f"The paper “{title}” (arXiv:{id_})"
    record = [f"{paper} was written by {named}.", f"{paper} was first submitted on {_in_words(submitted)}."]
    if last and last != first:
        record.append(f"{paper} was last revised on {_in_words(date.fromisoformat(last))}.")
    if journal := text_of(entry.find(f"{_ARXIV}journal_ref")):
        record.append(f"{paper} was published in {journal.rstrip('.')}.")
    flags: list[Flag] = ["preprint"]
    if _WITHDRAWN.search(text_of(entry.find(f"{_ARXIV}comment"))):
        flags.append("retracted")
    return Document(
        id=f"arxiv:{id_}",
        text=text_of(entry.find(f"{_ATOM}summary")),
        title=title,
        year=submitted.year,
        url=f"https://arxiv.org/abs/{id_}",
        doi=f"10.48550/arXiv.{id_}",
        authors=authors,
        journal="arXiv",
        sections=[Section(name="Record", text="\n".join(record))],
        flags=flags,
        versions=text_of(entry.find(f"{_ARXIV}doi")).lower().split(),
    )


def _in_words(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
