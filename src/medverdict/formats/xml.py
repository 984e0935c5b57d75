"""XML parsing with entities and the network off, and an element's text."""

import re
from collections.abc import Collection
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from medverdict.domain.errors import BadInputError
from medverdict.formats.markup import one_line, superscript

Element: TypeAlias = etree._Element

_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
# Other renderings of a formula that is also given as MathML.
_UNREAD = frozenset({"annotation", "annotation-xml", "tex-math"})
_SPACED = frozenset({"p", "break", "list-item", "title", "label", "term", "def", "td", "th"})


def new_parser() -> etree.XMLParser:
    """A parser that allows a DOCTYPE and never loads it. It is not safe to share between threads."""
    return etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )


def parse_xml(data: bytes) -> Element:
    try:
        return etree.fromstring(data.lstrip(), new_parser())
    except etree.XMLSyntaxError as error:
        raise BadInputError(f"The XML is not well formed: {error.msg}") from None


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_of(element: Element | None, skip: Collection[str] = ()) -> str:
    """All inner text on one line. Elements named in `skip` are left out, but not the text after them."""
    if element is None:
        return ""
    return one_line(_inner_text(element, skip) if len(element) else element.text or "")


def first_year(text: str) -> int | None:
    """The first year in a date such as "1998 Dec-1999 Jan"."""
    return int(found.group()) if (found := _YEAR.search(text)) else None


def _inner_text(element: Element, skip: Collection[str]) -> str:
    text = element.text or ""
    for child in element:
        name = local_name(child)
        if not name:
            text += _named_character(child.text or "")
        elif name == "math":
            text += _formula(child)
        elif name == "sup":
            text += superscript(text, _inner_text(child, skip))
        elif name not in skip and name not in _UNREAD:
            inner = _inner_text(child, skip)
            text += f" {inner} " if name in _SPACED else inner
        text += child.tail or ""
    return text


def _named_character(entity: str) -> str:
    """An entity such as &minus; that the unread DTD would have defined. Any other is dropped."""
    return html5.get(entity.removeprefix("&"), "")


def _formula(element: Element) -> str:
    name = local_name(element)
    if name in _UNREAD:
        return ""
    if not len(element):
        return " " if name == "mspace" else (element.text or "").strip(" \t\r\n")
    parts = [_formula(child) for child in element]
    if name in ("msup", "msubsup"):
        return "".join(parts[:-1]) + superscript(parts[0], parts[-1])
    return ("/" if name == "mfrac" else "").join(parts)
