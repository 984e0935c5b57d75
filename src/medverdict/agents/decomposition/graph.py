"""decompose -> classify -> filter."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.models.protocols import Judge
from medverdict.telemetry import log_node
from medverdict.text.questions import to_statement


class State(TypedDict, total=False):
    claim: str
    decomposition: Decomposition


def keep_whole(claim: str) -> Decomposition:
    text = to_statement(claim.strip())
    return Decomposition(subclaims=[SubClaim(id="s1", text=text, search_query=text)], logic="s1")


def build_decomposition_graph(judge: Judge | None) -> Any:
    @log_node("decomposition")
    async def decompose(state: State) -> State:
        return {"decomposition": keep_whole(state["claim"])}

    return StateGraph(State).add_node(decompose).add_edge(START, "decompose").compile()
