"""Generated results sections: raw rates, ratios, and several outcomes in one sentence."""

import random
from pathlib import Path

from medverdict.domain.results import Stance
from training.examples.base import Examples
from training.examples.templates import WORDINGS, draw_slots, fill

_COUNT = 900
_BETTER_OR_WORSE = (
    "{o} occurred in {ours}% of the {t} group and {theirs}% of the placebo group{p}.",
    "{o} was seen in {theirs}% of controls and in {ours}% of patients given {t}{p}.",
    "The rate of {o} was {ours}% with {t} (versus|compared with) {theirs}% with placebo{p}.",
    "The (hazard ratio|relative risk|odds ratio) for {o} with {t} was {ratio}, 95% CI {low} to {high}.",
    "Compared with placebo, {t} had a pooled risk ratio for {o} of {ratio} [{low}-{high}].",
)
_TWO_OUTCOMES = (
    "{t} {first} {o} (but|and|while it) {second} {o2}.",
    "{t} {second} {o2} (but|and|although it) {first} {o}.",
)
_VERBS = {
    "down": "(reduced|lowered)",
    "up": "(increased|raised)",
    "same": "(did not affect|had no effect on)",
}
_METHODS = (
    "We (randomised|enrolled|assigned) {n}0 (adults|patients|children) with {d} to {t} or placebo.",
    "The trial compared {t} with placebo (for|over) {n} weeks.",
)


def add_examples(examples: Examples, _data: Path, rng: random.Random) -> None:
    for _ in range(_COUNT):
        slots, finding = draw_slots(rng), rng.choice(("down", "down", "up", "up", "same"))
        if rng.random() < 0.75:
            sentence = fill(rng.choice(_BETTER_OR_WORSE), slots | _figures(finding, rng), rng)
        elif (other := draw_slots(rng)["o"]) != slots["o"]:
            wording = rng.choice(_TWO_OUTCOMES).replace("{first}", _VERBS[finding])
            sentence = fill(
                wording.replace("{second}", rng.choice(list(_VERBS.values()))), slots | {"o2": other}, rng
            )
        else:
            continue
        if rng.random() < 0.3:
            sentence = f"{fill(rng.choice(_METHODS), slots, rng)} {sentence}"
        true_for, claim = rng.choice(WORDINGS["frames"]["effect"]["claims"])
        stance: Stance = "supports" if finding in true_for else "refutes"
        examples.stance(sentence, fill(claim, slots, rng), stance, "generated results")


def _figures(finding: str, rng: random.Random) -> dict[str, str]:
    lower = rng.uniform(2, 35)
    higher = lower * (rng.uniform(1.0, 1.04) if finding == "same" else rng.uniform(1.4, 2.7))
    ours, theirs = (lower, higher) if finding == "down" else (higher, lower)
    digits = 1 if finding == "same" else rng.choice((0, 0, 1))
    ratio, spread = ours / theirs, rng.uniform(1.1, 1.3)
    p_value = (
        f"P = 0.{rng.randint(30, 95)}"
        if finding == "same"
        else rng.choice(("P < .001", "p = 0.01", "P = .003"))
    )
    return {
        "ours": f"{ours:.{digits}f}",
        "theirs": f"{theirs:.{digits}f}",
        "ratio": f"{ratio:.2f}",
        "low": f"{ratio / spread:.2f}",
        "high": f"{ratio * spread:.2f}",
        "p": f" ({p_value})" if finding == "same" or rng.random() < 0.7 else "",
    }
