"""The mode `api`, against a server on loopback."""

import json

import pytest

from medverdict.domain.errors import ModelError
from medverdict.graphs.parts import Parts
from medverdict.models import catalog
from medverdict.models.hosted import read_scores
from medverdict.settings import load_settings
from tests.chat.server import ChatServer, Raw

PAIR = "Tavorex did not reduce pain.", "Tavorex reduces pain."


def scored(**scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


async def judged(reply, *pairs, **settings):
    with ChatServer(default=reply) as server:
        evaluation = {"mode": "api", "api_base_url": server.url}
        parts = Parts(
            load_settings(evaluation=evaluation, hf_token="hunter2", llm={"retries": 1}, **settings)
        )
        try:
            return [(await parts.judge.judge([pair]))[0] for pair in pairs or [PAIR]], server.calls
        finally:
            await parts.aclose()


async def test_the_texts_go_as_a_pair_and_labels_are_read_by_name():
    replies = [
        Raw({"error": "Loading"}, 503),
        Raw([scored(contradiction=0.9, entailment=0.04, neutral=0.06)]),
    ]
    found, calls = await judged(replies)
    assert found == [(0.04, 0.06, 0.9)]
    assert calls[1].body["inputs"] == {"text": PAIR[0], "text_pair": PAIR[1]}
    assert (calls[1].path, calls[1].headers["authorization"]) == (f"/v1/{catalog.JUDGE}", "Bearer hunter2")


async def test_a_two_label_model_is_asked_about_the_negation_too():
    def answer(call):
        entailed = float("not" in call.body["inputs"]["text_pair"])
        return Raw(scored(not_entailment=1 - entailed, entailment=entailed))

    assert (await judged(answer))[0] == [(0, 0, 1)]


@pytest.mark.parametrize("old_shape", [True, False])
async def test_a_model_that_is_hosted_for_zero_shot(old_shape):
    def answer(call):
        if not (labels := call.body["parameters"].get("candidate_labels")):
            return Raw({"error": "Missing candidate_labels"}, 400)
        labels, scores = labels[::-1], [0.8, 0.15, 0.05]
        return Raw(
            {"labels": labels, "scores": scores}
            if old_shape
            else scored(**dict(zip(labels, scores, strict=True)))
        )

    found, calls = await judged(answer, PAIR, ("Zinc did nothing.", "Zinc cures flu."))
    assert (found, len(calls)) == ([(0.05, 0.15, 0.8)] * 2, 3)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Raw({}, 401), "Set HF_TOKEN"),
        (Raw({}, 402), "no credit"),
        (Raw({}, 404), "not be hosted"),
        (Raw({"error": "hunter2"}), "could not be read"),
        (Raw(scored(entailment=4.2, neutral=0, contradiction=-3)), "could not be read"),
    ],
)
async def test_a_failure_is_no_judgment(reply, message):
    with pytest.raises(ModelError, match=message):
        await judged(reply)


async def test_offline_nothing_is_sent():
    with pytest.raises(ModelError, match="offline"):
        await judged(lambda _: pytest.fail("It was asked."), offline=True)


async def test_recorded_replies(shared):
    folder = shared / "services/replies/huggingface"
    assert read_scores((folder / "zero_shot_old_shape.json").read_bytes())["robots"] == pytest.approx(
        0.00456, 0.01
    )
    with pytest.raises(ModelError, match="POSITIVE, NEGATIVE"):
        await judged(Raw(json.loads((folder / "text_classification.json").read_text())))
