"""The super-graph: decompose, check each part in parallel, and join the verdicts."""

import time
from collections.abc import AsyncGenerator, Sequence
from importlib.metadata import version
from operator import or_
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from medverdict.agents.aggregation.explainer import reword
from medverdict.agents.aggregation.verdict import Outcome, aggregate_parts
from medverdict.agents.decomposition import build_decomposition_graph, keep_whole
from medverdict.agents.decomposition.translator import into_english
from medverdict.domain.claims import Decomposition
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.errors import BadInputError, ModelError
from medverdict.domain.events import ClaimDecomposed, Event, NodeLog
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Provenance, Result, SubClaimResult
from medverdict.domain.run_requests import PartedRequest, RecheckRequest
from medverdict.graphs.parts import Parts
from medverdict.graphs.subclaim import Branch, build_subclaim_node
from medverdict.sources.base import Source
from medverdict.telemetry import emit, keeping, log_node


class ClaimState(TypedDict, total=False):
    request: CheckRequest
    # In English, once it is translated.
    claim: str
    translation: str | None
    decomposition: Decomposition
    # Merged by id, so that a branch that runs twice still counts once.
    results: Annotated[dict[str, SubClaimResult], or_]
    documents: Annotated[dict[str, DocumentInfo], or_]
    result: Result


def build_claim_graph(parts: Parts, sources: Sequence[Source]) -> CompiledStateGraph[ClaimState]:
    translator, explainer = parts.chat("decomposer"), parts.chat("explainer")

    @log_node("decomposition")
    async def translate(state: ClaimState) -> ClaimState:
        assert translator
        english = await into_english(state["claim"], translator)
        return {"claim": english or state["claim"], "translation": english}

    @log_node("decomposition")
    async def take_whole(state: ClaimState) -> ClaimState:
        return {"decomposition": keep_whole(state["claim"])}

    @log_node("decomposition")
    async def announce_parts(state: ClaimState) -> ClaimState:
        subclaims = state["decomposition"].subclaims
        emit(ClaimDecomposed(subclaims=subclaims, logic=state["decomposition"].logic))
        return {"results": {part.id: SubClaimResult(**part.model_dump()) for part in subclaims}}

    def fan_out(state: ClaimState) -> list[Send] | str:
        request = state["request"]
        checked = [] if request.options.stop_after == "decomposition" else state["decomposition"].subclaims
        branches = [Branch(subclaim=part, request=request) for part in checked if part.kind == "verifiable"]
        return [Send("check_subclaim", branch) for branch in branches] or "aggregate"

    @log_node("aggregation")
    async def aggregate(state: ClaimState) -> ClaimState:
        logic = state["decomposition"].logic
        results = [state["results"][part.id] for part in state["decomposition"].subclaims]
        if state["request"].options.stop_after:
            error = next((part.error for part in results if part.error), None)
            outcome = Outcome("failed" if error else "completed", None, error)
        else:
            outcome = aggregate_parts(logic, results)
        documents = dict(sorted(state.get("documents", {}).items()))
        result = Result(
            id="",
            claim=state["request"].claim,
            translation=state.get("translation"),
            logic=logic,
            subclaims=results,
            documents=documents,
            **outcome._asdict(),
        )
        return {"result": result}

    @log_node("aggregation")
    async def word_explanation(state: ClaimState) -> ClaimState:
        result = state["result"]
        if not explainer or not result.verdict or not any(part.evidence for part in result.subclaims):
            return {}
        wording = await reword(state["claim"], result.verdict, result.subclaims, explainer, parts.judge)
        verdict = result.verdict.model_copy(update={"explanation": wording})
        return {"result": result.model_copy(update={"verdict": verdict})}

    async def at_start(state: ClaimState) -> str:
        # Parts that come with the request are taken as they are.
        return "announce_parts" if "decomposition" in state else first_step

    splits = "decomposition" not in parts.settings.evaluation.without
    graph = StateGraph(ClaimState)
    splitting = build_decomposition_graph(parts.judge, parts.chat("decomposer"), parts.chat("classifier"))
    graph.add_node("decomposition", splitting if splits else take_whole)
    graph.add_node(announce_parts)
    graph.add_node("check_subclaim", build_subclaim_node(parts, sources), input_schema=Branch)
    graph.add_node(aggregate)
    first_step = "translate" if translator else "decomposition"
    if translator:
        graph.add_node(translate)
        graph.add_edge("translate", "decomposition")
    if explainer:
        graph.add_node(word_explanation)
        graph.add_edge("aggregate", "word_explanation")
    graph.add_conditional_edges(START, at_start, ["announce_parts", first_step])
    graph.add_edge("decomposition", "announce_parts")
    graph.add_conditional_edges("announce_parts", fan_out, ["check_subclaim", "aggregate"])
    graph.add_edge("check_subclaim", "aggregate")
    return graph.compile()


async def stream_claim(parts: Parts, request: CheckRequest) -> AsyncGenerator[Event | NodeLog | Result, None]:
    """Events and node logs as they happen, and last the result. Its id is the caller's to give."""
    started = time.perf_counter()
    parts.vet(None if isinstance(request, PartedRequest) else request.claim)
    sources = await parts.sources()
    if request.evidence is None and request.options.stop_after != "decomposition":
        await prepare_sources(sources, request.options.sources)
    result: Result | None = None
    graph = parts.compiled(build_claim_graph, sources)
    start = ClaimState(request=request, claim=request.claim)
    if isinstance(request, PartedRequest):
        start["decomposition"] = request.parts
    ledger = parts.new_ledger(request.options)
    item: Any
    try:
        async for item in graph.astream(
            start, keeping(ledger), stream_mode=["custom", "values"], subgraphs=True
        ):
            namespace, mode, data = item
            if mode == "custom":
                yield data
            elif not namespace:
                result = data.get("result")
    except ModelError as error:
        result = Result(id="", claim=request.claim, status="failed", error=error.info)
    assert result is not None
    if isinstance(request, RecheckRequest):
        result.recheck_of = request.recheck_of
    result.provenance = Provenance(
        version=version("medverdict"),
        models=parts.model_names | parts.chat_names,
        fallbacks=ledger.fallbacks,
        usage=ledger.usage,
        settings_hash=parts.settings.settings_hash,
        seconds=round(time.perf_counter() - started, 3),
    )
    yield result


async def prepare_sources(sources: Sequence[Source], wanted: list[str] | None) -> None:
    """Refuses a request that no search could serve, and builds a library's index before any time-out runs."""
    names = [source.name for source in sources]
    if not names:
        raise BadInputError("There is nothing to search: no source is on. Give a library or evidence.")
    if unknown := [name for name in wanted or [] if name not in names]:
        raise BadInputError(f"The source {unknown[0]!r} is unknown or off. Available: {', '.join(names)}.")
    for source in sources:
        if (not wanted or source.name in wanted) and (prepare := getattr(source, "prepare", None)):
            await prepare()
