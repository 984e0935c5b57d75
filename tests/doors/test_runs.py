import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from medverdict import BadInputError, Checker, MedVerdictError
from medverdict.domain.errors import StoreError
from medverdict.domain.requests import CheckRequest
from medverdict.runs.errors import QueueFullError, RunNotFoundError
from medverdict.store.base import RunQuery
from medverdict.store.sqlite import SqliteStore
from tests.doors.harness import until

pytestmark = pytest.mark.usefixtures("scripted")
EVENTS = ["run.started", "claim.decomposed", "subclaim.judged", "run.finished"]
WAITS = CheckRequest(claim="This one waits.")


async def start_held(checker):
    run = await checker.runs.submit(WAITS)
    await checker.runs.events_after(run.id, 1)
    return run.id


async def test_events_are_numbered_and_another_process_replays_them(store_settings):
    async with Checker(**store_settings) as checker, Checker(**store_settings) as other:
        events = [event async for event in checker.astream("Aspirin works.")]
        run_id = events[0].run_id
        assert [(event.id, event.event, event.run_id) for event in events] == [
            (number, name, run_id) for number, name in enumerate(EVENTS, 1)
        ]
        assert await other.runs.get(run_id) == events[-1].result
        assert [event async for event in other.runs.follow(run_id)] == events
        assert [event async for event in other.runs.follow(run_id, 4)] == []
        assert [log.node_name for log in await other.runs.logs(run_id)] == ["decompose", "aggregate"]


def test_one_checker_serves_threads_and_loops(store_settings):
    async def from_a_loop():
        return [await checker.acheck("Async."), checker.check("Blocking, as in a notebook.")]

    with Checker(**store_settings) as checker, ThreadPoolExecutor(4) as threads:
        results = list(threads.map(checker.check, ["Takes 20 ms."] * 4))
        results += asyncio.run(from_a_loop()) + asyncio.run(from_a_loop())
        assert [event.event for event in checker.stream("Streamed.")] == EVENTS
    assert len({result.id for result in results if result.verdict.label == "supported"}) == 8
    checker.close()
    with pytest.raises(MedVerdictError, match="closed"):
        checker.check("Too late.")


async def test_bad_input_makes_no_run():
    async with Checker() as checker:
        for claim in ("", "In French."):
            with pytest.raises(BadInputError):
                await checker.acheck(claim)
        assert (await checker.runs.history(RunQuery())).total == 0


async def test_work_and_the_queue_are_bounded(hold):
    async with Checker(runs={"max_concurrent": 2, "max_queued": 3}) as checker:
        runs = await asyncio.gather(*(checker.runs.submit(WAITS) for _ in range(6)), return_exceptions=True)
        assert isinstance(runs.pop(), QueueFullError)
        assert (await checker.runs.get(runs[-1].id)).status == "queued"
        await checker.runs.events_after(runs[1].id, 1)
        hold.unlink()
        assert [(await checker.runs.wait(run.id)).status for run in runs] == ["completed"] * 5
        assert checker.pipeline.most_active == 2


async def test_cancelling_stops_the_work_and_frees_its_place(hold):
    async with Checker(runs={"max_concurrent": 1}) as checker:
        running, queued = await start_held(checker), (await checker.runs.submit(WAITS)).id
        for run_id in (queued, running):
            result = await checker.runs.cancel(run_id)
            assert (result.status, result.verdict) == ("cancelled", None)
        done = await checker.acheck("The next.")
        assert checker.pipeline.most_active == 1
        assert await checker.runs.cancel(done.id) == done


@pytest.mark.parametrize("action", ["cancel", "erase"])
async def test_another_process_can_end_a_run(store_settings, hold, action):
    async with Checker(**store_settings, runs={"lease": 1}) as checker, Checker(**store_settings) as other:
        run_id = await start_held(checker)
        await getattr(other.runs, action)(run_id)
        with contextlib.suppress(RunNotFoundError):
            assert (await checker.runs.wait(run_id)).verdict is None
        until(lambda: checker.pipeline.active == 0)
        assert (await other.runs.history(RunQuery())).total == (action == "cancel")


async def test_a_caller_that_gives_up_cancels_its_run(hold):
    async with Checker() as checker:
        call = asyncio.create_task(checker.acheck(WAITS.claim))
        await asyncio.to_thread(until, lambda: checker.pipeline.active)
        call.cancel()
        (run,) = (await checker.runs.history(RunQuery())).runs
        assert (await checker.runs.wait(run.id)).status == "cancelled"


async def test_a_run_that_outlasts_its_lease_keeps_it(hold):
    async with Checker(runs={"lease": 1}) as checker, Checker() as other:
        run_id = await start_held(checker)
        await asyncio.sleep(1.2)
        assert (await other.runs.get(run_id)).status == "running"
        hold.unlink()
        assert (await other.runs.wait(run_id)).status == "completed"


@pytest.mark.parametrize(("claim", "code"), [("It raises.", "internal_error"), (WAITS.claim, "timeout")])
def test_a_crash_or_a_hang_is_a_failure_not_a_verdict(hold, claim, code):
    with Checker(runs={"timeout": 0.2}) as checker:
        result = checker.check(claim)
    assert (result.status, result.verdict, result.error.code) == ("failed", None, code)
    assert "secret-key" not in result.model_dump_json()


async def test_closing_stores_unfinished_runs_as_failed(hold):
    async with Checker() as checker:
        run_id = await start_held(checker)
    async with Checker() as checker:
        assert (await checker.runs.get(run_id)).error.code == "interrupted"


async def test_telemetry_that_cannot_be_written_changes_no_verdict(monkeypatch):
    async def refuse(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(SqliteStore, "append", refuse)
    async with Checker() as checker:
        result = await checker.acheck("Aspirin works.")
    async with Checker() as checker:
        assert await checker.runs.get(result.id) == result
    assert (result.status, result.verdict.label) == ("completed", "supported")
