"""MedVerdict against the textbook pipeline, on the same SciFact claims and the same search hits.

    python benchmarks/speed.py --data SCIFACT_FOLDER

The textbook pipeline cuts the hits into 300-word chunks, embeds them all, reranks the best 20 dense and 20
sparse, and puts the top 8 to the large NLI model in float32. Its linear layers run on the same kernels as
MedVerdict's, so that the ratio shows the design; --stock-kernels leaves them as torch has them.
"""

import argparse
import asyncio
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from rank_bm25 import BM25Plus
from sklearn.metrics import f1_score

from medverdict import Checker
from medverdict.agents.retrieval.search.queries import write_query
from medverdict.domain.claims import SubClaim
from medverdict.domain.requests import Options
from medverdict.evaluation.datasets import Case, load
from medverdict.models import catalog
from medverdict.models.labels import stance_columns
from medverdict.models.speedups import pack_linear_layers
from medverdict.settings import Settings
from medverdict.sources.library import LibrarySource
from medverdict.text.terms import stems

LARGE_JUDGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
CHUNK_WORDS, CANDIDATES, JUDGED = 300, 20, 8


class Textbook:
    def __init__(self, library: LibrarySource, hits: int, *, stock_kernels: bool) -> None:
        from sentence_transformers import CrossEncoder, SentenceTransformer

        options = {"device": "cpu", "model_kwargs": {"dtype": torch.float32}}
        self.library, self.hits = library, hits
        self.embedder = SentenceTransformer(catalog.EMBEDDER, **options)
        self.reranker = CrossEncoder(catalog.RERANKER, **options)
        self.judge = CrossEncoder(LARGE_JUDGE, max_length=512, **options)
        self.columns = stance_columns(self.judge.config.id2label, LARGE_JUDGE)
        if not stock_kernels:
            for model in (self.embedder, self.reranker, self.judge):
                pack_linear_layers(model)

    def check(self, claim: str) -> str:
        query = write_query(SubClaim(id="s1", text=claim), Options(), self.hits)
        texts = [
            f"{hit.title} {hit.text}".split() for hit in asyncio.run(self.library.search(query)).documents
        ]
        chunks = [
            " ".join(text[at : at + CHUNK_WORDS]) for text in texts for at in range(0, len(text), CHUNK_WORDS)
        ]
        dense = self.embedder.encode(chunks) @ self.embedder.encode(claim)
        sparse = BM25Plus([stems(chunk) for chunk in chunks]).get_scores(stems(claim))
        rows = sorted({*np.argsort(-dense)[:CANDIDATES], *np.argsort(-sparse)[:CANDIDATES]})
        ranked = np.argsort(-self.reranker.predict([(claim, chunks[row]) for row in rows]))
        pairs = [(chunks[rows[place]], claim) for place in ranked[:JUDGED]]
        chances = self.judge.predict(pairs, apply_softmax=True)
        supports, refutes = (chances[:, self.columns[stance]].max() for stance in ("supports", "refutes"))
        if max(supports, refutes) < 0.5:
            return "not_enough_information"
        return "supported" if supports > refutes else "refuted"


def measure(name: str, check: Callable[[str], str], cases: list[Case]) -> float:
    check("Aspirin prevents strokes.")
    labels, seconds = [], []
    for case in cases:
        started = time.perf_counter()
        labels.append(check(case.claim))
        seconds.append(time.perf_counter() - started)
    gold = [case.label for case in cases]
    right = sum(found == label for found, label in zip(labels, gold, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{name}: mean {statistics.mean(seconds):.2f} s a claim, slowest {max(seconds):.2f} s, "
        f"{right} of {len(cases)} right, macro-F1 {f1_score(gold, labels, average='macro'):.2f}, "
        f"peak memory so far {peak / 1e9:.2f} GB",
        flush=True,
    )
    return statistics.mean(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--claims", type=int, default=30)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--stock-kernels", action="store_true")
    arguments = parser.parse_args()
    cases = random.Random(13).sample(load("scifact", arguments.data, arguments.split).cases, arguments.claims)
    corpus = arguments.data / "corpus.jsonl"
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), offline=True, library=corpus, device="cpu")
        print(f"settings_hash {settings.settings_hash}, {torch.get_num_threads()} threads")
        with Checker(settings) as checker:

            def check(claim: str) -> str:
                result = checker.check(claim)
                return result.verdict.label if result.verdict else result.status

            ours = measure("MedVerdict", check, cases)
        library = LibrarySource(corpus, Path(home), None)
        hits = settings.retrieval.max_results_per_query
        textbook = measure(
            "Textbook", Textbook(library, hits, stock_kernels=arguments.stock_kernels).check, cases
        )
    print(f"MedVerdict is {textbook / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()
