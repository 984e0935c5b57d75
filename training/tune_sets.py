"""Runs the shipped pipeline on the Tune splits, and keeps what it read of each study."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from medverdict.agents.veracity.readings import Reading
from medverdict.domain.events import NodeLog
from medverdict.domain.requests import CheckRequest, Options
from medverdict.domain.results import Result
from medverdict.evaluation.datasets import Case, load
from medverdict.evaluation.datasets.cases import LABELS
from medverdict.graphs.claim import stream_claim
from medverdict.graphs.parts import Parts
from medverdict.settings import Settings
from training.cache import remember_answers

SEED = 13


@dataclass(frozen=True)
class TuneSet:
    format: str
    path: str
    split: str | None = None
    setting: str | None = None
    # The most cases to take of each label.
    most: int | None = None
    # Take away each claim's own abstracts, so that the right answer is to abstain.
    without_cited: bool = False


TUNE_SETS = {
    "scifact": TuneSet("scifact", "scifact", "tune"),
    "scifact-uncited": TuneSet("scifact", "scifact", "tune", without_cited=True),
    "scifact-abstracts": TuneSet("scifact", "scifact", "tune", "abstracts"),
    "scifact-rationales": TuneSet("scifact", "scifact", "tune", "rationales"),
    "bioasq": TuneSet("bioasq", "bioasq", "tune", most=220),
    "healthfc-given": TuneSet("healthfc", "healthfc", "tune", "given"),
    "healthfc-open": TuneSet("healthfc", "healthfc", "tune", "open"),
    "med-evidence": TuneSet("jsonl", "med-evidence/claims.jsonl"),
    "healthver": TuneSet("healthver", "healthver", most=60),
    "pubmedqa": TuneSet("pubmedqa", "pubmedqa", "tune", "conclusion"),
}


@dataclass(frozen=True)
class Checked:
    case: Case
    result: Result
    # By sub-claim id.
    readings: dict[str, list[Reading]]


async def check_set(name: str, data: Path, work: Path, settings: Settings) -> list[Checked]:
    chosen = TUNE_SETS[name]
    dataset = load(chosen.format, data / chosen.path, chosen.split, chosen.setting)
    library = None
    if dataset.corpus and dataset.cases[0].evidence is None:
        library = work / f"{chosen.format}-corpus.jsonl"
        if not library.exists():
            lines = (document.model_dump_json(exclude_defaults=True) for document in dataset.corpus)
            library.write_text("\n".join(lines), encoding="utf-8")
    settings = settings.model_copy(update={"offline": True, "library": library, "home": work})
    parts = remember_answers(Parts(settings), work / "answers.sqlite")

    cases = random.Random(SEED).sample(dataset.cases, len(dataset.cases))
    cases = [case for label in LABELS for case in [c for c in cases if c.label == label][: chosen.most]]
    if chosen.without_cited:
        cases = [replace(case, label="not_enough_information", gold=[]) for case in cases if case.gold]
    checked = [await check_case(parts, case, case.cited if chosen.without_cited else []) for case in cases]
    await parts.aclose()
    return checked


async def check_case(parts: Parts, case: Case, excluded: list[str]) -> Checked:
    request = CheckRequest(
        claim=case.claim, evidence=case.evidence, options=Options(exclude_documents=excluded)
    )
    items = [item async for item in stream_claim(parts, request)]
    logs = [item for item in items if isinstance(item, NodeLog) and item.node_name == "check_studies"]
    result = items[-1]
    assert isinstance(result, Result)
    return Checked(case, result, {str(log.subclaim): log.output["readings"] for log in logs if log.output})
