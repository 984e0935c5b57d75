"""What reading a text gives, and what steers it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from medverdict.agents.extraction.layout import Unit
from medverdict.domain.articles import ArticleClass, ClaimType, Prejudgment, SkipReason


class Draft(NamedTuple):
    """A statement that stands alone. A list inside it may still be split."""

    text: str
    type: ClaimType | None = None
    prejudgment: Prejudgment | None = None
    # A chat model's word on whether it is about health.
    health: bool | None = None


@dataclass
class Reading:
    """What one unit of the text gave. A unit may give claims, and have a clause that was skipped."""

    unit: Unit
    drafts: list[Draft] = field(default_factory=list)
    skips: list[tuple[str, SkipReason]] = field(default_factory=list)


@dataclass(frozen=True)
class Brief:
    """What steers the reading of a text."""

    article_class: ArticleClass = "blog"
    title: str | None = None
    question: str | None = None
    context: str | None = None
    # Whether any source could show that a named person said something.
    checks_speakers: bool = False
    # Under a gate, or against given evidence, a doubtful remark is checked rather than skipped.
    strict: bool = False
