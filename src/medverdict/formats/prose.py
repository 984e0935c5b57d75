"""A file of running text as one document: its sections named, its reference list left out."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from medverdict.domain.documents import Document, Section
from medverdict.domain.errors import BadInputError
from medverdict.formats.document_rows import content_hash

BULLET = re.compile(r"\s*(?:[•◦▪●■‣]|[-–*] |\(?\d{1,2}[.)] )")
SENTENCE_END = re.compile(r"""[.!?:]["'”’)\]]*$""")

_ROLES = {
    "abstract": r"abstract",
    "background": r"introduction|background|related work",
    "methods": r"(?:(?:materials?|patients|subjects) and )?methods?|methodology",
    "results": r"results?(?: and discussion)?|findings",
    "discussion": r"discussion|limitations",
    "conclusions": r"conclusions?|interpretation",
    "references": r"references|bibliography|works cited|literature cited",
    "other": r"acknowledge?ments?|funding|appendix(?: \w)?|supplementary materials?",
}
_HEADING = re.compile(
    r"(?:[\dIVX]+\.? +)?(?:" + "|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()) + "):?",
    re.IGNORECASE,
)


class Block(NamedTuple):
    """A paragraph, list item or table row; or a heading, whose level is 1 or more."""

    text: str
    level: int = 0
    listed: bool = False


class _Part(NamedTuple):
    heading: Block
    role: Any
    lines: list[str]


def heading_role(text: str) -> str | None:
    """The part of a paper that a standard heading, such as "3. Results", opens."""
    found = _HEADING.fullmatch(text.strip())
    return found.lastgroup if found else None


def file_id_prefix(path: Path) -> str:
    return f"file:{path.name.encode(errors='replace').decode()}#"


def prose_document(path: Path, blocks: Sequence[Block], **metadata: Any) -> Document:
    """A paper, known by its Results heading, gets sections. Any other text stays whole."""
    parts = [part for part in _parts(blocks) if part.role != "references"]
    if not any(part.lines for part in parts):
        raise BadInputError(f"{path}: it has no text.")
    sections = []
    if any(part.role == "results" for part in parts):
        sections = [
            Section(name=part.heading.text.rstrip(":"), role=part.role, text="\n".join(part.lines))
            for part in parts
            if part.role != "abstract" and part.lines
        ]
        parts = [part for part in parts if part.role == "abstract"]
    lines = [line for part in parts for line in (part.heading.text, *part.lines) if line]
    document = Document(id="", text="\n".join(lines), sections=sections, **metadata)
    document.id = file_id_prefix(path) + content_hash(document)[:8]
    return document


def text_blocks(text: str) -> list[Block]:
    """The paragraphs of plain text, with lines that were wrapped at a fixed width joined again."""
    lines = [line.strip() for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    paragraphs: list[str] = []
    for before, line in zip(["", *lines], lines, strict=False):
        if not line:
            continue
        full = 50 <= width <= 132 and len(before) + 1 + len(line.split()[0]) > width
        runs_on = before and not SENTENCE_END.search(before) and not heading_role(before)
        if runs_on and (full or line[0].islower()) and not BULLET.match(line):
            paragraphs[-1] += line if re.search(r"\w-$", before) else f" {line}"
        else:
            paragraphs.append(line)
    return [Block(paragraph) for paragraph in paragraphs]


def _parts(blocks: Sequence[Block]) -> list[_Part]:
    parts = [_Part(Block(""), "abstract", [])]
    opened = parts[0]
    for block in blocks:
        if role := heading_role(block.text):
            opened = _Part(block, role, [])
            parts.append(opened)
        elif block.level:
            # A subheading keeps the role of the standard heading above it.
            if opened is not parts[0] and block.level <= opened.heading.level:
                opened = _Part(block, "other", [])
            parts.append(_Part(block, opened.role, []))
        elif block.text:
            parts[-1].lines.append(block.text)
    return parts
