import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from medverdict import Checker
from tests.articles.models import PAPERS, TopicEmbedder, WordJudge
from tests.doors.conftest import cli as cli
from tests.veracity.judging import OverlapSelector


@pytest.fixture
def judge(monkeypatch):
    """Puts quick stand-ins in place of the models, under the real graphs."""
    judge = WordJudge()
    monkeypatch.setattr("medverdict.graphs.parts.NliJudge", lambda *_: judge)
    monkeypatch.setattr("medverdict.graphs.parts.CrossEncoderScorer", lambda *_: OverlapSelector())
    monkeypatch.setattr("medverdict.graphs.parts.make_embedder", lambda *_: TopicEmbedder())
    return judge


@pytest.fixture
def library(tmp_path):
    path = tmp_path / "papers.jsonl"
    path.write_text("".join(json.dumps(paper) + "\n" for paper in PAPERS))
    return path


@pytest.fixture
def checker(judge, library):
    with Checker(library=library, offline=True) as checker:
        yield checker


@pytest.fixture
def site():
    """A web server on loopback. `pages` maps a path to (status, headers, body), or to a function."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["Host"]))
            page = server.pages.get(self.path, (404, {}, b""))
            try:
                if callable(page):
                    return page(self)
                status, headers, body = page
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                return self.wfile.write(body)
            except ConnectionError:
                return None

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
