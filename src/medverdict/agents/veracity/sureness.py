"""How sure a chat judge is of a sub-claim's label, from how sure it was of each study."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.weighing import Weighing
from medverdict.domain.judging import Judgment
from medverdict.domain.labels import Label

UNSURE_OF_ALL = "The chat model found no study that decides it, but was not sure of that."


def log_probability_of(
    weighing: Weighing, studies: Mapping[str, list[Judgment]], weigh: Callable[[Sequence[Reading]], Weighing]
) -> float | None:
    """Drops the least sure judgments until the label falls, and gives the last one's log-probability."""
    known = {id_: steps[-1].log_probability for id_, steps in studies.items()}
    sureness = {id_: value for id_, value in known.items() if value is not None}
    if not sureness or len(sureness) < len(known):
        return None
    if weighing.reason:
        return min(sureness.values())
    for bound in sorted(set(sureness.values())):
        if weigh([r for r in weighing.readings if sureness[r.document.id] > bound]).label != weighing.label:
            break
    return bound


def under_threshold(weighing: Weighing) -> Weighing:
    if weighing.reason and (weighing.obstacle or weighing.leading.studies):
        return weighing  # its own reason says more
    return replace(weighing, label="not_enough_information", reason="low_confidence")


def capped(chances: Mapping[Label, float], label: Label, log_probability: float) -> dict[Label, float]:
    """No surer of `label` than the model was."""
    chance = min(chances[label], math.exp(log_probability))
    rest = sum(chances.values()) - chances[label]
    return {other: chance if other == label else p * (1 - chance) / rest for other, p in chances.items()}
