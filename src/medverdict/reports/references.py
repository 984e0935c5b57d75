"""The studies that a result quotes, in the order in which it first quotes them."""

from typing import NamedTuple

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.results import Evidence, Result, SubClaimResult
from medverdict.reports import wording

_MOST_AUTHORS = 6


class Reference(NamedTuple):
    id: str
    number: int
    info: DocumentInfo
    url: str | None

    @property
    def text(self) -> str:
        """After Vancouver style, with what is known."""
        info = self.info
        authors = info.authors[:_MOST_AUTHORS] + ["et al"] * (len(info.authors) > _MOST_AUTHORS)
        pieces = [
            ", ".join(authors),
            info.title or self.id,
            info.journal,
            info.year and str(info.year),
            info.doi and f"doi:{info.doi}",
            info.pmid and f"PMID {info.pmid}",
            *(flag[0].upper() + flag[1:] for flag in wording.flag_names(info)),
        ]
        return " ".join(wording.sentence(piece) for piece in pieces if piece)


def claims_of(result: AnyResult) -> list[Result]:
    return list(result.claims) if isinstance(result, ArticleResult) else [result]


def by_study(part: SubClaimResult) -> dict[str, list[Evidence]]:
    studies: dict[str, list[Evidence]] = {}
    for evidence in part.evidence:
        studies.setdefault(evidence.document, []).append(evidence)
    return studies


class References:
    """Numbers each study as it is first cited."""

    def __init__(self) -> None:
        self.by_id: dict[str, Reference] = {}

    def cite(self, claim: Result, document_id: str) -> Reference:
        if document_id not in self.by_id:
            info = claim.documents.get(document_id, DocumentInfo())
            url = wording.source_url(claim, document_id)
            self.by_id[document_id] = Reference(document_id, len(self.by_id) + 1, info, url)
        return self.by_id[document_id]


def quoted_studies(result: AnyResult) -> list[Reference]:
    references = References()
    for claim in claims_of(result):
        for part in claim.subclaims:
            for evidence in part.evidence:
                references.cite(claim, evidence.document)
    return list(references.by_id.values())
