import shutil
import sys

import pytest

from benchmarks.cluster import Cluster
from tests.doors.harness import ROOT, client_of, read_events

RUNS, STREAM, CHECK = "/api/v1/runs", "/api/v1/fact-check-stream", "/api/v1/fact-check"
CLAIM, WAITS = {"claim": "Aspirin works."}, {"claim": "This one waits."}
ARTICLE = {"article": "The first works.\nThe second waits.\nThe third is false."}


def scripted_cluster(folder, **variables):
    return Cluster(folder, [sys.executable, "-m", "tests.doors.scripted"], PYTHONPATH=ROOT, **variables)


def require_programs(*names):
    for name in names:
        if not shutil.which(name):
            pytest.skip(f"{name} is not on PATH.")


def connect(cluster, name):
    cluster.wait_for_service(name, "/health")
    return client_of(cluster.url(name))


def submit(client, body, **options):
    response = client.post(RUNS, json=body, **options)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def events_of(client, run_id, after=0, through="run.finished"):
    """The data of a run's events after an id, up to the first of a name."""
    events = []
    with client.stream("GET", f"{RUNS}/{run_id}/events", headers={"Last-Event-ID": str(after)}) as response:
        for event in read_events(response.iter_lines()):
            if "data" in event:
                events.append(event["data"])
                if event["event"] == through:
                    break
    return events


def result_of(client, run_id):
    return events_of(client, run_id)[-1]["result"]


def names(events):
    return [event["event"] for event in events]


def checked(home):
    """Each claim that a scripted pipeline has begun, as often as it has."""
    path = home / "checked"
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []
