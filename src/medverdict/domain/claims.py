"""A claim, split into parts."""

from typing import Literal

from pydantic import BaseModel

from medverdict.domain.logic import Logic

Kind = Literal["verifiable", "non_verifiable", "out_of_domain"]


class SubClaim(BaseModel):
    """One statement that stands alone."""

    id: str
    text: str
    kind: Kind = "verifiable"
    subject: str = ""
    relation: str = ""
    object: str = ""
    search_query: str = ""
    # Why it was not checked, where `kind` is not "verifiable".
    note: str | None = None
    # Papers that the claim cites for this part, as "pmid:123" or "doi:10.1/x". They are not in `text`.
    citations: list[str] = []


class Decomposition(BaseModel):
    """Opinions are listed but leave `logic`; an unchecked statement of fact stays in it as unknown."""

    subclaims: list[SubClaim]
    logic: Logic | None
