"""The lines of a PDF's text layer, with their place on the page."""

import threading
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from medverdict.domain.errors import BadInputError
from medverdict.formats.files import open_binary

# PDFium may not be called from two threads at once, even on different files.
_PDFIUM = threading.Lock()
# How PDFium and typesetters mark a hyphen at the end of a line.
_LINE_END_HYPHENS = "\x02\ufffe"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Line(NamedTuple):
    """In points, from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool


class _Char(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def size(self) -> float:
        return self.top - self.bottom


def read_pages(path: Path) -> tuple[list[list[Line]], str]:
    """Each page's lines in reading order, and the title in the file's metadata."""
    with open_binary(path) as stream:
        content = stream.read()
    try:
        with _PDFIUM, pypdfium2.PdfDocument(content) as pdf:
            return [list(_lines(page)) for page in pdf], pdf.get_metadata_value("Title").strip()
    except pypdfium2.PdfiumError as error:
        cause = "is protected by a password" if "password" in str(error).lower() else "is damaged, or no PDF"
        raise BadInputError(f"{path}: the file {cause}.") from None


def _lines(page: Any) -> Iterator[Line]:
    _, foot, _, head = page.get_bbox()
    margin = (head - foot) * 0.1
    for chars in _char_lines(page.get_textpage()):
        if ink := [char for char in chars if not char.text.isspace()]:
            size, bottom = median(char.size for char in ink), median(char.bottom for char in ink)
            left, right = min(char.left for char in ink), max(char.right for char in ink)
            in_margin = not foot + margin < bottom < head - margin
            yield Line(_line_text(chars, size, bottom), left, right, bottom, size, in_margin)


def _char_lines(layer: Any) -> Iterator[list[_Char]]:
    """PDFium also breaks a line at some superscripts, so a break counts only where the text moves on."""
    line: list[_Char] = []
    last: _Char | None = None
    broken = False
    for index in range(layer.count_chars()):
        text = chr(min(pypdfium2.raw.FPDFText_GetUnicode(layer, index), 0x10FFFF))
        if text in "\r\n":
            broken = True
            continue
        char = _Char("-" if text in _LINE_END_HYPHENS else text, *layer.get_charbox(index, loose=True))
        if last and broken and not text.isspace():
            gap = char.left - last.right
            overlap = min(char.top, last.top) - max(char.bottom, last.bottom)
            if overlap < 0.3 * min(char.size, last.size) or not -last.size < gap < 2 * last.size:
                yield line
                line = []
            elif gap > 0.15 * max(char.size, last.size):
                line.append(last._replace(text=" "))
        line.append(char)
        if not text.isspace():
            last, broken = char, text in _LINE_END_HYPHENS
    yield line


def _line_text(chars: list[_Char], size: float, bottom: float) -> str:
    """An exponent is marked with "^". A raised number after a word or a stop is a citation, and goes."""
    text, raised = "", ""
    for char in (*chars, _Char(" ", 0, 0, 0, 0)):
        is_raised = char.size < 0.9 * size and char.bottom > bottom + 0.25 * size
        if is_raised and (char.text.isdigit() or char.text in ",-–−"):
            raised += char.text
            continue
        if raised:
            after_word = len(text) >= 3 and text[-3:].isalpha()
            is_citation = raised[0].isdigit() and (after_word or text.endswith((".", ",", ";", ":")))
            text += "" if is_citation else f"^{raised}"
            raised = ""
        text += char.text
    # Characters beyond the basic plane may come as surrogate pairs.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
    text = " ".join(text.split())
    text = text[:-1] + "-" if text.endswith("\xad") else text
    return "".join(char for char in text if unicodedata.category(char) not in ("Cc", "Cf"))
