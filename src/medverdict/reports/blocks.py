"""What a report is made of. Markdown and PDF set the same blocks, whose text is always plain."""

from typing import Literal, NamedTuple

from medverdict.domain.results import Label, Stance


class Title(NamedTuple):
    kind: str
    text: str


class Banner(NamedTuple):
    """How a run ended. Only a label gets the look of a verdict."""

    tone: Label | Literal["tally", "no_verdict"]
    headline: str
    details: str = ""


class Heading(NamedTuple):
    level: Literal[2, 3, 4]
    text: str


class Paragraph(NamedTuple):
    text: str
    style: Literal["body", "strong", "aside", "reading"] = "body"


class Quotes(NamedTuple):
    """What one study says."""

    stance: Stance
    source: str
    url: str | None
    quotes: list[str]
    notes: list[str]


class Item(NamedTuple):
    text: str
    url: str | None = None


class Items(NamedTuple):
    items: list[Item]
    numbered: bool = False


class Facts(NamedTuple):
    """Names and their values."""

    rows: list[tuple[str, str]]


Block = Title | Banner | Heading | Paragraph | Quotes | Items | Facts
