"""How a chat model came to its label."""

from typing import Literal

from pydantic import BaseModel

from medverdict.domain.labels import Label

Strategy = Literal["direct", "basic", "evidence", "contrast", "wordr", "wordcand"]


class RationaleWord(BaseModel):
    """A word or span whose masking flipped the label, or lowered its confidence by `drop`."""

    text: str
    # "entity" or "word"; for `wordcand`, the kind of cue.
    kind: str
    drop: float
    flips: bool


class Judgment(BaseModel):
    """One answer. A revision holds the critique or the words that it was given."""

    label: Label
    # Null where the server gives none.
    log_probability: float | None
    critique: str | None = None
    words: list[RationaleWord] = []


class Judging(BaseModel):
    strategy: Strategy
    # The sub-claim's label before the threshold, and the highest threshold that would let it stand.
    label: Label
    log_probability: float | None
    # By document id: the first answer, and then each revision.
    studies: dict[str, list[Judgment]]
