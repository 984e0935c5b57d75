"""A person's own verdict on a run. It stands beside the machine's, which it never changes."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from medverdict.domain.labels import Label


class ReviewRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: Label | None = None
    note: str = Field("", max_length=10_000)
    reviewer: str = Field("", max_length=200)


class Review(ReviewRequest):
    timestamp: datetime
