"""HTML and Markdown files as documents."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lxml.etree
import lxml.html

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.files import read_text
from medverdict.formats.markup import superscript
from medverdict.formats.prose import Block, prose_document
from medverdict.formats.xml import first_year
from medverdict.text.terms import word_set

# HTML's tags, and those of the tree that trafilatura returns.
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6 head")
_BLOCKS = word_set("""
    p div li ul ol dl dt dd blockquote pre section article main body figure figcaption caption list item quote
""")
_NOT_TEXT = ("script", "style", "template", "noscript", "nav", "del", "s", "strike")
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body)[\s>]", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A\s*---\n((?:[\w-]+:.*\n|[ \t-]+\S.*\n)+?)---\n")


def read_html(path: Path) -> Document:
    """The page's main text, without menus and footers. Publishers' `citation_*` tags identify a paper."""
    page = _parse(path, read_text(path))
    tags = _meta_tags(page)
    title, blocks = _main_text(page)
    pmid = tags.get("citation_pmid", "")
    return prose_document(
        path,
        blocks,
        title=title or None,
        year=first_year(tags.get("citation_publication_date") or tags.get("citation_date", "")),
        doi=tags.get("citation_doi"),
        pmid=pmid if pmid.isdigit() else None,
        journal=tags.get("citation_journal_title"),
    )


def page_blocks(name: Path, html: str) -> tuple[str, list[Block]]:
    """A page's title and main text. A fragment, such as a chat model's answer, is all main text."""
    page = _parse(name, html)
    return _main_text(page) if _WHOLE_PAGE.search(html) else ("", list(_blocks(page)))


def _meta_tags(page: Any) -> dict[str, str]:
    return {str(tag.get("name")).lower(): tag.get("content", "").strip() for tag in page.iter("meta")}


def _main_text(page: Any) -> tuple[str, list[Block]]:
    import trafilatura

    title = (
        _meta_tags(page).get("citation_title") or _text(page.find(".//h1")) or _text(page.find(".//title"))
    )
    main: Any = trafilatura.bare_extraction(
        lxml.html.tostring(page, encoding="unicode"), include_comments=False, favor_recall=True
    )
    blocks = list(_blocks(main.body)) if main else []
    # On a short page the extractor gives up, or runs all the paragraphs together.
    if len(blocks) < 2:
        lxml.etree.strip_elements(page, "head", "footer", "aside", with_tail=False)
        blocks = list(_blocks(page))
    return title, [block for block in blocks if block.text != title]


def read_markdown(path: Path) -> Document:
    from markdown_it import MarkdownIt

    text, fields = read_text(path), {}
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"^(\w+): *(.+)$", front.group(1), re.MULTILINE)
        text, fields = text[front.end() :], {name.lower(): value.strip("\"' ") for name, value in pairs}
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    blocks = list(_blocks(_parse(path, html)))
    title = fields.get("title")
    if not title and len(blocks) > 1 and blocks[0].level == 1:
        title = blocks.pop(0).text
    year = first_year(fields.get("year") or fields.get("date", ""))
    return prose_document(path, blocks, title=title, year=year, doi=fields.get("doi"), url=fields.get("url"))


def _parse(path: Path, html: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    try:
        page = lxml.html.document_fromstring(html.encode(), parser)
    except lxml.etree.ParserError:
        raise BadInputError(f"{path}: it has no text.") from None
    lxml.etree.strip_elements(page, *_NOT_TEXT, with_tail=False)
    superscripts: list[Any] = list(page.iter("sup"))
    for raised in superscripts:
        # A linked superscript is a citation. Any other is kept, so that 10^6 does not become 106.
        is_citation = raised.find(".//a") is not None or raised.getparent().tag == "a"
        text = "" if is_citation or not _text(raised) else superscript(_text_before(raised), _text(raised))
        raised.clear(keep_tail=True)
        raised.text = text
    lxml.etree.strip_tags(page, "sup", "sub")
    return page


def _text_before(element: Any) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail or _text(previous)) or ""


def _text(element: Any) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _blocks(element: Any) -> Iterator[Block]:
    run: list[str] = []
    listed = False
    for piece in (*_pieces(element), Block("")):
        if isinstance(piece, str):
            run.append(piece)
            continue
        if text := " ".join("".join(run).split()):
            yield Block(text, listed=listed)
            listed = False
        run.clear()
        if piece.text:
            yield piece
        listed = listed or piece.listed


def _pieces(element: Any) -> Iterator[str | Block]:
    """Inline text as strings, and a block wherever a run of it ends."""
    if element.tag in _HEADINGS:
        level = element.get("rend", "h2") if element.tag == "head" else element.tag
        yield Block(_text(element), int(level[-1]) if level[-1:].isdigit() else 2)
    elif element.tag == "table":
        yield from (Block(""), *_table_rows(element))
    else:
        edge = Block("") if element.tag in _BLOCKS else " " if element.tag in ("br", "lb") else ""
        yield Block("", listed=True) if element.tag in ("li", "item") and _text(element) else edge
        yield element.text or ""
        for child in element:
            yield from _pieces(child)
            yield child.tail or ""
        yield edge


def _table_rows(table: Any) -> Iterator[Block]:
    """Each row with its column headers, so that it can be quoted alone."""
    yield Block(_text(table.find("caption")))
    rows = [list(row) for row in table.iter("tr", "row")]
    headers = []
    if len(rows) > 1 and all(
        cell.tag == "th" or cell.get("role") == "head" for cell in rows[0][1:] or rows[0]
    ):
        headers = [_text(cell) for cell in rows.pop(0)]
    for row in rows:
        cells = [" ".join(block.text for block in _blocks(cell)) for cell in row]
        if len(cells) == len(headers):
            cells = [
                f"{name}: {cell}" if name and cell else cell
                for name, cell in zip(headers, cells, strict=True)
            ]
        yield Block("; ".join(cell for cell in cells if cell))
