"""The doors on the real graph and models, over the sample library."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.langchain import wait_for_all_tracers
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langsmith import utils as langsmith_utils

from medverdict import Checker
from medverdict.settings.sources import SourceSettings, SourcesSettings
from tests.doors.harness import ROOT, read_events, serving

pytestmark = pytest.mark.models
LIBRARY = ROOT / "examples" / "library.jsonl"
TWO_PARTS = "Ibuprofen relieves tension headache and antibiotics cure the common cold."
CLAIM = "Velotrin lowers blood pressure."
TRIAL = "In a randomized trial, velotrin lowered blood pressure by 11 mm Hg compared with placebo."


@pytest.fixture
def broken_server():
    """A loopback server that refuses everything, and the paths that it was asked for."""
    asked = []

    class Refuse(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def only_pubmed(broken_server, monkeypatch):
    url, asked = broken_server
    for name, source in SourcesSettings():
        if isinstance(source, SourceSettings):
            monkeypatch.setenv(f"MEDVERDICT_SOURCES__{name.upper()}__BASE_URL", url)
            monkeypatch.setenv(f"MEDVERDICT_SOURCES__{name.upper()}__ENABLED", str(name == "pubmed"))
    monkeypatch.setenv("NCBI_API_KEY", "hunter2")
    return asked


def test_a_two_part_claim_streams_and_every_node_is_in_mongodb(mongo, mongo_uri):
    checker = Checker(offline=True, library=LIBRARY, mongo_uri=mongo_uri, mongo_db_name=mongo.name)
    with serving(checker) as client:
        with client.stream("POST", "/api/v1/fact-check-stream", json={"claim": TWO_PARTS}) as response:
            events = [event for event in read_events(response.iter_lines()) if "data" in event]
        unknown = client.post("/api/v1/runs", json={"claim": CLAIM, "options": {"sources": ["nope"]}})
    assert (unknown.status_code, "'nope'" in unknown.text) == (422, True)
    names = [event["event"] for event in events]
    assert (names[:2], names[-1]) == (["run.started", "claim.decomposed"], "run.finished")
    assert (names.count("evidence.selected"), names.count("subclaim.judged")) == (2, 2)
    result = events[-1]["data"]["result"]
    assert [part["verdict"]["label"] for part in result["subclaims"]] == ["supported", "refuted"]
    assert mongo.run_logs.find_one({"run_id": result["id"]})["verdict"] == "refuted"
    logged = {(log["stage"], log["subclaim"]) for log in mongo.node_logs.find({"run_id": result["id"]})}
    branches = {(stage, part) for stage in ("retrieval", "veracity") for part in ("s1", "s2")}
    assert {("decomposition", None), ("aggregation", None), *branches} <= logged


def test_check_on_a_file_of_evidence(cli, tmp_path):
    (tmp_path / "trial.txt").write_text(TRIAL)
    ran = cli("check", CLAIM, "--evidence", tmp_path / "trial.txt")
    assert (ran.status, ran.out.splitlines()[1].split()[0]) == (0, "Supported")
    assert f"“{TRIAL}”" in ran.out


def test_stopping_after_retrieval_lists_the_papers(cli):
    ran = cli(
        "check", "Ibuprofen relieves tension headache.", "--library", LIBRARY, "--stop-after", "retrieval"
    )
    assert ran.status == 0
    assert "No verdict" in ran.out
    assert "1. Summary: ibuprofen for tension headache" in ran.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([CLAIM], "nothing to search"),
        ([CLAIM, "--library", "missing.jsonl"], "missing.jsonl"),
        (["Курение вызывает рак лёгких."], "English"),
    ],
)
def test_what_no_run_could_answer_is_bad_input(cli, tmp_path, arguments, message):
    ran = cli("check", *arguments)
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_a_batch_with_no_source_ends_once(cli, tmp_path):
    (tmp_path / "claims.txt").write_text(f"{CLAIM}\n{TWO_PARTS}\n")
    ran = cli("batch", tmp_path / "claims.txt", "--out", tmp_path / "out.jsonl")
    assert (ran.status, ran.err.count("nothing to search")) == (2, 1)
    assert not list(tmp_path.glob("out*"))


def test_a_failing_source_is_no_verdict_and_shows_no_key(cli, only_pubmed, monkeypatch):
    monkeypatch.setenv("MEDVERDICT_OFFLINE", "false")
    monkeypatch.setenv("MEDVERDICT_LOG_LEVEL", "debug")
    ran = cli("check", CLAIM, "--json")
    result = json.loads(ran.out)
    assert (ran.status, result["status"], result["verdict"]) == (3, "failed", None)
    assert only_pubmed
    assert "hunter2" not in ran.out + ran.err + cli("runs", "logs", result["id"], "--json").out


def test_doctor_names_what_is_unusable_and_offline_contacts_nothing(cli, only_pubmed, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDVERDICT_OFFLINE", "false")
    ran = cli("doctor", "--offline", "--library", LIBRARY)
    assert (ran.status, only_pubmed) == (0, [])
    assert "ok      library" in ran.out

    monkeypatch.setenv("MEDVERDICT_EVALUATION__VERACITY_MODEL_NAME", str(tmp_path))
    ran = cli("doctor", "--json", "--library", tmp_path / "missing")
    failed = {item["name"] for item in json.loads(ran.out) if item["status"] == "failed"}
    assert (ran.status, failed) == (3, {"library", "source pubmed", "model judge"})


def test_offline_turns_tracing_off(broken_server, monkeypatch, request):
    url, asked = broken_server
    for name, value in (("TRACING", "true"), ("ENDPOINT", url), ("API_KEY", "key")):
        monkeypatch.setenv(f"LANGSMITH_{name}", value)
    langsmith_utils.get_env_var.cache_clear()
    request.addfinalizer(langsmith_utils.get_env_var.cache_clear)
    assert langsmith_utils.tracing_is_enabled()
    with Checker(offline=True) as checker:
        assert checker.check(CLAIM, TRIAL).verdict.label == "supported"
    wait_for_all_tracers()
    assert asked == []


async def test_a_caller_inside_its_own_chain_does_not_adopt_the_graph():
    collector = RunCollectorCallbackHandler()
    async with Checker(offline=True) as checker:

        async def step(claim):
            return await checker.acheck(claim, TRIAL)

        result = await RunnableLambda(step).ainvoke(CLAIM, {"callbacks": [collector]})
    assert result.verdict.label == "supported"
    assert [run.child_runs for run in collector.traced_runs] == [[]]
