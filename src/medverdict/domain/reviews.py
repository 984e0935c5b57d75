"""What a reviewer does: record a verdict beside the machine's, or change a check and run it again."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from medverdict.domain.errors import BadInputError
from medverdict.domain.labels import Label
from medverdict.domain.requests import Text


class ReviewRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Label | None = None
    note: Text = Field("", max_length=10_000)
    reviewer: Text = Field("", max_length=200)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.label is None and not self.note.strip():
            raise BadInputError("A review needs a verdict, a note or both.")
        return self


class Review(ReviewRequest):
    timestamp: datetime


class Changes(BaseModel):
    """With none, the run is simply repeated."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    reword: dict[Text, Text] = Field({}, max_length=100, examples=[{"s1": "Exercise reduces hip pain."}])
    """New text, by the id of the part."""
    exclude_documents: list[Text] = Field([], max_length=1000)
    """Ids of studies to leave out of every part, besides those that the run left out."""
    explain: bool = False
    """Also find the words that decided each verdict."""
