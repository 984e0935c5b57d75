from itertools import permutations

import pytest

from tests.veracity.judging import COHORT, REVIEW, findings, judged, outcome, study

CLAIM = "Tavorex reduces pain."
FOR, AGAINST = "Tavorex reduced pain.", "Tavorex did not reduce pain."
LINKED = study("Tavorex was associated with reduced pain.", COHORT)
CASE = study(FOR, ["Case Reports"])


@pytest.mark.parametrize(
    ("studies", "expected"),
    [
        ([], "no_evidence"),
        ([study(FOR), study(AGAINST)], "conflicting_evidence"),
        ([study(FOR, REVIEW), study(AGAINST, REVIEW)], "conflicting_evidence"),
        ([study(FOR), study(AGAINST, REVIEW)], "refuted"),
        ([LINKED, LINKED, study(AGAINST)], "refuted"),
        ([study(f"In 12 cohorts, {FOR}", REVIEW), study(f"In 5,000 patients, {AGAINST}")], "refuted"),
        ([study(f"In 9,000 patients, {FOR}"), study(f"In 40 patients, {AGAINST}")], "supported"),
        ([study(FOR, flags=["preprint"]), study(AGAINST)], "refuted"),
        ([CASE] * 5, "indirect_evidence"),
        ([CASE, study(FOR)], "supported"),
        ([LINKED] * 2, "indirect_evidence"),
        ([LINKED] * 3, "supported"),
        ([LINKED] * 3 + [study("We found no trials of tavorex to reduce pain.", REVIEW)], "no_evidence"),
        ([study(f"BACKGROUND: {CLAIM}")] * 2, "supported"),
    ],
)
async def test_studies_are_weighed_by_design_size_and_agreement(studies, expected):
    assert outcome(await judged(CLAIM, *studies)) == expected


async def test_a_conflict_shows_both_sides():
    state = await judged(CLAIM, study(FOR), study(AGAINST))
    assert {(quote.document, quote.stance) for quote in state["evidence"]} == {
        ("d1", "supports"),
        ("d2", "refutes"),
    }
    assert "For: a randomised trial (d1). Against: a randomised trial (d2)." in state["verdict"].explanation


async def test_many_passages_of_one_paper_are_one_study():
    sections = [
        {"name": f"Result {number}", "text": f"{FOR} Site {number}.", "role": "results"}
        for number in range(10)
    ]
    assert (
        outcome(await judged(CLAIM, study(FOR, sections=sections), study(AGAINST))) == "conflicting_evidence"
    )


async def test_the_order_of_studies_changes_nothing():
    studies = [study(FOR, REVIEW, id="a"), study(AGAINST, id="b"), {**LINKED, "id": "c"}]
    states = [await judged(CLAIM, *order) for order in permutations(studies)]
    assert all((s["verdict"], s["evidence"]) == (states[0]["verdict"], states[0]["evidence"]) for s in states)


async def test_a_recommendation_follows_the_latest_guideline():
    old = study("Tavorex is recommended for gout.", ["Practice Guideline"], year=2005)
    new = study("Tavorex is not recommended for gout.", ["Practice Guideline"], year=2022)
    state = await judged("Tavorex is recommended for gout.", old, new)
    assert outcome(state) == "refuted"
    assert "2022" in findings(state)["outdated"]


@pytest.mark.parametrize(
    ("studies", "certainty", "reason"),
    [
        ([study(f"In 14 trials of 6,000 patients, {FOR}", REVIEW)], "high", "a systematic review"),
        ([study(f"In 2,000 patients, {FOR}")], "moderate", "a single trial"),
        ([study(f"In 60 patients, {FOR}")], "low", "only 60 people"),
        ([study(f"In 12 cohorts, consistently, {FOR}", REVIEW)], "low", "of observational studies"),
    ],
)
async def test_certainty_comes_with_its_reasons(studies, certainty, reason):
    verdict = (await judged(CLAIM, *studies))["verdict"]
    assert verdict.certainty == certainty
    assert reason in " ".join(verdict.certainty_reasons)


async def test_agreement_raises_the_confidence_and_the_chances_sum_to_one():
    one, three = [(await judged(CLAIM, *[study(FOR)] * count))["verdict"] for count in (1, 3)]
    assert 0.5 < one.confidence < three.confidence < 1
    assert sum(one.probabilities.values()) == pytest.approx(1, abs=1e-3)


async def test_a_clear_study_of_another_dose_leaves_not_enough_information_confident():
    verdict = (await judged("Tavorex 5 mg reduces pain.", study("Tavorex 500 mg reduced pain.")))["verdict"]
    assert verdict.reason == "indirect_evidence"
    assert verdict.confidence > 0.7
