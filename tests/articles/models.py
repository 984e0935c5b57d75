"""A tiny library, and models that go by words alone."""

import numpy as np

from medverdict.agents.extraction.graph import Extractor
from medverdict.domain.errors import ModelError
from medverdict.domain.run_requests import ArticleOptions
from medverdict.graphs.article import split_locally
from medverdict.models.protocols import Entailment
from medverdict.settings.articles import ArticleSettings
from medverdict.text.terms import stems
from tests.veracity.judging import TRIAL

PAPERS = [
    {
        "id": "pain",
        "title": "A trial of tavorex",
        "text": "Tavorex reduced pain.",
        "publication_types": TRIAL,
    },
    {"id": "fever", "text": "Tavorex did not reduce fever.", "publication_types": TRIAL},
    {"id": "safety", "text": "Velbrin was not safe in pregnancy.", "publication_types": TRIAL},
]
TRUE, FALSE, UNSAFE = "Tavorex reduces pain.", "Tavorex reduces fever.", "Velbrin is safe in pregnancy."
UNKNOWN = ["Zorbatol cures hiccups.", "Quillex prevents gout.", "Drumane worsens asthma."]


class WordJudge:
    """Takes a side if the evidence has all of the claim's words. Fails on a claim that has `fails_on`."""

    def __init__(self):
        self.claims, self.fails_on = [], None

    async def judge(self, pairs):
        self.claims += [claim for _, claim in pairs]
        if self.fails_on is not None and any(self.fails_on in claim for _, claim in pairs):
            raise ModelError("The judge broke.")
        return [self._read(*pair) for pair in pairs]

    @staticmethod
    def _read(evidence, claim):
        if not set(stems(claim)) <= set(stems(evidence)):
            return Entailment(0.01, 0.98, 0.01)
        agree = (" not " in evidence) == (" not " in claim)
        return Entailment(0.98, 0.01, 0.01) if agree else Entailment(0.01, 0.01, 0.98)


class TopicEmbedder:
    name = "topics"
    _TOPICS = (("pain", "ache", "tavorex"), ("paris", "tower"), ("hiccups",))

    async def embed_query(self, query):
        return (await self.embed_documents([("", query)]))[0]

    async def embed_documents(self, documents):
        rows = [
            [any(word in text.lower() for word in topic) for topic in self._TOPICS] for _, text in documents
        ]
        return np.array(rows, np.float32) + 0.01


async def extract(text, **options):
    graph = Extractor(ArticleSettings(), split_locally, WordJudge(), TopicEmbedder()).graph()
    return await graph.ainvoke({"text": text, "options": ArticleOptions(**options), "grounded": False})
