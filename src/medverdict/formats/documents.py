"""Documents from any supported file."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from medverdict.domain.errors import BadInputError
from medverdict.formats import citations, tables
from medverdict.formats.document_rows import COLUMNS, document_from_row
from medverdict.formats.files import open_binary, read_lines, read_text, suffix_of
from medverdict.formats.jats import read_jats
from medverdict.formats.pages import read_html, read_markdown
from medverdict.formats.prose import prose_document, text_blocks
from medverdict.formats.pubmed_xml import read_pubmed_xml
from medverdict.formats.records import BadRecord, Record

_FORMAT_BY_SUFFIX = {
    **dict.fromkeys((*tables.JSON_SUFFIXES, *tables.DELIMITED_SUFFIXES, *tables.WORKBOOK_SUFFIXES), "rows"),
    **dict.fromkeys((".xml", ".nxml"), "xml"),
    **dict.fromkeys((".nbib", ".medline"), "medline"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    ".ris": "ris",
    ".pdf": "pdf",
    ".txt": "text",
}
SUFFIXES = frozenset(_FORMAT_BY_SUFFIX)

_XML_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_JATS_ARTICLE = re.compile(rb"<article[\s>].*?</article>", re.DOTALL)


def read_documents(path: Path) -> Iterator[Record]:
    """The records of a file, streamed. A fault in the whole file raises `BadInputError`."""
    match _format_of(path):
        case "rows":
            for row in tables.read_rows(path, COLUMNS):
                yield row if isinstance(row, BadRecord) else document_from_row(row)
        case "xml":
            yield from _read_xml(path)
        case "medline":
            yield from citations.read_medline(read_lines(path))
        case "ris":
            yield from citations.read_ris(read_lines(path))
        case "pdf":
            from medverdict.formats.pdf import read_pdf

            yield read_pdf(path)
        case "html":
            yield read_html(path)
        case "markdown":
            yield read_markdown(path)
        case _:
            yield prose_document(path, text_blocks(read_text(path)))


def _format_of(path: Path) -> str:
    """By its extension, but by its content where that is unknown or ".txt", which many exports use."""
    named = _FORMAT_BY_SUFFIX.get(suffix_of(path), "text")
    if named not in ("text", "medline", "ris"):
        return named
    with open_binary(path) as stream:
        start = stream.read(8)
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise BadInputError(f"{path}: this kind of file is not read. Save it as PDF, text, CSV or xlsx.")
    head = _head(path)
    if citations.MEDLINE_START.search(head):
        return "medline"
    if citations.RIS_START.search(head):
        return "ris"
    if named != "text":
        tag = "PMID- " if named == "medline" else "TY  - "
        raise BadInputError(f"{path}: no record starts with {tag!r}, so this is no {suffix_of(path)} file.")
    if re.match(r"<(\?xml|!DOCTYPE (article|Pubmed)|PubmedArticle)", head):
        return "xml"
    if re.match(r"<(!doctype )?html", head, re.IGNORECASE):
        return "html"
    first = head.partition("\n")[0]
    is_table = re.search(r"[\t,;]", first) and tables.is_header_line(first, COLUMNS)
    return "rows" if is_table or re.match(r'(\[\s*)?\{\s*"', head) else "text"


def _head(path: Path) -> str:
    with closing(read_lines(path, longest=4096)) as lines:
        return "".join(islice(lines, 50)).lstrip()


def _read_xml(path: Path) -> Iterator[Record]:
    found = _XML_ROOT.search(re.sub(r"<!--.*?-->", "", _head(path), flags=re.DOTALL))
    root = found.group(1) if found else ""
    if root.startswith("Pubmed"):
        with open_binary(path) as stream:
            yield from read_pubmed_xml(stream)
    elif root in ("article", "pmc-articleset"):
        yield from _read_articles(path, several=root != "article")
    elif root == "html":
        yield read_html(path)
    else:
        what = f"its root element is <{root}>" if root else "it holds no XML"
        raise BadInputError(f"{path}: neither PubMed XML nor JATS: {what}.")


def _read_articles(path: Path, *, several: bool) -> Iterator[Record]:
    # The text is decoded already, so its declared encoding no longer holds. An unread DTD allows entities.
    data = re.sub(r"\A\s*<\?xml[^>]*>", "", read_text(path)).encode()
    doctype = b'<!DOCTYPE article SYSTEM "jats.dtd">'
    articles = [doctype + article for article in _JATS_ARTICLE.findall(data)] if several else [data]
    for number, article in enumerate(articles, 1):
        try:
            yield read_jats(article)
        except BadInputError as error:
            yield BadRecord(f"article {number}", str(error))
