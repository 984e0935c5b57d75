"""The phrase at the end of a coordination that belongs to every item, such as "in older adults"."""

from collections.abc import Sequence

from medverdict.agents.decomposition.split_words import PEOPLE
from medverdict.text import verbs
from medverdict.text.topics import is_condition

# In "a fall in strokes", the strokes are the outcome.
_GOVERN_IN = (
    "increase",
    "decrease",
    "reduction",
    "fall",
    "rise",
    "drop",
    "improvement",
    "role",
    "results",
    "result",
)
_TIMES = ("during", "after", "before", "following")


def is_setting(words: Sequence[str]) -> bool:
    """Whether these words open with a population, a time, a dose or a comparator."""
    if len(words) < 2:
        return False
    if words[0] == ",":
        return is_setting(words[1:])
    if words[0] in ("in", "among", "for"):
        head = verbs.head_noun(words[1:])
        return (
            head in PEOPLE
            or (words[0] == "in" and is_condition(head))
            or any(word in PEOPLE for word in words[1:3])
        )
    return words[0] in _TIMES or words[0] in ("compared", "versus") or (words[0] == "at" and "doses" in words)


def setting_start(words: Sequence[str]) -> int:
    """Where a phrase's setting starts; its length if it has none."""
    return next(
        (
            index
            for index in range(1, len(words))
            if is_setting(words[index:]) and words[index - 1] not in _GOVERN_IN
        ),
        len(words),
    )
