"""A search with no verdict: the retrieval subgraph alone, on a query that need not be a claim."""

import contextlib

from langsmith import tracing_context

from medverdict.agents.decomposition import keep_whole
from medverdict.agents.retrieval.graph import RetrievalState, build_retrieval_graph
from medverdict.domain.requests import Options
from medverdict.domain.results import Exclusion
from medverdict.domain.searches import Found, FoundStudy
from medverdict.graphs.claim import prepare_sources
from medverdict.graphs.parts import Parts
from medverdict.graphs.subclaim import describe_document


async def search_studies(parts: Parts, query: str, options: Options) -> Found:
    sources = await parts.sources()
    await prepare_sources(sources, options.sources)
    graph = build_retrieval_graph(sources, parts.embedder, parts.reranker, parts.settings.retrieval)
    start = RetrievalState(subclaim=keep_whole(query).subclaims[0], options=options, given=None)
    # Tracing, which the environment may turn on, would send the query to LangSmith.
    with tracing_context(enabled=False) if parts.settings.offline else contextlib.nullcontext():
        state = await graph.ainvoke(start)
    documents = {document.id: document for document in state["documents"]}
    passages: dict[str, list[str]] = {}
    for passage in state["passages"]:
        passages.setdefault(passage.document, []).append(passage.text)
    return Found(
        studies=[
            FoundStudy(**dict(describe_document(documents[id_])), id=id_, passages=texts)
            for id_, texts in passages.items()
        ],
        excluded=[Exclusion(document=paper.id, reason=why) for paper, why in state["excluded"]],
        searches=state["searches"],
        error=state.get("outage"),
    )
