"""Whether a study mentions the things that a claim is about."""

from collections.abc import Sequence
from functools import lru_cache

from medverdict.text.synonyms import concepts
from medverdict.text.terms import stem, words

Concept = tuple[str, ...]
# Long words that differ only in a short ending are one: "pancreas" and "pancreatic".
_ROOT, _ENDING = 6, 3


def _roots(word: str) -> list[str]:
    return [word[:length] for length in range(max(_ROOT, len(word) - _ENDING), len(word) + 1)]


class Mentions:
    def __init__(self, text: str) -> None:
        plain = words(text)
        self._stems = [stem(word) for word in plain]
        self._sequence = f" {' '.join(self._stems)} "
        self._roots = {root for word in plain for root in _roots(word)}
        # "IL-6", "IL 6" and "IL6" are one name.
        self._joined = {
            "".join(plain[start : start + length]) for length in (1, 2, 3) for start in range(len(plain))
        }

    def names(self, concept: Concept) -> bool:
        """Under one of its own names."""
        return any(
            f" {' '.join(map(stem, name))} " in self._sequence or "".join(name) in self._joined
            for name in map(words, concept)
        )

    def touches(self, concept: Concept) -> bool:
        """By name, or by related words in any order."""
        return self.names(concept) or any(
            all(
                f" {stem(word)} " in self._sequence or not self._roots.isdisjoint(_roots(word))
                for word in name
            )
            for name in map(words, concept)
        )

    def share(self, wanted: Sequence[Concept]) -> float:
        return sum(map(self.touches, wanted)) / len(wanted) if wanted else 1.0


@lru_cache(maxsize=256)
def concepts_of(text: str) -> tuple[Concept, ...]:
    return tuple(concepts(text))


@lru_cache(maxsize=64)
def mentions_in(text: str) -> Mentions:
    return Mentions(text)
