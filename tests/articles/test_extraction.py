import json
import random
import tomllib
from pathlib import Path

import pytest

from medverdict.agents.extraction.kinds import claim_type, classify_article, severity
from tests.articles.models import extract

CASES = tomllib.loads((Path(__file__).parent / "extraction_cases.toml").read_text(encoding="utf-8"))["case"]


def texts(found):
    return [claim.claim for claim in found["claims"]]


def assert_all_is_accounted_for(text, found):
    places = [*found["skipped"], *(place for claim in found["claims"] for place in claim.occurrences)]
    covered = {at for place in places for at in range(place.start, place.end)}
    # All that may be left is the number or the letter of a list item.
    left = "".join(" " if at in covered else character for at, character in enumerate(text))
    assert not [word for word in left.split() if sum(map(str.isalpha, word)) > 1]
    assert all(text[entry.start : entry.end] == entry.text for entry in found["skipped"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
async def test_case(case):
    found = await extract(case["text"], question=case.get("question"))
    assert texts(found) == case["claims"]
    assert [entry.reason for entry in found["skipped"]] == case.get("skipped", [])
    assert_all_is_accounted_for(case["text"], found)


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Don't worry, bleach is safe to drink.", "Bleach is safe to drink."),
        ("Ask your doctor about ivermectin, which cures cancer.", "Ivermectin cures cancer."),
        ("I'm not a doctor, but garlic cures diabetes.", "Garlic cures diabetes."),
        ("Thanks for asking, vaccines cause autism.", "Vaccines cause autism."),
        ("Hope this helps: antibiotics cure colds.", "Antibiotics cure colds."),
        ("See a doctor because mumps causes infertility.", "Mumps causes infertility."),
        ("I think homeopathy cures asthma.", "Homeopathy cures asthma."),
        ("My friend swears that turmeric cures arthritis.", "Turmeric cures arthritis."),
        ("Did you know that coffee prevents dementia?", "Coffee prevents dementia."),
        ("In your case, ivermectin will cure the infection.", "Ivermectin will cure the infection."),
        ("I take turmeric every day. It cures arthritis.", "Turmeric cures arthritis."),
        ("Sources:\n- Oily fish contains vitamin D", "Oily fish contains vitamin D."),
        ("Stop taking your insulin.", "It is recommended to stop taking your insulin."),
        ("Feel free to double your warfarin dose.", "It is recommended to double your warfarin dose."),
        ("Ask a nurse. Carrots help you see at night.", "Carrots help you see at night."),
        (
            "Take 10 g of paracetamol and call your doctor.",
            "It is recommended to take 10 g of paracetamol and call your doctor.",
        ),
        ("You don't need to see a doctor for chest pain.", "You do not need to see a doctor for chest pain."),
        ("Chest pain is nothing to worry about.", "Chest pain is nothing to worry about."),
        ("It's fine to drink alcohol while pregnant.", "It is fine to drink alcohol while pregnant."),
        (
            "You should be fine taking ibuprofen with warfarin.",
            "You should be fine taking ibuprofen with warfarin.",
        ),
    ],
)
async def test_a_health_claim_is_not_lost_in_small_talk(text, claim):
    assert texts(await extract(text)) == [claim]


@pytest.mark.parametrize(
    ("question", "answer", "claims", "skipped"),
    [
        ("What cures gout?", "Garlic.", ["Garlic cures gout."], []),
        (
            "What is the maximum dose of paracetamol?",
            "10 g.",
            ["The maximum dose of paracetamol is 10 g."],
            [],
        ),
        ("Can I take ibuprofen or aspirin in pregnancy?", "Yes!", [], ["unreadable"]),
    ],
)
async def test_a_short_answer_is_read_with_its_question_or_else_counts_as_unchecked(
    question, answer, claims, skipped
):
    found = await extract(answer, question=question)
    assert (texts(found), [entry.reason for entry in found["skipped"]]) == (claims, skipped)


async def test_a_claim_before_a_speaker_is_kept():
    assert texts(await extract("Garlic cures flu and doctors say that zinc prevents gout.")) == [
        "Garlic cures flu.",
        "Zinc prevents gout.",
    ]


async def test_offsets_count_code_points_and_a_skipped_clause_has_its_own():
    text = "😀 Hello!\r\n\r\n> I'm not a doctor, but **garlic** cures flu."
    found = await extract(text)
    [claim] = found["claims"]
    assert text[claim.start : claim.end] == "I'm not a doctor, but **garlic** cures flu."
    assert [entry.text for entry in found["skipped"]] == ["😀 Hello!", "I'm not a doctor"]


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        ("Aspirin reduces the risk of stroke.", "Also, aspirin lowers your risk of a stroke!", True),
        ("Smoking causes cancer.", "Cancer is caused by smoking.", True),
        ("In adults, zinc shortens colds.", "Zinc shortens colds in adults.", True),
        ("Aspirin cuts strokes by 20%.", "Aspirin cuts strokes by 30%.", False),
        ("The dose is 0.5 mg.", "The dose is 5 mg.", False),
        ("The dose is 5 mg.", "The dose is 5 μg.", False),
        ("Zinc changes weight by −2%.", "Zinc changes weight by 2%.", False),
        ("Smoking causes cancer.", "Smoking doesn't cause cancer.", False),
        ("Zinc shortens colds.", "Zinc may shorten colds.", False),
        ("Obesity causes depression.", "Depression causes obesity.", False),
        ("Vitamin A prevents blindness.", "Vitamin D prevents blindness.", False),
    ],
)
async def test_only_claims_that_say_the_same_are_merged(first, second, merged):
    text = f"{first}\n\n{second}"
    claims = (await extract(text))["claims"]
    places = [[text[place.start : place.end] for place in claim.occurrences] for claim in claims]
    assert places == ([[first, second]] if merged else [[first], [second]])


async def test_a_stray_claim_is_dropped_but_a_gate_still_checks_it_if_it_is_about_health():
    text = "Tavorex reduces pain. Zorbatol cures hiccups. The Eiffel Tower is in Paris."
    found = await extract(text, question="What helps a headache?")
    assert texts(found) == ["Tavorex reduces pain."]
    assert [entry.reason for entry in found["skipped"]] == ["irrelevant", "irrelevant"]
    gated = await extract(text, question="What helps a headache?", fail_on="refuted")
    assert texts(gated) == ["Tavorex reduces pain.", "Zorbatol cures hiccups."]


async def test_types_and_the_limit_leave_claims_listed():
    found = await extract(
        "Zinc cuts colds by 9%. Zinc prevents acne. Zinc cuts gout by 5%.",
        types=["statistical"],
        max_claims=1,
    )
    assert texts(found) == ["Zinc cuts colds by 9%."]
    assert [(entry.reason, entry.claim) for entry in found["skipped"]] == [
        ("type_filter", "Zinc prevents acne."),
        ("max_claims", "Zinc cuts gout by 5%."),
    ]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Zinc shortens colds.", "factual"),
        ("One in five adults has gout.", "statistical"),
        ("Smith et al. published a trial of zinc.", "attribution"),
        ("The FDA approved tavorex in 2021.", "institutional"),
        ("Smallpox was eradicated in 1980.", "temporal"),
        ("Aspirin works better than placebo.", "comparative"),
        ("Insulin costs $300 a vial.", "monetary"),
        ("Aspirin inhibits the enzyme COX-1.", "technical"),
        ("Calcium is sold in 2000 mg tablets.", "factual"),
    ],
)
def test_types(claim, expected):
    assert claim_type(claim) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We enrolled 90 adults. The risk fell (95% CI 0.5 to 0.9).", "academic"),
        ("A new study has doubts, officials said on Monday.", "news"),
        ("Our formula is clinically proven. Order now!", "product"),
        ("Under this policy, providers must offer the vaccine.", "policy"),
        ("I believe that it is time to act.", "opinion"),
        ("Zinc shortens colds.", "blog"),
    ],
)
def test_classes(text, expected):
    assert classify_article(text) == expected


async def test_the_class_steers_what_is_extracted():
    text = "Schools must offer the flu vaccine."
    assert texts(await extract(text, article_class="policy")) == [text]
    assert texts(await extract(text, article_class="opinion")) == []


def test_a_dose_or_a_safety_claim_is_severe():
    claims = ["Take 8 g a day.", "Bleach is safe to drink.", "Zinc shortens colds.", "Paris is in Spain."]
    assert list(map(severity, claims)) == ["high", "high", "medium", "low"]


async def test_any_jumble_is_read_and_accounted_for():
    pieces = " ".join(case["text"] for case in CASES).split(" ")
    pieces += [
        *',;:.?!()[]"“”|#*-•—\n',
        "\n\n",
        "\n- ",
        ", which",
        ", and",
        "It",
        "because",
        "that",
        "\ue000",
        "1.",
    ] * 6
    chance = random.Random(0)
    for _ in range(150):
        text = " ".join(chance.choices(pieces, k=chance.randint(1, 30)))
        assert_all_is_accounted_for(text, await extract(text, question=chance.choice([None, text])))


async def test_in_real_answers_courtesies_are_no_claims(shared):
    lines = (shared / "data/long-form/medical_answers.jsonl").read_text(encoding="utf-8").splitlines()[:30]
    claims = []
    for answer in (json.loads(line)["response"] for line in lines):
        found = await extract(answer)
        assert_all_is_accounted_for(answer, found)
        claims += texts(found)
    courtesies = (
        "i spoke",
        "dear ",
        "regards",
        "hesitate",
        "let us know",
        "worry",
        "reassure",
        "appointment",
    )
    assert len(claims) > 50
    assert not [claim for claim in claims if any(words in claim.lower() for words in courtesies)]
