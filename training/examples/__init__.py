"""Training examples for the judge and the quote selector, from Train splits only."""

import random
from pathlib import Path

from training.examples import check_covid, evidence_inference, pubmedqa, scifact, templates
from training.examples.base import Examples


def build(data: Path, seed: int) -> Examples:
    examples = Examples()
    for module in (scifact, check_covid, pubmedqa, evidence_inference, templates):
        module.add_examples(examples, data, random.Random(seed))
    return examples
