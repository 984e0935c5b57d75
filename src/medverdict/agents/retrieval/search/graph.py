"""select sources -> write queries -> search in parallel <-> loosen -> merge -> read full texts."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.retrieval.search.asking import Answer, ask, failure, in_time
from medverdict.agents.retrieval.search.citations import Lookup, citation, look_up
from medverdict.agents.retrieval.search.planner import Planner
from medverdict.agents.retrieval.search.queries import loosening_steps, write_query
from medverdict.agents.retrieval.search.selector import share_coins
from medverdict.agents.retrieval.search.state import Findings, SearchInput, SearchOutput, SearchState
from medverdict.agents.retrieval.studies import Excluded, identifiers, merge_studies
from medverdict.domain.documents import Document
from medverdict.domain.errors import ErrorInfo, SourceError
from medverdict.domain.events import SearchFinished
from medverdict.settings.search import SearchSettings
from medverdict.sources.base import FullTextSource, Query, Source
from medverdict.sources.topics import is_clinical
from medverdict.telemetry import emit, log_node

_RANK_CONSTANT = 60  # of reciprocal rank fusion
_FULL_TEXT_SECONDS = 20.0


def build_search_graph(
    sources: Sequence[Source], settings: SearchSettings, planner: Planner | None = None
) -> CompiledStateGraph[SearchState, None, SearchInput, SearchOutput]:
    nodes = _Nodes(sources, settings, planner or Planner())
    graph = StateGraph(SearchState, input_schema=SearchInput, output_schema=SearchOutput)
    for node in (
        nodes.select_sources,
        nodes.write_queries,
        nodes.search,
        nodes.loosen,
        nodes.look_up_citations,
        nodes.merge,
        nodes.read_full_texts,
    ):
        graph.add_node(node.__name__, log_node("retrieval")(node), input_schema=SearchState)
    graph.add_conditional_edges(START, nodes.at_start, ["select_sources", "search"])
    graph.add_edge("select_sources", "write_queries")
    graph.add_edge("write_queries", "search")
    graph.add_conditional_edges("search", nodes.after_search, ["loosen", "look_up_citations", "merge"])
    graph.add_edge("loosen", "search")
    graph.add_edge("look_up_citations", "merge")
    graph.add_conditional_edges("merge", nodes.after_merge, ["read_full_texts", END])
    graph.add_edge("read_full_texts", END)
    return graph.compile()


class _Nodes:
    def __init__(self, sources: Sequence[Source], settings: SearchSettings, planner: Planner) -> None:
        self._planner = planner
        self._sources = {source.name: source for source in sources}
        self._settings = settings

    def _allowed(self, state: SearchState) -> list[Source]:
        named = state["options"].sources
        return [source for name, source in self._sources.items() if not named or name in named]

    def _query(self, state: SearchState) -> Query:
        return write_query(state["subclaim"], state["options"], self._settings.max_results_per_query)

    def _from(self, kind: str, answers: list[Answer]) -> list[Answer]:
        return [answer for answer in answers if self._sources[answer.search.source].kind == kind]

    async def at_start(self, state: SearchState) -> str:
        return "search" if state.get("pending") else "select_sources"

    async def select_sources(self, state: SearchState) -> dict[str, Any]:
        sources, query, named = self._allowed(state), self._query(state), bool(state["options"].sources)
        coins = share_coins(sources, query, self._settings, named=named)
        return {
            "coins": coins
            if named
            else await self._planner.share_coins(sources, query, self._settings, coins)
        }

    async def write_queries(self, state: SearchState) -> dict[str, Any]:
        query = await self._planner.write_query(self._query(state))
        pending, looser = {}, {}
        for name, coins in state["coins"].items():
            if self._sources[name].kind != "literature":
                pending[name] = [query]
                continue
            steps = loosening_steps(query)
            # A review covers a wider question than the claim's, so it is sought with fewer concepts.
            reviews = replace(steps[0], concepts=steps[0].concepts[:3], reviews_only=True)
            planned = [steps[0], reviews, *steps[1:]] if is_clinical(query.text) else steps
            pending[name] = planned[:coins]
            held = [step for step in planned[coins:] if not step.reviews_only]
            # With fewer steps allowed than there are, the loosest is kept: it finds the most.
            allowed = self._settings.max_loosening_steps
            looser[name] = (
                held if len(held) <= allowed else [*held[: allowed - 1], held[-1]] if allowed else []
            )
        return {"pending": pending, "looser": looser}

    async def search(self, state: SearchState) -> dict[str, Any]:
        async def ask_in_turn(source: Source, queries: list[Query]) -> list[Answer]:
            answers = []
            for query in queries:
                answers.append(await ask(source, query, self._settings.search_timeout))
                emit(SearchFinished(subclaim_id=state["subclaim"].id, search=answers[-1].search))
                if answers[-1].search.status == "failed":
                    break  # its retries are spent, and another query would only stall again
            return answers

        by_source = await asyncio.gather(
            *(ask_in_turn(self._sources[name], queries) for name, queries in state["pending"].items())
        )
        return {"answers": [answer for answers in by_source for answer in answers]}

    def _can_loosen(self, state: SearchState) -> dict[str, list[Query]]:
        failed = {answer.search.source for answer in state["answers"] if answer.search.status == "failed"}
        return {
            name: steps for name, steps in state.get("looser", {}).items() if steps and name not in failed
        }

    async def after_search(self, state: SearchState) -> str:
        # The library and the web return their best hits however poor, so theirs say nothing of the query.
        found = [doc for answer in self._from("literature", state["answers"]) for doc in answer.documents]
        usable = {doc.id for doc in found if doc.text and "retracted" not in doc.flags}
        if len(usable) < self._settings.min_chunks_per_subclaim and self._can_loosen(state):
            return "loosen"
        return "look_up_citations" if state["subclaim"].citations and not state.get("lookups") else "merge"

    async def loosen(self, state: SearchState) -> dict[str, Any]:
        looser = self._can_loosen(state)
        return {
            "pending": {name: steps[:1] for name, steps in looser.items()},
            "looser": {name: steps[1:] for name, steps in looser.items()},
        }

    async def look_up_citations(self, state: SearchState) -> dict[str, Any]:
        async def look_up_one(reference: str) -> Lookup:
            lookup = await look_up(reference, self._allowed(state), self._settings.search_timeout)
            for search in lookup.searches:
                emit(SearchFinished(subclaim_id=state["subclaim"].id, search=search))
            return lookup

        return {
            "lookups": await asyncio.gather(*map(look_up_one, dict.fromkeys(state["subclaim"].citations)))
        }

    async def merge(self, state: SearchState) -> Findings:
        answers, lookups = state["answers"], state.get("lookups", [])
        cited = [lookup.document for lookup in lookups if lookup.document]
        studies = await asyncio.to_thread(
            merge_studies, cited + _best_first(answers), state["options"], searched=True
        )
        searches = [answer.search for answer in answers] + [s for lookup in lookups for s in lookup.searches]
        return {
            "documents": studies.kept,
            "excluded": studies.excluded,
            "searches": searches,
            "cited": [citation(lookup, studies) for lookup in lookups],
            "outage": _outage(self._from("literature", answers) or answers),
        }

    def _to_read(self, state: SearchState) -> dict[str, tuple[FullTextSource, Document]]:
        """The best studies whose whole text is on offer, each with its source and that source's copy."""
        offered = {
            name: (source, document)
            for answer in state["answers"]
            if isinstance(source := self._sources[answer.search.source], FullTextSource)
            for document in answer.documents
            if document.id in answer.readable
            for name in (document.id, *identifiers(document))
        }
        chosen: dict[str, tuple[FullTextSource, Document]] = {}
        taken = Counter[str | None]()
        for study in state["documents"]:
            offer = next(
                (offered[name] for name in sorted({study.id, *identifiers(study)}) if name in offered), None
            )
            if offer and not study.sections and taken[offer[1].source] < self._settings.max_full_texts:
                taken[offer[1].source] += 1
                chosen[study.id] = offer
        return chosen

    async def after_merge(self, state: SearchState) -> str:
        return "read_full_texts" if self._to_read(state) else END

    async def read_full_texts(self, state: SearchState) -> dict[str, Any]:
        chosen, unread = self._to_read(state), {}

        async def read(study: Document) -> Document:
            if study.id not in chosen:
                return study
            reader, copy = chosen[study.id]
            source = self._sources[copy.source or ""]
            try:
                whole = await in_time(source, reader.full_text(copy), _FULL_TEXT_SECONDS)
            except Exception as error:
                unread[study.id] = failure(error).message
                return study
            flags = sorted({*study.flags, *whole.flags})
            return study.model_copy(
                update={"sections": whole.sections, "text": study.text or whole.text, "flags": flags}
            )

        documents = await asyncio.gather(*map(read, state["documents"]))
        # A full text can show a retraction that its search record did not.
        retracted = [
            Excluded(document, "retracted") for document in documents if "retracted" in document.flags
        ]
        gone = {document.id for document, _ in retracted}
        return {
            "documents": [document for document in documents if document.id not in gone],
            "excluded": state["excluded"] + retracted,
            "cited": [
                c.model_copy(update={"status": "retracted"}) if c.document in gone else c
                for c in state["cited"]
            ],
            "unread": dict(sorted(unread.items())),
        }


def _best_first(answers: list[Answer]) -> list[Document]:
    """Every copy found, by reciprocal rank over the searches, with the web below all else."""
    scores: dict[str, float] = {}
    for answer in answers:
        for rank, document in enumerate(answer.documents):
            scores[document.id] = scores.get(document.id, 0) + 1 / (_RANK_CONSTANT + rank)
    found = [document for answer in answers for document in answer.documents]
    return sorted(found, key=lambda document: (document.design == "web", -scores[document.id], document.id))


def _outage(essential: list[Answer]) -> ErrorInfo | None:
    if not essential:
        return SourceError("No source is available to search.").info
    if any(answer.search.status == "ok" for answer in essential):
        return None
    causes = dict.fromkeys(answer.search.error.message for answer in essential if answer.search.error)
    return SourceError(" ".join(causes)).info
