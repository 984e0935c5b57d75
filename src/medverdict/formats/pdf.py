"""A PDF as a document whose sentences can be quoted: no page furniture, no line wraps, no split words."""

import re
from collections import Counter
from pathlib import Path
from statistics import median

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.pdf_lines import Line, read_pages
from medverdict.formats.prose import BULLET, SENTENCE_END, Block, heading_role, prose_document
from medverdict.text.terms import word_set

_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*\d{1,4}[-– ]*(?: ?(?:of|/) ?\d+)?", re.IGNORECASE)
_DOI = re.compile(r"\b10\.\d{4,9}/\S*[^\s.,;)]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_NO_TITLE = re.compile(r"untitled|microsoft word|\.(?:docx?|pdf|tex|dvi|indd|qxd)$|^\S*$", re.IGNORECASE)
# Words that mostly stand in a compound, where a hyphen at the end of a line is a real one.
_FIRST_IN_COMPOUND = word_set("all cross double half high long low non open placebo self short single well")
_LAST_IN_COMPOUND = word_set("""
    adjusted analyses analysis associated based blind controlled dependent free induced label related specific
    term treated up
""")


def pdf_blocks(path: Path) -> tuple[str, list[Block]]:
    """The title, which may be empty, and the paragraphs."""
    return _title_and_body(path, *read_pages(path))


def _title_and_body(path: Path, pages: list[list[Line]], title: str) -> tuple[str, list[Block]]:
    lines = _without_furniture(pages)
    if not any(char.isalpha() for line in lines for char in line.text):
        raise BadInputError(f"{path}: the PDF has no text. If it is a scan, run it through OCR first.")
    blocks = _paragraphs(lines)
    if _NO_TITLE.search(title):
        title = _largest_text(lines[: min(len(pages[0]), 15)], median(line.size for line in lines))
    return title, [block for block in blocks if block.text != title] or blocks


def read_pdf(path: Path) -> Document:
    pages, title = read_pages(path)
    title, body = _title_and_body(path, pages, title)
    document = prose_document(path, body, title=title or None)
    # A paper prints its own DOI on its first page. Any other text's DOI is more likely a citation.
    dois = {doi.lower() for line in _before_references(pages[0]) for doi in _DOI.findall(line.text)}
    if document.sections and len(dois) == 1:
        document.doi = dois.pop()
    return document


def _before_references(lines: list[Line]) -> list[Line]:
    end = next((at for at, line in enumerate(lines) if heading_role(line.text) == "references"), None)
    return lines[:end]


def _without_furniture(pages: list[list[Line]]) -> list[Line]:
    """Leave out page numbers, and lines that recur at one height in the top or bottom margin."""

    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.bottom / 4)

    seen = Counter(one for page in pages for one in {shape(line) for line in page if line.in_margin})
    return [
        line
        for page in pages
        for line in page
        if line.text and not (line.in_margin and (seen[shape(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text)))
    ]


def _largest_text(lines: list[Line], body_size: float) -> str:
    largest = max((line.size for line in lines), default=0)
    if largest < body_size * 1.15:
        return ""
    return " ".join(line.text for line in lines if line.size > largest * 0.95 and not heading_role(line.text))


def _paragraphs(lines: list[Line]) -> list[Block]:
    vocabulary = {word.lower() for line in lines for word in _WORD.findall(line.text)}
    paragraphs = [lines[0].text]
    for at, line in enumerate(lines[1:], 1):
        if _runs_on(lines[at - 1], line, lines[max(at - 4, 0) : at + 3]):
            paragraphs[-1] = _join(paragraphs[-1], line.text, vocabulary)
        else:
            paragraphs.append(line.text)
    return [Block(paragraph) for paragraph in paragraphs]


def _runs_on(before: Line, line: Line, nearby: list[Line]) -> bool:
    """Whether `line` continues the paragraph that `before` is in, on this page or the next."""
    if any(heading_role(one.text) and not one.text.islower() for one in (before, line)):
        return False
    if abs(before.size - line.size) > 0.15 * before.size:
        return False
    ended = SENTENCE_END.search(before.text)
    if line.text[0].islower() and not ended:
        return True
    # A wrapped line is one on which the next word would not have fitted.
    edge = max(one.right for one in nearby if abs(one.left - before.left) < 3 * before.size + 1)
    next_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    is_full = before.right + next_word + 2 * before.size > edge and len(before.text) > 25
    is_apart = before.bottom - line.bottom > 2.6 * before.size
    return is_full and not is_apart and not BULLET.match(line.text)


def _join(text: str, line: str, vocabulary: set[str]) -> str:
    """Join a wrapped line. The rest of the file shows whether a hyphen at the break is part of the word."""
    start, rest = re.search(r"(\w+)[-‐]$", text[-60:]), re.match(r"\w+", line)
    if not start or not rest:
        return text + line if re.search(r"\w[–/]$", text[-2:]) else f"{text} {line}"
    first, last = start.group(1), rest.group()
    if f"{first}{last}".lower() in vocabulary:
        return text[:-1] + line
    if last in ("and", "or", "to"):  # "pre- and postoperative"
        return f"{text} {line}"
    is_compound = (
        f"{first}-{last}".lower() in vocabulary
        or not (first.isalpha() and first[-1].islower() and last.isalpha() and last.islower())
        or first.lower() in _FIRST_IN_COMPOUND
        or last in _LAST_IN_COMPOUND
    )
    return text + line if is_compound else text[:-1] + line
