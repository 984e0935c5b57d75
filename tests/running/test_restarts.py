"""A service with no broker, as a process that is killed and stopped."""

import signal

from medverdict import Checker
from medverdict.runs.loop import wait_for
from medverdict.store.base import RunQuery
from tests.doors.harness import read_events, until
from tests.running.helpers import (
    ARTICLE,
    RUNS,
    STREAM,
    WAITS,
    checked,
    connect,
    events_of,
    names,
    result_of,
    submit,
)

# Longer than any test, so a restart is never explained by a lease that ran out.
LONG_LEASE = {"MEDVERDICT_RUNS__LEASE": 3600}


def test_after_a_kill_every_run_starts_over_unasked(cluster, medverdict_home, hold, store_settings):
    store = {name.upper(): value for name, value in store_settings.items()}
    cluster.add_service("service", MEDVERDICT_RUNS__MAX_CONCURRENT=2, **LONG_LEASE, **store)
    with connect(cluster, "service") as client:
        claim, article = submit(client, WAITS), submit(client, ARTICLE)
        queued = submit(client, {"claim": "A queued one.", "evidence": "It is read back."})
        seen = events_of(client, claim, through="claim.decomposed")
        until(lambda: "The second waits." in checked(medverdict_home))
        first = events_of(client, article, through="claim.judged")[-1]["claim"]
    cluster.stop("service")
    hold.unlink()
    cluster.start("service")
    until(lambda: {"A queued one.", "The third is false."} <= set(checked(medverdict_home)))

    with connect(cluster, "service") as client:
        rest = events_of(client, claim, after=seen[-1]["id"])
        assert names(rest) == [
            "run.restarted",
            "run.started",
            "claim.decomposed",
            "subclaim.judged",
            "run.finished",
        ]
        assert (rest[0]["attempt"], rest[-1]["result"]["status"]) == (2, "completed")
        assert events_of(client, claim) == seen + rest
        assert [log["attempt"] for log in client.get(f"{RUNS}/{claim}/logs").json()] == [1, 2, 2]
        assert result_of(client, queued)["subclaims"][0]["evidence"][0]["quote"] == "It is read back."

        claims = result_of(client, article)["claims"]
        assert (claims[0], checked(medverdict_home).count("The first works.")) == (first, 1)
        children = client.get(RUNS, params={"parent_id": article}).json()["runs"]
        assert {run["id"]: run["status"] for run in children} == {
            claim["id"]: "completed" for claim in claims
        }


def test_stopping_the_service_with_streams_open_loses_and_fails_nothing(cluster, medverdict_home, hold):
    server = {"MEDVERDICT_SERVER__HEARTBEAT": 0.05, "MEDVERDICT_SERVER__SHUTDOWN_GRACE": 2.5}
    runs = {"MEDVERDICT_RUNS__MAX_CONCURRENT": 2, "MEDVERDICT_RUNS__MAX_ATTEMPTS": 1, **LONG_LEASE}
    cluster.add_service("service", **server, **runs)
    with (
        connect(cluster, "service") as client,
        client.stream("POST", STREAM, json=WAITS) as held,
        client.stream("POST", STREAM, json={"claim": "Takes 1000 ms and then waits."}) as second,
    ):
        queued = submit(client, {"claim": "A queued one."})
        events = read_events(held.iter_lines())
        first = next(event for event in events if "data" in event)["data"]
        assert any("" in event for event in events)  # a heartbeat
        cluster.stop("service", signal.SIGTERM)
        assert "run.finished" not in [event.get("event") for event in events]
        assert "run.finished" not in second.read().decode()
    assert "Traceback" not in cluster.log("service")
    with Checker() as reader:
        assert wait_for(reader.runs.history(RunQuery(status="queued"))).total == 3

    hold.unlink()
    cluster.start("service")
    with connect(cluster, "service") as client:
        rest = events_of(client, first["run_id"], after=first["id"])
        assert ("run.restarted" in names(rest), rest[-1]["result"]["status"]) == (True, "completed")
        assert (
            names(events_of(client, queued))[0] == "run.started"
        )  # it never began, so it does not start over
        with client.stream("POST", STREAM, json={"claim": "Takes 300 ms."}) as brief:
            cluster.processes["service"].send_signal(signal.SIGTERM)
            assert '"status":"completed"' in brief.read().decode()


def test_a_run_that_kills_its_process_is_given_up_and_takes_no_other_with_it(cluster, medverdict_home, hold):
    cluster.add_service("service", MEDVERDICT_RUNS__MAX_ATTEMPTS=3, **LONG_LEASE)
    with connect(cluster, "service") as client:
        poison = submit(client, {"claim": "It waits 300 ms and kills."})
        innocent = submit(client, {"claim": "It waits and takes 1200 ms."})
        events_of(client, innocent, through="claim.decomposed")
    hold.unlink()
    for _ in range(3):
        assert cluster.processes["service"].wait(60) == 9
        cluster.start("service")
    with connect(cluster, "service") as client:
        assert result_of(client, poison)["error"]["code"] == "given_up"
        assert result_of(client, innocent)["status"] == "completed"
    assert checked(medverdict_home).count("It waits 300 ms and kills.") == 3


def test_a_killed_command_leaves_no_run_running(cluster, medverdict_home, hold):
    cluster.add_command("check", "check", WAITS["claim"], **LONG_LEASE)
    until(lambda: checked(medverdict_home))
    cluster.stop("check")
    with Checker() as reader:
        (run,) = wait_for(reader.runs.history(RunQuery())).runs
        assert wait_for(reader.runs.get(run.id)).error.code == "interrupted"
