"""What a search finds, where no verdict is asked for."""

from pydantic import BaseModel

from medverdict.domain.documents import DocumentInfo
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.results import Exclusion, Search


class FoundStudy(DocumentInfo):
    id: str
    # Verbatim, the most relevant first.
    passages: list[str]


class Found(BaseModel):
    # The most relevant first.
    studies: list[FoundStudy]
    excluded: list[Exclusion]
    searches: list[Search]
    # Set where the literature could not be searched, so that few studies or none mean nothing.
    error: ErrorInfo | None
