"""Every test here talks to its own loopback server, or to a stub resolver and a stub transport."""

import gzip
import time

import httpx2
import pytest

from medverdict import BadInputError, Checker, MedVerdictError
from medverdict.net.addresses import AddressGuard
from medverdict.net.fetching import Fetcher
from medverdict.settings.articles import FetchSettings
from tests.articles.models import TRUE

PUBLIC = "93.184.216.34"


def stubbed(names, answer=lambda request: httpx2.Response(200, stream=httpx2.ByteStream(b"ok")), **guard):
    """A fetcher that can open no connection, and the requests that it tried to send."""
    sent = []

    async def resolve(host):
        return names[host].pop(0)

    def send(request):
        sent.append(request)
        return answer(request)

    return Fetcher(FetchSettings(), AddressGuard(resolver=resolve, **guard), httpx2.MockTransport(send)), sent


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.8",
        "192.168.1.1",
        "100.64.0.1",
        "169.254.1.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.8",
        "64:ff9b::a00:8",
    ],
)
async def test_a_private_address_is_refused_as_a_literal_or_among_a_name_s_addresses(address):
    fetcher, sent = stubbed({"news.test": [[PUBLIC, address]]})
    for host in ("news.test", f"[{address}]" if ":" in address else address):
        with pytest.raises(BadInputError, match="private or local"):
            await fetcher.fetch(f"http://{host}/")
    assert not sent


@pytest.mark.parametrize("target", ["http://10.0.0.8/", "http://inner.test/", "ftp://news.test/a"])
async def test_a_redirect_is_vetted_too(target):
    names = {"news.test": [[PUBLIC]], "inner.test": [["127.0.0.1"]]}
    fetcher, sent = stubbed(names, lambda _: httpx2.Response(302, headers={"Location": target}))
    with pytest.raises(BadInputError):
        await fetcher.fetch("http://news.test/")
    assert len(sent) == 1


async def test_the_vetted_address_is_the_one_connected_to():
    names = {"news.test": [[PUBLIC], ["127.0.0.1"]]}
    fetcher, sent = stubbed(names)
    assert (await fetcher.fetch("https://news.test:8443/a?b=1")).content == b"ok"
    assert str(sent[0].url) == f"https://{PUBLIC}:8443/a?b=1"
    assert (sent[0].headers["Host"], sent[0].extensions["sni_hostname"]) == ("news.test:8443", "news.test")


async def test_offline_no_name_is_looked_up_and_nothing_leaves():
    fetcher, sent = stubbed({}, offline=True, allow_private=True)
    for host in ("news.test", PUBLIC, "10.0.0.8"):
        with pytest.raises(BadInputError, match="offline"):
            await fetcher.fetch(f"http://{host}/")
    assert not sent


def trickle(handler):
    handler.send_response(200)
    handler.end_headers()
    for _ in range(100):
        handler.wfile.write(b"a")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("page", "limits", "message"),
    [
        ((404, {}, b""), {}, "HTTP 404"),
        ((302, {"Location": "/"}, b""), {}, "redirects more than 5"),
        ((200, {}, b"a" * (2 << 20)), {"max_megabytes": 1}, "larger than 1 MB"),
        (trickle, {"timeout": 0.3}, "took over 0.3 s"),
    ],
    ids=["missing", "circle", "large", "slow"],
)
async def test_limits(site, page, limits, message):
    site.pages["/"] = page
    with pytest.raises(MedVerdictError, match=message):
        await Fetcher(FetchSettings(**limits), AddressGuard(allow_private=True, offline=True)).fetch(site.url)


def test_python_refuses_loopback_until_the_setting_allows_it(site, checker, library):
    page = f"<html><title>Pain</title><nav>Menu</nav><p>{TRUE}</p><p>Привет, мир.</p></html>"
    site.pages["/"] = (301, {"Location": "/new"}, b"")
    site.pages["/new"] = (200, {"Content-Type": "text/html; charset=koi8-r"}, page.encode("koi8-r"))
    site.pages["/long"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"Zinc works. " * 20_000))
    with pytest.raises(BadInputError, match="allow_private"):
        checker.check_article(url=site.url)
    with Checker(library=library, offline=True, articles={"fetch": {"allow_private": True}}) as allowed:
        result = allowed.check_article(url=site.url)
        assert (result.text, result.url) == (f"# Pain\n\n{TRUE}\n\nПривет, мир.", site.url)
        assert result.claims[0].verdict.label == "supported"
        long = allowed.check_article(url=f"{site.url}/long", options={"fail_on": "refuted"})
        assert (long.status, long.error.code, long.passed) == ("failed", "article_too_long", False)
