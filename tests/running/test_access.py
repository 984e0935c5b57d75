"""Hosts, origins, keys, rates and idempotency, on a real server."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from medverdict import BadInputError, Checker
from medverdict.settings import load_settings
from medverdict_app.api.server import require_keys
from tests.doors.harness import serving
from tests.running.helpers import ARTICLE, CHECK, CLAIM, RUNS, STREAM, WAITS, checked, submit

pytestmark = pytest.mark.usefixtures("scripted")
KEYS = ["alice:first-key", "alice:second-key", "bob:third-key", "a-key-with-no-name"]
ALICE, BOB = {"Authorization": "Bearer first-key"}, {"X-API-Key": "third-key"}


def service(runs=None, **server):
    return serving(Checker(server={"shutdown_grace": 0, **server}, runs=runs))


def api_routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [
        (method, path) for path, methods in paths.items() for method in methods if path.startswith("/api/")
    ]


def test_only_our_own_names_are_answered():
    ours = ["localhost:8000", "LOCALHOST.", "127.0.0.1", "[::1]:80", "192.0.2.7:8000", "Desk.example:443"]
    foreign = [
        "rebound.example",
        "localhost.example",
        "127.0.0.1.example",
        "localhost@x.example",
        "localhost:x",
    ]
    with service(allowed_hosts=["desk.example"]) as client:
        assert {client.get("/health", headers={"Host": host}).status_code for host in ours} == {200}
        for host in foreign:
            assert client.get(RUNS, headers={"Host": host}).json()["code"] == "bad_host"


def test_another_sites_page_is_refused_unless_it_is_allowed():
    with service(allowed_origins=["https://desk.example/"]) as client:
        for origin in ("https://other.example", "null", "http://127.0.0.1:1", "http://desk.example"):
            refused = client.post(RUNS, files={"claim": (None, "It works.")}, headers={"Origin": origin})
            assert (refused.status_code, refused.json()["code"]) == (403, "bad_origin")
        assert client.get(RUNS).json()["total"] == 0
        submit(client, CLAIM, headers={"Origin": str(client.base_url).rstrip("/")})
        asked = {"Origin": "https://desk.example", "Access-Control-Request-Method": "POST"}
        for response in (client.options(RUNS, headers=asked), client.post(RUNS, json=CLAIM, headers=asked)):
            assert response.is_success
            assert response.headers["access-control-allow-origin"] == "https://desk.example"


def test_every_api_route_needs_a_key_and_the_page_does_not():
    with service(api_keys=KEYS) as client:
        for method, path in api_routes(client):
            for headers in ({}, {"Authorization": "Bearer alice"}, {"X-API-Key": b"\xff"}):
                refused = client.request(method, path, headers=headers, content=b"{")
                assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
        assert client.get(f"{RUNS}?key=first-key").status_code == 401
        assert {client.get(path).status_code for path in ("/health", "/metrics", "/docs")} == {200}


def test_a_key_sees_only_its_own_runs(hold):
    with Checker() as command:
        nobodys = command.check("From the terminal.").id
    with service(api_keys=KEYS) as client:
        running = submit(client, WAITS, headers=ALICE)
        article = client.post(CHECK, json={"article": "It works."}, headers=ALICE).json()
        for run_id in (nobodys, running, article["id"], article["claims"][0]["id"]):
            for method, path in api_routes(client):
                if "{run_id}" in path:
                    body = {"note": "Mine."} if path.endswith("reviews") else {}
                    hidden = client.request(method, path.format(run_id=run_id), headers=BOB, json=body)
                    assert hidden.json()["code"] == "run_not_found", (method, path)
        for headers in (BOB, {"X-API-Key": "a-key-with-no-name"}):
            for query in ({}, {"parent_id": article["id"]}):
                assert client.get(RUNS, params=query, headers=headers).json()["total"] == 0
        listed = client.get(RUNS, headers={"Authorization": "bearer second-key"}).json()["runs"]
        assert [(run["id"], run["status"]) for run in listed] == [
            (article["id"], "completed"),
            (running, "running"),
        ]


def test_each_key_has_its_own_rate():
    with service(api_keys=KEYS, requests_per_minute=2) as client:
        answers = [client.get(RUNS, headers=ALICE) for _ in range(3)]
        assert [answer.status_code for answer in answers] == [200, 200, 429]
        assert answers[-1].json()["code"] == "rate_limited"
        assert 0 < int(answers[-1].headers["retry-after"]) <= 30
        assert client.get(RUNS, headers=BOB).status_code == 200
        assert 'medverdict_refusals_total{code="rate_limited"} 1.0' in client.get("/metrics").text


def test_a_retried_post_gives_the_same_run(store_settings, medverdict_home, hold):
    key = {"Idempotency-Key": "order 17"}
    checker = Checker(server={"api_keys": KEYS, "shutdown_grace": 0}, **store_settings)
    with serving(checker) as client, ThreadPoolExecutor(6) as threads:
        (run_id,) = set(threads.map(lambda _: submit(client, WAITS, headers=ALICE | key), range(6)))
        hold.unlink()
        assert client.post(CHECK, json=WAITS, headers=ALICE | key).json()["id"] == run_id
        assert set(
            re.findall(r'"run_id":"(\w+)"', client.post(STREAM, json=WAITS, headers=ALICE | key).text)
        ) == {run_id}
        assert checked(medverdict_home) == [WAITS["claim"]]
        reused = client.post(RUNS, json=ARTICLE, headers=ALICE | key)
        assert (reused.status_code, reused.json()["code"]) == (422, "idempotency_key_reused")
        assert submit(client, WAITS, headers=BOB | key) != run_id


def test_a_retry_is_answered_even_when_the_queue_is_full(hold):
    with service(runs={"max_concurrent": 1, "max_queued": 0}) as client:
        run_id = submit(client, WAITS, headers={"Idempotency-Key": "a"})
        assert client.post(RUNS, json=WAITS, headers={"Idempotency-Key": "b"}).status_code == 429
        assert submit(client, WAITS, headers={"Idempotency-Key": "a"}) == run_id


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "desk.example"])
def test_another_address_needs_keys_or_the_flag(cli, monkeypatch, host):
    def stop_there(*_):
        raise BadInputError("It would listen now.")

    monkeypatch.setattr("medverdict_app.api.server.listen", stop_there)
    refused = cli("serve", "--host", host)
    assert (refused.status, "--no-auth" in refused.err) == (2, True)
    assert "would listen" in cli("serve", "--host", host, "--no-auth").err
    monkeypatch.setenv("MEDVERDICT_SERVER__API_KEYS", "alice:first-key, bob:second-key")
    assert "would listen" in cli("serve", "--host", host).err


def test_loopback_needs_neither():
    for host in ("127.0.0.1", "127.0.0.2", "::1", "localhost"):
        assert require_keys(load_settings(server={"host": host}).server) is None


@pytest.mark.parametrize(
    "keys", ["a:b:hunter2", "hunter2 hunter2", "a:hunter2,b:hunter2", "hunter2:", "hünter2"]
)
def test_a_malformed_key_is_refused_and_not_shown(monkeypatch, keys):
    monkeypatch.setenv("MEDVERDICT_SERVER__API_KEYS", keys)
    with pytest.raises(BadInputError, match=r"server\.api_keys") as caught:
        load_settings()
    assert "nter2" not in str(caught.value)
