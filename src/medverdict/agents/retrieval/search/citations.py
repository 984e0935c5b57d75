"""The papers that a claim cites."""

from collections.abc import Sequence
from typing import NamedTuple

from medverdict.agents.retrieval.search.asking import failure, in_time, stamped
from medverdict.agents.retrieval.studies import Studies, identifiers
from medverdict.domain.documents import Document
from medverdict.domain.results import Citation, Search
from medverdict.sources.base import LookupSource, Source


class Lookup(NamedTuple):
    reference: str
    document: Document | None
    searches: list[Search]
    # Whether the sources that would have the paper said that there is none.
    absent: bool = False


async def look_up(reference: str, sources: Sequence[Source], seconds: float) -> Lookup:
    """Asks in turn until one source has the paper. The library is last: it may not know of a retraction."""
    searches, remote_said_no = [], False
    for source in sorted(sources, key=lambda source: source.kind == "library"):
        if not isinstance(source, LookupSource) or not _may_hold(source, reference):
            continue
        search = Search(source=source.name, query=reference, status="ok")
        searches.append(search)
        try:
            document = await in_time(source, source.lookup(reference), seconds)
        except Exception as error:
            search.status, search.error = "failed", failure(error)
            continue
        if document is not None:
            search.hits = 1
            return Lookup(reference, stamped(document, source), searches)
        remote_said_no |= source.kind != "library"
    # Any literature source knows every PMID, while each knows only some DOIs.
    sure = reference.startswith("pmid:") or all(search.status == "ok" for search in searches)
    return Lookup(reference, None, searches, absent=remote_said_no and sure)


def _may_hold(source: Source, reference: str) -> bool:
    if reference.lower().startswith(("arxiv:", "doi:10.48550/")):
        return source.kind != "literature"
    return source.kind != "preprints" or not reference.startswith("pmid:")


def citation(lookup: Lookup, studies: Studies) -> Citation:
    """What became of a cited paper. Where a later version superseded it, that version stands for it."""
    reference = lookup.reference
    names = {reference.lower()} | (
        {lookup.document.id.lower(), *identifiers(lookup.document)} if lookup.document else set()
    )

    def is_cited(document: Document) -> bool:
        return bool(names & {document.id.lower(), *identifiers(document)})

    if kept := next(filter(is_cited, studies.kept), None):
        return Citation(reference=reference, status="found", document=kept.id)
    for document, reason in studies.excluded:
        if is_cited(document):
            if reason.startswith("retract"):
                return Citation(reference=reference, status="retracted", document=document.id)
            successor = next((kept.id for kept in studies.kept if reason.endswith(f" {kept.id}")), None)
            return Citation(
                reference=reference,
                status="found" if successor else "unchecked",
                document=successor or document.id,
            )
    return Citation(reference=reference, status="not_found" if lookup.absent else "unchecked")
