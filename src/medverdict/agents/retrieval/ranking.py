"""From a pool of passages to the few worth reading: BM25 and dense candidates, then a diverse top k."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from rank_bm25 import BM25Plus

from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document, Passage
from medverdict.models.protocols import Embedder
from medverdict.settings.pipeline import HybridSettings
from medverdict.text.synonyms import concepts
from medverdict.text.terms import stems

# Reciprocal-rank fusion's constant; small, since the pool is.
_FUSION = 10
# Added to the reranker's logit: a paper's own results, and better designs, win among equally relevant
# passages.
_ROLE_BONUS = {"background": -3.0, "methods": -2.0, "discussion": -1.0, "results": 0.5, "conclusions": 0.5}
_DESIGN_BONUS = {
    "guideline": 1.0,
    "systematic_review": 1.0,
    "randomized_trial": 0.5,
    "case_report": -1.0,
    "opinion": -1.0,
    "protocol": -2.0,
    "web": -3.0,
}


def titled(passage: Passage, documents: Mapping[str, Document]) -> tuple[str, str]:
    title = documents[passage.document].title or ""
    return ("" if passage.role == "title" else title), passage.text


def rank_sparse(
    claim: str, passages: Sequence[Passage], documents: Mapping[str, Document], *, searched: bool
) -> list[Passage]:
    """Best first by BM25, fused with the order of `documents` where a search gave one."""
    if not passages:
        return []
    # Okapi's weights fall to zero or below on a pool this small; BM25Plus's do not.
    index = BM25Plus([stems(" ".join(titled(passage, documents))) or [""] for passage in passages])
    own = set(stems(claim))
    synonyms = {stem for names in concepts(claim) for name in names[1:] for stem in stems(name)} - own
    scores = dict(enumerate(index.get_scores(sorted(own)) + 0.5 * index.get_scores(sorted(synonyms))))
    order = sorted(
        scores, key=lambda row: (-round(scores[row], 6), passages[row].text, passages[row].document)
    )
    if searched:
        # A source's ranking knows how rare each word is in the whole literature, which a pool cannot.
        found_at = {id_: place for place, id_ in enumerate(documents)}
        fused = {
            row: 1 / (_FUSION + place) + 1 / (_FUSION + found_at[passages[row].document])
            for place, row in enumerate(order)
        }
        order.sort(key=lambda row: -fused[row])
    return [passages[row] for row in order]


async def rank_dense(
    claim: str, passages: Sequence[Passage], documents: Mapping[str, Document], embedder: Embedder
) -> list[Passage]:
    vectors = await embedder.embed_documents([titled(passage, documents) for passage in passages])
    similarity = vectors @ await embedder.embed_query(claim)
    return [passages[row] for row in np.argsort(-similarity.round(5), kind="stable")]


def choose_diverse(
    passages: Sequence[Passage],
    documents: Mapping[str, Document],
    settings: HybridSettings,
    cited: Collection[str],
) -> list[Passage]:
    """The best scored passages, few from any one study. A cited paper is read whatever its score."""
    designs = {
        id_: classify_study(documents[id_]).design for id_ in {passage.document for passage in passages}
    }

    def merit(passage: Passage) -> float:
        return (
            passage.score + _ROLE_BONUS.get(passage.role, 0) + _DESIGN_BONUS.get(designs[passage.document], 0)
        )

    chosen: list[Passage] = []
    taken: Counter[str] = Counter()
    for passage in sorted(passages, key=lambda passage: -round(merit(passage), 3)):
        has_room = (
            passage.document in taken or len(taken) < settings.rerank_top_k or passage.document in cited
        )
        if has_room and taken[passage.document] < settings.max_chunks_per_doc:
            chosen.append(passage)
            taken[passage.document] += 1
    return chosen
