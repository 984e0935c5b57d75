"""The chat model as judge, and self-refinement."""

import math

import pytest

from tests.chat.server import completion, failure, labelled

CLAIM, TRIAL = "Tavorex reduces pain.", "Tavorex reduced pain."
NEI = "not_enough_information"


@pytest.fixture
def judge(check, serve):
    async def judge(answers, *trials, claim=CLAIM, critique=None, options=None, least=-0.7, **refinement):
        server = serve(Answer=answers, Critique=critique or {"critique": "It misreads the trial."})
        evaluation = {"mode": "llm", "min_log_probability": least, "refinement": refinement}
        checked = await check(
            claim,
            *(trials or [TRIAL]),
            server=server,
            roles=["judge"],
            evaluation=evaluation,
            options=options,
        )
        checked.server = server
        checked.steps = checked.part.judging and checked.part.judging.studies["d1"]
        return checked

    return judge


async def test_the_chat_model_judges_from_the_quotes_and_only_in_its_mode(judge, check, serve):
    checked = await judge(labelled("refuted", 0.6), f"{TRIAL} Gardens need water.")
    assert (checked.label, checked.result.verdict.confidence) == ("refuted", 0.6)
    assert sum(checked.result.verdict.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert [call.data for call in checked.server.calls] == [{"evidence": TRIAL, "claim": CLAIM}]
    assert (await check(CLAIM, TRIAL, server=serve(Answer=labelled("refuted")))).label == "supported"


@pytest.mark.parametrize(
    "reply",
    [
        "This is not supported by the trial.",
        "Not supported",
        "unsupported",
        '{"label": "not supported"}',
        "Supported? No.",
        "<think>supported",
        completion('{"label": "supported"}', "length"),
        failure(500),
    ],
)
async def test_an_unusable_reply_is_no_verdict(judge, reply):
    result = (await judge(reply, least=None)).result
    assert (result.status, result.verdict) == ("failed", None)
    assert result.error.code in ("chat_reply_unusable", "chat_unavailable")


@pytest.mark.parametrize("reply", ["REFUTED", "**Label:** refutes.", '{"label": "Refuted"}'])
async def test_a_bare_label_is_read(judge, reply):
    checked = await judge(reply, least=None)
    assert checked.label == "refuted"
    assert "gives no log-probabilities" in checked.fallbacks


@pytest.mark.parametrize(("strategy", "least"), [("direct", -0.7), ("wordr", None), ("wordcand", None)])
async def test_a_server_without_log_probabilities_gets_a_clear_message(judge, strategy, least):
    def refusing(call):
        return (
            failure(400, "logprobs is not supported") if "logprobs" in call.body else {"label": "supported"}
        )

    for reply in ({"label": "supported"}, refusing):
        error = (await judge(reply, least=least, strategy=strategy)).result.error
        assert error.code == "no_log_probabilities"
        assert ("min_log_probability" if least else f"{strategy} needs them") in error.message


async def test_a_label_under_the_threshold_is_low_confidence(judge):
    checked = await judge(labelled("supported", 0.4))
    assert (checked.result.verdict.label, checked.label) == (NEI, "low_confidence")
    judging = checked.part.judging
    assert (judging.label, judging.log_probability) == ("supported", round(math.log(0.4), 4))
    assert (await judge(labelled("supported", 0.4), least=-1)).label == "supported"
    assert (await judge(labelled(NEI, 0.4))).label == "low_confidence"
    assert (await judge(labelled(NEI, 0.9))).label == "no_evidence"


async def test_one_sure_study_is_enough_but_unsure_ones_cannot_outvote_it(judge):
    def answering(last):
        return lambda call: (
            labelled(last, 0.99) if "site 0" in call.data["evidence"] else labelled("supported", 0.3)
        )

    trials = [f"Tavorex reduced pain at site {n}." for n in range(4)]
    assert (await judge(answering("supported"), *trials)).label == "supported"
    assert (await judge(answering("refuted"), *trials)).label == "low_confidence"


async def test_the_clinical_checks_still_hold(judge):
    sure = labelled("supported")
    assert (
        await judge(sure, "Tavorex reduced pain by 5%.", claim="Tavorex reduces pain by 50%.")
    ).label == "refuted"
    assert (await judge(sure, "Tavorex reduced pain in mice.")).result.verdict.label == NEI


@pytest.mark.parametrize(
    ("strategy", "asks"),
    [("basic", "what might be wrong"), ("evidence", "against the evidence"), ("contrast", "smallest change")],
)
async def test_a_critique_leads_to_a_revision(judge, strategy, asks):
    checked = await judge(
        lambda call: labelled("refuted" if "critique" in call.data else "supported"), strategy=strategy
    )
    assert checked.label == "refuted"
    assert [(s.label, s.critique) for s in checked.steps] == [
        ("supported", None),
        ("refuted", "It misreads the trial."),
    ]
    assert asks in checked.server.asked("Critique")[0].body["messages"][0]["content"]


@pytest.mark.parametrize(("stop_early", "steps"), [(True, 3), (False, 5)])
async def test_iterations_can_stop_when_the_label_holds(judge, stop_early, steps):
    answers = [labelled("supported"), labelled("refuted")]
    assert len((await judge(answers, strategy="basic", iterations=4, stop_early=stop_early)).steps) == steps


async def test_an_unusable_critique_leaves_the_first_answer(judge):
    checked = await judge(labelled("supported"), critique="Hm.", strategy="basic")
    assert (checked.label, len(checked.steps)) == ("supported", 1)
    assert "refinement:" in checked.fallbacks


NULL_TRIAL = "Tavorex did not lower chest pain after 3 weeks in adults."


def hanging_on_words(call):
    evidence = call.data["evidence"]
    if "deciding_words" in call.data:
        return labelled("refuted", 0.95)
    if " not " not in evidence:
        return labelled("supported")
    costs = {"Tavorex": 0.35, "lower": 0.25, "3 weeks": 0.1}
    return labelled("refuted", 0.9 - sum(cost for word, cost in costs.items() if word not in evidence))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"strategy": "wordr"}, ["not", "Tavorex", "lower"]),
        ({"strategy": "wordr", "top_k": 2}, ["not", "Tavorex"]),
        ({"strategy": "wordr", "threshold": 0.3}, ["not", "Tavorex"]),
        ({"strategy": "wordcand"}, ["not", "lower"]),
        ({"strategy": "wordcand", "threshold": 0.05}, ["not", "lower", "3 weeks"]),
    ],
)
async def test_masking_finds_the_words_to_revise_with(judge, settings, words):
    checked = await judge(hanging_on_words, NULL_TRIAL, **settings)
    kept = checked.steps[1].words
    assert [(word.text, word.flips) for word in kept] == [(text, text == "not") for text in words]
    assert checked.server.calls[-1].data["deciding_words"] == words
    assert checked.part.judging.log_probability == round(math.log(0.95), 4)


async def test_with_no_deciding_word_there_is_no_revision(judge):
    checked = await judge(labelled("supported"), strategy="wordr", max_candidates=2)
    assert (len(checked.steps), len(checked.server.calls)) == (1, 3)


async def test_explain_asks_the_judge_that_gave_the_label(judge):
    checked = await judge(hanging_on_words, NULL_TRIAL, options={"explain": True})
    assert {"not", "lower"} <= {word.text for word in checked.part.deciding_words}
