"""What the builders of examples share."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from medverdict.agents.veracity.premise import build_premise
from medverdict.domain.results import Label, Stance
from medverdict.text.abbreviations import find_abbreviations, spell_out
from medverdict.text.terms import stems

STANCES: dict[Label, Stance] = {
    "supported": "supports",
    "refuted": "refutes",
    "not_enough_information": "neutral",
}


class Pair(NamedTuple):
    first: str
    second: str
    target: Stance | float
    origin: str


@dataclass
class Paper:
    title: str | None
    sentences: Sequence[str]

    def __post_init__(self) -> None:
        self.abbreviations = find_abbreviations(" ".join([self.title or "", *self.sentences]))

    def premise(self, claim: str, indices: Iterable[int], *, titled: bool = True) -> str:
        chosen = [self.sentences[index] for index in sorted(set(indices))]
        return build_premise(claim, self.title if titled else None, chosen, self.abbreviations)

    def sentence(self, claim: str, index: int) -> str:
        return spell_out(self.sentences[index], self.abbreviations, claim)


@dataclass
class Examples:
    # How many sentences that decide nothing are added to SciFact's premises, as the selector adds them.
    padding: int = 0
    judge: list[Pair] = field(default_factory=list)
    selector: list[Pair] = field(default_factory=list)

    def stance(self, premise: str, claim: str, stance: Stance, origin: str) -> None:
        self.judge.append(Pair(premise, claim, stance, origin))

    def relevance(self, claim: str, sentence: str, chance: float, origin: str) -> None:
        self.selector.append(Pair(claim, sentence, chance, origin))


class Vocabulary:
    """How rare each stem is in some texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._counts = Counter(stem for text in texts for stem in set(stems(text)))
        self._total = len(texts)
        rare = {word for text in texts for word in _WORD.findall(text) if self.rarity(word) > 5}
        self._rare_words = sorted(rare)

    def rarity(self, text: str) -> float:
        return max((self._weight(stem) for stem in stems(text)), default=0.0)

    def nearest(self, claim: str, sentences: Sequence[str]) -> list[int]:
        """Indices of the sentences, those that share the rarest words with the claim first."""
        wanted = set(stems(claim))
        shared = [sum(map(self._weight, sorted(wanted.intersection(stems(text))))) for text in sentences]
        return sorted(range(len(sentences)), key=lambda index: -shared[index])

    def swap_name(self, claim: str, evidence: str, rng: random.Random) -> str | None:
        """The claim about something else: its rarest name that the evidence shares is replaced."""
        shared = [
            word for word in _WORD.findall(claim) if word.lower() in evidence.lower() and _name_like(word)
        ]
        name = max(shared, key=self.rarity, default=None)
        if name is None or self.rarity(name) < 4:
            return None
        others = [word for word in rng.sample(self._rare_words, 400) if _name_like(word) == _name_like(name)]
        return claim.replace(name, others[0]) if others else None

    def _weight(self, stem: str) -> float:
        return math.log(self._total / (1 + self._counts[stem]))


_WORD = re.compile(r"[A-Za-z][\w-]{2,}")


def _name_like(word: str) -> str | None:
    if re.search(r"\d|.[A-Z]", word):
        return "symbol"
    if re.search(r"\w{3}(in|ine|ol|ole|ide|ab|ib|one|ase)$", word):
        return "substance"
    return "disease" if re.search(r"(itis|oma|osis|emia|pathy)$", word) else None


_OPPOSITES = (
    "increases/decreases increase/decrease increased/decreased higher/lower more/less promotes/inhibits "
    "improves/worsens raises/lowers enhances/impairs positively/negatively effective/ineffective "
    "activates/suppresses better/worse induces/prevents upregulated/downregulated"
)
_OPPOSITE = {a: b for pair in _OPPOSITES.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_OPPOSITE |= {"reduces": "increases", "reduce": "increase"}


def contradict(claim: str, rng: random.Random) -> str | None:
    """A claim that cannot hold along with this one, where a single safe edit gives one."""
    if re.search(r"\b(not|no|cannot|never|without)\b", claim):
        return None
    edits = []
    directed = [word for word in re.findall(r"[a-z]+", claim) if word in _OPPOSITE]
    if len(directed) == 1:
        edits.append(re.sub(rf"\b{directed[0]}\b", _OPPOSITE[directed[0]], claim))
    if len(re.findall(r" (?:is|are) ", claim)) == 1 and not re.search(r"\b(that|which|who|when)\b", claim):
        edits.append(re.sub(r" (is|are) ", r" \1 not ", claim))
    return rng.choice(edits) if edits else None
