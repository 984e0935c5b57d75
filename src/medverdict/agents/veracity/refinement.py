"""Self-refinement: the chat judge looks at its answer again, given a critique or its deciding words."""

import asyncio
import math
from collections.abc import Sequence

from medverdict.agents.veracity.candidates import Candidate, cue_spans, words_and_entities
from medverdict.agents.veracity.chat_judge import ChatJudge
from medverdict.agents.veracity.masking import Opinion, distinct, effect_on, mask, promise, strongest
from medverdict.domain.judging import Judgment, RationaleWord
from medverdict.domain.labels import Label
from medverdict.models.chat.errors import ChatError, UnusableReplyError
from medverdict.models.chat.ledger import note_fallback
from medverdict.settings.pipeline import EvaluationSettings

_FINDERS = {"wordr": words_and_entities, "wordcand": cue_spans}
_LEAST_CHANCE = 1e-9


class Refiner:
    def __init__(self, judge: ChatJudge, settings: EvaluationSettings) -> None:
        self.judge = judge
        self.settings = settings.refinement
        self.min_log_probability = settings.min_log_probability

    async def first_opinions(self, pairs: Sequence[tuple[str, str]]) -> list[Opinion]:
        return [self._vetted(opinion) for opinion in await self.judge.assess(pairs)]

    async def refine(self, evidence: str, claim: str, first: Opinion) -> list[Judgment]:
        """The first answer, and each revision."""
        steps, strategy = [judgment_of(first)], self.settings.strategy
        try:
            masked = await self._masked(evidence, claim) if strategy in _FINDERS else {}
            for _ in range(self.settings.iterations):
                label = steps[-1].label
                if strategy not in _FINDERS:
                    critique = await self.judge.criticise(evidence, claim, label, strategy)
                    revised = await self.judge.revise(evidence, claim, label, {"critique": critique})
                    steps.append(judgment_of(self._vetted(revised), critique=critique))
                elif words := self._deciding(label, first, masked):
                    feedback = {"deciding_words": [word.text for word in words]}
                    revised = await self.judge.revise(evidence, claim, label, feedback)
                    steps.append(judgment_of(self._vetted(revised), words=words))
                else:
                    break
                if self.settings.stop_early and steps[-1].label == label:
                    break
        except UnusableReplyError as error:
            note_fallback("refinement", error, "Its last usable answer stands.")
        return steps

    async def _masked(self, evidence: str, claim: str) -> dict[Candidate, Opinion]:
        found = distinct(await asyncio.to_thread(_FINDERS[self.settings.strategy], evidence))
        candidates = sorted(found, key=lambda word: promise(word, claim))[: self.settings.max_candidates]
        opinions = await self.judge.assess([(mask(evidence, word.text), claim) for word in candidates])
        return dict(zip(candidates, opinions, strict=True))

    def _deciding(
        self, label: Label, first: Opinion, masked: dict[Candidate, Opinion]
    ) -> list[RationaleWord]:
        effects = {word: effect_on(label, first, opinion) for word, opinion in masked.items()}
        return [
            RationaleWord(text=word.text, kind=word.kind, **effects[word]._asdict())
            for word in strongest(effects, self.settings)[: self.settings.top_k]
        ]

    def _vetted(self, opinion: Opinion) -> Opinion:
        if opinion.chances is not None:
            return opinion
        lack = f"The chat model {self.judge.name} gives no log-probabilities."
        if self.settings.strategy in _FINDERS:
            remedy = f"The strategy {self.settings.strategy} needs them: choose another, or another server."
        elif self.min_log_probability is not None:
            remedy = "Use a server that does, or set evaluation.min_log_probability to null to do without."
        else:
            note_fallback("judge", lack, "The confidence does not say how sure it was.")
            return opinion
        raise ChatError(f"{lack} {remedy}", code="no_log_probabilities")


def judgment_of(
    opinion: Opinion, critique: str | None = None, words: Sequence[RationaleWord] = ()
) -> Judgment:
    chances = opinion.chances
    log_probability = round(math.log(max(chances[opinion.label], _LEAST_CHANCE)), 4) if chances else None
    return Judgment(
        label=opinion.label, log_probability=log_probability, critique=critique, words=list(words)
    )
