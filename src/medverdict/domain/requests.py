"""What a user asks for."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

from medverdict.domain.documents import Document

MAX_CLAIM_CHARACTERS = 2000


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Search only these sources, by name.
    sources: list[str] | None = None
    # Both exclusive. Of a document that gives only its year, the whole year must lie inside.
    published_before: date | None = None
    published_after: date | None = None
    # Ids of documents to leave out.
    exclude_documents: list[str] = []
    # End the run after this stage, with no verdict.
    stop_after: Literal["decomposition", "retrieval"] | None = None


class CheckRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    claim: str
    # Where given, it alone is used.
    evidence: list[Document] | None = None
    options: Options = Options()
