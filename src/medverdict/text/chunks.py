"""Sentence-aligned passages."""

import re
from collections.abc import Iterator

from medverdict.domain.documents import Document, Passage
from medverdict.text.sentences import Span, split_sentences


def chunk_document(document: Document, chunk_size: int = 300, overlap: int = 30) -> list[Passage]:
    """The passages of a document, in order. Sizes are in words. A bare title is its own passage."""
    parts: list[tuple[str | None, str, str]] = [(None, "abstract", document.text)]
    parts += [(section.name, section.role, section.text) for section in document.sections]
    pieces = [
        (name, role, piece) for name, role, text in parts for piece in chunk_text(text, chunk_size, overlap)
    ]
    if not pieces and document.title:
        pieces = [("Title", "title", document.title)]
    return [
        Passage(document=document.id, section=name, role=role, position=position, text=text)
        for position, (name, role, text) in enumerate(pieces)
    ]


def chunk_text(text: str, size: int, overlap: int) -> Iterator[str]:
    spans = [piece for sentence in split_sentences(text) for piece in _cut(sentence, size)]
    lengths = [len(span.text.split()) for span in spans]
    first = 0
    while first < len(spans):
        stop, total = first + 1, lengths[first]
        while stop < len(spans) and total + lengths[stop] <= size:
            total += lengths[stop]
            stop += 1
        yield text[spans[first].start : spans[stop - 1].end]
        if stop == len(spans):
            return
        # Step back for the overlap, leaving room for the first sentence not yet in a passage.
        room, following = min(overlap, size - lengths[stop]), stop
        while following - 1 > first and lengths[following - 1] <= room:
            following -= 1
            room -= lengths[following]
        first = following


def _cut(sentence: Span, size: int) -> Iterator[Span]:
    """Text with no full stops is cut between words, so that no model silently drops its end."""
    for piece in re.finditer(rf"\S+(?:\s+\S+){{0,{size - 1}}}", sentence.text):
        yield Span(sentence.start + piece.start(), sentence.start + piece.end(), piece.group())
