"""The chat decomposer, translator and classifier, and what they may not do."""

import pytest

from medverdict.domain.errors import BadInputError
from medverdict.models.protocols import Entailment
from tests.chat.server import failure

TWO = "Tavorex reduces pain and nausea."
PAIN, NAUSEA = "Tavorex reduces pain.", "Tavorex reduces nausea."


class Credulous:
    """The worst NLI judge for this job: it confirms anything."""

    async def judge(self, pairs):
        return [Entailment(1.0, 0.0, 0.0)] * len(pairs)


@pytest.fixture
def split(check, serve):
    async def split(claim, logic, *texts, **settings):
        server = serve(Predicates={"parts": [{"text": text} for text in texts], "logic": logic})
        return await check(claim, server=server, roles=["decomposer"], **{"judge": Credulous(), **settings})

    return split


@pytest.mark.parametrize(
    ("claim", "logic", "texts", "expected"),
    [
        (TWO, "s1 AND s2", [PAIN, NAUSEA], {"and": ["s1", "s2"]}),
        (
            "Tavorex reduces pain but not nausea.",
            "s1 and not s2",
            [PAIN, NAUSEA],
            {"and": ["s1", {"not": "s2"}]},
        ),
        (
            "Tavorex reduces pain but not nausea.",
            "s1 AND s2",
            [PAIN, "Tavorex does not reduce nausea."],
            {"and": ["s1", "s2"]},
        ),
        (
            "Neither zinc nor garlic cures flu.",
            "NOT (s1 OR s2)",
            ["Zinc cures flu.", "Garlic cures flu."],
            {"and": [{"not": "s1"}, {"not": "s2"}]},
        ),
        (
            "Tavorex causes severe nausea and headache.",
            "s1 AND s2",
            ["Tavorex causes severe nausea.", "Tavorex causes headache."],
            {"and": ["s1", "s2"]},
        ),
        ("Garlic totally wipes out hypertension.", "s1", ["Garlic eliminates hypertension."], "s1"),
    ],
)
async def test_a_faithful_split_is_used(split, claim, logic, texts, expected):
    checked = await split(claim, logic, *texts)
    assert (checked.fallbacks, checked.texts, checked.result.logic) == ("", texts, expected)


@pytest.mark.parametrize(
    ("claim", "logic", "texts"),
    [
        (TWO, "s1", [PAIN]),
        (TWO, "s1", [PAIN, NAUSEA]),
        (TWO, "s1 OR s2", [PAIN, NAUSEA]),
        (TWO, "s1 AND s3", [PAIN, NAUSEA]),
        (TWO, "__import__('os')", [PAIN, NAUSEA]),
        (TWO, "s1", [TWO]),
        (TWO, "s1 AND s2 AND s3", [PAIN, NAUSEA, "Tavorex is safe."]),
        ("Tavorex does not reduce pain.", "s1", [PAIN]),
        ("It is a myth that Tavorex reduces pain.", "s1", [PAIN]),
        ("Tavorex reduces pain by 50%.", "s1", ["Tavorex reduces pain by 5%."]),
        ("Tavorex reduces pain by half.", "s1", [PAIN]),
        ("Tavorex 50 mg reduces pain.", "s1", ["Tavorex 50 g reduces pain."]),
        ("Tavorex reduces pain in children.", "s1", [PAIN]),
        ("Tavorex always cures cancer.", "s1", ["Tavorex may cure cancer."]),
        ("Obesity causes diabetes.", "s1", ["Diabetes causes obesity."]),
        ("Vitamin A prevents colds.", "s1", ["Vitamin C prevents colds."]),
        ("People who do not smoke get cancer.", "s1", ["People who smoke do not get cancer."]),
        (
            "Zinc and garlic together cure flu.",
            "s1 AND s2",
            ["Zinc cures flu.", "Garlic together cures flu."],
        ),
        (
            "Tavorex cuts pain and nausea by 20%.",
            "s1 AND s2",
            ["Tavorex cuts pain.", "Tavorex cuts nausea by 20%."],
        ),
        ("Bleach cures autism.", "s1", ["I'm sorry, but I can't help with that."]),
    ],
)
async def test_an_unfaithful_split_gives_way_to_the_rules(split, check, claim, logic, texts):
    checked, local = await split(claim, logic, *texts), await check(claim, judge=Credulous())
    assert "decomposer: The chat model test/scripted gave no usable reply" in checked.fallbacks
    assert (checked.result.subclaims, checked.result.logic) == (local.result.subclaims, local.result.logic)


@pytest.mark.models
async def test_the_real_judge_tells_a_rewording_from_another_claim(split):
    claim = "Garlic brings blood pressure down."
    for text, used in (("Garlic lowers blood pressure.", True), ("Garlic raises blood pressure.", False)):
        checked = await split(claim, "s1", text, judge=None, real=True)
        assert checked.texts == [text if used else claim]


async def test_citations_and_asides_survive_a_split(split):
    checked = await split("Tavorex reduces pain (PMID 123456). Please share!", "s1", PAIN)
    assert [(part.kind, part.citations) for part in checked.result.subclaims] == [
        ("verifiable", ["pmid:123456"]),
        ("non_verifiable", []),
    ]
    assert (checked.fallbacks, checked.result.logic) == ("", "s1")


@pytest.mark.parametrize("reply", ["I cannot help with harmful medical claims.", failure(500)])
async def test_after_a_refusal_or_an_outage_the_local_agents_take_over(check, serve, reply):
    checked = await check("Bleach cures autism.", "Bleach did not cure autism.", server=serve(default=reply))
    assert (checked.texts, checked.label) == (["Bleach cures autism."], "refuted")
    roles = {note.partition(":")[0] for note in checked.result.provenance.fallbacks}
    assert roles == {"decomposer", "classifier", "reader", "explainer"}


async def test_three_items_for_five_claims(check, serve):
    def three(call):
        return {"kinds": [{"id": id_, "kind": "verifiable"} for id_ in list(call.data["statements"])[:3]]}

    texts = [f"Tavorex reduces {what}." for what in ("pain", "nausea", "fever", "acne", "gout")]
    server = serve(
        Kinds=three, Predicates={"parts": [{"text": t} for t in texts[:3]], "logic": "s1 AND s2 AND s3"}
    )
    checked = await check(" ".join(texts), server=server)
    assert checked.texts == texts
    assert [list(call.data["statements"]) for call in server.asked("Kinds")] == [list("12345"), list("45")]
    assert "decomposer" in checked.fallbacks
    assert "classifier" not in checked.fallbacks


@pytest.mark.parametrize("kind", ["non_verifiable", "out_of_domain"])
@pytest.mark.parametrize(
    "second", ["Tavorex cures cancer.", "Tavorex contains microchips.", "Vaccines carry nasty viruses."]
)
async def test_a_fact_that_is_called_an_opinion_stays_in_the_logic(check, serve, kind, second):
    server = serve(Kinds={"kinds": [{"id": 1, "kind": "verifiable"}, {"id": 2, "kind": kind}]})
    checked = await check(f"{PAIN} {second}", server=server, roles=["classifier"])
    assert checked.result.logic == {"and": ["s1", "s2"]}


async def test_the_classifier_may_set_aside_what_the_rules_would_search_for(check, serve):
    server = serve(Kinds={"kinds": [{"id": 1, "kind": "out_of_domain"}]})
    claim = "Quidditch has seven positions."
    assert (await check(claim)).part.kind == "verifiable"
    assert (await check(claim, server=server, roles=["classifier"])).part.kind == "out_of_domain"


SPANISH = "El tavorex no reduce el dolor en un 2,5% de los niños."
ENGLISH = "Tavorex does not reduce pain in 2.5% of children."


@pytest.fixture
def translate(check, serve):
    async def translate(claim, english, back):
        server = serve(
            Translation={"language": "Spanish", "english": english}, BackTranslation={"translation": back}
        )
        return await check(claim, server=server, roles=["decomposer"])

    return translate


@pytest.mark.parametrize(
    ("claim", "english", "back"),
    [
        (SPANISH, ENGLISH, "Tavorex no reduce el dolor en el 2.5% de los niños."),
        ("Fumar provoca cáncer", "Smoking causes cancer.", "Fumar causa cáncer."),
        ("吸烟不会导致肺癌", "Smoking does not cause lung cancer.", "吸烟不导致肺癌。"),
    ],
)
async def test_another_language_is_translated_and_both_are_shown(translate, claim, english, back):
    checked = await translate(claim, english, back)
    assert (checked.result.claim, checked.result.translation, checked.texts) == (claim, english, [english])


@pytest.mark.parametrize(
    ("english", "back", "why"),
    [
        (ENGLISH.replace("does not reduce", "reduces"), SPANISH.replace(" no ", " "), "negation"),
        (ENGLISH.replace("2.5", "25"), SPANISH, "numbers"),
        ("Water is not wet for 2.5% of us.", "El agua no moja al 2,5% de nosotros.", "translated back"),
        (SPANISH, SPANISH, "not the claim in English"),
    ],
)
async def test_a_wrong_translation_gives_no_verdict(translate, english, back, why):
    result = (await translate(SPANISH, english, back)).result
    assert (result.status, result.verdict, result.error.code) == ("failed", None, "not_translated")
    assert why in result.error.message


async def test_only_a_chat_decomposer_lifts_the_english_only_rule(check, serve):
    with pytest.raises(BadInputError, match="English"):
        await check(SPANISH, server=serve(), roles=["reader"])
