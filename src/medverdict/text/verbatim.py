"""Finds a quote in its source, though a model may have retyped its spaces, quotation marks and dashes."""

import unicodedata

from medverdict.text.sentences import Span

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚′`", "'") | dict.fromkeys("“”„″«»", '"') | dict.fromkeys("‐‑‒–—−", "-") | {"·": "."}
)


def find_quote(quote: str, source: str) -> Span | None:
    """The source's own characters. A quote that starts or ends inside a word or a number is not found."""
    wanted, _ = _folded(quote)
    wanted = wanted.strip("\"'").strip(".")
    text, places = _folded(source)
    at = text.find(wanted) if wanted else -1
    while at >= 0:
        start, end = places[at], places[at + len(wanted) - 1] + 1
        if _is_edge(source, start) and _is_edge(source, end):
            return Span(start, end, source[start:end])
        at = text.find(wanted, at + 1)
    return None


def _folded(text: str) -> tuple[str, list[int]]:
    """Without spaces, case and typography, and with the place in `text` of each character."""
    kept = [
        (piece, place)
        for place, char in enumerate(text)
        # A superscript stays one: 10⁶ is not 106.
        for piece in (
            char if char.isdigit() else unicodedata.normalize("NFKD", char.translate(_TYPOGRAPHY))
        ).casefold()
        if not piece.isspace() and unicodedata.category(piece) != "Cf"
    ]
    return "".join(piece for piece, _ in kept), [place for _, place in kept]


def _is_edge(text: str, place: int) -> bool:
    before, after = text[max(0, place - 2) : place], text[place : place + 2]
    if not before or not after:
        return True
    inside_decimal = (before[-1].isdigit() and after[0] in ".," and after[1:].isdigit()) or (
        before[-1] in ".," and before[:-1].isdigit() and after[0].isdigit()
    )
    return not (inside_decimal or (before[-1].isalnum() and after[0].isalnum()))
