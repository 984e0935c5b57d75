import pytest

from tests.veracity.judging import COHORT, REVIEW, NegationJudge, findings, judged, outcome, study

BY_A_FIFTH = "Tavorex reduced fractures by 20%."


@pytest.mark.parametrize(
    ("claim", "finding", "expected"),
    [
        ("Tavorex reduces fractures by 20%.", BY_A_FIFTH, "supported"),
        ("Tavorex reduces fractures by a fifth.", BY_A_FIFTH, "supported"),
        ("Tavorex reduces fractures by about 22 percent.", BY_A_FIFTH, "supported"),
        ("Tavorex reduces fractures by between 10 and 25%.", BY_A_FIFTH, "supported"),
        ("Tavorex reduces fractures by at least 15%.", BY_A_FIFTH, "supported"),
        ("Tavorex reduces fractures by over 30%.", BY_A_FIFTH, "refuted"),
        ("Tavorex reduces fractures by 60%.", BY_A_FIFTH, "refuted"),
        ("Tavorex reduces fractures by 2%.", BY_A_FIFTH, "refuted"),
        ("Tavorex halves fractures.", BY_A_FIFTH, "refuted"),
        ("Tavorex cuts fractures in half.", BY_A_FIFTH, "refuted"),
        ("Tavorex reduces fractures by 23%.", BY_A_FIFTH, "no_evidence"),
        ("Tavorex reduces fractures by 20%.", "Tavorex reduced fractures.", "indirect_evidence"),
        (
            "Tavorex reduces fractures by 20%.",
            "Tavorex reduced fractures (HR 0.80; 95% CI 0.7-0.9).",
            "supported",
        ),
        (
            "Tavorex reduces fractures by 95%.",
            "Tavorex reduced fractures (HR 0.80; 95% CI 0.7-0.9).",
            "refuted",
        ),
        ("Tavorex halves fractures.", "Tavorex reduced fractures (4% vs. 8%).", "supported"),
        ("Tavorex doubles fractures.", "Tavorex increased fractures 2.1-fold.", "supported"),
        ("Tavorex triples fractures.", "Tavorex increased fractures by 20%.", "refuted"),
        ("Tavorex reduces falls by 20%.", "Tavorex reduced fractures by 20% and falls by 5%.", "refuted"),
        ("Tavorex reduces falls by 5%.", "Tavorex reduced fractures by 20% and falls by 5%.", "supported"),
        ("Tavorex shortens colds by two days.", "Tavorex shortened colds by 48 hours.", "supported"),
        ("Tavorex shortens colds by a week.", "Tavorex shortened colds by half a day.", "refuted"),
        ("Tavorex 1 g reduces pain.", "Tavorex 1000 mg reduced pain.", "supported"),
        ("Tavorex 1 mg reduces pain.", "Tavorex 1000 mg reduced pain.", "indirect_evidence"),
        ("Tavorex 5 mg/kg reduces pain.", "Tavorex 5 mg reduced pain.", "indirect_evidence"),
        ("One in four smokers gets bronchitis.", "Of the smokers, 25% got bronchitis.", "supported"),
        ("Tavorex cuts weight by 9 kg.", "Tavorex cut weight by 4 kg (95% CI 1 to 9 kg).", "refuted"),
        ("Tavorex cuts weight by 90 kg.", "Tavorex cut weight by 3 kg from a baseline of 90 kg.", "refuted"),
        ("Tavorex cuts pain by 40%.", "Zorvatide cut pain by 40% and tavorex cut pain by 10%.", "refuted"),
        ("Tavorex 50 mg weekly reduces pain.", "Tavorex 50 mg daily reduced pain.", "indirect_evidence"),
        ("Tavorex 1 mg eases pain.", "They got 1 mg or 9 mg. Tavorex 9 mg eased pain.", "indirect_evidence"),
        ("Tavorex clears acne in 2 days.", "Tavorex cleared acne.", "indirect_evidence"),
        ("Screening saves $5 billion.", "Screening saved $750 million.", "refuted"),
        ("90% of smokers get bronchitis.", "Of the smokers, 25% got bronchitis.", "refuted"),
    ],
)
async def test_figures_are_compared_by_value(claim, finding, expected):
    assert outcome(await judged(claim, study(finding))) == expected


@pytest.mark.parametrize(
    ("claim", "asked"),
    [
        ("Tavorex reduces fractures by 15 to 20%.", "Tavorex reduces fractures."),
        ("Tavorex more than halves fractures.", "Tavorex reduces fractures."),
        ("Fractures are 20% less common with tavorex.", "Fractures are less common with tavorex."),
        (
            "Fractures are twice as common with tavorex as without.",
            "Fractures are more common with tavorex than without.",
        ),
        ("Tavorex 0.5 g reduces fractures.", "Tavorex 500 mg reduces fractures."),
    ],
)
async def test_the_judge_is_asked_only_about_direction(claim, asked):
    judge = NegationJudge()
    await judged(claim, study("Tavorex 500 mg reduced fractures by 18%."), judge=judge)
    assert judge.pairs[0][1] == asked


@pytest.mark.parametrize(
    ("claim", "evidence", "kind"),
    [
        ("Zorvatide reduces joint pain.", study("Tavorex reduced joint pain."), "other_subject"),
        ("Vitamin D reduces joint pain.", study("Vitamin C reduced joint pain."), "other_subject"),
        ("Tavorex reduces pain in children.", study("Tavorex reduced pain in adults."), "population"),
        ("Tavorex reduces pain in men.", study("Tavorex reduced pain in 400 women."), "population"),
        ("Tavorex reduces pain in pregnancy.", study("Tavorex reduced pain."), "population"),
        ("Tavorex improves memory.", study("Tavorex improved memory in rats.", []), "species"),
        ("Tavorex improves memory.", study("Tavorex improved memory.", [], mesh=["Animals"]), "species"),
        ("Tavorex treats influenza.", study("Tavorex treats influenza in vitro.", []), "species"),
        ("Human ABC1 binds actin.", study("ABC1 binds actin.", [], species="Mus musculus"), "species"),
        ("Tavorex eases itch and cough.", study("Tavorex eased itch."), "other_outcome"),
        (
            "Tavorex eases itch and cough.",
            study("Tavorex eased itch, but cough was similar."),
            "other_outcome",
        ),
        ("Tavorex eases pain more than zorvatide.", study("Tavorex eased pain."), "other_comparator"),
        ("Tavorex eases pain in dogs.", study("Tavorex eased pain in 300 adults."), "species"),
        ("Garlic eases pain.", study("Ginger eased pain."), "other_subject"),
        ("Hydroxychloroquine eases pain.", study("Hydroxyurea eased pain."), "other_subject"),
        (
            "Tavorex is safe in pregnancy.",
            study("Pregnant women were excluded. Tavorex was safe."),
            "population",
        ),
        (
            "Tavorex eases pain in the elderly.",
            study("Tavorex eased pain in middle-aged adults."),
            "population",
        ),
        (
            "mRNA vaccines cause infertility.",
            study("mRNA vaccines caused infertility in rats.", []),
            "species",
        ),
        ("Omega-3 prevents dementia.", study("Omega-3 prevented dementia in mice.", []), "species"),
        ("Turmeric is good for arthritis.", study("Turmeric was good for arthritis in rats.", []), "species"),
        (
            "Garlic prevents cancer.",
            study("In 20 mouse studies, garlic prevented cancer.", REVIEW),
            "species",
        ),
        ("Tavorex always prevents death.", study("Tavorex prevented all-cause death."), "weaker_finding"),
        ("Tavorex cures eczema.", study("Tavorex eased eczema, without a cure."), "weaker_finding"),
        (
            "Tea causes gout in never smokers.",
            study("Tea was linked to gout in smokers.", COHORT),
            "association",
        ),
        (
            "Autism is linked to vaccines.",
            study("Autism is linked to vaccines.", design="web"),
            "weak_design",
        ),
        ("Garlic cures colds.", study("In a single-arm study, garlic cured colds.", []), "weak_design"),
        ("Garlic prevents cancer.", study("HYPOTHESIS: Garlic prevents cancer."), "aim"),
        ("Garlic prevents cancer.", study("Garlic might prevent cancer."), "speculation"),
        ("Garlic relieves colds.", study("Garlic is traditionally taken to relieve colds.", []), "custom"),
        ("Tavorex is safe.", study("Tavorex was safe in 8 patients."), "imprecise"),
        (
            "Tea does not cause gout.",
            study("Tea did not cause gout (RR 2.1, 95% CI 0.8 to 5.6)."),
            "imprecise",
        ),
        ("Tavorex cures eczema.", study("Tavorex eased eczema."), "weaker_finding"),
        ("Tavorex always prevents eczema.", study("Tavorex prevented eczema in some."), "weaker_finding"),
        ("Tea prevents gout.", study("Tea was associated with less gout.", COHORT), "association"),
        (
            "Tea prevents gout.",
            study("In nine cohorts, tea was linked to slightly less gout.", REVIEW),
            "association",
        ),
        ("Tavorex reduces pain.", study("Tavorex reduced his pain.", ["Case Reports"]), "weak_design"),
        ("Tavorex reduces pain.", study("Tavorex reduces pain.", ["Editorial"]), "weak_design"),
        ("Tavorex reduces pain.", study("Tavorex reduced pain.", flags=["preprint"]), "weak_design"),
        ("Tavorex reduces pain.", study("Tavorex reduces pain.", design="web"), "weak_design"),
        ("Tavorex reduces pain.", study("Tavorex reduces pain.", design="protocol"), "plan"),
        ("Tavorex reduces pain.", study("We tested whether tavorex reduces pain."), "aim"),
        ("Tavorex causes pain.", study("Many parents believe that tavorex causes pain."), "hearsay"),
        ("Tavorex reduces pain.", study("BACKGROUND: Tavorex reduces pain."), "background"),
        (
            "Tavorex reduces pain.",
            study("Tavorex did not reduce pain (RR 0.9, 95% CI 0.3 to 2.8)."),
            "imprecise",
        ),
        (
            "Tavorex reduces pain.",
            study("It is unclear whether tavorex reduces pain.", REVIEW),
            "insufficient_evidence",
        ),
    ],
)
async def test_a_study_that_cannot_decide_says_why(claim, evidence, kind):
    state = await judged(claim, evidence)
    assert state["verdict"].label == "not_enough_information"
    assert findings(state)[kind] in state["verdict"].explanation


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Tavorex improves memory in rats.", study("Tavorex improved memory in rats.", [])),
        ("Tavorex eases pain more than zorvatide.", study("Tavorex eased pain more than zorvatide did.")),
        ("ABC1 activates autophagy.", study("ABC1 activated autophagy in mice.", [])),
        ("Tavorex reduces pain in women.", study("Tavorex reduced pain in 400 patients.")),
        ("Tavorex cures hepatitis.", study("Tavorex cured hepatitis in 97 of 100 patients.")),
        ("Tea is linked to less gout.", study("Tea was associated with less gout.", COHORT)),
        (
            "Soot causes cancer.",
            study("In 30 cohorts, soot was linked to a fivefold risk of cancer.", REVIEW),
        ),
        (
            "Tavorex does not reduce pain.",
            study("Tavorex did not reduce pain (RR 1.0, 95% CI 0.95 to 1.05)."),
        ),
        ("Paracetamol reduces heart attacks.", study("Acetaminophen reduced myocardial infarction.")),
    ],
)
async def test_the_checks_let_fitting_evidence_through(claim, evidence):
    assert outcome(await judged(claim, evidence)) == "supported"


async def test_an_association_cannot_refute_a_denial_of_cause():
    state = await judged("Tea does not cause gout.", study("Tea was associated with more gout.", COHORT))
    assert outcome(state) == "indirect_evidence"


async def test_the_checks_can_be_switched_off_for_an_ablation():
    state = await judged("Tavorex cures eczema.", study("Tavorex eased eczema."), without=["clinical_checks"])
    assert outcome(state) == "supported"


async def test_a_verdict_on_safety_names_the_outcomes():
    evidence = study("Tavorex was safe in 900 adults. Rates of bleeding and liver injury were similar.")
    assert "bleeding, liver injury" in (await judged("Tavorex is safe.", evidence))["verdict"].explanation


async def test_the_judge_is_told_what_an_abbreviation_means_and_the_quote_stays_verbatim():
    judge = NegationJudge()
    text = "We studied atrial fibrillation (AF) and tavorex (TVX). TVX reduced AF episodes."
    state = await judged("Tavorex reduces atrial fibrillation episodes.", study(text), judge=judge)
    assert "tavorex (TVX)" in judge.pairs[0][0]
    assert "TVX reduced AF episodes." in [quote.quote for quote in state["evidence"]]


async def test_a_result_is_quoted_rather_than_the_belief_before_it():
    text = "BACKGROUND: Tavorex reduces pain. RESULTS: Tavorex did not reduce pain."
    state = await judged("Tavorex reduces pain.", study(text))
    assert [quote.quote for quote in state["evidence"]] == ["RESULTS: Tavorex did not reduce pain."]


async def test_a_bare_excerpt_from_a_search_needs_company():
    excerpt = study("Garlic relieves colds.", [])
    assert "fragment" in findings(await judged("Garlic relieves colds.", excerpt, given=False))
    assert outcome(await judged("Garlic relieves colds.", excerpt, given=False)) == "indirect_evidence"
    assert outcome(await judged("Garlic relieves colds.", *[excerpt] * 3, given=False)) == "supported"
    assert outcome(await judged("Garlic relieves colds.", excerpt)) == "supported"
