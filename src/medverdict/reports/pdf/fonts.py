"""The PDF's fonts, and text cut into lines that they can draw."""

import importlib.util
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fpdf import FPDF
from fpdf.fonts import TTFFont

from medverdict.reports.wording import one_line

Colour = tuple[int, int, int]

# The regular sans has the most characters, and stands in for the others.
_FILES = {"sans": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf", "serif": "DejaVuSerif.ttf"}
# Marks that only guide line breaks, or choose an emoji's style.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufe0e\ufe0f\ufeff]")
_STAND_IN_OR_CHARACTER = re.compile(r"\[U\+[0-9A-F]{4,6}\]|.")


class Style(NamedTuple):
    font: str
    size: float  # in points
    colour: Colour


class Fonts:
    def __init__(self, pdf: FPDF) -> None:
        self.used_stand_ins = False
        self._fonts: dict[str, TTFFont] = {}
        # Found without importing matplotlib, which is slow and writes a font cache.
        spec = importlib.util.find_spec("matplotlib")
        assert spec and spec.origin
        for name, file in _FILES.items():
            pdf.add_font(name, fname=Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / file)
            font = pdf.fonts[name]
            assert isinstance(font, TTFFont)
            self._fonts[name] = font

    def lines(self, text: str, style: Style, width: float) -> tuple[list[str], Style]:
        """The text in lines of at most `width` points, and the style that can draw them."""
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", one_line(text)))
        # A mathematical alpha is still an alpha, and is better drawn as one than named by number.
        styled = {
            c for c in self._undrawable(text, "sans") if unicodedata.decomposition(c).startswith("<font>")
        }
        text = text.translate({ord(letter): unicodedata.normalize("NFKC", letter) for letter in styled})
        if self._undrawable(text, "sans") < self._undrawable(text, style.font):
            style = style._replace(font="sans")
        if missing := self._undrawable(text, style.font):
            self.used_stand_ins = True
            text = text.translate({ord(letter): f"[U+{ord(letter):04X}]" for letter in missing})
        return list(self._wrapped(text, style, width)), style

    def width(self, text: str, style: Style) -> float:
        widths = self._fonts[style.font].cw
        return float(sum(widths[ord(letter)] for letter in text)) * style.size / 1000

    def _undrawable(self, text: str, font: str) -> set[str]:
        # Hebrew and Arabic have glyphs, but without a shaping engine they would read backwards.
        glyphs = self._fonts[font].cmap
        return {c for c in set(text) if ord(c) not in glyphs or unicodedata.bidirectional(c) in ("R", "AL")}

    def _wrapped(self, text: str, style: Style, width: float) -> Iterator[str]:
        line, used = "", 0.0
        for word in filter(None, text.split(" ")):
            fits = self.width(word, style) <= width
            pieces = [word] if fits else _STAND_IN_OR_CHARACTER.findall(word)
            for place, piece in enumerate(pieces):
                joined = f" {piece}" if line and not place else piece
                if line and used + self.width(joined, style) > width:
                    yield line
                    line, used, joined = "", 0.0, piece
                line += joined
                used += self.width(joined, style)
        if line:
            yield line
