"""Settings of articles and answers."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from medverdict.settings.base import Group


class ExtractionSettings(Group):
    strategy: Literal["chunk", "window"] = "chunk"
    """What a chat model reads at a time: a run of sentences, or one sentence between its neighbours."""
    stride: int = Field(-1, ge=-1)
    """Sentences in a chunk. 0 is the whole text, and -1 a stride that follows the text's length."""
    sentences_before: int = Field(3, ge=0)
    """Sentences shown as context before a chunk or a window."""
    sentences_after: int = Field(1, ge=0)
    """Sentences shown as context after it."""
    examples: Path | None = None
    """A JSON or JSONL file of few-shot examples, each with `text` and `claims`."""


class PreverificationSettings(Group):
    enabled: bool = False
    """Let the chat model's first judgment stand in for a search. Never for a health claim."""
    levels: Literal[3, 5] = 3
    """How many labels the first judgment chooses from."""
    threshold: float = Field(-0.05, le=0)
    """The least log-probability of a label that skips the search."""


class FetchSettings(Group):
    allow_private: bool | None = None
    """Fetch private and loopback addresses. Unset, only the `article` command does."""
    timeout: float = Field(30, gt=0)
    """Seconds for a URL, with all its redirects."""
    max_megabytes: int = Field(20, ge=1)
    """Largest page or PDF."""
    max_redirects: int = Field(5, ge=0)
    """Most redirects followed."""


class ArticleSettings(Group):
    max_claims: int = Field(200, ge=1)
    """Most claims checked in one text. The rest are listed."""
    max_concurrent_claims: int = Field(4, ge=1)
    """Claims of one text that are checked at a time."""
    extraction: ExtractionSettings = ExtractionSettings()
    preverification: PreverificationSettings = PreverificationSettings()
    fetch: FetchSettings = FetchSettings()
