"""What a file reader yields beside plain documents."""

from dataclasses import dataclass

from pydantic import Field

from medverdict.domain.documents import Document


@dataclass(frozen=True)
class Deletion:
    """PubMed has withdrawn this record."""

    pmid: str


@dataclass(frozen=True)
class BadRecord:
    """A record that could not be read. `place` is its position in its file, such as "line 7"."""

    place: str
    message: str


class RetractionNotice(Document):
    """A notice that names the papers it retracts, as "pmid:1" or "doi:10.1/x". A library flags them."""

    retracts: list[str] = Field(default_factory=list)


Record = Document | Deletion | BadRecord
