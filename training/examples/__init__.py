"""Training examples for the judge and the quote selector, from Train splits only."""

import random
from pathlib import Path

from training.examples import check_covid, evidence_inference, pubmedqa, results, scifact, templates
from training.examples.base import Examples, Pair

# The share of each origin's examples that the judge's second round takes.
_SECOND_ROUND = {
    "scifact": 0.9,
    "generated results": 1.0,
    "scifact flipped": 0.7,
    "scifact cited": 0.4,
    "pubmedqa": 0.4,
}
_SECOND_ROUND_OTHERS = 0.22


def build(data: Path, seed: int) -> Examples:
    examples = Examples()
    for module in (scifact, check_covid, pubmedqa, evidence_inference, templates):
        module.add_examples(examples, data, random.Random(seed))
    return examples


def build_second_round(data: Path, seed: int) -> list[Pair]:
    """Fresh draws, weighted to what the first round got wrong: rates, and premises with distractions."""
    examples, rng = Examples(padding=1), random.Random(seed + 1)
    for module in (scifact, check_covid, pubmedqa, evidence_inference, templates, results):
        module.add_examples(examples, data, rng)
    return [
        pair for pair in examples.judge if rng.random() < _SECOND_ROUND.get(pair.origin, _SECOND_ROUND_OTHERS)
    ]
