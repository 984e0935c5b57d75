from itertools import product

import pytest

from medverdict.agents.aggregation.verdict import aggregate_parts
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.logic import chances, evaluate, without
from medverdict.domain.results import Search, SubClaimResult, Verdict

S, R, N = "supported", "refuted", "not_enough_information"
AND, OR = {"and": ["s1", "s2"]}, {"or": ["s1", "s2"]}
OUTAGE = ErrorInfo(code="source_unavailable", message="Down.")


def part(id_, label, certainty=None, **fields):
    verdict = label and Verdict(
        label=label,
        confidence=0.8,
        certainty=certainty,
        reason="conflicting_evidence" if label == N else None,
        explanation=f"By study {id_}.",
        probabilities={S: 0.1, R: 0.1, N: 0.1} | {label: 0.8},
    )
    return SubClaimResult(id=id_, text=f"Part {id_}.", verdict=verdict, **fields)


def test_the_logic_is_kleenes_minimum_and_maximum():
    number = {False: 0, None: 0.5, True: 1}
    for a, b in product(number, repeat=2):
        values = {"s1": a, "s2": b}
        assert number[evaluate(AND, values)] == min(number[a], number[b])
        assert number[evaluate(OR, values)] == max(number[a], number[b])
        assert number[evaluate({"not": "s1"}, values)] == 1 - number[a]


def test_chances_equal_the_sum_over_all_worlds():
    logic = {"or": [{"and": ["a", {"not": "b"}]}, "c"]}
    parts = {"a": (0.7, 0.1), "b": (0.2, 0.5), "c": (0.3, 0.4)}
    total = {True: 0, False: 0, None: 0}
    for world in product(total, repeat=3):
        chance = 1
        for (true, false), value in zip(parts.values(), world, strict=True):
            chance *= {True: true, False: false, None: 1 - true - false}[value]
        total[evaluate(logic, dict(zip(parts, world, strict=True)))] += chance
    assert chances(logic, parts) == pytest.approx((total[True], total[False]))


def test_dropping_ids_simplifies_the_formula():
    assert without({"and": ["s1", {"not": "s2"}]}, {"s2"}) == "s1"
    assert without({"not": "s1"}, {"s1"}) is None


def test_the_explanation_names_only_the_deciding_part():
    verdict = aggregate_parts(AND, [part("s1", S), part("s2", R)]).verdict
    assert (verdict.label, verdict.explanation) == (R, 'Refuted. "Part s2": by study s2.')


def test_a_conjunction_is_as_certain_as_its_weakest_part_and_a_disjunction_as_its_best():
    parts = [part("s1", S, "high"), part("s2", S, "low")]
    both, either = aggregate_parts(AND, parts).verdict, aggregate_parts(OR, parts).verdict
    assert (both.certainty, both.confidence) == ("low", 0.64)
    assert (either.certainty, either.confidence) == ("high", 0.96)


@pytest.mark.parametrize(
    ("logic", "first", "status", "label"),
    [(AND, S, "failed", None), (AND, N, "failed", None), (AND, R, "partial", R), (OR, S, "partial", S)],
)
def test_a_failed_part_fails_the_run_unless_the_logic_is_decided_without_it(logic, first, status, label):
    outcome = aggregate_parts(logic, [part("s1", first), part("s2", None, error=OUTAGE)])
    assert (outcome.status, outcome.verdict and outcome.verdict.label, outcome.error) == (
        status,
        label,
        OUTAGE,
    )


def test_a_failed_search_makes_a_verdict_partial():
    search = Search(source="pubmed", query="x", status="failed", error=OUTAGE)
    assert aggregate_parts("s1", [part("s1", S, searches=[search])]).status == "partial"


def test_an_unchecked_statement_of_fact_blocks_supported():
    verdict = aggregate_parts(AND, [part("s1", S), part("s2", None, kind="out_of_domain")]).verdict
    assert (verdict.label, verdict.reason) == (N, "nothing_to_verify")
