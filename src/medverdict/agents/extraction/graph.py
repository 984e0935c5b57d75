"""The extraction subgraph: classify -> extract -> split -> drop the irrelevant -> merge -> select."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.extraction.chat import ChatExtractor, classify_by_chat
from medverdict.agents.extraction.chatter import is_vague
from medverdict.agents.extraction.examples import Example, parse_examples, read_examples
from medverdict.agents.extraction.kinds import classify_article
from medverdict.agents.extraction.layout import read_units
from medverdict.agents.extraction.local import read_locally
from medverdict.agents.extraction.merging import merge_duplicates
from medverdict.agents.extraction.placing import Splitter, leave_out, place_claims
from medverdict.agents.extraction.readings import Brief, Reading
from medverdict.agents.extraction.relevance import find_irrelevant
from medverdict.agents.extraction.tidying import is_english
from medverdict.agents.extraction.wording import is_about_health
from medverdict.domain.articles import ArticleClass, ExtractedClaim, Place, Skipped, SkipReason
from medverdict.domain.extensions import Extensions
from medverdict.domain.run_requests import ArticleOptions
from medverdict.models.chat.client import Chat
from medverdict.models.protocols import Embedder, Judge
from medverdict.settings.articles import ArticleSettings
from medverdict.telemetry import log_node


class Input(TypedDict):
    text: str
    options: ArticleOptions
    # The text is checked against evidence that came with it.
    grounded: bool


class Output(TypedDict, total=False):
    title: str | None
    article_class: ArticleClass
    claims: list[ExtractedClaim]
    skipped: list[Skipped]


class State(Input, Output):
    # The claims that a chat model said are about health, in whatever words.
    health_claims: set[str]


@dataclass(frozen=True)
class Extractor:
    """The nodes of the subgraph. Without an embedder, no claim is dropped as irrelevant."""

    settings: ArticleSettings
    split: Splitter
    judge: Judge
    embedder: Embedder | None = None
    chat: Chat | None = None
    extensions: Extensions = field(default_factory=Extensions)

    def graph(self) -> CompiledStateGraph[State, None, Input, Output]:
        nodes: list[Callable[[State], Awaitable[dict[str, Any]]]] = [
            self.classify_article,
            self.extract_claims,
            self.drop_irrelevant,
            self.merge_claims,
            self.select_claims,
        ]
        graph = StateGraph(State, input_schema=Input, output_schema=Output)
        last = START
        for node in nodes:
            logged: Any = log_node("extraction")(node)
            graph.add_node(node.__name__, logged, input_schema=State)
            graph.add_edge(last, last := node.__name__)
        return graph.compile()

    async def classify_article(self, state: State) -> dict[str, Any]:
        found = state["options"].article_class
        if not found and self.chat:
            found = await classify_by_chat(self.chat, state["text"])
        return {"article_class": found or classify_article(state["text"])}

    async def extract_claims(self, state: State) -> dict[str, Any]:
        text = state["text"]
        brief, readings = await asyncio.to_thread(read_by_rules, state, state["article_class"])
        if by_chat := await self.chat_extractor(state, brief):
            readings = await by_chat.read(readings)
        claims, skipped = await place_claims(text, readings, self.split)
        health = {draft.text for reading in readings for draft in reading.drafts if draft.health}
        return {"title": brief.title, "claims": claims, "skipped": skipped, "health_claims": health}

    async def drop_irrelevant(self, state: State) -> dict[str, Any]:
        options, claims = state["options"], state["claims"]
        if not (self.embedder and claims and options.question and is_english(options.question)):
            return {}
        places = await find_irrelevant([claim.claim for claim in claims], options.question, self.embedder)
        # A false health claim does its harm whether or not it was asked for, so a gate checks it.
        strays = [at for at in places if not options.gated or await self._is_off_topic(claims[at], state)]
        return _without(state, dict.fromkeys(strays, "irrelevant"))

    async def merge_claims(self, state: State) -> dict[str, Any]:
        given = [claim.model_copy(deep=True) for claim in state["claims"]]
        merged = list(await asyncio.to_thread(self.extensions.merge_claims or merge_duplicates, given))
        for claim in merged:
            claim.occurrences = claim.occurrences or [Place(start=claim.start, end=claim.end)]
        kept = {(place.start, place.end) for claim in merged for place in claim.occurrences}
        lost = [claim for claim in state["claims"] if (claim.start, claim.end) not in kept]
        return {
            "claims": merged,
            "skipped": state["skipped"] + [leave_out(state["text"], one, "merged") for one in lost],
        }

    async def select_claims(self, state: State) -> dict[str, Any]:
        options = state["options"]
        room = min(options.max_claims or math.inf, self.settings.max_claims)
        left_out: dict[int, SkipReason] = {}
        # Word lists can miss a real claim, which a gate or a check against given evidence must not risk.
        is_lenient = options.domain == "health" and not options.gated and not state["grounded"]
        for at, claim in enumerate(state["claims"]):
            if options.types and claim.type not in options.types:
                left_out[at] = "type_filter"
            elif options.domain == "health" and await self._is_off_topic(claim, state):
                left_out[at] = "out_of_domain"
            elif is_lenient and claim.claim not in state["health_claims"] and is_vague(claim.claim):
                left_out[at] = "vague"
            elif at - len(left_out) >= room:
                left_out[at] = "max_claims"
            elif claim.prejudgment:
                claim.prejudgment.accepted = await self._may_go_unchecked(claim, state)
        return _without(state, left_out)

    async def chat_extractor(self, state: Input, brief: Brief) -> ChatExtractor | None:
        if self.chat is None:
            return None
        examples = await asyncio.to_thread(self._examples, state["text"])
        return ChatExtractor(self.chat, self.judge, self.settings, brief, examples, state["options"].gated)

    def _examples(self, text: str) -> list[Example]:
        if choose := self.extensions.examples:
            return parse_examples(choose(text), "The function `examples`")
        return read_examples(path.expanduser()) if (path := self.settings.extraction.examples) else []

    async def _is_off_topic(self, claim: ExtractedClaim, state: State) -> bool:
        if claim.claim in state["health_claims"] or is_about_health(claim.claim):
            return False
        return all(part.kind != "verifiable" for part in (await self.split(claim.claim)).subclaims)

    async def _may_go_unchecked(self, claim: ExtractedClaim, state: State) -> bool:
        """Only where the model is sure, and neither it nor the rules see anything of health in the claim."""
        first, least = claim.prejudgment, math.exp(self.settings.preverification.threshold)
        is_sure = first and first.label in ("supported", "refuted") and (first.probability or 0) >= least
        if not is_sure or state["grounded"] or state["options"].gated:
            return False
        return await self._is_off_topic(claim, state)


def read_by_rules(state: Input, article_class: ArticleClass) -> tuple[Brief, Sequence[Reading]]:
    options, units = state["options"], read_units(state["text"])
    opening = next((unit for unit in units if unit.shape != "markup"), None)
    title = opening.text[:300] if opening and opening.shape == "heading" and opening.depth == 1 else None
    checks_speakers = article_class in ("news", "policy") and (
        state["grounded"] or options.domain == "general"
    )
    brief = Brief(
        article_class,
        title,
        options.question,
        options.context,
        checks_speakers,
        options.gated or state["grounded"],
    )
    return brief, read_locally(units, brief)


def _without(state: State, reasons: dict[int, SkipReason]) -> dict[str, Any]:
    claims = state["claims"]
    skipped = state["skipped"] + [leave_out(state["text"], claims[at], reasons[at]) for at in sorted(reasons)]
    return {
        "claims": [claim for at, claim in enumerate(claims) if at not in reasons],
        "skipped": sorted(skipped, key=lambda entry: entry.start),
    }
