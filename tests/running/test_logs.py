"""Logs and metrics."""

import json
import logging

import pytest

from medverdict.domain.events import SearchFinished
from medverdict.domain.results import Search
from medverdict.domain.usage import Usage
from medverdict.runs.metrics import Metrics
from medverdict.settings import Settings
from medverdict_app.logs import start_logging
from tests.doors.scripted import node_log

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture(autouse=True)
def usual_logging_afterwards():
    yield
    start_logging(Settings())


def test_json_lines_go_to_a_file_with_the_run_id_and_no_secret(cli, monkeypatch, tmp_path):
    log = tmp_path / "logs" / "medverdict.log"
    settings = {"LOG_FORMAT": "json", "LOG_LEVEL": "info", "LOG_FILE": log, "NCBI_API_KEY": "secret-key"}
    for name, value in settings.items():
        monkeypatch.setenv(f"MEDVERDICT_{name}", str(value))
    ran = cli("check", "It raises.", "--json")
    started, failed, ended = lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert {line["run_id"] for line in lines} == {json.loads(ran.out)["id"]}
    assert (started["level"], started["attempt"], ended["status"]) == ("info", 1, "failed")
    assert "KeyError: '***'" in failed["exception"]
    assert "Run started" not in ran.err


def test_text_lines_keep_to_the_level(cli, monkeypatch):
    assert "Run ended" not in cli("check", "It works.").err
    monkeypatch.setenv("MEDVERDICT_LOG_LEVEL", "info")
    ran = cli("check", "It works.", "--json")
    assert ran.err.count(f"INFO: Run ended. run_id={json.loads(ran.out)['id']} status=completed") == 1


@pytest.mark.parametrize("log_format", ["text", "json"])
@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"mongo_uri": "mongodb://me:hunter2%21@127.0.0.1"}, "Wrong password hunter2! for me"),
        ({"runs": {"broker_url": "redis://:hunter2@127.0.0.1"}}, "AUTH hunter2 for me"),
        ({"server": {"api_keys": ["me:hunter2"]}}, "GET /?x=hunter2 for me"),
        ({"tavily_api_key": 'hunter2"/+'}, 'hunter2"/+ and hunter2%22%2F%2B for me'),
        ({"llm": {"providers": {"openai": {"api_key": "hunter2"}}}}, "Bearer hunter2 for me"),
        ({}, "https://me:hunter2@127.0.0.1/?a=1&api_key=hunter2 for me"),
    ],
)
def test_no_secret_is_logged(capsys, log_format, settings, told):
    start_logging(Settings(log_format=log_format, **settings))
    for name in ("medverdict.any", "uvicorn.error", "celery.worker"):
        logging.getLogger(name).error("%s", told, exc_info=ValueError(told))
    shown = capsys.readouterr().err
    assert (shown.count(" for me"), "hunter2" in shown) == (6, False)


def test_a_log_file_that_cannot_be_written_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDVERDICT_LOG_FILE", str(tmp_path))
    ran = cli("check", "It works.")
    assert (ran.status, f"log file {tmp_path}" in ran.err) == (2, True)


def test_metrics_have_nodes_failed_sources_and_tokens_and_name_their_worker():
    worker, log = Metrics(), node_log("decompose")
    log.usage = Usage(calls=1, input_tokens=30, output_tokens=7)
    worker.observe(log)
    worker.observe(
        SearchFinished(subclaim_id="s1", search=Search(source="pubmed", query="q", status="failed"))
    )
    shown = Metrics().render({"w1": worker.render().decode()}).decode().splitlines()
    assert {
        'medverdict_node_seconds_count{node="decompose",worker="w1"} 1.0',
        'medverdict_searches_total{source="pubmed",status="failed",worker="w1"} 1.0',
        'medverdict_tokens_total{direction="input",worker="w1"} 30.0',
        'medverdict_tokens_total{direction="output",worker="w1"} 7.0',
        "medverdict_runs_queued 0.0",
    } <= set(shown)
    assert shown.count("# TYPE medverdict_tokens_total counter") == 1
