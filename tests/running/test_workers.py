"""Two services and two workers, on a real MongoDB and Redis. No two share a home, as on four machines."""

import json
import signal

import pymongo
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

from medverdict import Settings
from medverdict.runs.diagnosis import diagnose_broker
from tests.doors.harness import client_of, until
from tests.running.helpers import (
    ARTICLE,
    CHECK,
    CLAIM,
    RUNS,
    WAITS,
    checked,
    connect,
    events_of,
    names,
    require_programs,
    result_of,
    scripted_cluster,
    submit,
)

WORKERS, SERVICES = ("worker-1", "worker-2"), ("service-1", "service-2")
PASSWORD = "hunter2"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    require_programs("mongod", "redis-server")
    settings = {
        "MEDVERDICT_RUNS__LEASE": 4,
        "MEDVERDICT_RUNS__MAX_CONCURRENT": 1,
        "MEDVERDICT_RUNS__MAX_QUEUED": 3,
        "MEDVERDICT_SERVER__SHUTDOWN_GRACE": 0,
        "MEDVERDICT_LOG_LEVEL": "debug",
        "MEDVERDICT_LOG_FORMAT": "json",
    }
    with scripted_cluster(tmp_path_factory.mktemp("fleet"), **settings) as fleet:
        fleet.add_mongodb()
        fleet.add_redis(PASSWORD)
        fleet.variables["MONGO_URI"] += "/?serverSelectionTimeoutMS=1000"
        for name in SERVICES:
            fleet.add_service(name)
        with connect(fleet, "service-1") as client:
            until(lambda: client.get("/ready").json()["code"] == "no_worker")
        for name in WORKERS:
            fleet.add_command(name, "worker")
        yield fleet


@pytest.fixture
def clients(fleet):
    """Everything is up, and each worker holds back the claims that wait."""
    for name, process in list(fleet.processes.items()):
        if process.poll() is not None:
            fleet.start(name)
    for name in WORKERS:
        fleet.wait_for_worker(name)
        (home(fleet, name) / "hold").touch()
        (home(fleet, name) / "checked").unlink(missing_ok=True)
    for name in SERVICES:
        fleet.wait_for_service(name)
    with client_of(fleet.url("service-1")) as first, client_of(fleet.url("service-2")) as second:
        yield first, second
    let_go(fleet)


def home(fleet, name):
    return fleet.folder / f"{name}-home"


def let_go(fleet):
    for name in WORKERS:
        (home(fleet, name) / "hold").unlink(missing_ok=True)


def worker_of(fleet, claim):
    return until(lambda: next((name for name in WORKERS if claim in checked(home(fleet, name))), None))


def total(client, name, **labels):
    return sum(
        sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def test_any_service_streams_any_run_and_none_loads_a_model(fleet, clients):
    first, second = clients
    run_id = submit(first, CLAIM, headers={"Idempotency-Key": "one"})
    assert submit(second, CLAIM, headers={"Idempotency-Key": "one"}) == run_id
    events = events_of(second, run_id)
    assert names(events) == ["run.started", "claim.decomposed", "subclaim.judged", "run.finished"]
    assert events_of(first, run_id) == events
    until(lambda: total(second, "medverdict_node_seconds_count", node="aggregate") >= 1)
    assert total(second, "medverdict_runs_total", status="completed") >= 1
    assert not any((home(fleet, name) / file).exists() for name in SERVICES for file in ("loaded", "checked"))
    refused = first.post(RUNS, json={**CLAIM, "options": {"sources": ["nope"]}})
    assert (refused.status_code, "'nope'" in refused.text) == (422, True)


def test_the_shared_queue_is_bounded_and_cancelling_frees_a_worker(fleet, clients):
    first, second = clients
    running = [submit(client, WAITS) for client in clients]
    for run_id in running:
        events_of(first, run_id, through="run.started")
    queued = [submit(client, CLAIM) for client in (first, second, first)]
    full = second.post(RUNS, json=CLAIM)
    assert (full.status_code, full.headers["retry-after"]) == (429, "5")
    assert total(first, "medverdict_runs_queued") == 3
    assert second.post(f"{RUNS}/{running[0]}/cancel").json()["status"] == "cancelled"
    assert [result_of(first, run_id)["status"] for run_id in queued] == ["completed"] * 3
    assert first.delete(f"{RUNS}/{running[1]}").status_code == 204


def test_a_batch_is_spread_over_workers_only_if_they_have_its_settings(fleet, clients):
    (fleet.folder / "rows.txt").write_text("".join(f"Row {n} waits.\n" for n in range(4)))
    fleet.add_command("batch", "batch", "rows.txt", "--out", "spread.jsonl")
    until(lambda: all(checked(home(fleet, name)) for name in WORKERS))
    let_go(fleet)
    assert fleet.processes["batch"].wait(60) == 0
    lines = (fleet.folder / "spread.jsonl").read_text().splitlines()
    assert [json.loads(line)["claim"] for line in lines] == [f"Row {n} waits." for n in range(4)]
    assert not any((home(fleet, "batch") / file).exists() for file in ("loaded", "checked"))

    fleet.add_command(
        "batch", "batch", "rows.txt", "--out", "own.jsonl", MEDVERDICT_RETRIEVAL__MAX_RESULTS_PER_QUERY=3
    )
    assert fleet.processes.pop("batch").wait(60) == 0
    assert (len(checked(home(fleet, "batch"))), "done in this process" in fleet.log("batch")) == (4, True)


def test_a_service_and_a_worker_are_killed_in_mid_run(fleet, clients):
    first, second = clients
    run_id = submit(first, ARTICLE)
    seen = events_of(first, run_id, through="claim.judged")
    worker = worker_of(fleet, "The second waits.")
    fleet.stop("service-1")
    fleet.stop(worker)
    let_go(fleet)
    rest = events_of(second, run_id, after=seen[-1]["id"])
    assert (names(rest)[:2], rest[0]["attempt"]) == (["run.restarted", "run.started"], 2)
    assert events_of(second, run_id) == seen + rest
    assert [claim["status"] for claim in rest[-1]["result"]["claims"]] == ["completed"] * 3
    (survivor,) = set(WORKERS) - {worker}
    assert checked(home(fleet, survivor)) == ["The second waits.", "The third is false."]


def test_runs_outlast_mongodb_and_redis(fleet, clients):
    first, second = clients
    running = [submit(first, {"claim": f"Number {n} waits."}) for n in range(2)]
    for run_id in running:
        events_of(second, run_id, through="claim.decomposed")
    queued = submit(first, CLAIM)
    with redis.Redis.from_url(fleet.variables["MEDVERDICT_RUNS__BROKER_URL"]) as broker:
        messages = [
            message for key in broker.scan_iter(_type="list") for message in broker.lrange(key, 0, -1)
        ]
        # Acknowledged late. A worker that was killed earlier may have left one more.
        assert broker.hlen("unacked") >= 2
        assert messages
        assert b"Aspirin" not in b"".join(messages)
    fleet.stop("redis")
    accepted_without_redis = submit(second, CLAIM)
    fleet.stop("mongodb")
    let_go(fleet)
    refused = first.post(CHECK, json=CLAIM)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
    until(lambda: all("not saved yet" in fleet.log(name) for name in WORKERS))
    fleet.start("redis")
    fleet.start("mongodb")
    fleet.wait_for_service("service-2")
    for run_id in (*running, queued, accepted_without_redis):
        events = events_of(second, run_id)
        assert ("run.restarted" in names(events), events[-1]["result"]["status"]) == (False, "completed")


def test_a_stopped_worker_hands_its_run_on(fleet, clients):
    run_id = submit(clients[0], {"claim": "The last one waits."})
    assert fleet.stop(worker_of(fleet, "The last one waits."), signal.SIGTERM) == 0
    let_go(fleet)
    assert result_of(clients[1], run_id)["status"] == "completed"
    with pymongo.MongoClient(fleet.variables["MONGO_URI"]) as client:
        assert client.medverdict.run_logs.find_one({"run_id": run_id})["crashes"] == 0
    for name in (*WORKERS, *SERVICES):
        assert PASSWORD not in fleet.log(name)
        assert all("message" in json.loads(line) for line in fleet.log(name).splitlines())


def test_doctor_counts_the_workers_and_names_a_refused_password(fleet, clients):
    url = fleet.variables["MEDVERDICT_RUNS__BROKER_URL"]

    def diagnosis(url):
        settings = Settings(mongo_uri=fleet.variables["MONGO_URI"], runs={"broker_url": url})
        return diagnose_broker(settings)

    until(lambda: "Workers ready: 2" in diagnosis(url).detail)
    refused = diagnosis(url.replace(PASSWORD, "wrong"))
    assert (refused.status, "password" in refused.detail) == ("failed", True)
