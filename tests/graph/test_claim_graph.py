import asyncio
import random

import numpy as np
import pytest

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError, ModelError, SourceError
from medverdict.domain.events import BaseEvent, NodeLog
from medverdict.domain.requests import CheckRequest
from medverdict.graphs.claim import stream_claim
from medverdict.graphs.parts import Parts
from medverdict.settings import Settings
from medverdict.sources.base import Hits
from tests.veracity.judging import TRIAL, NegationJudge, OverlapSelector

PAPERS = [
    Document(id=f"p{number}", text=f"Tavorex reduced {outcome}.", publication_types=TRIAL)
    for number, outcome in enumerate(("pain", "nausea", "fever"))
]
THREE_PARTS = "Tavorex reduces pain. Tavorex reduces nausea. Tavorex reduces fever."


class Shelf:
    name, kind = "shelf", "library"

    def __init__(self, search=None):
        self.before_answer = search

    async def search(self, query):
        if self.before_answer:
            await self.before_answer(query)
        return Hits([paper for paper in PAPERS if paper.text.split()[-1] in query.text], query.text)


class MeaningEmbedder:
    name = "meaning"

    async def embed_query(self, query):
        return np.ones(1, np.float32)

    async def embed_documents(self, documents):
        return np.array([["analgesia" in text] for _, text in documents], np.float32)


async def run(claim, *sources, judge=None, **request):
    parts = Parts(Settings(offline=True))
    parts.selector = parts.reranker = OverlapSelector()
    parts.judge, parts.embedder = judge or NegationJudge(), MeaningEmbedder()

    async def given_sources():
        return list(sources)

    parts.sources = given_sources
    return [item async for item in stream_claim(parts, CheckRequest(claim=claim, **request))]


async def test_parts_are_searched_at_once_and_every_node_is_logged():
    together = asyncio.Barrier(3)
    *items, result = await run(THREE_PARTS, Shelf(lambda _: asyncio.wait_for(together.wait(), 20)))
    assert (result.status, result.verdict.label) == ("completed", "supported")
    events = [item.event for item in items if isinstance(item, BaseEvent)]
    assert (events[0], events.count("subclaim.judged"), events.count("evidence.selected")) == (
        "claim.decomposed",
        3,
        3,
    )
    logged = {(item.node_name, item.subclaim) for item in items if isinstance(item, NodeLog)}
    assert {
        ("decompose", None),
        ("search", "s1"),
        ("rerank", "s2"),
        ("weigh_studies", "s3"),
        ("aggregate", None),
    } <= logged


async def test_one_branch_that_raises_leaves_the_other_verdicts():
    class Fragile(NegationJudge):
        async def judge(self, pairs):
            if "nausea" in pairs[0][1]:
                raise KeyError("secret-key")
            return await super().judge(pairs)

    *items, result = await run(THREE_PARTS, Shelf(), judge=Fragile())
    assert [part.verdict and part.verdict.label for part in result.subclaims] == [
        "supported",
        None,
        "supported",
    ]
    assert (result.status, result.verdict, result.error.code) == ("failed", None, "internal_error")
    assert result.subclaims[1].searches
    assert "secret-key" not in result.model_dump_json()
    assert [item.node_name for item in items if isinstance(item, NodeLog) and item.error] == ["judge_studies"]


async def test_an_unusable_judge_is_a_failure_not_a_verdict():
    class Broken:
        async def judge(self, pairs):
            raise ModelError("Cannot load it.")

    result = (await run("Tavorex reduces pain.", Shelf(), judge=Broken()))[-1]
    assert (result.status, result.verdict, result.error.code) == ("failed", None, "model_unavailable")


async def test_an_outage_is_not_not_enough_information():
    async def down(_):
        raise SourceError("The shelf is down.")

    result = (await run("Tavorex reduces pain.", Shelf(down)))[-1]
    assert (result.status, result.verdict, result.error.code) == ("failed", None, "source_unavailable")


async def test_given_evidence_alone_is_used_in_any_order():
    async def never(_):
        pytest.fail("It searched.")

    papers = [Document(id=f"n{n}", text=f"Tavorex reduced pain at site {n} of many.") for n in range(60)]
    results = [
        (await run("Tavorex reduces pain.", Shelf(never), evidence=random.Random(seed).sample(papers, 60)))[
            -1
        ]
        for seed in range(3)
    ]
    assert results[0].verdict.label == "supported"
    assert len(results[0].subclaims[0].retrieved) + len(results[0].subclaims[0].excluded) == 60
    assert results[0].subclaims == results[1].subclaims == results[2].subclaims


async def test_the_embedder_brings_in_a_passage_that_bm25_passed_over():
    papers = [Document(id=f"n{n}", text=f"Tavorex reduces pain, says leaflet {n} here.") for n in range(15)]
    papers.append(Document(id="paraphrase", text="The drug gave analgesia."))
    items = await run("Tavorex reduces pain.", evidence=papers, options={"stop_after": "retrieval"})
    (candidates,) = (i.output for i in items if isinstance(i, NodeLog) and i.node_name == "find_candidates")
    assert "paraphrase" in [passage.document for passage in candidates["passages"]]
    assert items[-1].verdict is None


async def test_a_request_that_no_source_can_serve_is_refused():
    with pytest.raises(BadInputError, match="nothing to search"):
        await run("Tavorex reduces pain.")
    with pytest.raises(BadInputError, match=r"'scopus'.*shelf"):
        await run("Tavorex reduces pain.", Shelf(), options={"sources": ["scopus"]})
