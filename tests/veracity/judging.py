"""Runs the veracity subgraph with a judge whose answer the test chooses, to test the rules alone."""

from medverdict.agents.decomposition import keep_whole
from medverdict.agents.veracity.calibration import shipped_calibration
from medverdict.agents.veracity.graph import build_veracity_graph
from medverdict.domain.documents import Document
from medverdict.models.protocols import Entailment
from medverdict.text.chunks import chunk_document
from medverdict.text.terms import stems

TRIAL = ["Randomized Controlled Trial"]
REVIEW = ["Systematic Review", "Meta-Analysis"]
COHORT = ["Observational Study"]


class OverlapSelector:
    async def score(self, query, texts):
        wanted = set(stems(query))
        return [min(6.0, 3.0 * len(wanted.intersection(stems(text))) - 2) for text in texts]


class NegationJudge:
    """Refutes when the evidence has a "not" or a "no" that the claim lacks, or the reverse."""

    def __init__(self):
        self.pairs = []

    async def judge(self, pairs):
        self.pairs += pairs
        return [
            Entailment(0.98, 0.01, 0.01)
            if self._negated(a) == self._negated(b)
            else Entailment(0.01, 0.01, 0.98)
            for a, b in pairs
        ]

    @staticmethod
    def _negated(text):
        return " not " in text or " no " in text


def study(text, types=TRIAL, **fields):
    return {"text": text, "publication_types": types, **fields}


async def judged(claim, *studies, judge=None, without=(), given=True):
    documents = [Document(**{"id": f"d{number}", **fields}) for number, fields in enumerate(studies, 1)]
    passages = [
        piece.model_copy(update={"score": 6.0}) for paper in documents for piece in chunk_document(paper)
    ]
    graph = build_veracity_graph(OverlapSelector(), judge or NegationJudge(), shipped_calibration(), without)
    return await graph.ainvoke(
        {
            "subclaim": keep_whole(claim).subclaims[0],
            "documents": documents,
            "passages": passages,
            "given": given,
        }
    )


def findings(state):
    return {finding.kind: finding.message for quote in state["evidence"] for finding in quote.findings}


def outcome(state):
    return state["verdict"].reason or state["verdict"].label
