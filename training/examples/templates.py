"""Generated examples of what the data sets lack: lay wording, aims, rumours and "we can't tell"."""

import random
import re
import string
import tomllib
from pathlib import Path
from typing import Any

from medverdict.domain.results import Stance
from training.examples.base import Examples

WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text(encoding="utf-8"))
_WORDS = {slot: re.split(r",\s+", text) for slot, text in WORDINGS["words"].items()}
# For each frame, how many examples to make, and the slots that say what its claim is about.
_FRAMES = {
    "effect": (1600, "to"),
    "benefit": (300, "tw"),
    "treatment": (550, "td"),
    "safety": (200, "t"),
    "comparison": (200, "td"),
    "gene": (200, "gd"),
    "process": (350, "gp"),
    "kind": (200, "g"),
    "origin": (80, "g"),
}
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")


def add_examples(examples: Examples, _data: Path, rng: random.Random) -> None:
    for name, (count, topics) in _FRAMES.items():
        for _ in range(count):
            _add_example(examples, name, topics, rng)


def _add_example(examples: Examples, name: str, topics: str, rng: random.Random) -> None:
    frame, slots = WORDINGS["frames"][name], draw_slots(rng)
    true_for, wording = rng.choice(frame["claims"])
    finding = rng.choice([*frame["findings"], rng.choice(true_for)])
    claim, sentence = fill(wording, slots, rng), _finding(frame, finding, slots, rng)
    stance: Stance = (
        "neutral" if finding in frame["open"] else "supports" if finding in true_for else "refutes"
    )

    # The same kind of finding, about another treatment or another outcome.
    swapped = rng.choice(topics)
    other = draw_slots(rng)[swapped]
    if other == slots[swapped]:
        return
    decisive = [kind for kind in frame["findings"] if kind not in frame["open"]]
    near_miss = _finding(frame, rng.choice([*decisive, *true_for]), slots | {swapped: other}, rng)

    if rng.random() < 0.5:
        examples.relevance(claim, sentence, 0.0 if finding == "aim" else 1.0, "generated")
        if rng.random() < 0.5:
            examples.relevance(claim, near_miss, 0.0, "generated")
    chance = rng.random()
    if chance < 0.15:
        examples.stance(near_miss, claim, "neutral", "generated swap")
    elif chance < 0.35:
        examples.stance(" ".join(rng.sample([sentence, near_miss], 2)), claim, stance, "generated")
    elif chance < 0.55:
        examples.stance(f"{_finding(frame, 'aim', slots, rng)} {sentence}", claim, stance, "generated")
    else:
        examples.stance(sentence, claim, stance, "generated")


def _finding(frame: dict[str, Any], kind: str, slots: dict[str, str], rng: random.Random) -> str:
    return fill(rng.choice(frame["findings"][kind]), slots, rng)


def draw_slots(rng: random.Random) -> dict[str, str]:
    slots = {slot: rng.choice(words) for slot, words in _WORDS.items()}
    slots["g"] = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(3, 4))) + str(rng.randint(1, 12))
    if rng.random() < 0.4:
        syllables = [rng.choice("bcdfglmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3))]
        slots["t"] = "".join(syllables) + rng.choice(
            ("mab", "nib", "statin", "pril", "zole", "dine", "xan", "l")
        )
    for slot, like in (("c", "t"), ("b2", "b")):
        slots[slot] = rng.choice([word for word in _WORDS[like] if word != slots[like]])
    kind, slots["rival"] = rng.sample(slots["rivals"].split("/"), 2)
    if rng.random() < 0.7:
        slots["k"] = kind
    elif slots["k"] != slots["rival"]:
        slots["rival"] = rng.choice([other for other in _WORDS["k"] if other != slots["k"]])
    return slots


def fill(wording: str, slots: dict[str, str], rng: random.Random) -> str:
    text = _CHOICE.sub(lambda choice: rng.choice(choice.group(1).split("|")), wording)
    text = text.format(n=rng.randint(12, 68), **slots)
    return text[0].upper() + text[1:]
