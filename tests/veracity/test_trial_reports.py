import pytest

from tests.veracity.judging import OverlapSelector, findings, judged, outcome, study

CLAIM = "Tavorex reduces fractures."


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ("Tavorex reduced fractures (5% vs. 8%, p = 0.37).", "no_evidence"),
        ("Tavorex reduced fractures (P > .05).", "no_evidence"),
        ("Tavorex reduced fractures (RR 0.78, 95% CI 0.59 to 1.03).", "no_evidence"),
        ("Tavorex reduced fractures (RR 0·78, 95% CI 0·59–1·03; p=0·08).", "no_evidence"),
        ("Tavorex reduced fractures (RR 0.78, 95% CI 0.65 to 0.93).", "supported"),
        ("Tavorex reduced fractures (p = 0.01), and falls were alike (p = 0.6).", "supported"),
        ("Tavorex reduced fractures (p for heterogeneity aside, P = 0.4).", "supported"),
        ("Tavorex reduced fractures. Falls were alike (p = 0.6).", "supported"),
    ],
)
async def test_a_difference_within_chance_supports_nothing(finding, expected):
    state = await judged(CLAIM, study(finding))
    assert outcome(state) == expected
    assert ("not_significant" in findings(state)) == (expected == "no_evidence")


async def test_a_claim_of_sameness_may_rest_on_a_high_p_value():
    state = await judged(
        "Tavorex is as effective as aspirin.", study("Tavorex was as effective as aspirin (p = 0.8).")
    )
    assert outcome(state) == "supported"


async def test_a_trials_opening_belief_gives_way_to_its_result():
    abstract = (
        "Tavorex is a drug that reduces fractures in adults. We randomised 900 adults to tavorex or placebo. "
        "Tavorex did not reduce fractures."
    )
    state = await judged(CLAIM, study(abstract))
    assert outcome(state) == "refuted"
    assert not any("is a drug" in quote.quote for quote in state["evidence"])


@pytest.mark.parametrize(
    "sentence",
    [
        "The ability of tavorex to reduce fractures was tested in this trial.",
        "Adults entered a trial to find out if tavorex reduces fractures.",
        "We studied tavorex and fractures in adults who had fallen.",
        "Most took tavorex, for fractures.",
    ],
)
async def test_what_a_trial_did_is_no_finding(sentence):
    state = await judged(CLAIM, study(sentence))
    assert outcome(state) == "no_evidence"
    assert "aim" in findings(state)


async def test_a_trial_does_not_decide_an_outcome_that_it_never_names(monkeypatch):
    async def doubtful(self, query, texts):
        return [-2.0] * len(texts)

    monkeypatch.setattr(OverlapSelector, "score", doubtful)
    state = await judged(CLAIM, study("Tavorex reduced delirium."))
    assert outcome(state) == "indirect_evidence"
    assert findings(state)["other_outcome"] == "It does not report on fractures."


async def test_a_fact_about_one_disease_says_nothing_of_another():
    state = await judged("Rabies has a long incubation period.", study("Flu had no long incubation period."))
    assert findings(state)["other_subject"] == "The study does not mention Rabies."


@pytest.mark.parametrize(
    ("claim", "finding", "expected"),
    [
        ("Exercise reduces knee pain.", "Exercise reduced hip pain.", "indirect_evidence"),
        ("Exercise reduces knee pain.", "Exercise reduced hip and knee pain.", "supported"),
        ("Tavorex prevents breast cancer.", "Tavorex prevented lung cancer.", "indirect_evidence"),
        ("Tavorex prevents bowel cancer.", "Tavorex prevented colorectal cancer.", "supported"),
    ],
)
async def test_a_finding_on_one_site_does_not_decide_another(claim, finding, expected):
    assert outcome(await judged(claim, study(finding))) == expected
