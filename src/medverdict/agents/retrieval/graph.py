"""The retrieval subgraph: search (or take the given evidence), chunk, rank, and keep a diverse top k."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.retrieval.ranking import choose_diverse, rank_dense, rank_sparse, titled
from medverdict.agents.retrieval.search import build_search_graph
from medverdict.agents.retrieval.search.asking import Answer
from medverdict.agents.retrieval.search.citations import Lookup
from medverdict.agents.retrieval.search.planner import Planner
from medverdict.agents.retrieval.studies import Excluded, merge_studies
from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import Document, Passage
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.events import EvidenceSelected
from medverdict.domain.requests import Options
from medverdict.domain.results import Citation, Search
from medverdict.models.protocols import Embedder, Scorer
from medverdict.settings.pipeline import RetrievalSettings
from medverdict.sources.base import Query, Source
from medverdict.telemetry import emit, log_node
from medverdict.text.chunks import chunk_document
from medverdict.text.records import with_record


class RetrievalState(TypedDict, total=False):
    subclaim: SubClaim
    options: Options
    given: list[Document] | None
    documents: list[Document]
    searches: list[Search]
    cited: list[Citation]
    excluded: list[Excluded]
    outage: ErrorInfo | None
    passages: list[Passage]
    # Also read each paper's bibliographic record.
    records: bool
    # Of a further round: the earlier rounds' searches, the queries to send, and whether each study that was
    # read before had a bearing on the claim.
    answers: list[Answer]
    lookups: list[Lookup]
    pending: dict[str, list[Query]]
    read: dict[str, bool]


def build_retrieval_graph(
    sources: Sequence[Source],
    embedder: Embedder | None,
    reranker: Scorer | None,
    settings: RetrievalSettings,
    planner: Planner | None = None,
) -> CompiledStateGraph[RetrievalState]:
    """With no embedder the candidates are BM25's alone; with no reranker they keep their order."""
    hybrid = settings.hybrid

    @log_node("retrieval")
    async def take_given(state: RetrievalState) -> RetrievalState:
        studies = await asyncio.to_thread(merge_studies, state["given"] or [], state["options"])
        return {"documents": studies.kept, "excluded": studies.excluded}

    @log_node("retrieval")
    async def chunk(state: RetrievalState) -> RetrievalState:
        papers = list(map(with_record, state["documents"])) if state.get("records") else state["documents"]
        useless = {id_ for id_, bears in state.get("read", {}).items() if not bears} - _always_read(state)

        def cut() -> list[Passage]:
            size, overlap = settings.chunking.chunk_size, settings.chunking.overlap
            wanted = [paper for paper in papers if paper.id not in useless]
            return [piece for paper in wanted for piece in chunk_document(paper, size, overlap)]

        passages = await asyncio.to_thread(cut)
        return {"passages": passages, "documents": papers} if state.get("records") else {"passages": passages}

    @log_node("retrieval")
    async def find_candidates(state: RetrievalState) -> RetrievalState:
        claim, documents, searched = state["subclaim"].text, _by_id(state), state.get("given") is None
        # What a further round finds may have none of the claim's own words.
        terms = " ".join(
            [claim, *(query.text for asked in state.get("pending", {}).values() for query in asked)]
        )
        ranked = await asyncio.to_thread(rank_sparse, terms, state["passages"], documents, searched=searched)
        # One long paper must not fill the pool.
        ranked = _at_most(hybrid.max_chunks_per_doc + 1 if len(documents) > 1 else len(ranked), ranked)
        pool = ranked[: settings.max_chunks_per_subclaim]
        candidates, rest = pool[: hybrid.sparse_top_k], pool[hybrid.sparse_top_k :]
        if embedder and len(rest) > hybrid.dense_top_k > 0:
            rest = await rank_dense(claim, rest, documents, embedder)
        candidates += rest[: hybrid.dense_top_k]
        cited = [passage for passage in ranked if passage.document in _always_read(state)]
        return {"passages": candidates + [passage for passage in cited if passage not in candidates]}

    @log_node("retrieval")
    async def rerank(state: RetrievalState) -> RetrievalState:
        passages, documents = state["passages"], _by_id(state)
        texts = [" ".join(titled(passage, documents)).strip() for passage in passages]
        if reranker:
            scores = await reranker.score(state["subclaim"].text, texts)
        else:
            scores = [float(len(passages) / 2 - place) for place in range(len(passages))]
        scored = zip(passages, scores, strict=True)
        return {"passages": [passage.model_copy(update={"score": score}) for passage, score in scored]}

    @log_node("retrieval")
    async def diversify(state: RetrievalState) -> RetrievalState:
        passages = choose_diverse(state["passages"], _by_id(state), hybrid, _always_read(state))
        ids = list(dict.fromkeys(passage.document for passage in passages))
        emit(EvidenceSelected(subclaim_id=state["subclaim"].id, documents=ids, passages=len(passages)))
        # A search's lesser hits are of no interest, but a user must learn which of their own went unread.
        given = state["documents"] if state.get("given") else []
        unread = sorted((paper for paper in given if paper.id not in ids), key=lambda paper: paper.id)
        reason = f"not among the {len(ids)} most relevant studies"
        return {"passages": passages, "excluded": state["excluded"] + [Excluded(p, reason) for p in unread]}

    steps: list[Callable[..., Awaitable[Any]]] = [chunk, find_candidates, rerank, diversify]
    graph = StateGraph(RetrievalState)
    graph.add_node("search", build_search_graph(sources, settings, planner))
    graph.add_node(take_given)
    graph.add_sequence(steps)
    graph.add_conditional_edges(
        START,
        lambda state: "search" if state.get("given") is None else "take_given",
        ["search", "take_given"],
    )
    graph.add_edge("search", "chunk")
    graph.add_edge("take_given", "chunk")
    graph.add_edge("diversify", END)
    return graph.compile()


def _by_id(state: RetrievalState) -> dict[str, Document]:
    return {document.id: document for document in state["documents"]}


def _always_read(state: RetrievalState) -> set[str]:
    cited = {citation.document for citation in state.get("cited", []) if citation.document}
    return cited | {id_ for id_, bears in state.get("read", {}).items() if bears}


def _at_most(limit: int, passages: Sequence[Passage]) -> list[Passage]:
    """The first few passages of each document, in the order given."""
    seen: Counter[str] = Counter()
    kept = []
    for passage in passages:
        seen[passage.document] += 1
        if seen[passage.document] <= limit:
            kept.append(passage)
    return kept
