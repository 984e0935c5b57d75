"""Who takes up a stranded run, and when none may. Each checker here stands for a process."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from medverdict import Checker
from medverdict.domain.requests import CheckRequest
from medverdict.runs.errors import RunNotFoundError
from medverdict.runs.loop import on_process_loop
from medverdict.store.base import RunQuery
from tests.doors.harness import until
from tests.running.helpers import checked

pytestmark = pytest.mark.usefixtures("scripted")
WAITS = CheckRequest(claim="This one waits.")


async def left_by_a_service(**settings):
    async with Checker(**settings) as service:
        await service.runs.serve()
        run_id = (await service.runs.submit(WAITS)).id
        await service.runs.events_after(run_id, 1)
    return run_id


@on_process_loop
async def one_round(checker):
    await checker.runs.recovery.settle_all(restart=True)
    await checker.runs.recovery.adopt_waiting()


@on_process_loop
async def age(checker, run_id, **changes):
    store = checker.runs.store
    while not await store.reassign((await store.records([run_id]))[run_id], changes):
        pass


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


async def test_a_command_or_a_program_never_takes_up_a_services_run(hold, medverdict_home):
    run_id = await left_by_a_service()
    hold.unlink()
    async with Checker() as other:
        await age(other, run_id, lease_until=ago(hours=1), worker="a dead one")
        await other.acheck("Its own.")
        await other.runs.history(RunQuery())
        assert (await other.runs.get(run_id)).status == "queued"
    assert checked(medverdict_home) == [WAITS.claim, "Its own."]


async def test_an_offline_run_waits_for_an_offline_service(hold, store_settings):
    run_id = await left_by_a_service(offline=True, **store_settings)
    hold.unlink()
    async with Checker(**store_settings) as online, Checker(offline=True, **store_settings) as offline:
        await age(online, run_id, lease_until=ago(hours=1))
        await one_round(online)
        assert (await online.runs.record(run_id)).worker is None
        await offline.runs.serve()
        assert (await online.runs.wait(run_id)).status == "completed"


async def test_a_service_with_other_settings_waits_its_turn_and_says_so(hold, caplog):
    run_id = await left_by_a_service()
    hold.unlink()
    async with Checker(retrieval={"max_results_per_query": 3}) as changed:
        await one_round(changed)
        assert (await changed.runs.record(run_id)).worker is None
        await age(changed, run_id, lease_until=ago(seconds=1))
        await one_round(changed)
        assert (await changed.runs.wait(run_id)).status == "completed"
    assert "accepted under other settings" in caplog.text


async def test_a_process_that_was_taken_for_dead_stops_and_its_clients_follow_on(hold, store_settings):
    async with Checker(**store_settings) as stalled, Checker(**store_settings) as other:
        stalled.runs.intake.serve()
        run_id = (await stalled.runs.submit(WAITS)).id
        await stalled.runs.events_after(run_id, 1)
        following = asyncio.create_task(_all(stalled.runs.follow(run_id)))
        while (await other.runs.record(run_id)).attempt == 1:
            await age(other, run_id, lease_until=ago(seconds=1))
            await one_round(other)
        await asyncio.to_thread(until, lambda: (stalled.pipeline.active, other.pipeline.active) == (0, 1))
        hold.unlink()
        events = await following
        assert events == await _all(other.runs.follow(run_id))
    assert [event.event for event in events].count("run.finished") == 1
    assert [event.id for event in events] == [1, 2, *range(1_000_001, 1_000_006)]


async def _all(events):
    return [event async for event in events]


async def test_a_run_that_nobody_takes_has_a_deadline_too(hold, store_settings):
    run_id = await left_by_a_service(**store_settings)
    async with Checker(**store_settings) as reader:
        await age(reader, run_id, timestamp=ago(days=2))
        result = await reader.runs.wait(run_id)
    assert (result.status, result.error.code) == ("failed", "timeout")
    assert "runs.max_age" in result.error.message


@pytest.mark.parametrize("days", [None, 7])
async def test_retention_erases_only_old_finished_runs(hold, store_settings, days):
    async with Checker(**store_settings, runs={"max_age": 1e9, "retention_days": days}) as service:
        old, unfinished = [(await service.runs.submit(WAITS)).id for _ in range(2)]
        for run_id in (old, unfinished):
            await age(service, run_id, timestamp=ago(days=8))
        await service.runs.cancel(old)
        recent = (await service.acheck("A recent one.")).id
        await on_process_loop(service.runs.recovery.erase_old)()
        kept = {run.id for run in (await service.runs.history(RunQuery())).runs}
        assert kept == {unfinished, recent} | (set() if days else {old})
        if days:
            with pytest.raises(RunNotFoundError):
                await service.runs.logs(old)
