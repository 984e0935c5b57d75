"""Documents, as sources return them and as users give them."""

import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

Design = Literal[
    "guideline",
    "systematic_review",
    "randomized_trial",
    "observational",
    "case_report",
    "preclinical",
    "narrative_review",
    "opinion",
    "protocol",
    "database",
    "web",
    "unknown",
]
Flag = Literal["retracted", "concern", "erratum", "preprint"]

_DOI_PREFIX = re.compile(r"^(?:https?://(?:dx\.)?doi\.org/|doi:\s*)", re.IGNORECASE)


class Section(BaseModel):
    """A named part of a paper's full text. A line break in `text` always ends a sentence."""

    name: str
    text: str
    # "background" mostly reports other papers' findings. A "table" has one row a line, with its headers.
    role: Literal["background", "methods", "results", "discussion", "conclusions", "table", "other"] = "other"


class Document(BaseModel):
    """A paper, record or page. `text` is its abstract, or all of it where it has no `sections`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    text: str
    title: str | None = None
    year: int | None = None
    url: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    authors: list[str] = []
    journal: str | None = None
    publication_types: list[str] = []
    mesh: list[str] = []
    sections: list[Section] = []
    flags: list[Flag] = []
    # Set only by a source that knows better than the publication types: "web", "database", "protocol".
    design: Design | None = None
    # The organism of a database entry, such as "Mus musculus".
    species: str | None = None
    # Ids or DOIs of other versions of this work, such as a preprint's journal version.
    versions: list[str] = []
    source: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_other_spellings(cls, data: Any) -> Any:
        """SciFact's `doc_id` and `abstract`, BEIR's `_id`, and a yes-or-no `retracted`. Null means absent."""
        if not isinstance(data, dict):
            return data
        data = {key: value for key, value in data.items() if value is not None}
        for name, other in (("id", "doc_id"), ("id", "_id"), ("text", "abstract")):
            if name not in data and other in data:
                data[name] = data[other]
        flags = data.get("flags") or []
        if str(data.get("retracted")).lower() in ("true", "yes", "y", "1", "x") and isinstance(flags, list):
            data["flags"] = [*(flag for flag in flags if flag != "retracted"), "retracted"]
        text = data.get("text")
        if isinstance(text, list) and all(isinstance(sentence, str) for sentence in text):
            data["text"] = " ".join(sentence.strip() for sentence in text)
        return data

    @field_validator("publication_types", "mesh", "authors", mode="before")
    @classmethod
    def _read_joined_list(cls, value: Any) -> Any:
        if isinstance(value, str):
            return [item.strip() for item in value.split(";") if item.strip()]
        return value

    @field_validator("doi")
    @classmethod
    def _normalise_doi(cls, doi: str | None) -> str | None:
        return _DOI_PREFIX.sub("", (doi or "").strip()).lower() or None


class Passage(BaseModel):
    """A sentence-aligned, verbatim piece of a document."""

    document: str
    section: str | None = None
    role: str = "abstract"  # "title", "abstract" or a `Section.role`
    position: int = 0  # order within the document
    text: str
    score: float = 0.0  # the reranker's


class DocumentInfo(BaseModel):
    """What a result says about a document that it cites or excludes."""

    title: str | None = None
    year: int | None = None
    url: str | None = None
    pmid: str | None = None
    doi: str | None = None
    authors: list[str] = []
    journal: str | None = None
    source: str | None = None
    species: str | None = None
    design: Design = "unknown"
    flags: list[Flag] = []
