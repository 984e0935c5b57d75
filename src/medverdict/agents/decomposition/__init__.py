"""Splits a claim into parts that stand alone, and sets aside those that can't be checked."""

from medverdict.agents.decomposition.graph import build_decomposition_graph, keep_whole

__all__ = ["build_decomposition_graph", "keep_whole"]
