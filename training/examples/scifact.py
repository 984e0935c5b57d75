"""SciFact's rationales, and the near misses that a search of its corpus returns."""

import random
from pathlib import Path

from rank_bm25 import BM25Okapi

from medverdict.evaluation.datasets import Case, GoldDocument, load
from medverdict.text.terms import stems
from training.examples.base import STANCES, Examples, Paper, Vocabulary, contradict


def add_examples(examples: Examples, data: Path, rng: random.Random) -> None:
    dataset = load("scifact", data / "scifact", split="fit")
    corpus = dataset.corpus or []
    titles = {document.id: document.title for document in corpus}
    texts = [f"{document.title} {document.text}" for document in corpus]
    vocabulary, index = Vocabulary(texts), BM25Okapi([stems(text) for text in texts])
    for case in dataset.cases:
        gold = {document.id: document for document in case.gold}
        found = [corpus[row].id for row in index.get_scores(stems(case.claim)).argsort()[::-1][:6]]
        # Only cited abstracts were read by the annotators: a close hit may be unmarked evidence.
        misses = [id_ for id_ in found if id_ not in gold and id_ not in case.cited]
        for id_ in dict.fromkeys([*gold, *case.cited, misses[0], rng.choice(misses[1:] or misses)]):
            paper = Paper(titles[id_], dataset.sentences[id_])
            nearest = vocabulary.nearest(case.claim, paper.sentences)
            if id_ in gold:
                _add_evidence(examples, case, gold[id_], paper, nearest, vocabulary, rng)
                continue
            origin = "scifact cited" if id_ in case.cited else "scifact near miss"
            for _ in range(2 if id_ in case.cited else 1):
                premise = paper.premise(
                    case.claim, nearest[: rng.choice((1, 2, 2)) + examples.padding], titled=rng.random() < 0.6
                )
                examples.stance(premise, case.claim, "neutral", origin)
            for sentence in nearest[: 4 if id_ in case.cited else 2]:
                examples.relevance(case.claim, paper.sentence(case.claim, sentence), 0.0, origin)


def _add_evidence(
    examples: Examples,
    case: Case,
    gold: GoldDocument,
    paper: Paper,
    nearest: list[int],
    vocabulary: Vocabulary,
    rng: random.Random,
) -> None:
    claim, stance = case.claim, STANCES[gold.label or case.label]
    marked = sorted({index for rationale in gold.rationales for index in rationale})
    others = [index for index in nearest if index not in marked]
    views = [
        paper.premise(claim, [*marked, *others[: 2 * examples.padding]][:3]),
        paper.premise(claim, rng.choice(gold.rationales), titled=False),
        paper.premise(claim, [*rng.choice(gold.rationales), *others[:1]], titled=rng.random() < 0.7),
    ]
    for premise in views:
        examples.stance(premise, claim, stance, "scifact")
    if stance == "supports" and (opposite := contradict(claim, rng)):
        examples.stance(rng.choice(views), opposite, "refutes", "scifact flipped")
    if swapped := vocabulary.swap_name(claim, views[1], rng):
        examples.stance(rng.choice(views), swapped, "neutral", "scifact swapped")
    for index in [*marked, *marked, *others[:6]]:
        examples.relevance(claim, paper.sentence(claim, index), float(index in marked), "scifact")
