"""Plain text from the HTML that services put in titles and abstracts."""

import html
import re

_BLOCK = "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|table|tbody|thead|sec|section|abstract|list|list-item|blockquote"
_INLINE = (
    "i|b|u|em|strong|sub|sup|inf|span|a|font|small|sc|scp|italic|bold|underline|monospace|td|th|"
    r"ext-link|xref|uri|named-content|styled-content|inline-formula|(?:mml:)?math|mml:\w+"
)
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[\w#%-]+))*\s*/?"""
# Only known tags are removed: abstracts hold a bare "<", as in "P < .05".
_BLOCK_TAG = re.compile(rf"</?(?:jats:)?(?:{_BLOCK}|h[1-6]|title){_ATTRIBUTES}>", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:jats:)?(?:{_INLINE}){_ATTRIBUTES}>", re.IGNORECASE)
_HEADING = re.compile(
    r"<(h[1-6]|(?:jats:)?title)>(.{0,200}?)[\s:.]*</\1>\s*(?:<(?:jats:)?p>)?", re.IGNORECASE
)
_SUPERSCRIPT = re.compile(r"<(?:jats:)?sup>(.{0,80}?)</(?:jats:)?sup>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_EXPONENT = re.compile(r"\(?[-−–+]?\s?\d|[a-z]$")
_SPACE = re.compile(r"[ \t\r\n]+")


def superscript(before: str, raised: str) -> str:
    """Raised text as it follows `before`: 10^6 must not become 106, while 1st, CD4+ and 18F stay plain."""
    has_base = before[-1:].isalnum() or before[-1:] in (")", "%")
    return f"^{raised.strip()}" if has_base and _EXPONENT.match(raised.strip()) else raised


def one_line(text: str) -> str:
    """The text with its layout collapsed. Thin and no-break spaces are the source's own, and stay."""
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _SPACE.sub(" ", text)
    return text.strip()


def html_to_text(markup: str) -> str:
    """One line a paragraph, with a heading as the "Heading: " that opens its paragraph."""
    # Unescaped first, since titles can hold escaped tags. Only whole entities: "R&D&notes" is text.
    text = one_line(_ENTITY.sub(lambda entity: html.unescape(entity.group()), markup))
    text = _HEADING.sub(lambda heading: f"\n{heading[2]}: " if heading[2] else "\n", text)
    text = _SUPERSCRIPT.sub(_raise, text)
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text))
    return "\n".join(line for line in map(one_line, text.split("\n")) if line)


def _raise(tag: re.Match[str]) -> str:
    before = _INLINE_TAG.sub("", tag.string[max(0, tag.start() - 40) : tag.start()])
    return superscript(before, _INLINE_TAG.sub("", tag[1]))
