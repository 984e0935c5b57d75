"""Laws of the three-valued logic, and of the verdict that follows from it."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medverdict.agents.aggregation.verdict import aggregate_parts
from medverdict.domain.logic import chances, deciding_ids, evaluate, ids_in, without
from medverdict.domain.results import SubClaimResult, Verdict
from tests.doors.scripted import OUTAGE
from tests.properties.seeded import seeded

IDS = ["s1", "s2", "s3", "s4"]
LABELS = {True: "supported", False: "refuted", None: "not_enough_information"}
FORMULAS = st.recursive(
    st.sampled_from(IDS),
    lambda terms: (
        st.builds(lambda term: {"not": term}, terms)
        | st.builds(
            lambda name, parts: {name: parts},
            st.sampled_from(["and", "or"]),
            st.lists(terms, min_size=1, max_size=3),
        )
    ),
    max_leaves=8,
)
VALUES = st.fixed_dictionaries({id_: st.sampled_from(list(LABELS)) for id_ in IDS})


def two_valued(formula, world):
    if isinstance(formula, str):
        return world[formula]
    if "not" in formula:
        return not two_valued(formula["not"], world)
    ((name, terms),) = formula.items()
    return {"and": all, "or": any}[name](two_valued(term, world) for term in terms)


def worlds(values):
    choices = [[True, False] if value is None else [value] for value in values.values()]
    return [dict(zip(values, world, strict=True)) for world in itertools.product(*choices)]


@seeded(150)
@given(FORMULAS, VALUES)
def test_a_value_holds_however_the_unknown_parts_turn_out(formula, values):
    value = evaluate(formula, values)
    outcomes = {two_valued(formula, world) for world in worlds(values)}
    assert outcomes == {value} or (value is None and None in map(values.get, ids_in(formula)))


@seeded(100)
@given(FORMULAS, FORMULAS, VALUES)
def test_de_morgan_and_order(a, b, values):
    assert evaluate({"not": {"and": [a, b]}}, values) is evaluate({"or": [{"not": b}, {"not": a}]}, values)


@seeded(100)
@given(FORMULAS, VALUES)
def test_the_deciding_parts_suffice_and_sure_parts_give_a_sure_whole(formula, values):
    value = evaluate(formula, values)
    assert evaluate(formula, {id_: values[id_] for id_ in deciding_ids(formula, values)}) is value
    sure = {id_: (float(truth is True), float(truth is False)) for id_, truth in values.items()}
    assert chances(formula, sure) == (float(value is True), float(value is False))


@seeded(100)
@given(FORMULAS, st.sets(st.sampled_from(IDS)))
def test_dropping_parts_leaves_just_the_others(formula, dropped):
    rest = without(formula, dropped)
    assert set(ids_in(rest) if rest else []) == set(ids_in(formula)) - dropped


@seeded(150)
@given(FORMULAS, VALUES, st.sets(st.sampled_from(IDS)), st.permutations(IDS))
def test_a_failed_part_never_changes_a_label_or_becomes_not_enough_information(
    formula, values, failed, order
):
    def part(id_, fails):
        chance = {label: 0.8 if truth is values[id_] else 0.1 for truth, label in LABELS.items()}
        verdict = Verdict(label=LABELS[values[id_]], confidence=0.8, explanation="So.", probabilities=chance)
        return SubClaimResult(id=id_, text=id_, **({"error": OUTAGE} if fails else {"verdict": verdict}))

    used = [id_ for id_ in order if id_ in ids_in(formula)]
    whole = aggregate_parts(formula, [part(id_, False) for id_ in sorted(used)]).verdict
    assert whole.label == LABELS[evaluate(formula, values)]
    assert sum(whole.probabilities.values()) == pytest.approx(1, abs=1e-3)
    status, verdict, _ = aggregate_parts(formula, [part(id_, id_ in failed) for id_ in used])
    if failed.isdisjoint(used):
        assert (status, verdict) == ("completed", whole)
    elif verdict:
        assert (status, verdict.label) == ("partial", whole.label)
        assert verdict.label != LABELS[None]
    else:
        assert status == "failed"
