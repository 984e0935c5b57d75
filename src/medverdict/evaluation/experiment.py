"""Which cases are run, and what is asked about each."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import Options
from medverdict.evaluation.datasets import Case, Dataset

Item = TypeVar("Item")

# "abstention" runs the whole pipeline, but without the documents that decide each claim.
Stage = Literal["verdict", "retrieval", "abstention"]


@dataclass(frozen=True)
class Experiment:
    stage: Stage = "verdict"
    sample: int | None = None
    seed: int = 0
    # The last year of publication that may be used.
    cutoff_year: int | None = None

    def cases(self, dataset: Dataset) -> list[Case]:
        cases = dataset.cases
        if self.stage != "verdict":
            cases = [case for case in cases if case.gold and case.evidence is None]
            if not cases:
                raise BadInputError(
                    f"The {self.stage} stage needs claims whose relevant documents are known and must be "
                    "searched for: scifact or bioasq, with the setting open."
                )
        return stratified_sample(cases, self.sample, self.seed, lambda case: case.label)

    def options(self, case: Case) -> Options:
        hidden = {*case.cited, *(gold.id for gold in case.gold)} if self.stage == "abstention" else set()
        return Options(
            published_before=None if self.cutoff_year is None else date(self.cutoff_year + 1, 1, 1),
            exclude_documents=sorted(hidden),
            stop_after="retrieval" if self.stage == "retrieval" else None,
        )


def stratified_sample(
    items: Sequence[Item], size: int | None, seed: int, stratum: Callable[[Item], str]
) -> list[Item]:
    """`size` items in their own order, each stratum in proportion.

    A sample holds every smaller one of the same seed, so enlarging a run repeats no work.
    """
    strata = [stratum(item) for item in items]
    totals, taken = Counter(strata), Counter[str]()
    turns = {}
    for index in sorted(range(len(items)), key=lambda at: hashlib.sha256(f"{seed}:{at}".encode()).digest()):
        turns[index] = (taken[strata[index]] + 0.5) / totals[strata[index]]
        taken[strata[index]] += 1
    return [items[index] for index in sorted(sorted(turns, key=turns.__getitem__)[:size])]
