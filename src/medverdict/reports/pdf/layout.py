"""How each block looks on paper. Nothing is told by colour alone: reports get photocopied."""

from fpdf import FPDF

from medverdict.reports.blocks import Banner, Block, Facts, Heading, Items, Paragraph, Quotes, Title
from medverdict.reports.pdf.fonts import Colour, Fonts, Style
from medverdict.reports.pdf.pages import GREY, INK, RULE, WIDTH, Fill, Row, Words

_GREEN, _RED, _AMBER, _BLUE = (23, 104, 74), (166, 45, 36), (128, 88, 6), (31, 78, 138)
_BANNERS: dict[str, tuple[str, Colour, Colour]] = {
    "supported": ("✓ ", _GREEN, (232, 243, 237)),
    "refuted": ("✗ ", _RED, (251, 236, 233)),
    "not_enough_information": ("? ", _AMBER, (251, 243, 222)),
    "tally": ("", INK, (241, 240, 235)),
}
_STANCES = {
    "supports": ("✓ Supports", _GREEN),
    "refutes": ("✗ Refutes", _RED),
    "neutral": ("○ Neutral", GREY),
}
_PARAGRAPHS = {
    "body": Style("sans", 9, INK),
    "strong": Style("bold", 8.5, INK),
    "aside": Style("sans", 8, GREY),
    "reading": Style("serif", 9, INK),
}
_HEADINGS = {2: Style("serif", 12.5, INK), 3: Style("serif", 10.5, INK), 4: Style("serif", 9.5, INK)}
_SMALL = Style("sans", 8, INK)
_LEADING = 1.5
_SHORT_STUDY = 220


class Layout:
    def __init__(self, pdf: FPDF, date: str) -> None:
        self.fonts = Fonts(pdf)
        self.rows: list[Row] = []
        self._date = date

    def add(self, block: Block) -> None:
        match block:
            case Title():
                self.rows += self._title(block)
            case Banner():
                self.rows += self._banner(block)
            case Heading():
                self.rows += self._heading(block)
            case Paragraph(text=text, style=style):
                # A strong line introduces what follows it.
                rows = [*self._text(text, _PARAGRAPHS[style]), Row(5)]
                self.rows += _kept(rows) if style == "strong" else rows
            case Quotes():
                self.rows += self._quotes(block)
            case Items():
                self.rows += self._items(block)
            case Facts(rows=facts):
                for name, value in facts:
                    self.rows += _kept(self._labelled(name, self._text(value, _SMALL, indent=115)))
                self.rows.append(Row(8, keep=True))

    def _title(self, title: Title) -> list[Row]:
        head = self._text(f"MedVerdict · {title.kind}", Style("bold", 8.5, GREY))
        date = Style("sans", 8.5, GREY)
        width = self.fonts.width(self._date, date)
        head[0].words.append(Words(WIDTH - width, self._date, date, width))
        size = 17 if len(title.text) < 160 else 13 if len(title.text) < 600 else 10
        words = self._text(title.text, Style("serif", size, INK), leading=1.35)
        return [*head, Row(4), Row(1, fills=[Fill(0, WIDTH, INK)]), Row(16), *words, Row(12)]

    def _banner(self, banner: Banner) -> list[Row]:
        sign, colour, tint = _BANNERS.get(banner.tone, ("", INK, None))
        details = banner.details[:1].upper() + banner.details[1:]
        rows = [
            Row(8),
            *self._text(sign + banner.headline, Style("bold", 14 if tint else 11, colour), indent=14),
            *self._text(details, _PARAGRAPHS["body"], indent=14),
            Row(9),
        ]
        if tint:
            return [*_kept(_filled(rows, Fill(0, WIDTH, tint), Fill(0, 3, colour))), Row(10)]
        # With no verdict there is no colour and no sign: only an empty, dashed frame.
        dashes = [Fill(x, 3, GREY) for x in range(0, int(WIDTH), 8)]
        return [*_kept([Row(1, fills=dashes), *rows, Row(1, fills=dashes)]), Row(10)]

    def _heading(self, heading: Heading) -> list[Row]:
        rows = self._text(heading.text, _HEADINGS[heading.level], leading=1.35)
        if heading.level > 2:
            return _kept([Row(11 if heading.level == 3 else 5), *rows, Row(3)])
        rows[0].bookmark = rows[0].words[0].text + "…" * (len(rows) > 1)
        return _kept([Row(16), *rows, Row(3), Row(0.5, fills=[Fill(0, WIDTH, RULE)]), Row(7)])

    def _quotes(self, study: Quotes) -> list[Row]:
        name, colour = _STANCES[study.stance]
        rows = self._text(name, Style("bold", 8, colour), indent=12)
        rows = _kept(rows + self._text(study.source, _PARAGRAPHS["aside"], indent=12, url=study.url))
        for quote in study.quotes:
            rows += [Row(3, keep=True), *self._text(f"“{quote}”", _PARAGRAPHS["reading"], indent=12)]
        for note in study.notes:
            rows += [Row(3, keep=True), *self._text(f"Note: {note}", _SMALL, indent=12)]
        if sum(row.height for row in rows) < _SHORT_STUDY:
            _kept(rows[:-1])
        return [Row(3, keep=True), *_filled(rows, Fill(0, 2, colour)), Row(8)]

    def _items(self, items: Items) -> list[Row]:
        rows = []
        indent = 14 + 4 * len(str(len(items.items))) if items.numbered else 12
        for number, item in enumerate(items.items, 1):
            lines = self._text(item.text, _SMALL, indent=indent)
            if item.url:
                # Written out, since paper has no links.
                lines = _kept(lines) + self._text(
                    item.url, Style("sans", 7.5, _BLUE), indent=indent, url=item.url
                )
            rows += [*self._labelled(f"{number}." if items.numbered else "•", lines), Row(3)]
        return [*rows, Row(2)]

    def _labelled(self, label: str, rows: list[Row]) -> list[Row]:
        if rows:
            rows[0].words[:0] = self._text(label, _PARAGRAPHS["aside"])[0].words
        return rows

    def _text(
        self, text: str, style: Style, *, indent: float = 0, leading: float = _LEADING, url: str | None = None
    ) -> list[Row]:
        """Neither the first line of a paragraph nor its last is left alone on a page."""
        lines, style = self.fonts.lines(text, style, WIDTH - indent)
        return [
            Row(
                style.size * leading,
                [Words(indent, line, style, self.fonts.width(line, style), url)],
                keep=place < len(lines) - 1 and place in (0, len(lines) - 2),
            )
            for place, line in enumerate(lines)
        ]


def _kept(rows: list[Row]) -> list[Row]:
    for row in rows:
        row.keep = True
    return rows


def _filled(rows: list[Row], *fills: Fill) -> list[Row]:
    for row in rows:
        row.fills += fills
    return rows
