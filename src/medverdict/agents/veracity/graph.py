"""The veracity subgraph: pick quotes -> judge each study -> check it as a clinician would -> weigh."""

import asyncio
from collections.abc import Collection
from dataclasses import replace
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from medverdict.agents.veracity.calibration import Calibration
from medverdict.agents.veracity.certainty import rate_certainty
from medverdict.agents.veracity.checks import find_caveats
from medverdict.agents.veracity.checks.figures import hypothesis_for
from medverdict.agents.veracity.checks.guidelines import mark_outdated
from medverdict.agents.veracity.explanation import explain
from medverdict.agents.veracity.quotes import read_studies
from medverdict.agents.veracity.readings import Reading
from medverdict.agents.veracity.strength import strength_of
from medverdict.agents.veracity.weighing import Weighing, weigh
from medverdict.agents.veracity.wording import read_wording
from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import Document, Passage
from medverdict.domain.results import Evidence, Finding, Verdict
from medverdict.models.protocols import Entailment, Judge, Scorer
from medverdict.settings.pipeline import Component
from medverdict.telemetry import log_node

_SURE = Entailment(0.98, 0.01, 0.01)


class VeracityState(TypedDict, total=False):
    subclaim: SubClaim
    documents: list[Document]
    passages: list[Passage]
    given: bool
    readings: list[Reading]
    verdict: Verdict
    evidence: list[Evidence]


def build_veracity_graph(
    selector: Scorer, judge: Judge, calibration: Calibration, without: Collection[Component] = ()
) -> CompiledStateGraph[VeracityState]:
    checking = "clinical_checks" not in without

    @log_node("veracity")
    async def pick_quotes(state: VeracityState) -> VeracityState:
        documents = {document.id: document for document in state["documents"]}
        claim, passages = state["subclaim"].text, state["passages"]
        return {"readings": await read_studies(claim, passages, documents, selector, given=state["given"])}

    @log_node("veracity")
    async def judge_studies(state: VeracityState) -> VeracityState:
        wording = read_wording(state["subclaim"])

        def strength(reading: Reading, entailment: Entailment) -> float:
            return strength_of(replace(reading, entailment=entailment), calibration.strength)

        # The judge is the dear model: skip a study that could not count even if the judge were sure of it.
        hopeful = [
            replace(reading, hypothesis=hypothesis_for(wording, reading) if checking else wording.text)
            for reading in state["readings"]
            if strength(reading, _SURE) >= calibration.counts_from
        ]
        found = await judge.judge([(reading.premise, reading.hypothesis) for reading in hopeful])
        judged = zip(hopeful, found, strict=True)
        return {"readings": [replace(r, entailment=said, strength=strength(r, said)) for r, said in judged]}

    @log_node("veracity")
    async def check_studies(state: VeracityState) -> VeracityState:
        def check() -> list[Reading]:
            wording = read_wording(state["subclaim"])
            checked = [replace(r, caveats=find_caveats(wording, r)) for r in state["readings"]]
            return mark_outdated(wording, checked, calibration.counts_from)

        return {"readings": await asyncio.to_thread(check) if checking else state["readings"]}

    @log_node("veracity")
    async def weigh_studies(state: VeracityState) -> VeracityState:
        weighing = weigh(state["readings"], calibration, by_design="study_weights" not in without)
        probabilities = {label: round(p, 4) for label, p in weighing.probabilities(calibration).items()}
        certainty, certainty_reasons = rate_certainty(weighing)
        verdict = Verdict(
            label=weighing.label,
            confidence=probabilities[weighing.label],
            certainty=certainty,
            certainty_reasons=certainty_reasons,
            reason=weighing.reason,
            explanation=explain(weighing, len({passage.document for passage in state["passages"]})),
            probabilities=probabilities,
        )
        return {
            "verdict": verdict,
            "evidence": _evidence(state["readings"], weighing, calibration.counts_from),
        }

    graph = StateGraph(VeracityState)
    graph.add_sequence([pick_quotes, judge_studies, check_studies, weigh_studies])
    graph.add_edge(START, "pick_quotes")
    return graph.compile()


def _evidence(readings: list[Reading], weighing: Weighing, counts_from: float) -> list[Evidence]:
    """The deciding side first. A study that took no side is neutral, and is quoted only if on topic."""
    sided = [*weighing.leading.studies, *weighing.opposing.studies]
    sided_ids = {reading.document.id for reading in sided}
    neutral = [
        reading
        for reading in readings
        if reading.document.id not in sided_ids and (reading.on_topic or reading.strength >= counts_from)
    ]
    neutral.sort(
        key=lambda reading: (reading is not weighing.obstacle, -round(reading.best_quote.relevance, 3))
    )
    evidence = []
    for reading in sided + neutral:
        takes_side = reading.document.id in sided_ids
        set_aside = reading.has("indirect", "inconclusive")
        chance = reading.strength if takes_side else 1.0 if set_aside else 1 - reading.strength
        evidence += [
            Evidence(
                document=reading.document.id,
                section=quote.passage.section,
                passage=quote.passage.text,
                start=quote.span.start,
                end=quote.span.end,
                quote=quote.span.text,
                stance=reading.direction if takes_side else "neutral",
                probability=round(chance, 4),
                findings=[Finding(kind=caveat.kind, message=caveat.message) for caveat in reading.caveats],
            )
            for quote in reading.quotes
        ]
    return evidence
