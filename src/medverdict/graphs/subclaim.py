"""The target of each `Send`: retrieval, then veracity, for one sub-claim."""

import logging
from collections.abc import Sequence
from typing import Any, Protocol, TypedDict

from medverdict.agents.retrieval.graph import RetrievalState, build_retrieval_graph
from medverdict.agents.veracity.calibration import shipped_calibration
from medverdict.agents.veracity.graph import build_veracity_graph
from medverdict.domain.claims import SubClaim
from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document, DocumentInfo
from medverdict.domain.errors import MedVerdictError, describe_error
from medverdict.domain.events import SubClaimJudged
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Exclusion, SubClaimResult
from medverdict.graphs.parts import Parts
from medverdict.sources.base import Source
from medverdict.telemetry import emit, log_node, log_unexpected

logger = logging.getLogger(__name__)


class Branch(TypedDict):
    subclaim: SubClaim
    request: CheckRequest


class BranchNode(Protocol):
    async def __call__(self, state: Branch) -> dict[str, Any]: ...


def build_subclaim_node(parts: Parts, sources: Sequence[Source]) -> BranchNode:
    without = parts.settings.evaluation.without
    retrieval = build_retrieval_graph(
        sources,
        None if "dense" in without else parts.embedder,
        None if "reranker" in without else parts.reranker,
        parts.settings.retrieval,
    )
    veracity = build_veracity_graph(parts.selector, parts.judge, shipped_calibration(), without)

    @log_node("subclaim")
    async def check_subclaim(state: Branch) -> dict[str, Any]:
        subclaim, request = state["subclaim"], state["request"]
        result = SubClaimResult(**subclaim.model_dump())
        found: Any = {}
        # An error that left this branch would end the whole run, and lose the other parts' verdicts.
        try:
            start = RetrievalState(subclaim=subclaim, options=request.options, given=request.evidence)
            # Step by step, so that the searches are listed even if ranking then fails.
            async for found in retrieval.astream(start, stream_mode="values"):
                result.searches = found.get("searches", [])
            result.retrieved = list(dict.fromkeys(passage.document for passage in found["passages"]))
            result.excluded = [Exclusion(document=paper.id, reason=why) for paper, why in found["excluded"]]
            result.cited = found.get("cited", [])
            if request.options.stop_after != "retrieval":
                judged = await veracity.ainvoke(
                    {
                        "subclaim": subclaim,
                        "documents": found["documents"],
                        "passages": found["passages"],
                        "given": request.evidence is not None,
                    }
                )
                result.verdict, result.evidence = judged["verdict"], judged["evidence"]
                _note_cited_stances(result)
            if found.get("outage") and not _is_decisive(result):
                result.verdict, result.error = None, found["outage"]
        except Exception as error:
            if not isinstance(error, MedVerdictError):
                log_unexpected(logger, error)
            result.verdict, result.error = None, describe_error(error)
        emit(SubClaimJudged(subclaim=result))
        return {"results": {subclaim.id: result}, "documents": _describe_documents(result, found)}

    return check_subclaim


def _is_decisive(result: SubClaimResult) -> bool:
    return result.verdict is not None and result.verdict.label != "not_enough_information"


def _note_cited_stances(result: SubClaimResult) -> None:
    stances = {evidence.document: evidence.stance for evidence in result.evidence}
    for citation in result.cited:
        if citation.document in result.retrieved:
            citation.stance = stances.get(citation.document, "neutral")


def _describe_documents(result: SubClaimResult, found: RetrievalState) -> dict[str, DocumentInfo]:
    named = {*result.retrieved, *(exclusion.document for exclusion in result.excluded)}
    papers = [*(paper for paper, _ in found.get("excluded", [])), *found.get("documents", [])]
    return {paper.id: _describe(paper) for paper in papers if paper.id in named}


def _describe(paper: Document) -> DocumentInfo:
    known = paper.model_dump(include=set(DocumentInfo.model_fields) - {"design"})
    if not paper.url and (paper.pmid or paper.doi):
        known["url"] = (
            f"https://pubmed.ncbi.nlm.nih.gov/{paper.pmid}/" if paper.pmid else f"https://doi.org/{paper.doi}"
        )
    return DocumentInfo(**known, design=classify_study(paper).design)
