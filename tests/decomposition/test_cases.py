"""Model-labelled claims, each with its right parts, logic and kinds."""

import json
from pathlib import Path

import pytest

from medverdict.agents.decomposition import build_decomposition_graph

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]
GRAPH = build_decomposition_graph(None)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}: {case['claim'][:50]}")
async def test_case(case):
    found = (await GRAPH.ainvoke({"claim": case["claim"]}))["decomposition"]
    assert [part.text for part in found.subclaims] == case["parts"]
    assert found.logic == case["logic"]
    assert [part.kind for part in found.subclaims] == case["kinds"]
    assert all(part.note for part in found.subclaims if part.kind != "verifiable")
