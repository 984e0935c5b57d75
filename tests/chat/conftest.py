import contextlib

import pytest

from medverdict.domain.documents import Document
from medverdict.domain.events import NodeLog
from medverdict.domain.extensions import Extensions
from medverdict.domain.requests import CheckRequest
from medverdict.graphs.claim import stream_claim
from medverdict.graphs.parts import Parts
from medverdict.settings import load_settings
from tests.chat.server import ChatServer
from tests.veracity.judging import TRIAL, NegationJudge, OverlapSelector


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda **scripts: servers.enter_context(ChatServer(**scripts))


@pytest.fixture
async def open_parts():
    """Offline, with stand-ins for the small models unless `real` is set."""
    opened = []

    def open_parts(chat_model=None, *, real=False, sources=(), **settings):
        parts = Parts(load_settings(**{"offline": True, **settings}), Extensions(chat_model))
        if not real:
            parts.selector = parts.reranker = OverlapSelector()
            parts.judge = NegationJudge()

        async def own_sources():
            return list(sources)

        parts.sources = own_sources
        opened.append(parts)
        return parts

    yield open_parts
    for parts in opened:
        await parts.aclose()


class Checked:
    def __init__(self, items):
        self.result = items[-1]
        self.logs = [item for item in items if isinstance(item, NodeLog)]
        self.part = next(iter(self.result.subclaims), None)
        self.label = self.result.verdict and (self.result.verdict.reason or self.result.verdict.label)
        self.fallbacks = " ".join(self.result.provenance.fallbacks)
        self.texts = [part.text for part in self.result.subclaims]

    def output(self, node):
        return next(log.output for log in self.logs if log.node_name == node)


@pytest.fixture
def check(open_parts):
    """`roles` names those that use the server; without it, all do. Evidence is one trial a string."""

    async def check(claim, *trials, server=None, roles=None, llm=None, options=None, judge=None, **settings):
        if server:
            settings["llm"] = server.llm(**(llm or {}))
        if roles:
            settings["llm"] |= {"provider": None, "roles": {role: {"provider": "test"} for role in roles}}
        parts = open_parts(**settings)
        parts.judge = judge or parts.judge
        evidence = [
            Document(id=f"d{n}", text=text, publication_types=TRIAL) for n, text in enumerate(trials, 1)
        ]
        options = options or ({} if trials or settings.get("sources") else {"stop_after": "decomposition"})
        request = CheckRequest(claim=claim, evidence=evidence or None, options=options)
        return Checked([item async for item in stream_claim(parts, request)])

    return check
