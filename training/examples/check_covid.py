"""Check-COVID: claims from the news. A label belongs to the marked sentences, not to the abstract."""

import random
from pathlib import Path

from medverdict.evaluation.datasets.cases import read_label
from medverdict.evaluation.datasets.files import read_json_lines
from training.examples.base import STANCES, Examples, Paper


def add_examples(examples: Examples, data: Path, rng: random.Random) -> None:
    folder = data / "check-covid"
    papers = {
        row["cord_id"]: Paper(row["title"], row["abstract"])
        for row in read_json_lines(folder / "corpus.jsonl")
    }
    for row in read_json_lines(folder / "train.jsonl"):
        paper, claim, stance = papers[row["cord_id"]], row["claim"].strip(), STANCES[read_label(row["label"])]
        marked = [found["sent_index"] for found in row["evidence_set"]]
        primary = [found["sent_index"] for found in row["evidence_set"] if found["type"] == "PRIMARY"]
        # A title could decide a claim that the marked sentences leave open.
        titled = stance != "neutral" and rng.random() < 0.3
        premise = paper.premise(claim, list(dict.fromkeys(primary + marked))[:3], titled=titled)
        examples.stance(premise, claim, stance, "check-covid")
        for index in primary[:2]:
            chance = 0.1 if stance == "neutral" else 1.0
            examples.relevance(claim, paper.sentence(claim, index), chance, "check-covid")
        others = [index for index in range(len(paper.sentences)) if index not in marked]
        if others and stance != "neutral":
            examples.relevance(claim, paper.sentence(claim, rng.choice(others)), 0.1, "check-covid")
