import itertools

import pytest
from pymongo.uri_parser import parse_uri

from medverdict import Checker
from tests.doors.harness import (
    forwarding,
    free_port,
    read_events,
    serving,
    until,
)

pytestmark = pytest.mark.usefixtures("scripted")
CLAIM, WAITS = {"claim": "Aspirin works."}, {"claim": "This one waits."}
POSTS = ["/api/v1/fact-check", "/api/v1/fact-check-stream", "/api/v1/runs"]
CHECK, STREAM, RUNS = POSTS


@pytest.fixture
def client():
    server = {"shutdown_grace": 0, "max_body_bytes": 300_000}
    with serving(Checker(server=server, runs={"max_concurrent": 1, "max_queued": 1})) as client:
        yield client


def assert_problem(response, status, detail=""):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert detail in response.json()["detail"]
    return response.json()


def test_a_run_is_checked_listed_exported_and_erased(client):
    result = client.post(CHECK, json={**CLAIM, "evidence": "It worked."}).json()
    assert result["subclaims"][0]["evidence"][0]["quote"] == "It worked."
    run = f"{RUNS}/{result['id']}"
    assert client.get(run).json() == client.get(f"{run}/report?format=json").json() == result
    assert "> It worked." in client.get(f"{run}/report?format=markdown").text
    assert_problem(client.get(f"{run}/report?format=docx"), 422, "pdf, markdown, json")
    assert [log["node_name"] for log in client.get(f"{run}/logs").json()] == ["decompose", "aggregate"]
    assert [run["id"] for run in client.get(RUNS, params={"label": "supported"}).json()["runs"]] == [
        result["id"]
    ]
    assert client.get(RUNS, params={"status": "failed"}).json() == {"runs": [], "total": 0}
    assert 'medverdict_runs_total{status="completed"} 1.0' in client.get("/metrics").text
    assert client.delete(run).status_code == 204
    for path in ("", "/logs", "/events", "/report"):
        assert_problem(client.get(run + path), 404)


def test_a_client_leaves_and_returns_for_the_rest(client, hold):
    with client.stream("POST", STREAM, json=WAITS) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        first = next(read_events(response.iter_lines()))
    assert (first["id"], first["event"]) == (1, "run.started")
    events = f"{response.headers['location']}/events"
    with client.stream("GET", events, headers={"Last-Event-ID": "1"}) as response:
        stream = read_events(response.iter_lines())
        assert next(stream)["event"] == "claim.decomposed"  # while the run is still held
        hold.unlink()
        rest = list(stream)
    assert [(event["id"], event["event"]) for event in rest] == [(3, "subclaim.judged"), (4, "run.finished")]
    assert rest[-1]["data"]["result"]["status"] == "completed"
    assert rest[-1]["data"]["run_id"] == first["data"]["run_id"]
    assert [event["id"] for event in read_events(client.get(events).iter_lines())] == [1, 2, 3, 4]
    assert client.get(events, headers={"Last-Event-ID": "4"}).status_code == 204


def test_submit_a_full_queue_and_cancel(client, hold):
    accepted = client.post(RUNS, json=WAITS)
    run = accepted.headers["location"]
    assert (accepted.status_code, run) == (202, f"{RUNS}/{accepted.json()['id']}")
    client.post(RUNS, json=WAITS)
    refused = client.post(RUNS, json=WAITS)
    assert_problem(refused, 429)
    assert refused.headers["retry-after"]
    assert_problem(client.get(f"{run}/report"), 409, "still running")
    assert client.post(f"{run}/cancel").json()["status"] == "cancelled"


def test_a_failed_run_is_a_503_with_its_id(client, medverdict_home):
    (medverdict_home / "outage").touch()
    problem = assert_problem(client.post(CHECK, json={"claim": "A flaky one."}), 503, "Every source is down")
    assert client.get(f"{RUNS}/{problem['run_id']}").json()["status"] == "failed"


def test_bad_requests_are_problems(client):
    bodies = [
        (b'{"claim": ', 400, "line 1, column 11"),
        (b"", 400, "not valid JSON"),
        (b'{"claim": "caf\xe9"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "nested"),
        (b"[]", 422, "an object"),
        (b'{"claim": ""}', 422, "empty"),
        (b'{"claim": "a \\ud800"}', 422, "surrogate"),
        (b'{"claim": "a", "\\ud800": 1}', 422, ""),
        (b'{"claim": "In French."}', 422, "English"),
        (b'{"claim": "a", "evidence": []}', 422, "evidence is empty"),
        (b'{"claim": "a", "article": "Text."}', 422, "exactly one"),
        (b" " * 300_001, 413, "300,000 bytes"),
    ]
    headers = {"Content-Type": "application/json"}
    for path, (body, status, detail) in itertools.product(POSTS, bodies):
        assert_problem(client.post(path, content=body, headers=headers), status, detail)
    assert_problem(client.post(CHECK, content=iter([b" " * 200_000] * 2), headers=headers), 413)
    assert_problem(client.post(CHECK, data=CLAIM), 415, "Content-Type: application/json")
    for query in ("limit=0", "status=done", "offset=" + "9" * 30, "q=%00"):
        assert_problem(client.get(f"{RUNS}?{query}"), 422, query.partition("=")[0])
    assert_problem(client.get(f"{RUNS}/a%00b"), 404)
    assert_problem(client.get(f"{RUNS}/a/events", headers={"Last-Event-ID": "x"}), 422, "last-event-id")
    assert_problem(client.get(CHECK), 405)
    assert client.get(RUNS).json()["total"] == 0


def test_an_upload_is_evidence_or_an_article(client):
    paper = ("../papers.csv", b"id,text\r\np1,It worked.\r\n")
    run = client.post(RUNS, data=CLAIM, files={"evidence": paper}).headers["location"]
    result = list(read_events(client.get(f"{run}/events").iter_lines()))[-1]["data"]["result"]
    assert list(result["documents"]) == ["p1"]
    for field in ("file", "article"):
        article = client.post(CHECK, files={field: ("a.txt", b"It works."), "evidence": paper}).json()
        assert (article["text"], list(article["claims"][0]["documents"])) == ("It works.", ["p1"])
    assert_problem(client.post(RUNS, files=[("article", ("a.txt", b"It works."))] * 2), 422, "twice")
    broken = client.post(RUNS, data=CLAIM, files={"evidence": ("a.jsonl", b'{"id": 1,')})
    assert assert_problem(broken, 422)["detail"].startswith("a.jsonl, line 1")


def test_the_service_describes_itself(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert until(lambda: client.get("/ready").json().get("ready"))
    assert client.get("/docs").status_code == 200
    spec = client.get("/openapi.json")
    body = spec.json()["paths"][CHECK]["post"]["requestBody"]["content"]["application/json"]
    claim, article = (set(schema["properties"]) for schema in body["schema"]["anyOf"])
    assert claim == {"claim", "evidence", "options"}
    assert article == {"article", "url", "question", "evidence", "options"}
    assert "#/$defs" not in spec.text


def test_mongodb_starts_after_the_service_and_later_drops_out(mongo, mongo_uri, hold, caplog):
    port, target = free_port(), parse_uri(mongo_uri)["nodelist"][0]
    options = "directConnection=true&serverSelectionTimeoutMS=700&heartbeatFrequencyMS=500"
    checker = Checker(mongo_uri=f"mongodb://127.0.0.1:{port}/?{options}", mongo_db_name=mongo.name)
    with serving(checker) as client:
        assert client.get("/health").status_code == 200
        assert_problem(client.get("/ready"), 503, "Cannot reach MongoDB")
        assert client.post(CHECK, json=CLAIM).headers["retry-after"]
        with forwarding(port, target):
            until(lambda: client.get("/ready").status_code == 200)
            run = client.post(RUNS, json=WAITS).headers["location"]
        hold.unlink()
        last = list(read_events(client.get(f"{run}/events").iter_lines()))[-1]
        assert last["data"]["result"]["verdict"]["label"] == "supported"
        assert "is not saved yet" in caplog.text
        with forwarding(port, target):
            until(lambda: mongo.run_logs.find_one({"status": "completed"}))
            assert mongo.node_logs.count_documents({}) == 2
