"""The search plan: which sources are asked what, and how their answers become one list of studies."""

from medverdict.agents.retrieval.search.graph import build_search_graph

__all__ = ["build_search_graph"]
