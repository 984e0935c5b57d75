"""One suite for both stores, then what is each one's own."""

import asyncio
import contextlib
import json
import sqlite3
import traceback
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import bson
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from pydantic import SecretStr

from medverdict import Document, MedVerdictError
from medverdict.domain.errors import StoreError
from medverdict.domain.events import RunStarted, SubClaimJudged
from medverdict.domain.requests import CheckRequest
from medverdict.runs.archive import Archive
from medverdict.settings import load_settings
from medverdict.store import open_store
from medverdict.store.base import LogRecord, RunQuery, RunRecord
from medverdict.store.bson_codec import from_bson, to_bson
from medverdict.store.outputs import loggable
from tests.doors.harness import free_port
from tests.doors.scripted import DOI, make_result

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


def opened(**fields):
    return contextlib.aclosing(open_store(load_settings(**fields)))


@pytest.fixture
async def store(store_settings):
    async with opened(**store_settings) as store:
        yield store


async def create(store, run_id, claim="A claim.", minute=0, evidence=None, **fields):
    when = NOON + timedelta(minutes=minute)
    record = RunRecord(id=run_id, claim=claim, timestamp=when, lease_until=when, **{"worker": "w", **fields})
    assert await store.create(record, CheckRequest(claim=claim, evidence=evidence))
    return record


async def record_of(store, run_id):
    return (await store.records([run_id])).get(run_id)


async def result_of(store, run_id):
    return (await store.results([run_id])).get(run_id)


def log(run_id, sequence, output=None):
    fields = {"node_name": "judge", "stage": "veracity", "timestamp": NOON, "duration_ms": 2}
    return LogRecord(run_id=run_id, sequence=sequence, output=output, **fields)


def started(run_id, event_id=1):
    return RunStarted(id=event_id, run_id=run_id, claim="A claim.")


async def test_a_run_from_submission_to_result(store):
    record = await create(store, "r", owner="someone")
    assert (await record_of(store, "r"), await result_of(store, "r")) == (record, None)
    events, logs = [started("r"), started("r", 2)], [log("r", 1, {"a.b": {"$c\x00": [1]}})]
    for _ in range(2):  # a write is repeated when its answer is lost
        assert await store.append("r", 1, events, logs)
    assert (await record_of(store, "r")).status == "running"
    result = make_result(run_id="r", passage="50 μg\x00 of 𝛼")
    result.documents[DOI].year = 10**30
    assert await store.finish(result, 1, 3)
    assert await result_of(store, "r") == result
    assert (await store.events("r"), await store.events("r", after=1)) == (events, events[1:])
    assert await store.logs("r") == logs
    record = await record_of(store, "r")
    assert (record.status, record.verdict, record.confidence, record.last_event_id) == (
        "completed",
        "supported",
        0.9,
        3,
    )


async def test_a_run_ends_once_and_an_older_attempt_is_refused(store):
    await create(store, "r", attempt=2)
    assert not await store.append("r", 1, [started("r")], [])
    assert not await store.finish(make_result(run_id="r"), 1, 2)
    ends = await asyncio.gather(*(store.finish(make_result(f"Try {n}", "r"), 2, 2) for n in range(5)))
    assert sum(ends) == 1
    assert (await result_of(store, "r")).claim == f"Try {ends.index(True)}"
    assert not await store.append("r", 2, [started("r")], [])
    assert await store.events("r") == []


async def test_history_is_paged_and_filtered(store):
    for minute, claim in enumerate(["Ärztin (a.*) 100%", "A false one.", "Third"]):
        await create(store, f"r{minute}", claim, minute)
    await store.finish(make_result("false", "r1"), 1, 1)

    async def found(**query):
        page = await store.history(RunQuery(**query))
        return [run.id for run in page.runs], page.total

    assert await found() == (["r2", "r1", "r0"], 3)
    assert await found(limit=1, offset=1) == (["r1"], 3)
    assert await found(status="queued") == (["r2", "r0"], 2)
    assert await found(label="refuted") == (["r1"], 1)
    assert await found(q="äRZ") == await found(q=".*") == await found(q="%") == (["r0"], 1)


async def test_leases(store):
    for run_id in ("renewed", "left", "done"):
        await create(store, run_id)
    await store.finish(make_result(run_id="done"), 1, 1)
    later = NOON + timedelta(hours=1)
    assert await store.renew("w", ["renewed", "done"], later) == {"renewed"}
    assert await store.renew("another", ["left"], later) == set()

    async def stranded(dead=(), born_before=NOON):
        return {run.id for run in await store.stranded(NOON + timedelta(minutes=1), dead, born_before)}

    await create(store, "waiting", worker=None, queue="q")
    assert await stranded() == {"left"}
    assert await stranded(dead=["w"]) == {"left", "renewed"}
    assert await stranded(born_before=later) == {"left", "renewed", "waiting"}


async def test_one_of_many_takes_a_waiting_run_and_a_renewal_beats_a_takeover(store):
    await create(store, "later", minute=1, worker=None, queue="q")
    first = await create(store, "first", worker=None, queue="q")
    assert not await store.create(first, CheckRequest(claim="Another."))
    assert [run.id for run in await store.waiting("q", 5)] == ["first", "later"]
    taken = await asyncio.gather(*(store.reassign(first, {"worker": f"w{n}"}) for n in range(5)))
    assert sum(taken) == await store.count(worker=None) == 1
    as_read = await record_of(store, "first")
    await store.renew(as_read.worker, ["first"], NOON + timedelta(hours=1))
    assert not await store.reassign(as_read, {"worker": None})
    assert (await store.request("first")).claim == "A claim."


async def test_erasing_takes_children_events_and_logs(store):
    for run_id, parent in (("r", None), ("child", "r"), ("other", None)):
        await create(store, run_id, parent_id=parent)
        await store.append(run_id, 1, [started(run_id)], [log(run_id, 1)])
    await store.erase("r")
    for run_id in ("r", "child"):
        assert (await record_of(store, run_id), await store.events(run_id), await store.logs(run_id)) == (
            None,
            [],
            [],
        )
    assert len(await store.logs("other")) == 1
    assert not await store.append("r", 1, [started("r")], [])


async def test_more_than_a_mongodb_document_holds_is_stored_whole(store):
    result = make_result(run_id="r", passage="long " * 1_700_000)
    event = SubClaimJudged(id=1, run_id="r", subclaim=result.subclaims[0])
    entry = log("r", 1, loggable({"result": result}))
    await create(store, "r", evidence="long " * 3_400_000)
    await store.append("r", 1, [event], [entry])
    await store.finish(result, 1, 2)
    assert (await result_of(store, "r"), await store.events("r"), await store.logs("r")) == (
        result,
        [event],
        [entry],
    )


async def test_a_run_of_a_newer_format_is_refused(store):
    await create(store, "r", schema_version=2)
    with pytest.raises(StoreError, match=r"format 2.*Upgrade"):
        await Archive(store).find("r")


async def test_a_newer_or_damaged_sqlite_file_is_refused_and_left_alone(medverdict_home):
    path = medverdict_home / "runs.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    for content, message in (
        (path.read_bytes(), r"format 2.*Upgrade"),
        (b"not a database " * 9, "Mend or move"),
    ):
        path.write_bytes(content)
        async with opened() as store:
            with pytest.raises(StoreError, match=message):
                await store.ping()
        assert path.read_bytes() == content


async def test_many_may_open_a_new_sqlite_store_at_once():
    async def use(number):
        async with opened() as store:
            await create(store, f"r{number}")

    await asyncio.gather(*map(use, range(8)))
    async with opened() as store:
        assert (await store.history(RunQuery())).total == 8


async def test_mongodb_collections_can_be_queried_and_erased(mongo, mongo_uri):
    async with opened(mongo_uri=mongo_uri, mongo_db_name=mongo.name) as store:
        await create(store, "r", evidence="long " * 500_000)
        await store.append("r", 1, [started("r")], [log("r", 1, {"hits": 3})])
        await store.finish(make_result(run_id="r"), 1, 2)
        run = mongo.run_logs.find_one({"result.subclaims.evidence.stance": "supports"})
        fields = "run_id claim status verdict confidence timestamp duration_seconds parent_id attempt owner"
        assert {*fields.split(), "schema_version"} <= run.keys()
        assert mongo.node_logs.find_one({"output.hits": 3})["timestamp"] == NOON
        assert [event["event"] for event in mongo.events.find().sort("id")] == ["run.started", "run.finished"]
        assert all(len(mongo[name].index_information()) > 1 for name in ("run_logs", "node_logs", "events"))
        await store.erase("r")
    assert [name for name in mongo.list_collection_names() if mongo[name].find_one()] == ["meta"]


async def test_a_newer_mongodb_database_is_refused(mongo, mongo_uri):
    mongo.meta.insert_one({"_id": "format", "version": 2})
    async with opened(mongo_uri=mongo_uri, mongo_db_name=mongo.name) as store:
        with pytest.raises(StoreError, match=r"format 2.*Upgrade"):
            await store.ping()
    assert mongo.list_collection_names() == ["meta"]


@pytest.mark.parametrize("password", ["hunter2", "a@hunter2", "a/hunter2", "a?hunter2", "%hunter2"])
@pytest.mark.parametrize("scheme", ["mongodb://", ""])
async def test_no_error_shows_the_password(scheme, password, caplog, recwarn):
    uri = f"{scheme}me:{password}@127.0.0.1:{free_port()}/?serverSelectionTimeoutMS=20"
    async with opened(mongo_uri=uri) as store:
        with pytest.raises(MedVerdictError, match="MONGO_URI") as caught:
            await store.ping()
    shown = traceback.format_exception(caught.value) + [str(warning.message) for warning in recwarn]
    assert "hunter2" not in "".join(shown) + caplog.text


def test_outputs_become_plain_data():
    @dataclass
    class Scored:
        scores: np.ndarray
        key: SecretStr

    loop = []
    loop.append(loop)
    output = {
        1: Scored(np.array([0.5, np.nan], dtype=np.float32), SecretStr("hunter2")),
        "numbers": (np.int64(3), np.bool_(True), 10**30, 10**5000),
        "message": AIMessage("Hello \ud800"),
        "loop": loop,
    }
    safe = loggable(output)
    assert safe["1"] == {"scores": [0.5, "nan"], "key": "[SecretStr]"}
    assert safe["numbers"] == [3, True, str(10**30), "[cut: integer of 16610 bits]"]
    assert safe["message"]["content"] == "Hello ?"
    assert from_bson(bson.decode(bson.encode(to_bson(safe)))) == json.loads(json.dumps(safe, allow_nan=False))


def test_bulk_is_cut_visibly_but_never_a_quote():
    quote = make_result(passage="q" * 5000).subclaims[0].evidence[0]
    documents = [Document(id=str(n), text="x" * 9000) for n in range(400)]
    safe = loggable(
        {"documents": documents, "text": "t" * 600, "evidence": [quote] * 30, "v": np.zeros((9, 384))}
    )
    assert safe["documents"][0]["text"] == "[cut: 9000 characters]"
    assert safe["documents"][20:] == ["[cut: 380 more items]"]
    assert safe["text"].endswith("t[cut: 100 more characters]")
    assert safe["v"] == "[cut: array of shape (9, 384)]"
    assert [item["quote"] for item in safe["evidence"]] == [quote.quote] * 30


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.text("%.$\x002E4aé"), st.lists(st.dictionaries(st.text(), st.text(), max_size=2), max_size=2)
    )
)
def test_any_key_survives_bson(data):
    stored = bson.encode(to_bson(data), check_keys=True)
    assert from_bson(bson.decode(stored)) == data
