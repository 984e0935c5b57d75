"""Retries, limits, the cache and secrets, over real HTTP."""

import asyncio
import gzip
import logging
import os
import time
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from medverdict.domain.errors import SourceError
from medverdict.net.cache import ReplyCache
from medverdict.net.service import MAX_REPLY_BYTES
from medverdict.sources.base import Query
from tests.sources.services import (
    EFETCH,
    ESEARCH,
    EUROPE,
    TAVILY,
    Response,
    article,
    article_set,
    esearch,
    europe,
    record,
)

QUERY = Query("Aspirin prevents stroke.", (("aspirin",), ("stroke",)))
HIT = europe(record(1, "Aspirin prevented stroke."))
KEY = "s3cret-key-123"


def cached_bodies(home):
    return [gzip.decompress(path.read_bytes()) for path in (home / "cache").rglob("*") if path.is_file()]


async def test_429_twice_waits_as_told_and_then_answers(services, source):
    refusal = Response(status=429, headers={"Retry-After": "1"})
    services.on(EUROPE, refusal, refusal, HIT)
    hits = await source("europepmc", {"retries": None}).search(QUERY)
    first, second, third = (request.at for request in services.asked(EUROPE))
    assert [paper.id for paper in hits.documents] == ["pmid:1"]
    assert second - first >= 1 and third - second >= 1


async def test_retry_after_holds_back_other_requests_too(services, source):
    services.on(EUROPE, Response(status=429, headers={"Retry-After": "1"}), HIT)
    europepmc = source("europepmc")
    with pytest.raises(SourceError):
        await europepmc.search(QUERY)
    await europepmc.search(Query("", (("statin",),)))
    first, second = services.asked(EUROPE)
    assert second.at - first.at >= 1


@pytest.mark.parametrize(
    "later",
    ["3600", format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)],
    ids=["seconds", "date"],
)
async def test_a_long_retry_after_fails_at_once(services, source, later):
    services.on(EUROPE, Response(status=429, headers={"Retry-After": later}))
    with pytest.raises(SourceError, match=r"asks to wait \d+ s"):
        await source("europepmc", {"retries": 3}).search(QUERY)
    assert len(services.requests) == 1


@pytest.mark.parametrize(
    ("name", "path", "reply", "cause", "tries"),
    [
        ("europepmc", EUROPE, Response(status=429), "too many requests", 2),
        ("europepmc", EUROPE, Response("<html>Oops</html>", 500), "HTTP 500", 2),
        ("europepmc", EUROPE, Response(HIT, delay=30), "no answer within 0.5 s", 2),
        ("europepmc", EUROPE, Response(b"{", headers={"Content-Length": 99}), "connection failed", 2),
        ("europepmc", EUROPE, "<html>Log in to the wifi</html>", "could not be read", 2),
        ("europepmc", EUROPE, "[]", "no result", 2),
        ("europepmc", EUROPE, {"version": "6.9"}, "no result", 2),
        ("europepmc", EUROPE, {"errCode": 404, "errMsg": "No search criteria"}, "No search criteria", 1),
        ("europepmc", EUROPE, Response("Bad bracket", 400), r"HTTP 400 \(Bad bracket\)", 1),
        ("europepmc", EUROPE, Response(status=403), "access was refused", 1),
        (
            "pubmed",
            ESEARCH,
            '{"esearchresult":{"ERROR":"Backend failed\nat x.cpp"}}',
            r"\(Backend failed\)",
            2,
        ),
        (
            "pubmed",
            ESEARCH,
            "<eSearchResult><ERROR>Backend failed</ERROR></eSearchResult>",
            "Backend failed",
            2,
        ),
        ("pubmed", ESEARCH, "<html>Maintenance</html>", "could not be read", 2),
    ],
)
async def test_a_failure_is_an_error_and_is_not_cached(
    services, source, medverdict_home, name, path, reply, cause, tries
):
    services.on(path, reply)
    with pytest.raises(SourceError, match=cause):
        await source(name, {"retries": 1, "timeout": 0.5 if "within" in cause else 10}).search(QUERY)
    assert len(services.requests) == tries
    assert cached_bodies(medverdict_home) == []


@pytest.mark.parametrize(
    "reply", ["<eFetchResult><ERROR>No</ERROR></eFetchResult>", article_set(article(1, "A."))[:-5], ""]
)
async def test_a_broken_fetch_is_a_failure_not_an_empty_result(services, source, reply):
    services.on(ESEARCH, esearch(1))
    services.on(EFETCH, reply, article_set(article(1, "A.")))
    with pytest.raises(SourceError):
        await source("pubmed").search(QUERY)
    assert len((await source("pubmed").search(QUERY)).documents) == 1


async def test_a_stopped_server_cannot_be_connected_to(services, source):
    services.stop()
    with pytest.raises(SourceError, match="PubMed is unavailable: could not connect"):
        await source("pubmed").search(QUERY)


async def test_a_huge_reply_is_refused(services, source):
    services.on(
        EUROPE, Response(gzip.compress(b" " * (MAX_REPLY_BYTES + 1), 1), headers={"Content-Encoding": "gzip"})
    )
    with pytest.raises(SourceError, match="larger than"):
        await source("europepmc").search(QUERY)


async def test_the_rate_limit_is_shared_by_endpoints_and_checkers(services, source):
    services.pubmed_has({1: article(1, "A.")})
    one, other = (source("pubmed", {"requests_per_second": None}) for _ in range(2))
    started = time.monotonic()
    await asyncio.gather(one.search(QUERY), other.search(Query("", (("statin",),))))
    assert len(services.requests) >= 3
    assert services.requests[-1].at - started >= (len(services.requests) - 1) / 3


async def test_max_workers_bounds_the_requests_in_flight(services, source):
    services.on(EUROPE, Response(HIT, delay=0.2))
    europepmc = source("europepmc", retrieval={"downloader": {"max_workers": 1}})
    await asyncio.gather(*(europepmc.search(Query("", ((word,),))) for word in ("one", "two")))
    first, second = services.requests
    assert second.at - first.at >= 0.2


async def test_a_reply_is_cached_until_it_expires(services, source, medverdict_home):
    services.on(EUROPE, HIT)
    first, again = [await source("europepmc").search(QUERY) for _ in range(2)]
    assert (first.cached, again.cached, len(services.requests)) == (False, True, 1)
    assert again.documents == first.documents
    for path in (medverdict_home / "cache").rglob("*"):
        os.utime(path, (0, time.time() - 25 * 3600))
    assert not (await source("europepmc").search(QUERY)).cached


async def test_a_damaged_or_unwritable_cache_is_only_slower(services, source, medverdict_home):
    services.on(EUROPE, HIT)
    await source("europepmc").search(QUERY)
    (folder,) = (medverdict_home / "cache").iterdir()
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:20])
    assert (await source("europepmc").search(QUERY)).documents
    path.unlink()
    folder.rmdir()
    folder.touch()
    assert (await source("europepmc").search(QUERY)).documents


async def test_the_cache_can_be_turned_off(open_all, medverdict_home):
    await open_all(sources={"cache": {"hours": 0}})["europepmc"].search(QUERY)
    assert cached_bodies(medverdict_home) == []


def test_the_cache_drops_its_oldest_replies_when_full(tmp_path):
    ReplyCache(tmp_path, seconds=1000, max_bytes=1500).put("old", os.urandom(1000))
    os.utime(next(tmp_path.rglob("old")), (0, time.time() - 10))
    cache = ReplyCache(tmp_path, seconds=1000, max_bytes=1500)
    cache.put("new", os.urandom(1000))
    assert cache.get("old") is None and cache.get("new")


@pytest.mark.parametrize("status", [200, 400, 429, 500])
@pytest.mark.parametrize(("name", "path"), [("pubmed", ESEARCH), ("tavily", TAVILY)])
async def test_no_key_is_in_an_error_or_a_log(services, source, caplog, name, path, status):
    services.on(path, Response({"error": f"Key {KEY} is invalid", "api-key": KEY}, status))
    caplog.set_level(logging.DEBUG)
    with pytest.raises(SourceError) as raised:
        await source(name, ncbi_api_key=KEY, tavily_api_key=KEY).search(QUERY)
    (request,) = services.requests
    assert request.params.get("api_key") == KEY or request.headers["Authorization"] == f"Bearer {KEY}"
    assert "HTTP Request" in caplog.text
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


async def test_a_reply_that_echoes_the_key_is_not_cached(services, source, medverdict_home):
    services.on(ESEARCH, esearch() | {"api-key": KEY})
    await source("pubmed", ncbi_api_key=KEY).search(QUERY)
    assert cached_bodies(medverdict_home) == []


async def test_a_password_in_a_mirrors_address_is_not_logged(services, source, caplog):
    caplog.set_level(logging.INFO)
    await source("pubmed", {"base_url": services.url.replace("//", f"//me:{KEY}@") + "/pubmed"}).search(QUERY)
    assert "HTTP Request" in caplog.text and KEY not in caplog.text
