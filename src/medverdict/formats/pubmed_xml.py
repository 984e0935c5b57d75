"""PubMed's XML: efetch replies, and baseline and update files.

The stream is cut into records before it is parsed, so memory stays flat and one broken record costs
only itself.
"""

import codecs
import re
from collections.abc import Collection, Iterator
from typing import IO

from lxml import etree

from medverdict.domain.documents import Document, Flag
from medverdict.formats.records import BadRecord, Deletion, RetractionNotice
from medverdict.formats.xml import Element, first_year, new_parser, text_of

_BLOCK_BYTES = 1 << 18
_MAX_RECORD_BYTES = 1 << 26
_RECORD_START = re.compile(rb"<(PubmedArticle|PubmedBookArticle|DeleteCitation|DeleteDocument)[\s>]")
_SET_END = re.compile(rb"</PubmedArticleSet\s*>|<PubmedArticleSet\s*/>")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?:iso-8859-1|latin-?1|windows-1252)""", re.I)
# A record is parsed alone, so a prefix that the root declares is declared again.
_WRAPPER = (
    b'<r xmlns:mml="http://www.w3.org/1998/Math/MathML" xmlns:xlink="http://www.w3.org/1999/xlink">%b</r>'
)

_NOTICE_TYPE = "Retraction of Publication"
_TYPE_BY_ID = {"D016441": "Retracted Publication", "D016440": _NOTICE_TYPE}
_FLAG_BY_LINK: dict[str | None, Flag] = {
    "RetractionIn": "retracted",
    "RetractedandRepublishedIn": "retracted",
    "ExpressionOfConcernIn": "concern",
    "ErratumIn": "erratum",
    "CorrectedandRepublishedIn": "erratum",
}
_FLAG_BY_TYPE: dict[str, Flag] = {"Retracted Publication": "retracted", "Preprint": "preprint"}
_VERSION_LINKS = frozenset(
    {"UpdateIn", "UpdateOf", "RepublishedIn", "RepublishedFrom"}
    | {"CorrectedandRepublishedIn", "CorrectedandRepublishedFrom"}
)


def read_pubmed_xml(stream: IO[bytes]) -> Iterator[Document | Deletion | BadRecord]:
    """The records of a `PubmedArticleSet`, in order."""
    parser = new_parser()
    for piece in _cut_records(stream):
        if isinstance(piece, BadRecord):
            yield piece
            continue
        line, data = piece
        try:
            record = _parse(data, parser)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r",? line \d+(, column \d+)?", "", error.msg)
            yield BadRecord(f"line {line}", f"The record is not well-formed XML: {cause}")
            continue
        if record.tag in ("DeleteCitation", "DeleteDocument"):
            yield from (Deletion(text_of(pmid)) for pmid in record.iterchildren("PMID"))
        else:
            yield _read_record(record) or BadRecord(f"line {line}", "The record has no PMID.")


def _utf8_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    block = stream.read(_BLOCK_BYTES)
    decoder: codecs.IncrementalDecoder | None = None
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        decoder = codecs.getincrementaldecoder("utf-16")("replace")
    elif _DECLARED_ENCODING.match(block):
        decoder = codecs.getincrementaldecoder("cp1252")("replace")
    while block:
        yield decoder.decode(block).encode() if decoder else block
        block = stream.read(_BLOCK_BYTES)


def _cut_records(stream: IO[bytes]) -> Iterator[tuple[int, bytes] | BadRecord]:
    """Each record's first line and bytes. A record runs to the start of the next, whatever is wrong in it."""
    pending, line, in_record = b"", 1, False
    for block in _utf8_blocks(stream):
        pending += block
        start = 0
        for found in _RECORD_START.finditer(pending, 1 if in_record else 0):
            piece = pending[start : found.start()]
            if in_record:
                yield line, piece
            line += piece.count(b"\n")
            start, in_record = found.start(), True
        pending = pending[start:]
        if len(pending) > _MAX_RECORD_BYTES:
            yield BadRecord(f"line {line}", "No PubMed record ends within 64 MB of here.")
            return
    complete = _SET_END.search(pending)
    if in_record and (complete or _record_end(pending)):
        yield line, pending
    if not complete and (in_record or b"<PubmedArticleSet" in pending):
        yield BadRecord(f"line {line}", "The XML is cut short: </PubmedArticleSet> is missing.")
    elif not complete:
        yield BadRecord("line 1", "This is not PubMed XML: it has no PubmedArticleSet.")


def _record_end(data: bytes) -> int | None:
    start = _RECORD_START.match(data)
    closing = b"</%b>" % start[1] if start else b""
    found = data.rfind(closing)
    return found + len(closing) if found > 0 else None


def _parse(data: bytes, parser: etree.XMLParser) -> Element:
    data = data[: _record_end(data)]
    # Cited references are often most of a record, and their ids are not this paper's.
    first, last = data.find(b"<ReferenceList>"), data.rfind(b"</ReferenceList>")
    if 0 < first < last:
        data = data[:first] + data[last + len(b"</ReferenceList>") :]
    try:
        data.decode()
    except UnicodeDecodeError:  # saved again by an editor, under the old declaration
        data = data.decode("cp1252", "replace").encode()
    return etree.fromstring(_WRAPPER % data, parser)[0]


def _children(element: Element | None) -> dict[str, Element]:
    """Direct children by tag, the first of each: much faster than a `find` for each."""
    return {} if element is None else {child.tag: child for child in reversed(element)}


def _items(parent: Element | None) -> Iterator[Element]:
    return iter(()) if parent is None else iter(parent)


def _read_record(record: Element) -> Document | None:
    parts = _children(record)
    is_book = "BookDocument" in parts
    citation = _children(parts.get("BookDocument" if is_book else "MedlineCitation"))
    pmid = text_of(citation.get("PMID"))
    if not pmid.isdecimal():
        return None
    article = citation if is_book else _children(citation.get("Article"))
    venue = _children(article.get("Book" if is_book else "Journal"))
    if is_book:
        # A chapter's own dates come first: the book's can be the first year of a series.
        dates = [article.get("DateRevised"), article.get("ContributionDate"), venue.get("PubDate")]
        type_elements = parts["BookDocument"].iterchildren("PublicationType")
    else:
        dates = [_children(venue.get("JournalIssue")).get("PubDate"), article.get("ArticleDate")]
        type_elements = _items(article.get("PublicationTypeList"))
    types = [_TYPE_BY_ID.get(type_.get("UI", "")) or text_of(type_) for type_ in type_elements]
    links = [(link.get("RefType"), link) for link in _items(citation.get("CommentsCorrectionsList"))]
    if _NOTICE_TYPE not in types and any(kind == "RetractionOf" for kind, _ in links):
        types.append(_NOTICE_TYPE)
    flags = {_FLAG_BY_LINK[kind] for kind, _ in links if kind in _FLAG_BY_LINK}
    flags.update(_FLAG_BY_TYPE[type_] for type_ in types if type_ in _FLAG_BY_TYPE)
    own_ids = _children(parts.get("PubmedBookData" if is_book else "PubmedData")).get("ArticleIdList")
    ids = {id_.get("IdType"): text_of(id_) for id_ in _items(own_ids)}
    venue_title = text_of(venue.get("BookTitle" if is_book else "Title"))
    title = text_of(article.get("ArticleTitle")) or text_of(article.get("VernacularTitle"))
    document = Document(
        id=f"pmid:{pmid}",
        text=_abstract(article.get("Abstract")),
        title=title or (venue_title if is_book else None),
        year=next(filter(None, map(_year, dates)), None),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        pmid=pmid,
        pmcid=ids.get("pmc") or None,
        doi=ids.get("doi") or _location_doi(article.get("ELocationID")),
        authors=_authors(article.get("AuthorList", venue.get("AuthorList"))),
        journal=venue_title or None,
        publication_types=types,
        mesh=[text_of(heading[0]) for heading in _items(citation.get("MeshHeadingList")) if len(heading)],
        flags=sorted(flags),
        versions=_linked(links, _VERSION_LINKS),
    )
    if retracts := _linked(links, {"RetractionOf"}):
        return RetractionNotice(**dict(document), retracts=retracts)
    return document


def _linked(links: list[tuple[str | None, Element]], kinds: Collection[str]) -> list[str]:
    pmids = (text_of(link.find("PMID")) for kind, link in links if kind in kinds)
    return [f"pmid:{pmid}" for pmid in pmids if pmid]


def _abstract(abstract: Element | None) -> str:
    lines = []
    for part in _items(abstract):
        if part.tag == "AbstractText" and (text := text_of(part)):
            label = part.get("Label", "").strip(" :")
            lines.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    return "\n".join(lines)


def _year(date: Element | None) -> int | None:
    return first_year(" ".join(part.text or "" for part in _items(date)))


def _location_doi(first: Element | None) -> str | None:
    locations = [] if first is None else [first, *first.itersiblings("ELocationID")]
    return next((text_of(place) for place in locations if place.get("EIdType") == "doi"), None)


def _authors(authors: Element | None) -> list[str]:
    names = []
    for author in _items(authors):
        parts = author.iterchildren("LastName", "Initials", "CollectiveName")
        if name := " ".join(map(text_of, parts)):
            names.append(name)
    return names
