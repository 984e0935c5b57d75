"""An article as the text that is checked. HTML and PDF become Markdown; any other text stays as it is."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from medverdict.domain.errors import BadInputError
from medverdict.domain.run_requests import MAX_ARTICLE_CHARACTERS, require_article
from medverdict.formats.files import open_binary, read_lines, suffix_of
from medverdict.formats.prose import Block, heading_role

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?"
    r"<(?:!doctype html|html|head|body|article|main|section|div|p|h[1-6]|ul|ol|table)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# Of a page with its scripts and menus, which may be far longer than its text.
_MAX_HTML_CHARACTERS = 100 * MAX_ARTICLE_CHARACTERS


def read_article_file(path: Path) -> str:
    with open_binary(path) as stream:
        start = stream.read(8)
    if start.startswith(b"%PDF-") or suffix_of(path) == ".pdf":
        from medverdict.formats.pdf import pdf_blocks

        text = _as_markdown(*pdf_blocks(path))
    elif start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise BadInputError(f"{path}: this kind of file is not read. Save it as text, Markdown, HTML or PDF.")
    else:
        text = _read_within_limit(path)
        if suffix_of(path) in _HTML_SUFFIXES or _is_html(text):
            text = _html_as_markdown(path, text)
    try:
        require_article(text)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}", code=error.code) from None
    return text


def read_article_stream(stream: BinaryIO, name: str) -> str:
    """Readers go by a file's name and read it more than once, so a pipe or a download is saved first."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        try:
            return read_article_file(path)
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(path), name), code=error.code) from None


def readable_text(article: str) -> str:
    """The text of an article that was sent as a string."""
    return _html_as_markdown(Path("The article"), article) if _is_html(article) else article


def _is_html(text: str) -> bool:
    """Markdown may open with a tag too, but goes on outside it."""
    opens = _HTML_START.match(text[:4096].removeprefix("\ufeff"))
    return bool(opens) and ("html" in text[:4096].lower() or text.rstrip().endswith(">"))


def _read_within_limit(path: Path) -> str:
    lines, size = [], 0
    for line in read_lines(path, longest=MAX_ARTICLE_CHARACTERS):
        lines.append(line)
        if (size := size + len(line)) > _MAX_HTML_CHARACTERS:
            message = f"{path}: The article is too long. The limit is {MAX_ARTICLE_CHARACTERS:,} characters."
            raise BadInputError(message, code="article_too_long")
    return "".join(lines)


def _html_as_markdown(name: Path, html: str) -> str:
    from medverdict.formats.pages import page_blocks

    if text := _as_markdown(*page_blocks(name, html)):
        return text
    raise BadInputError(f"{name}: it has no text. If a script draws the page, copy its text from a browser.")


def _as_markdown(title: str, blocks: Iterable[Block]) -> str:
    lines = [f"# {title}"] if title else []
    for block in blocks:
        if level := block.level or (2 if heading_role(block.text) else 0):
            lines.append(f"{'#' * level} {block.text}")
        elif block.text:
            lines.append(f"- {block.text}" if block.listed else block.text)
    return "\n\n".join(lines)
