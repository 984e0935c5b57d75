"""The target of each `Send`: retrieval, then veracity, for one sub-claim, in one round or several."""

import logging
from collections.abc import Sequence
from typing import Any, Protocol, TypedDict

from medverdict.agents.retrieval.graph import RetrievalState, build_retrieval_graph
from medverdict.agents.retrieval.search.asking import Answer
from medverdict.agents.retrieval.search.planner import Planner
from medverdict.agents.retrieval.search.queries import write_query
from medverdict.agents.veracity.attributions import with_source_confirmed
from medverdict.agents.veracity.calibration import shipped_calibration
from medverdict.agents.veracity.chat_judge import ChatJudge
from medverdict.agents.veracity.graph import build_veracity_graph
from medverdict.agents.veracity.refinement import Refiner
from medverdict.domain.claims import SubClaim
from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document, DocumentInfo
from medverdict.domain.errors import MedVerdictError, describe_error
from medverdict.domain.events import SubClaimJudged
from medverdict.domain.requests import CheckRequest, Options
from medverdict.domain.results import Exclusion, SubClaimResult
from medverdict.domain.run_requests import PartedRequest
from medverdict.graphs.parts import Parts
from medverdict.sources.base import Query, Source
from medverdict.telemetry import emit, log_node, log_unexpected

logger = logging.getLogger(__name__)

_WORTH_SEARCHING = ("no_evidence", "indirect_evidence")


class Branch(TypedDict):
    subclaim: SubClaim
    request: CheckRequest


class BranchNode(Protocol):
    async def __call__(self, state: Branch) -> dict[str, Any]: ...


class _Round(TypedDict):
    subclaim: SubClaim
    options: Options
    answers: list[Answer]


def build_subclaim_node(parts: Parts, sources: Sequence[Source]) -> BranchNode:
    settings, without = parts.settings, parts.settings.evaluation.without
    planner = Planner(parts.chat("source_selector"), parts.chat("query_writer"))
    retrieval = build_retrieval_graph(
        sources,
        None if "dense" in without else parts.embedder,
        None if "reranker" in without else parts.reranker,
        settings.retrieval,
        planner,
    )
    judging = parts.chat("judge")
    veracity = build_veracity_graph(
        parts.selector,
        parts.judge,
        shipped_calibration(),
        without,
        reader=parts.chat("reader"),
        refiner=Refiner(ChatJudge(judging), settings.evaluation) if judging else None,
        masking=settings.evaluation.refinement,
    )

    @log_node("retrieval")
    async def plan_search(state: _Round) -> dict[str, list[Query]]:
        options, search = state["options"], settings.retrieval
        allowed = [source for source in sources if not options.sources or source.name in options.sources]
        first = write_query(state["subclaim"], options, search.max_results_per_query)
        return await planner.search_again(allowed, first, state["answers"], max(1, search.dynamic_coins))

    async def run_round(state: Branch, found: Any, result: SubClaimResult) -> None:
        """Fills in `found` and `result` as it goes, so that searches are listed even if ranking fails."""
        request = state["request"]
        async for values in retrieval.astream(found.copy(), stream_mode="values"):
            found.update(values)
            result.searches = found.get("searches", [])
        read, earlier = (
            list(dict.fromkeys(passage.document for passage in found["passages"])),
            result.retrieved,
        )
        if result.verdict and set(read) <= set(earlier):
            return
        result.retrieved = list(dict.fromkeys([*read, *earlier]))
        result.excluded = [Exclusion(document=paper.id, reason=why) for paper, why in found["excluded"]]
        result.cited = found.get("cited", [])
        if request.options.stop_after != "retrieval":
            judged = await veracity.ainvoke(
                {
                    "subclaim": state["subclaim"],
                    "documents": found["documents"],
                    "passages": found["passages"],
                    "given": request.evidence is not None,
                    "explain": request.options.explain,
                }
            )
            result.verdict, result.evidence = judged["verdict"], judged["evidence"]
            result.judging, result.deciding_words = judged.get("judging"), judged.get("deciding_words")
            _note_cited_stances(result)

    async def search_again(state: Branch, found: Any, result: SubClaimResult) -> None:
        for _ in range(settings.retrieval.max_iterations):
            if found["outage"] or not result.verdict or result.verdict.reason not in _WORTH_SEARCHING:
                return
            plan = await plan_search(found)
            if not plan:
                return
            quoted = {evidence.document for evidence in result.evidence}
            found.update(pending=plan, read={id_: id_ in quoted for id_ in result.retrieved})
            await run_round(state, found, result)

    @log_node("subclaim")
    async def check_subclaim(state: Branch) -> dict[str, Any]:
        subclaim, request = state["subclaim"], state["request"]
        result = SubClaimResult(**subclaim.model_dump())
        records = isinstance(request, PartedRequest) and request.records
        found = RetrievalState(
            subclaim=subclaim, options=request.options, given=request.evidence, records=records
        )
        # An error that left this branch would end the whole run, and lose the other parts' verdicts.
        try:
            await run_round(state, found, result)
            if planner.writer and request.evidence is None:
                await search_again(state, found, result)
            if found.get("outage") and not _is_decisive(result):
                result.verdict, result.error = None, found["outage"]
        except Exception as error:
            if not isinstance(error, MedVerdictError):
                log_unexpected(logger, error)
            result.verdict, result.error = None, describe_error(error)
        documents = _describe_documents(result, found)
        if records:
            result = with_source_confirmed(result, documents)
        emit(SubClaimJudged(subclaim=result))
        return {"results": {subclaim.id: result}, "documents": documents}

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
    return {paper.id: describe_document(paper) for paper in papers if paper.id in named}


def describe_document(paper: Document) -> DocumentInfo:
    known = paper.model_dump(include=set(DocumentInfo.model_fields) - {"design"})
    if not paper.url and (paper.pmid or paper.doi):
        known["url"] = (
            f"https://pubmed.ncbi.nlm.nih.gov/{paper.pmid}/" if paper.pmid else f"https://doi.org/{paper.doi}"
        )
    return DocumentInfo(**known, design=classify_study(paper).design)
