"""The article graph: read the text, extract its claims, check each as a run of its own, and score them."""

import asyncio
import contextvars
import re
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from importlib.metadata import version
from operator import or_
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from medverdict.agents.decomposition.classifier import LocalClassifier
from medverdict.agents.decomposition.decomposer import LocalDecomposer, describe
from medverdict.agents.extraction.examples import read_examples
from medverdict.agents.extraction.graph import Extractor, Input, Output, read_by_rules
from medverdict.agents.extraction.kinds import classify_article, severity
from medverdict.agents.extraction.placing import is_sound
from medverdict.agents.extraction.tidying import is_english
from medverdict.domain.articles import ArticleClaim, ArticleResult, ExtractedClaim
from medverdict.domain.claims import Decomposition
from medverdict.domain.errors import BadInputError, ErrorInfo, MedVerdictError
from medverdict.domain.events import ClaimJudged, ClaimsExtracted, Event, NodeLog
from medverdict.domain.logic import without
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Provenance, Result, Status
from medverdict.domain.run_requests import ArticleRequest, CheckChild, PartedRequest
from medverdict.domain.scoring import outcome_of, scored
from medverdict.domain.usage import Usage
from medverdict.formats.articles import readable_text
from medverdict.graphs.article_sources import article_text, fetcher_for, steer
from medverdict.graphs.chat_costs import expected_usage
from medverdict.graphs.parts import Parts
from medverdict.telemetry import emit, keeping, log_node
from medverdict.text.citations import mark_citations, take_citations

_SAMPLE_CHARACTERS = 3000


class ArticleState(Input, Output):
    # By the claim's place, so that one that is checked twice still counts once.
    judged: Annotated[dict[int, ArticleClaim], or_]


class Branch(TypedDict):
    index: int
    claim: ExtractedClaim


async def split_locally(statement: str) -> Decomposition:
    """By rules alone. A doubtful split is left to the claim's own run."""
    found = await LocalDecomposer(None).decompose(statement)
    kinds = await LocalClassifier().classify([part.text for part in found.subclaims])
    subclaims = [
        part.model_copy(update=kind._asdict()) if part.kind == "verifiable" else part
        for part, kind in zip(found.subclaims, kinds, strict=True)
    ]
    return Decomposition(subclaims=subclaims, logic=found.logic)


def build_extractor(parts: Parts) -> Extractor:
    chat = parts.chat("extractor")
    return Extractor(
        parts.settings.articles, split_locally, parts.judge, parts.embedder, chat, parts.extensions
    )


def build_article_graph(
    parts: Parts, request: ArticleRequest, check_child: CheckChild
) -> CompiledStateGraph[ArticleState]:
    @log_node("extraction")
    async def read_article(state: ArticleState) -> dict[str, Any]:
        text = await article_text(request, parts.settings)
        await asyncio.to_thread(_require_readable, parts, text)
        return {"text": text}

    @log_node("extraction")
    async def announce_claims(state: ArticleState) -> dict[str, Any]:
        emit(ClaimsExtracted.model_validate(state))
        return {}

    def fan_out(state: ArticleState) -> list[Send]:
        return [
            Send("check_claim", Branch(index=at, claim=claim)) for at, claim in enumerate(state["claims"])
        ]

    @log_node("claim")
    async def check_claim(state: Branch) -> dict[str, Any]:
        index, claim = state["index"], state["claim"]
        result = Result(id="", status="completed", claim=claim.claim)
        if not (claim.prejudgment and claim.prejudgment.accepted):
            child = await _child_request(claim, request, parts)

            async def run() -> Result:
                return await check_child(index, child)

            # In an empty context, or LangGraph would adopt the child's graph and stream its events here.
            result = await asyncio.create_task(run(), context=contextvars.Context())
        judged = ArticleClaim.model_validate({**dict(claim), **dict(result)})
        judged.severity = severity(claim.claim) if outcome_of(judged) == "refuted" else None
        emit(ClaimJudged(index=index, claim=judged))
        return {"judged": {index: judged}}

    graph = StateGraph(ArticleState)
    graph.add_node(read_article)
    graph.add_node("extraction", build_extractor(parts).graph())
    graph.add_node(announce_claims)
    graph.add_node(check_claim, input_schema=Branch)
    graph.add_edge(START, "read_article")
    graph.add_edge("read_article", "extraction")
    graph.add_edge("extraction", "announce_claims")
    graph.add_conditional_edges("announce_claims", fan_out, ["check_claim"])
    return graph.compile()


async def stream_article(
    parts: Parts, request: ArticleRequest, check_child: CheckChild
) -> AsyncGenerator[Event | NodeLog | ArticleResult, None]:
    """Events and node logs as they happen, and last the result. Its id is the caller's to give."""
    started, ledger = time.perf_counter(), parts.new_ledger(request.options)
    config = keeping(ledger) | {"max_concurrency": parts.settings.articles.max_concurrent_claims}
    graph = build_article_graph(parts, request, check_child)
    state: Any = _start(request, "")
    item: Any
    failure = None
    try:
        async for item in graph.astream(state, config, stream_mode=["custom", "values"], subgraphs=True):
            namespace, mode, data = item
            if mode == "custom":
                yield data
            elif not namespace:
                state = data
    except MedVerdictError as error:
        failure = error.info
    claims: list[ArticleClaim] = [claim for _, claim in sorted(state.get("judged", {}).items())]
    status, cause = ("failed", failure) if failure else _status_of(claims)
    result = ArticleResult(
        id="",
        status=status,
        error=cause,
        url=request.url,
        question=request.options.question,
        claims=claims,
        searches=sum(len(part.searches) for claim in claims for part in claim.subclaims),
        provenance=Provenance(
            version=version("medverdict"),
            models=parts.model_names | parts.chat_names,
            settings_hash=parts.settings.settings_hash,
            fallbacks=sorted(ledger.notes.union(*(claim.provenance.fallbacks for claim in claims))),
            usage=sum((claim.provenance.usage for claim in claims), ledger.usage),
            seconds=round(time.perf_counter() - started, 3),
        ),
        **{name: state[name] for name in ("text", "title", "article_class", "skipped") if name in state},
    )
    yield scored(result, request.options)


async def vet_article(parts: Parts, request: ArticleRequest) -> None:
    """Raises `BadInputError` for what can be refused before there is a run."""
    parts.vet()
    if (path := parts.settings.articles.extraction.examples) and parts.chat("extractor"):
        await asyncio.to_thread(read_examples, path.expanduser())
    if request.url:
        await fetcher_for(request, parts.settings).vet(request.url)
    else:
        await asyncio.to_thread(_require_readable, parts, await article_text(request, parts.settings))


async def forecast_article(parts: Parts, request: ArticleRequest) -> tuple[int, Usage]:
    """How many claims the rules find, and what chat models would be asked. It calls no model."""
    start = _start(request, readable_text(request.article or ""))
    extractor = build_extractor(parts)
    found = await replace(extractor, chat=None, embedder=None).graph().ainvoke(start)
    each = expected_usage(parts, given_documents=len(request.evidence) if request.evidence else None)
    claims, usage = len(found["claims"]), Usage()
    if extractor.chat:
        brief, readings = read_by_rules(start, classify_article(start["text"]))
        claims += sum(entry.reason == "not_english" for entry in found["skipped"])
        by_chat = await extractor.chat_extractor(start, brief)
        usage = by_chat.expected_usage(start["text"], readings) if by_chat else usage
    return claims, sum([each] * claims, usage)


def _start(request: ArticleRequest, text: str) -> Input:
    return Input(text=text, options=request.options, grounded=request.evidence is not None)


def _require_readable(parts: Parts, text: str) -> None:
    """Refuses a text that is mostly in another language. A sentence or two is listed as unchecked."""
    pieces = re.findall(r"[^\n.。]{20,300}", text[:_SAMPLE_CHARACTERS]) or [text[:300]]
    if not parts.chat("extractor") and 2 * sum(len(piece) for piece in pieces if not is_english(piece)) > sum(
        map(len, pieces)
    ):
        message = "This text does not seem to be in English. Translate it, or set `llm.provider`."
        raise BadInputError(message, code="not_english")


async def _child_request(claim: ExtractedClaim, request: ArticleRequest, parts: Parts) -> CheckRequest:
    options, split = request.options.of_claims(), await split_locally(claim.claim)
    kinds = {part.kind for part in split.subclaims}
    if request.evidence is None and options.sources is None:
        options.sources = steer(claim.type, await parts.sources(), about_health="verifiable" in kinds)
    fields: dict[str, Any] = {"claim": claim.claim, "evidence": request.evidence, "options": options}
    # Decomposing would take "The Lancet reported that" off, and check only what was reported.
    if claim.type == "attribution" or not is_sound(claim.claim, split):
        text, cited = take_citations(*mark_citations(claim.claim))
        whole = describe("s1", text, [citation for citation, _ in cited])
        return PartedRequest(
            parts=Decomposition(subclaims=[whole], logic="s1"), records=claim.type == "attribution", **fields
        )
    if "out_of_domain" in kinds and (request.options.domain == "general" or "verifiable" not in kinds):
        opinions = {part.id for part in split.subclaims if part.kind == "non_verifiable"}
        let_in = {"kind": "verifiable", "note": None}
        subclaims = [
            part if part.id in opinions else part.model_copy(update=let_in) for part in split.subclaims
        ]
        logic = split.logic and without(split.logic, opinions)
        return PartedRequest(parts=Decomposition(subclaims=subclaims, logic=logic), **fields)
    return CheckRequest(**fields)


def _status_of(claims: Sequence[ArticleClaim]) -> tuple[Status, ErrorInfo | None]:
    troubled = [claim for claim in claims if claim.status != "completed"]
    if not troubled:
        return "completed", None
    error = troubled[0].error or ErrorInfo(code="claim_unchecked", message="A claim's run did not end.")
    message = f"{len(troubled)} of {len(claims)} claims could not be fully checked. {error.message}"
    return "partial" if any(claim.verdict for claim in claims) else "failed", ErrorInfo(
        code=error.code, message=message
    )
