"""`medverdict mcp`, through the SDK's own client."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from medverdict import Checker, Settings
from medverdict.store.base import RunQuery
from medverdict_app.mcp import build_server
from tests.doors.harness import ROOT
from tests.doors.scripted import ScriptedPipeline
from tests.sources.services import ESEARCH, NAMES, Response, Services


@pytest.fixture
async def checker(monkeypatch):
    monkeypatch.setattr("medverdict.checker.ClaimPipeline", ScriptedPipeline)
    async with Checker(offline=True) as checker:
        yield checker


@pytest.mark.models
async def test_the_command_on_real_models(medverdict_home):
    arguments = ["mcp", "--offline", "--library", str(ROOT / "examples" / "library.jsonl")]
    command = StdioServerParameters(
        command=sys.executable,
        args=["-c", "from medverdict_app.cli import main; main()", *arguments],
        env=dict(os.environ),
        cwd=medverdict_home,
    )
    steps = []

    async def note(progress, total, message):
        steps.append(message)

    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        claim = await client.call_tool(
            "check_claim", {"claim": "Antibiotics cure the common cold."}, progress_callback=note
        )
        article = await client.call_tool("check_article", {"article": "Hello! Exercise reduces knee pain."})
        found = await client.call_tool("search", {"query": "lasmiditan"})
    assert [tool.name for tool in tools if tool.output_schema] == ["check_claim", "check_article", "search"]
    result = claim.structured_content
    quote = result["subclaims"][0]["evidence"][0]
    assert (result["verdict"]["label"], quote["stance"]) == ("refuted", "refutes")
    assert result["documents"][quote["document"]]["title"] == "Summary: antibiotics for the common cold"
    assert "subclaim.judged" in steps
    assert (article.structured_content["score"], article.structured_content["counts"]["claims"]) == (1, 1)
    best = found.structured_content["studies"][0]
    assert (best["id"], best["design"]) == ("summary:30446595", "randomized_trial")
    assert any("relieved migraine pain" in passage for passage in best["passages"])


@pytest.mark.models
async def test_a_search_that_could_not_be_made_is_an_error(medverdict_home):
    services = Services()
    services.on(ESEARCH, Response(status=500))
    sources = services.source_settings(**{name: {"enabled": False} for name in NAMES if name != "pubmed"})
    try:
        async with (
            Checker(Settings(home=medverdict_home, sources=sources)) as checker,
            Client(build_server(checker)) as client,
        ):
            reply = await client.call_tool("search", {"query": "zinc colds"})
    finally:
        services.stop()
    assert reply.is_error
    assert reply.content[0].text.startswith("Could not search")


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("check_claim", {"claim": " "}, "The claim is empty"),
        ("check_claim", {"claim": "It works.", "evidence": []}, "The evidence is empty"),
        ("check_claim", {"claim": "It works.", "published_before": "2020"}, "YYYY-MM-DD"),
        ("check_claim", {"claim": "It raises."}, "Could not check, which is no verdict"),
        ("check_article", {}, "exactly one of `article` and `url`"),
        ("check_article", {"url": "file:///notes.txt"}, "http:// or https://"),
        ("search", {"query": ""}, "The query is empty"),
    ],
)
async def test_an_error_names_its_cause_and_holds_no_verdict(checker, tool, arguments, message):
    async with Client(build_server(checker)) as client:
        reply = await client.call_tool(tool, arguments)
    assert reply.is_error
    assert message in reply.content[0].text
    assert (reply.structured_content or {}).get("verdict") is None


async def test_a_client_that_gives_up_cancels_the_run(checker, medverdict_home):
    (medverdict_home / "hold").touch()
    started = asyncio.Event()

    async def note(*_):
        started.set()

    async with Client(build_server(checker)) as client:
        call = asyncio.create_task(
            client.call_tool("check_claim", {"claim": "It waits."}, progress_callback=note)
        )
        await started.wait()
        call.cancel()
        (run,) = (await checker.runs.history(RunQuery())).runs
        assert (await checker.runs.wait(run.id)).status == "cancelled"
