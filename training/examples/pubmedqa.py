"""PubMedQA: a conclusion answers the paper's question; its aims and methods do not."""

import random
import re
from pathlib import Path

from medverdict.evaluation.datasets import load
from medverdict.text.questions import to_statement
from medverdict.text.sentences import split_sentences
from training.examples.base import STANCES, Examples, Paper, Vocabulary, contradict

_AIM = re.compile(
    r"^To |\b(aim\w*|purpose|objective|whether|sought|hypothesi\w+|we (investigated|evaluated))\b"
)


def add_examples(examples: Examples, data: Path, rng: random.Random) -> None:
    cases = load("pubmedqa", data / "pubmedqa", split="fit", setting="conclusion").cases
    texts = [(case.evidence or [])[0].text for case in cases]
    vocabulary = Vocabulary(texts)
    for case, text in zip(cases, texts, strict=True):
        claim, stance = to_statement(case.claim), STANCES[case.label]
        paper = Paper(None, [span.text for span in split_sentences(text)])
        start = len(paper.sentences) - len(split_sentences(case.fields["LONG_ANSWER"]))
        conclusion = list(range(start, len(paper.sentences)))[:3]
        nearest = vocabulary.nearest(claim, paper.sentences)
        aims = [index for index in nearest if index < start and _AIM.search(paper.sentences[index])][:1]

        premise = paper.premise(claim, conclusion)
        examples.stance(premise, claim, stance, "pubmedqa")
        if rng.random() < 0.5 or stance == "refutes":
            examples.stance(paper.premise(claim, aims + conclusion[:2]), claim, stance, "pubmedqa")
        if rng.random() < 0.3:
            examples.stance(premise, case.claim, stance, "pubmedqa as typed")
        if stance == "supports" and (opposite := contradict(claim, rng)):
            examples.stance(premise, opposite, "refutes", "pubmedqa flipped")
        if swapped := vocabulary.swap_name(claim, premise, rng):
            examples.stance(premise, swapped, "neutral", "pubmedqa swapped")
        for aim in aims:
            examples.stance(paper.premise(claim, [aim]), claim, "neutral", "pubmedqa aim")
            examples.relevance(claim, paper.sentence(claim, aim), 0.0, "pubmedqa")

        for index in {conclusion[0], next(index for index in nearest if index in conclusion)}:
            examples.relevance(claim, paper.sentence(claim, index), 1.0, "pubmedqa")
        results = len(split_sentences(text.split("\n")[-2]))
        for index in rng.sample(range(start - results), min(2, max(0, start - results))):
            examples.relevance(claim, paper.sentence(claim, index), 0.05, "pubmedqa")
