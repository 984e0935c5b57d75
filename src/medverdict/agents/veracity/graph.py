"""The veracity subgraph: pick quotes -> judge each study -> check it as a clinician would -> weigh.

A chat reader goes before the first step, refinement after the second, and the deciding words come last.
"""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.veracity import sureness
from medverdict.agents.veracity.calibration import Calibration
from medverdict.agents.veracity.certainty import rate_certainty
from medverdict.agents.veracity.checks import find_caveats
from medverdict.agents.veracity.checks.figures import hypothesis_for
from medverdict.agents.veracity.checks.guidelines import mark_outdated
from medverdict.agents.veracity.deciding_words import find_deciding_words
from medverdict.agents.veracity.evidence import list_evidence
from medverdict.agents.veracity.explanation import explain
from medverdict.agents.veracity.masking import NliAssessor, Opinion, firmly
from medverdict.agents.veracity.quotes import read_studies
from medverdict.agents.veracity.reader import Notes, read_passages
from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.refinement import Refiner, judgment_of
from medverdict.agents.veracity.strength import strength_of
from medverdict.agents.veracity.weighing import Weighing, weigh
from medverdict.agents.veracity.wording import read_wording
from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import Document, Passage
from medverdict.domain.judging import Judging, Judgment
from medverdict.domain.results import DecidingWord, Evidence, Verdict
from medverdict.models.chat.client import Chat, together
from medverdict.models.chat.errors import ChatError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.protocols import Entailment, Judge, Scorer
from medverdict.settings.pipeline import Component, RefinementSettings
from medverdict.telemetry import log_node


class VeracityState(TypedDict, total=False):
    subclaim: SubClaim
    documents: list[Document]
    passages: list[Passage]
    given: bool
    explain: bool
    notes: Notes
    readings: list[Reading]
    # Of a chat judge, by document id.
    opinions: dict[str, Opinion]
    judgments: dict[str, list[Judgment]]
    judging: Judging
    verdict: Verdict
    evidence: list[Evidence]
    deciding_words: list[DecidingWord] | None


def build_veracity_graph(
    selector: Scorer,
    judge: Judge,
    calibration: Calibration,
    without: Collection[Component] = (),
    *,
    reader: Chat | None = None,
    refiner: Refiner | None = None,
    masking: RefinementSettings | None = None,
) -> CompiledStateGraph[VeracityState]:
    """With a `refiner`, its chat model judges in place of `judge`."""
    nodes = _Nodes(selector, judge, calibration, without, reader, refiner, masking or RefinementSettings())
    steps = [
        *([nodes.read_passages] if reader else []),
        nodes.pick_quotes,
        nodes.judge_studies,
        *([nodes.refine] if refiner and refiner.settings.strategy != "direct" else []),
        nodes.check_studies,
        nodes.weigh_studies,
    ]
    logged = log_node("veracity")
    graph = StateGraph(VeracityState)
    graph.add_sequence([logged(step) for step in steps])
    graph.add_node(logged(nodes.mask_words))
    graph.add_edge(START, steps[0].__name__)
    graph.add_conditional_edges("weigh_studies", _after_weighing, ["mask_words", END])
    return graph.compile()


async def _after_weighing(state: VeracityState) -> str:
    return "mask_words" if state.get("explain") else END


@dataclass(frozen=True)
class _Nodes:
    selector: Scorer
    judge: Judge
    calibration: Calibration
    without: Collection[Component]
    reader: Chat | None
    refiner: Refiner | None
    masking: RefinementSettings

    @property
    def checking(self) -> bool:
        return "clinical_checks" not in self.without

    def _judged(self, reading: Reading, entailment: Entailment) -> Reading:
        reading = replace(reading, entailment=entailment)
        return replace(reading, strength=strength_of(reading, self.calibration.strength))

    def _weigh(self, readings: Sequence[Reading]) -> Weighing:
        return weigh(readings, self.calibration, by_design="study_weights" not in self.without)

    async def read_passages(self, state: VeracityState) -> VeracityState:
        assert self.reader
        return {"notes": await read_passages(state["subclaim"].text, state["passages"], self.reader)}

    async def pick_quotes(self, state: VeracityState) -> VeracityState:
        readings = await read_studies(
            state["subclaim"].text,
            state["passages"],
            {document.id: document for document in state["documents"]},
            self.selector,
            given=state["given"],
            nominated=state.get("notes", Notes()).sentences,
        )
        return {"readings": readings}

    async def judge_studies(self, state: VeracityState) -> VeracityState:
        wording = read_wording(state["subclaim"])
        # The judge is the dear model: skip a study that could not count even if the judge were sure of it.
        hopeful = [
            replace(reading, hypothesis=hypothesis_for(wording, reading) if self.checking else wording.text)
            for reading in state["readings"]
            if self._judged(reading, firmly("supported")).strength >= self.calibration.counts_from
        ]
        pairs = [(reading.premise, reading.hypothesis) for reading in hopeful]
        if not self.refiner:
            found = zip(hopeful, await self.judge.judge(pairs), strict=True)
            return {"readings": [self._judged(reading, said) for reading, said in found]}
        ids = [reading.document.id for reading in hopeful]
        opinions = dict(zip(ids, await self.refiner.first_opinions(pairs), strict=True))
        judgments = {id_: [judgment_of(opinion)] for id_, opinion in opinions.items()}
        return self._as_last_judged(hopeful, judgments) | {"opinions": opinions}

    async def refine(self, state: VeracityState) -> VeracityState:
        assert self.refiner
        readings, first = state["readings"], state["opinions"]
        steps = await together(
            [self.refiner.refine(r.premise, r.hypothesis, first[r.document.id]) for r in readings]
        )
        return self._as_last_judged(readings, dict(zip(first, steps, strict=True)))

    def _as_last_judged(self, readings: list[Reading], judgments: dict[str, list[Judgment]]) -> VeracityState:
        judged = [
            self._judged(reading, firmly(judgments[reading.document.id][-1].label)) for reading in readings
        ]
        return {"readings": judged, "judgments": judgments}

    async def check_studies(self, state: VeracityState) -> VeracityState:
        def check() -> list[Reading]:
            wording = read_wording(state["subclaim"])
            checked = [replace(r, caveats=find_caveats(wording, r)) for r in state["readings"]]
            return mark_outdated(wording, checked, self.calibration.counts_from)

        return {"readings": await asyncio.to_thread(check) if self.checking else state["readings"]}

    async def weigh_studies(self, state: VeracityState) -> VeracityState:
        weighing = self._weigh(state["readings"])
        chances = weighing.probabilities(self.calibration)
        found: VeracityState = {}
        if self.refiner:
            sure = sureness.log_probability_of(weighing, state["judgments"], self._weigh)
            strategy, least = self.refiner.settings.strategy, self.refiner.min_log_probability
            found["judging"] = Judging(
                strategy=strategy, label=weighing.label, log_probability=sure, studies=state["judgments"]
            )
            if sure is not None:
                chances = sureness.capped(chances, weighing.label, sure)
                weighing = (
                    sureness.under_threshold(weighing) if least is not None and sure < least else weighing
                )
        certainty, certainty_reasons = rate_certainty(weighing)
        studies_read = len({passage.document for passage in state["passages"]})
        is_unsure_of_all = weighing.reason == "low_confidence" and not weighing.leading.studies
        found["verdict"] = Verdict(
            label=weighing.label,
            confidence=round(chances[weighing.label], 4),
            certainty=certainty,
            certainty_reasons=certainty_reasons,
            reason=weighing.reason,
            explanation=sureness.UNSURE_OF_ALL if is_unsure_of_all else explain(weighing, studies_read),
            probabilities={label: round(chance, 4) for label, chance in chances.items()},
        )
        compared = state.get("notes", Notes()).comparisons
        found["evidence"] = list_evidence(state["readings"], weighing, self.calibration.counts_from, compared)
        return found

    async def mask_words(self, state: VeracityState) -> VeracityState:
        if not (evidence := state["evidence"]):
            return {"deciding_words": []}
        reading = next(r for r in state["readings"] if r.document.id == evidence[0].document)
        assessor = self.refiner.judge if self.refiner else NliAssessor(self.judge)
        try:
            words = await find_deciding_words(
                read_wording(state["subclaim"]),
                reading,
                evidence,
                assessor,
                self.masking,
                checking=self.checking,
            )
        except ChatError as error:
            note_fallback("explain", error, "The deciding words were not found.")
            return {"deciding_words": None}
        return {"deciding_words": words}
