"""What a request may not be, and the rate at which sources are asked."""

import asyncio
import gzip
import io
import itertools
import time
import tracemalloc
import zipfile
import zlib

import pytest
from pydantic import SecretStr

from medverdict import Checker
from medverdict.formats.unpacked import unpacked_size
from medverdict.net.limits import Throttle
from medverdict.net.shared_pace import SharedPace
from medverdict.settings import Settings
from medverdict.sources.registry import open_sources
from medverdict_app.api.access import RateLimit
from tests.doors.harness import serving
from tests.running.helpers import CHECK, CLAIM, RUNS, require_programs

JSON = {"Content-Type": "application/json"}
ZEROS = b"0" * 30_000_000


@pytest.fixture
def client(scripted):
    limits = {"max_evidence_documents": 3, "max_evidence_characters": 50, "max_unpacked_bytes": 100_000}
    with serving(Checker(server=limits)) as client:
        yield client


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        writer.writestr("xl/sharedStrings.xml", content)
    return archive.getvalue()


def pdf(stream, kind=b""):
    return b"%PDF-1.7\n1 0 obj\n<< " + kind + b"/Filter /FlateDecode >>\nstream\n" + stream + b"\nendstream"


def refusal(response):
    return response.status_code, response.json()["code"]


def test_a_body_that_would_swell_is_refused_unparsed(client):
    for body, expected in (
        (b'{"claim": "a", "evidence": ' + b"[" * 33 + b"]" * 33 + b"}", (400, "bad_json")),
        (b"[" + b"[]," * 2_000_000 + b"[]]", (413, "too_large")),
        (b'"' + b'\\"' * 1_000_000, (400, "bad_json")),
    ):
        assert refusal(client.post(RUNS, content=body, headers=JSON)) == expected
    packed = client.post(RUNS, content=gzip.compress(b"{}"), headers=JSON | {"Content-Encoding": "gzip"})
    assert refusal(packed) == (415, "unsupported_media_type")
    assert client.post(CHECK, json={"claim": 'Brackets in "text" ' + "[" * 100}).status_code == 200


def test_evidence_is_limited_in_documents_and_in_text(client):
    assert client.post(CHECK, json={**CLAIM, "evidence": ["a", "b", "c" * 48]}).status_code == 200
    for evidence in (["a", "b", "c", "d"], "a" * 51, [{"text": "a", "title": "b" * 50}]):
        for subject in (CLAIM, {"article": "It works."}):
            assert refusal(client.post(RUNS, json={**subject, "evidence": evidence})) == (413, "too_large")
    rows = ("rows.csv", b"id,text\n1,a\n2,b\n3,c\n4,d\n")
    assert refusal(client.post(RUNS, data=CLAIM, files={"evidence": rows})) == (413, "too_large")
    assert refusal(client.post(RUNS, json={"article": "a" * 200_001})) == (413, "article_too_long")


def test_an_upload_that_unpacks_to_too_much_is_refused_in_little_memory(client):
    deflated = zlib.compress(ZEROS, 1)
    bombs = {
        "a.txt.gz": gzip.compress(ZEROS, 1),
        "a.xlsx": zipped(ZEROS),
        "a.pdf": pdf(deflated),
        "twice.pdf": pdf(zlib.compress(deflated)),
        "picture.pdf": pdf(deflated, b"/Subtype /Image "),
        "a.pdf.gz": gzip.compress(pdf(zlib.compress(deflated))),
    }
    for name, content in bombs.items():
        tracemalloc.start()
        size = unpacked_size(content, 100_000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (size > 100_000, peak < 5_000_000) == (True, True), name
        for upload in (
            {"data": CLAIM, "files": {"evidence": (name, content)}},
            {"files": {"article": (name, content)}},
        ):
            assert refusal(client.post(RUNS, **upload)) == (413, "too_large")
    small = client.post(CHECK, data=CLAIM, files={"evidence": ("a.txt.gz", gzip.compress(b"It worked."))})
    assert small.json()["subclaims"][0]["evidence"][0]["quote"] == "It worked."


def test_a_request_names_no_file_and_changes_no_setting(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Private.")
    for body in (
        {**CLAIM, "evidence": "a.txt"},
        {**CLAIM, "evidence": [{"text": "a", "path": "a.txt"}]},
        {"article": "a.txt"},
    ):
        assert "Private" not in client.post(CHECK, json=body).text
    assert refusal(client.post(RUNS, json={"url": (tmp_path / "a.txt").as_uri()})) == (422, "bad_url")
    fields = {"library": "a.txt", "config": "a.txt", "base_url": "x", "offline": False, "allow_private": True}
    for (name, value), subject in itertools.product(fields.items(), (CLAIM, {"article": "It works."})):
        for body in ({name: value}, {"options": {name: value}}, {"options": {"sources": {name: value}}}):
            assert client.post(RUNS, json=subject | body).status_code == 422


@pytest.fixture
def broker(cluster):
    require_programs("redis-server")
    cluster.add_redis()
    cluster.wait_for_port("redis")
    return cluster.variables["MEDVERDICT_RUNS__BROKER_URL"]


async def test_workers_share_a_sources_rate_and_its_pauses(broker, cluster):
    async def ask(throttle, pace):
        async with throttle.turn(pace):
            return time.monotonic()

    opened = [open_sources(Settings(offline=True, runs={"broker_url": broker}), None) for _ in range(3)]
    workers = [(Throttle("pubmed", 20, 4), sources.network.pace) for sources in opened]
    started = time.monotonic()
    times = await asyncio.gather(*(ask(*worker) for worker in workers * 4))
    assert max(times) - started >= 11 / 20  # alone, each would need 3 / 20

    started = time.monotonic()
    await workers[0][0].pause(0.4, workers[0][1])
    assert await ask(*workers[1]) - started >= 0.39

    cluster.stop("redis")
    assert await ask(*workers[2])
    for sources in opened:
        await sources.aclose()


async def test_services_share_a_keys_rate(broker):
    settings = Settings(runs={"broker_url": broker}, server={"requests_per_minute": 4})
    services = [RateLimit(settings), RateLimit(settings)]
    waits = [await service.wait("key") for service in services * 3]
    assert [wait > 0 for wait in waits] == [False] * 4 + [True] * 2
    assert await services[0].wait("another") == 0
    for service in services:
        await service.aclose()


@pytest.mark.parametrize("url", ["amqp://me:hunter2@127.0.0.1", "redis://:a/hunter2@127.0.0.1", "hunter2"])
async def test_a_wrong_broker_address_is_explained_and_not_shown(url):
    with pytest.raises(ValueError, match=r"runs\.broker_url") as caught:
        await SharedPace(SecretStr(url)).take("name", 1)
    assert "hunter2" not in str(caught.value)
