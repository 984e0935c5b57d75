"""The decomposition subgraph: decompose -> classify -> filter."""

from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.decomposition.chat_classifier import ChatClassifier
from medverdict.agents.decomposition.chat_decomposer import ChatDecomposer
from medverdict.agents.decomposition.classifier import Classifier, LocalClassifier
from medverdict.agents.decomposition.decomposer import Decomposer, LocalDecomposer, describe
from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.domain.logic import Logic, without
from medverdict.models.chat.client import Chat
from medverdict.models.protocols import Judge
from medverdict.telemetry import log_node
from medverdict.text.questions import to_statement


class Input(TypedDict):
    claim: str


class Output(TypedDict):
    decomposition: Decomposition


class State(TypedDict, total=False):
    claim: str
    subclaims: list[SubClaim]
    logic: Logic | None
    decomposition: Decomposition


def keep_whole(claim: str) -> Decomposition:
    """The claim as one verifiable part."""
    return Decomposition(subclaims=[describe("s1", to_statement(claim.strip()), [])], logic="s1")


def build_decomposition_graph(
    judge: Judge | None, splitting: Chat | None = None, classifying: Chat | None = None
) -> CompiledStateGraph[State, None, Input, Output]:
    decomposer: Decomposer = (
        ChatDecomposer(splitting, judge) if splitting and judge else LocalDecomposer(judge)
    )
    classifier: Classifier = ChatClassifier(classifying) if classifying else LocalClassifier()

    @log_node("decomposition")
    async def decompose(state: State) -> State:
        found = await decomposer.decompose(state["claim"])
        return {"subclaims": found.subclaims, "logic": found.logic}

    @log_node("decomposition")
    async def classify(state: State) -> State:
        parts = state["subclaims"]
        kinds = await classifier.classify([part.text for part in parts])
        return {
            "subclaims": [
                part.model_copy(update=found._asdict()) if part.kind == "verifiable" else part
                for part, found in zip(parts, kinds, strict=True)
            ]
        }

    @log_node("decomposition")
    async def filter(state: State) -> State:
        parts, logic = state["subclaims"], state["logic"]
        opinions = {part.id for part in parts if part.kind == "non_verifiable"}
        logic = None if logic is None else without(logic, opinions)
        return {"decomposition": Decomposition(subclaims=parts, logic=logic)}

    graph = StateGraph(State, input_schema=Input, output_schema=Output)
    graph.add_sequence([decompose, classify, filter])
    graph.add_edge(START, "decompose")
    return graph.compile()
