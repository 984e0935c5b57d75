"""The real graphs under the run layer."""

import asyncio
from collections import Counter

import pytest

from medverdict import Checker
from medverdict.domain.run_requests import parse_run_request
from medverdict.models import runtime
from medverdict.runs.loop import on_process_loop
from tests.articles.conftest import judge  # noqa: F401
from tests.doors.harness import ROOT, until

THREE_PARTS = "Tavorex reduces pain. Tavorex reduces nausea. Tavorex reduces fever."
EVIDENCE = [f"In a randomized trial, tavorex reduced {outcome}." for outcome in ("pain", "nausea", "fever")]


@pytest.mark.parametrize("subject", ["claim", "article"])
async def test_a_run_that_starts_over_has_each_result_once(judge, monkeypatch, subject):  # noqa: F811
    answer, stalled = judge.judge, []

    async def stall_on_fever(pairs):
        if any("fever" in claim and "trial" in premise for premise, claim in pairs):
            stalled.append(pairs)
            await asyncio.Event().wait()
        return await answer(pairs)

    async with Checker(offline=True) as first:
        with monkeypatch.context() as patched:
            patched.setattr(judge, "judge", stall_on_fever)
            await first.runs.serve()
            run = await first.runs.submit(parse_run_request({subject: THREE_PARTS, "evidence": EVIDENCE}))
            async for event in first.runs.follow(run.id):
                if event.event.endswith("claim.judged"):
                    break
            await asyncio.to_thread(until, lambda: stalled)
    async with Checker(offline=True) as second:
        await second.runs.serve()
        result = await second.runs.wait(run.id)
        children = await on_process_loop(second.runs.store.children)(run.id)
    parts = result.subclaims if subject == "claim" else [claim.subclaims[0] for claim in result.claims]
    assert [part.text for part in parts] == [f"{text.strip()}." for text in THREE_PARTS.split(".")[:3]]
    assert all(len({quote.document for quote in part.evidence}) == len(part.evidence) > 0 for part in parts)
    assert (result.status, len(children)) == ("completed", 3 * (subject == "article"))


@pytest.mark.models
async def test_eight_claims_at_once_on_a_cold_service_load_each_model_once(monkeypatch):
    loads, load = Counter(), runtime._load

    def counted(spec, loader):
        loads[spec] += 1
        return load(spec, loader)

    monkeypatch.setattr(runtime, "_LOADED", {})
    monkeypatch.setattr(runtime, "_load", counted)
    sample = ROOT / "examples" / "library.jsonl"
    async with Checker(offline=True, library=sample, runs={"max_concurrent": 8}) as checker:
        claims = ["Lasmiditan relieves migraine.", "Quinine reduces cramps."] * 4
        results = await asyncio.gather(*map(checker.acheck, claims))
    assert {result.status for result in results} == {"completed"}
    assert [result.verdict for result in results] == [result.verdict for result in results[:2]] * 4
    assert (len(loads) >= 3, set(loads.values())) == (True, {1})
