"""Sentences with offsets."""

import re
from typing import NamedTuple

import sentencex

_LINE = re.compile(r"[^\r\n]+")
# A line that ends mid-sentence and is followed by a lower-case word was wrapped, not ended.
_SOFT_WRAP = re.compile(r"(?<=[\w,;(])[ \t]*\r?\n[ \t]*(?=[a-z(][a-z\d]*[ ,.)])")
# The splitter takes "P < 0.001. The" for an item in a numbered list.
_AFTER_A_FIGURE = re.compile(r"(?<=[\d.·]\d\d\.) +(?=[A-Z][a-z]+ )")


class Span(NamedTuple):
    """A piece of a text: `whole[start:end] == text`, in code points."""

    start: int
    end: int
    text: str


def split_sentences(text: str) -> list[Span]:
    """The sentences of a text, without the space around them. Each bullet or table row is one."""
    unwrapped = _SOFT_WRAP.sub(lambda wrap: " " * len(wrap.group()), text)
    spans = []
    for line in _LINE.finditer(unwrapped):
        cursor = line.start()
        for piece in sentencex.segment("en", line.group()):
            for sentence in filter(None, _AFTER_A_FIGURE.split(piece.strip())):
                start = unwrapped.index(sentence, cursor)
                cursor = start + len(sentence)
                spans.append(Span(start, cursor, text[start:cursor]))
    return spans
