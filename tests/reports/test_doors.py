"""Reports, reviews and re-checks through the API and the command."""

import json

import pytest

from medverdict import Checker
from tests.doors.conftest import cli, scripted  # noqa: F401
from tests.doors.harness import serving, until

pytestmark = pytest.mark.usefixtures("scripted")
RUNS = "/api/v1/runs"


@pytest.fixture
def client():
    with serving(Checker(offline=True)) as client:
        yield client


def check(client, **asked):
    return f"{RUNS}/{client.post('/api/v1/fact-check', json=asked).json()['id']}"


@pytest.mark.parametrize(
    "asked", [{"claim": "Aspirin prevents stroke."}, {"article": "It works.\nIt is false."}]
)
def test_every_format_from_the_api_and_the_command(client, cli, tmp_path, asked):  # noqa: F811
    run = check(client, **asked)
    for name, suffix, start in [
        ("pdf", "pdf", b"%PDF"),
        ("markdown", "md", b"# "),
        ("json", "json", b'{\n  "schema_version"'),
        ("claimreview", "jsonld", b'{\n  "@context"'),
        ("ris", "ris", b"TY  - "),
    ]:
        reply = client.get(f"{run}/report", params={"format": name})
        assert reply.content.startswith(start)
        assert reply.headers["content-disposition"].endswith(f'.{suffix}"')
        path = tmp_path / f"report.{suffix}"
        assert cli("runs", "export", run.rpartition("/")[2], "--out", path).status == 0
        assert path.read_bytes().startswith(start if name == "pdf" else reply.content)


def test_the_command_lists_and_shows_an_article(client, cli):  # noqa: F811
    run_id = check(client, article="It works.\nIt is false.").rpartition("/")[2]
    assert "Article, score 0.50" in cli("runs", "list", "--kind", "article").out
    assert "1 of 2 claims supported" in cli("runs", "show", run_id).out


def test_a_review_stands_beside_the_verdict(client):
    run = check(client, claim="Aspirin prevents stroke.")
    before = client.get(run).json()
    reply = client.post(f"{run}/reviews", json={"label": "refuted", "note": "Only in men."})
    after = client.get(run).json()
    assert (reply.status_code, reply.json()) == (201, after)
    assert (after["verdict"], after["reviews"][0]["label"]) == (before["verdict"], "refuted")
    assert "Only in men." in client.get(f"{run}/report").text
    for bad in ({}, {"note": " "}, {"label": "true"}, {"note": "\ud800"}, {"note": "a", "timestamp": "2020"}):
        refusal = client.post(
            f"{run}/reviews", content=json.dumps(bad), headers={"content-type": "application/json"}
        )
        assert refusal.status_code == 422


def test_a_recheck_is_a_new_run_linked_to_the_old(client):
    run = check(client, claim="Aspirin prevents stroke.")
    old = client.get(run).json()
    reply = client.post(f"{run}/recheck", json={"reword": {"s1": "Aspirin prevents gout."}})
    new = reply.headers["location"]
    assert reply.status_code == 202
    assert until(lambda: client.get(new).json()["verdict"])
    assert client.get(new).json()["claim"] == "Aspirin prevents gout."
    assert client.get(f"{new}/summary").json()["recheck_of"] == old["id"]
    assert client.get(run).json() == old
    assert client.post(f"{run}/recheck").status_code == 202


def test_a_key_reaches_no_other_keys_run():
    with serving(Checker(offline=True, server={"api_keys": ["a:key-one", "b:key-two"]})) as client:
        client.headers["X-API-Key"] = "key-one"
        run = check(client, claim="Aspirin prevents stroke.")
        client.headers["X-API-Key"] = "key-two"
        replies = [client.get(f"{run}/report"), client.get(f"{run}/summary"), client.post(f"{run}/recheck")]
        replies.append(client.post(f"{run}/reviews", json={"note": "Mine."}))
        assert [reply.status_code for reply in replies] == [404] * 4
