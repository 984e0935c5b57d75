"""Rows of type on A4 pages. Lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fpdf import FPDF

from medverdict.reports.pdf.fonts import Colour, Style

LEFT, WIDTH = 60.0, 475.0
# The foot stays clear of the edge when a page is printed on US Letter too.
_TOP, _BOTTOM, _FOOT = 56.0, 752.0, 770.0
INK: Colour = (30, 33, 38)
GREY: Colour = (92, 97, 105)
RULE: Colour = (205, 205, 200)


class Words(NamedTuple):
    x: float
    text: str
    style: Style
    width: float
    url: str | None = None


class Fill(NamedTuple):
    """A band of colour, as high as its row."""

    x: float
    width: float
    colour: Colour


@dataclass
class Row:
    height: float
    words: list[Words] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    # No page may end after this row.
    keep: bool = False
    bookmark: str | None = None


def new_document() -> FPDF:
    pdf = FPDF(unit="pt", format="A4")
    pdf.set_auto_page_break(False)
    pdf.set_lang("en")
    return pdf


def write_pages(pdf: FPDF, rows: Sequence[Row], footer: Sequence[str]) -> None:
    pages = paginate(rows)
    for number, page in enumerate(pages, 1):
        pdf.add_page()
        y = _TOP
        for row in page:
            _draw(pdf, row, y)
            y += row.height
        _draw(pdf, Row(0.5, fills=[Fill(0, WIDTH, RULE)]), _FOOT - 4)
        for place, line in enumerate(footer):
            _draw(pdf, Row(10, [Words(0, line, Style("sans", 7, GREY), WIDTH)]), _FOOT + 10 * place)
        counter = f"Page {number} of {len(pages)}"
        pdf.text(LEFT + WIDTH - pdf.get_string_width(counter), _FOOT + 7.4, counter)


def paginate(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows that keep together move to the next page as one, unless they would fill half of it."""
    pages: list[list[Row]] = [[]]
    room = full = _BOTTOM - _TOP
    for group in _kept_together(rows):
        height = sum(row.height for row in group)
        for piece in [group] if height <= full / 2 else [[row] for row in group]:
            if sum(row.height for row in piece) > room:
                pages.append([])
                room = full
            for row in piece:
                if pages[-1] or row.words or row.fills:
                    pages[-1].append(row)
                    room -= row.height
    return [page for page in pages if page]


def _kept_together(rows: Sequence[Row]) -> Iterator[list[Row]]:
    start = 0
    for end, row in enumerate(rows, 1):
        if not row.keep or end == len(rows):
            yield list(rows[start:end])
            start = end


def _draw(pdf: FPDF, row: Row, y: float) -> None:
    if row.bookmark:
        pdf.set_xy(LEFT, y)
        pdf.start_section(row.bookmark)
    for fill in row.fills:
        pdf.set_fill_color(*fill.colour)
        # A little overlap hides the seams between rows.
        pdf.rect(LEFT + fill.x, y, fill.width, row.height + (0.3 if row.height > 2 else 0), style="F")
    for words in row.words:
        pdf.set_font(words.style.font, size=words.style.size)
        pdf.set_text_color(*words.style.colour)
        pdf.text(LEFT + words.x, y + row.height / 2 + words.style.size * 0.34, words.text)
        if words.url:
            pdf.link(LEFT + words.x, y, words.width, row.height, words.url)
