"""An article as sentences, list items, table rows and headings, each with its place in the text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from medverdict.text.grammar_words import FUNCTION_WORDS
from medverdict.text.sentences import split_sentences

Shape = Literal["sentence", "item", "row", "heading", "markup"]

_LINE = re.compile(r"[^\r\n\u2028\u2029\x0b\x0c\x85]+")
_QUOTE_MARKS = re.compile(r"[\s\ufeff]*(?:>(?![ =]?\d)\s*)*")
_BULLET = re.compile(
    r"(?:[-*+–—]\s+(?:\[[ xX]\]\s+)?|[-*](?=[A-Z][^*]*$)|[•·▪◦‣●■✓✔✅❌➤→]\ufe0f?\s*"
    r"|(?:\*\*)?\(?\d{1,3}[.)](?:\s+|(?=[A-Z*]))|\(?[a-h]\)\s+|[a-h]\.\s+)"
)
_HEADING = re.compile(r"#{1,6}\s+")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_.!]+\1:?")
_FENCE = re.compile(r"(?:```|~~~)\s*([\w+#-]*)\s*$")
_PROSE_FENCES = ("", "text", "txt", "plaintext", "markdown", "md")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *(?:\| *:?-+:? *)+\|?")
_FRONT_MATTER = re.compile(r"\ufeff?---\r?\n(?:[\w-]+:.*\n|[ \t-]+\S.*\n){1,50}?---(?=\r?\n)")
_INLINE_NUMBER = re.compile(r"(?<=[\s:])\(?(\d{1,2})[.)] (?=[^\W\d]|\*)")
_ENDED = re.compile(r"[.!?:。！？][\"'”’)\]*_]*$")
_ABBREVIATION = re.compile(
    r"(?:\b(?:vs?|e\.g|i\.e|cf|Figs?|Eq|Ref|Dr|Prof|Mrs?|Ms|St|approx|ca|incl|resp)|^\W*\d{1,2})\.$", re.I
)
# The sentence splitter reads "vitamin C. It" as an initial, and a closing bracket or asterisk hides a stop.
_MISSED_STOP = re.compile(
    r"(?<=[A-Z\d]\.) +(?=(?:It|They|The|This|These|But|Also|However|In|A|You|Your|If|We)\b[ ,])"
    r"|(?:(?<=[Vv]itamin [A-K]\.)|(?<=epatitis [A-E]\.)|(?<=[a-z][.!?]\*\*)|(?<=[a-z]{3}\.[\"”]))"
    r" +(?=[A-Z][a-z]+ (?!said|says))|(?<=\d\]) +(?=[A-Z][a-z]* )(?<=\.\[\d\] )|(?<=[。！？])"
)
_LINK = re.compile(r"(!?)\[([^\[\]]{0,300})\]\(((?:[^()\s]|\([^()\s]*\)){1,500})(?: \"[^\"]*\")?\)")
_NAMES_A_PAPER = re.compile(r"doi\.org/|pubmed\.ncbi\.nlm\.nih\.gov/\d")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_NOTE_MARK = re.compile(r" ?\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]| ?【[^】]{0,40}】")
_AUTHOR_AND_YEAR = re.compile(
    r" ?\((?:[A-Z][\w'’-]+(?:,? et al\.?,?| (?:&|and) [A-Z][\w'’-]+,?|,) \d{4}[a-z]?(?:; )?)+\)"
)
_EMPHASIS = re.compile(r"\*{2,3}|__|`+|(?<![\w*])[*_](?=[^\W_])|(?<=[\w.,!?)])[*_](?![\w*])")
_TAG = re.compile(
    r"</?(?:b|i|u|em|strong|span|a|p|div|br|mark|sub|small|li|ul|ol)(?: [^<>]{0,300})?/?>", re.I
)


@dataclass(frozen=True)
class Unit:
    """`text` is the article's from `start` to `end`, without markup. A row has its column headers."""

    start: int
    end: int
    text: str
    shape: Shape = "sentence"
    # How far a list item is indented, or a heading's level.
    depth: int = 0
    # It follows another sentence of its paragraph or list item.
    continues: bool = False


@dataclass
class _Block:
    start: int
    end: int
    shape: Shape
    depth: int = 0


def read_units(text: str) -> list[Unit]:
    """Every piece of the text that holds a letter or a digit, in order."""
    units: list[Unit] = []
    headers: list[str] = []
    blocks = _blocks(text)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        raw = text[block.start : block.end]
        if following and "|" in raw and _TABLE_RULE.fullmatch(text[following.start : following.end]):
            headers = _cells(raw)
            units.append(Unit(block.start, block.end, "", "markup"))
        elif "|" in raw and (headers or raw.startswith("|")):
            units.append(Unit(block.start, block.end, _row(headers, _cells(raw)), "row"))
        elif block.shape in ("heading", "markup"):
            headers = []
            units.append(Unit(block.start, block.end, plain(raw).rstrip("# "), block.shape, block.depth))
        else:
            headers = []
            units += _sentences(raw, block)
    return [unit for unit in units if re.search(r"[^\W_]", text[unit.start : unit.end])]


def plain(markdown: str) -> str:
    """Without emphasis, links and note marks. A link to a paper stays, since the paper is to be read."""

    def unlink(link: re.Match[str]) -> str:
        label = "" if link[2].isdigit() else link[2]
        return f"{label} ({link[3]})" if _NAMES_A_PAPER.search(link[3]) else label

    text = _NOTE_MARK.sub("", _LINK.sub(unlink, _TERMINAL_COLOUR.sub("", markdown)))
    text = _TAG.sub(" ", _AUTHOR_AND_YEAR.sub("", _EMPHASIS.sub("", text)))
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    text = re.sub(r"[\u00ad\u200b-\u200f\u2060\ufeff]|\\(?=[*_.#<>\[\]-])", "", text)
    return " ".join(text.split())


def _blocks(text: str) -> list[_Block]:
    front = _FRONT_MATTER.match(text)
    blocks = [_Block(0, front.end(), "markup")] if front else []
    lines = list(_lines(text, front.end() if front else 0))
    width = max((end - start for start, end in lines), default=0)
    is_wrapped = 50 <= width <= 132 and bool(re.search(r"[a-z,] *\r?\n *[a-z]", text))
    fence: str | None = None
    previous, is_bare_list = "", False
    for start, end in lines:
        line = text[start:end].rstrip()
        indent = len(marks[0]) if (marks := _QUOTE_MARKS.match(line)) else 0
        body, start, end = line[indent:], start + indent, start + len(line)
        last = blocks[-1] if blocks else None
        adjoins = bool(last and re.fullmatch(r"[ \t]*(?:\r\n|\r|\n)[ \t>]*", text[last.end : start]))
        if opened := _FENCE.match(body):
            fence = opened[1].lower() if fence is None else None
            blocks.append(_Block(start, end, "markup"))
        elif fence is not None and fence not in _PROSE_FENCES:
            blocks[-1].end = max(end, blocks[-1].end)
        elif not body:
            continue
        elif re.fullmatch(r"={3,}|-{3,}", body) and last and adjoins and not _ENDED.search(previous):
            last.shape, last.depth = "heading", 1 if body[0] == "=" else 2
        elif mark := _HEADING.match(body):
            blocks.append(_Block(start + mark.end(), end, "heading", mark[0].count("#")))
        elif mark := _BULLET.match(body):
            blocks.append(_Block(start + mark.end(), end, "item", indent))
        elif _BOLD_LINE.fullmatch(body):
            blocks.append(_Block(start, end, "heading", 6))
        elif (
            last
            and adjoins
            and last.shape in ("sentence", "item")
            and _runs_on(previous, body, is_wrapped and width)
        ):
            last.end = end
        else:
            # Lines under a colon that have no full stops are a list without bullets.
            is_listed = previous.endswith(":") or (
                is_bare_list and bool(last and last.shape == "item") and adjoins
            )
            is_bare_list = (
                is_listed
                and not _ENDED.search(body)
                and not (is_wrapped and len(line) > 0.8 * width)
                and "|" not in body
            )
            blocks.append(_Block(start, end, "item" if is_bare_list else "sentence", indent * is_bare_list))
        previous = line
    return blocks


def _lines(text: str, start: int) -> Iterator[tuple[int, int]]:
    """A list that was typed on one line counts as a line for each item."""
    for line in _LINE.finditer(text, start):
        cuts = [bullet.start() for bullet in re.finditer(r"(?<=\S\s)•", line[0])]
        numbers = list(_INLINE_NUMBER.finditer(line[0]))
        in_order = [int(number[1]) for number in numbers] == list(range(1, len(numbers) + 1))
        if numbers and in_order and line[0][: numbers[0].start()].rstrip().endswith(":"):
            cuts = [number.start() for number in numbers]
        edges = [line.start(), *(line.start() + cut for cut in cuts), line.end()]
        yield from pairwise(edges)


def _runs_on(before: str, line: str, width: int) -> bool:
    """`width` is that at which the text was wrapped, or 0."""
    if "|" in before or "|" in line:
        return False
    if _ENDED.search(before):
        return bool(_ABBREVIATION.search(before))
    is_full = 0 < width * 0.9 < len(before) + 1 + len(line.split()[0])
    is_open = before.endswith((",", "(")) or before.split()[-1] in FUNCTION_WORDS
    return is_full or is_open or (line[0].islower() and line.split()[0].islower() and len(before) > 45)


def _sentences(raw: str, block: _Block) -> Iterator[Unit]:
    flat = re.sub(r"[\r\n][ \t>]*", lambda wrap: " " * len(wrap[0]), raw)
    spans: list[list[int]] = []
    for span in split_sentences(flat):
        before = flat[spans[-1][0] : spans[-1][1]] if spans else ""
        is_glued = bool(spans) and spans[-1][1] == span.start and not re.match(r"[A-Z][a-z]", span.text)
        is_lower = re.match(r"[a-z]+\b|\d", span.text) and re.search(
            r"\b(?:\w{1,3}|[A-Z]\w+)\.$|[\"”]$", before
        )
        is_name = re.search(r"\b(?:Inc|Co|Jr|No|al|U\.S|[A-Z]|spp?)\.$|[\"”]$", before)
        if is_glued or _ABBREVIATION.search(before[-12:]) or (is_lower and is_name):
            spans[-1][1] = span.end
        else:
            spans.append([span.start, span.end])
    continues = False
    for start, end in spans:
        stops = [edge for stop in _MISSED_STOP.finditer(flat, start, end) for edge in stop.span()]
        edges = [start, *stops, end]
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            shape: Shape = "sentence" if continues else block.shape
            words = plain(flat[first:last])
            yield Unit(block.start + first, block.start + last, words, shape, block.depth, continues)
            continues = True


def _cells(row: str) -> list[str]:
    return [plain(cell) for cell in row.strip("| ").split("|")]


def _row(headers: list[str], cells: list[str]) -> str:
    if len(headers) != len(cells):
        headers = [""] * len(cells)
    pairs = zip(headers, cells, strict=True)
    return "; ".join(
        f"{name}: {cell}" if name else cell for name, cell in pairs if re.search(r"[^\W_]", cell)
    )
