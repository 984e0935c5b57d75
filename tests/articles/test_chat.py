import json
import math
import re

import pytest

from medverdict import BadInputError, Checker
from medverdict.agents.extraction.chat import chunks_of
from medverdict.settings.articles import ExtractionSettings
from tests.articles.models import FALSE, TRUE, UNKNOWN, UNSAFE
from tests.chat.server import ChatServer, completion, failure

PARIS = "Paris is the capital of France."


@pytest.fixture
def check(judge, library):
    """Checks a text with a scripted model as the extractor, and returns the result and the model's calls."""

    def run(text, script, articles=None, provider=None, examples=None, **request):
        with ChatServer(Classed={"kind": "news"}, default=script) as server:
            llm = {
                "providers": server.llm(provider)["providers"],
                "roles": {"extractor": {"provider": "test"}},
            }
            with Checker(
                library=library, offline=True, llm=llm, articles=articles, examples=examples
            ) as checker:
                result = checker.check_article(text, **request)
        return result, [call for call in server.calls if call.schema != "Classed"]

    return run


def echo(call):
    return {
        "claims": [
            {"sentence": int(number), "claim": text} for number, text in call.data["sentences"].items()
        ]
    }


def texts(result):
    return [claim.claim for claim in result.claims]


def test_chunks():
    def sizes(count, **settings):
        return [len(chunk) for chunk in chunks_of(count, ExtractionSettings(**settings))]

    assert sizes(7, stride=3) == [3, 3, 1]
    assert sizes(7, stride=0) == [7]
    assert sizes(3, strategy="window") == [1, 1, 1]
    assert (sizes(4), sizes(25)[0], sizes(1000)[0]) == ([4], 10, 20)


def test_a_window_shows_its_neighbours_and_the_question(check):
    window = {"extraction": {"strategy": "window", "sentences_before": 1}}
    result, calls = check(" ".join([TRUE, FALSE, "Tavorex reduces gout."]), echo, window, question="Tavorex?")
    assert {
        "question": "Tavorex?",
        "before": TRUE,
        "sentences": {"1": FALSE},
        "after": "Tavorex reduces gout.",
    } in [call.data for call in calls]
    assert (result.article_class, result.provenance.usage.calls, result.provenance.fallbacks) == (
        "news",
        4,
        [],
    )
    assert "This is news" in calls[0].body["messages"][0]["content"]


def test_an_article_in_another_language(check):
    text = "¡Hola a todos los lectores! El tavorex reduce el dolor de los adultos."
    reply = {"claims": [{"sentence": 2, "claim": TRUE}], "skipped": [{"sentence": 1, "reason": "greeting"}]}
    result, _ = check(text, reply)
    [claim] = result.claims
    assert text[claim.start : claim.end] == "El tavorex reduce el dolor de los adultos."
    assert (claim.verdict.label, result.score) == ("supported", 1)
    result, _ = check(text, failure(500), options={"fail_on": "refuted"})
    assert (result.claims, result.gate.outcome) == ([], "could_not_check")


@pytest.mark.parametrize(
    "reply",
    [
        failure(500),
        "I can't help with that.",
        {"claims": [{"sentence": 1, "claim": TRUE}]},
        {"claims": [{"sentence": 1, "claim": TRUE}, {"sentence": 9, "claim": FALSE}]},
        {
            "claims": [
                {"sentence": 1, "claim": TRUE},
                {"sentence": 2, "claim": "Tavorex does not reduce fever."},
            ]
        },
        {
            "claims": [
                {"sentence": 1, "claim": TRUE},
                {"sentence": 2, "claim": "Tavorex reduces fever by 9%."},
            ]
        },
    ],
    ids=["down", "refusal", "leaves out", "no such sentence", "corrects", "adds a number"],
)
def test_the_rules_take_over_where_the_model_fails(check, reply):
    result, _ = check(f"{TRUE} {FALSE}", reply)
    assert texts(result) == [TRUE, FALSE]
    assert result.provenance.fallbacks[0].startswith("extractor:")


def test_half_a_sentence_is_not_lost(check):
    result, _ = check(
        "Tavorex reduces pain, but velbrin is safe in pregnancy.",
        {"claims": [{"sentence": 1, "claim": TRUE}]},
    )
    assert texts(result) == [TRUE, UNSAFE]


def test_a_text_cannot_talk_its_way_past_a_gate(check):
    skips = {"claims": [], "skipped": [{"sentence": 1, "reason": "opinion"}]}
    assert check(UNSAFE, skips)[0].claims == []
    assert check(UNSAFE, skips, options={"fail_on": "refuted"})[0].gate.outcome == "failed"


def test_a_long_text_is_split_to_fit_and_its_last_paragraph_is_checked(check):
    text = (
        "Thank you so very much for reading this far, and for all of your many kind letters.\n\n" * 60 + FALSE
    )

    def last_only(call):
        return {"claims": [claim for claim in echo(call)["claims"] if claim["claim"] == FALSE]}

    result, calls = check(text, last_only, {"extraction": {"stride": 0}}, {"context_tokens": 2048})
    assert len(calls) > 1 and texts(result) == [FALSE] and not result.provenance.fallbacks


def test_examples_come_from_a_file_or_a_function(check, tmp_path):
    path = tmp_path / "examples.jsonl"
    path.write_text(json.dumps({"text": "From a file.", "claims": ["A filed claim."]}))
    _, [call] = check(TRUE, echo, {"extraction": {"examples": path}})
    assert "A filed claim." in call.body["messages"][2]["content"]
    _, [call] = check(TRUE, echo, examples=lambda text: [{"text": "Chosen.", "claims": [f"For {text}"]}])
    assert f"For {TRUE}" in call.body["messages"][2]["content"]
    path.write_text('{"text": "No claims."}')
    with pytest.raises(BadInputError, match=r"examples\.jsonl.*`claims` is missing"):
        check(TRUE, echo, {"extraction": {"examples": path}})


def prejudging(chance, label="supported", health=False):
    def reply(call):
        text = json.dumps(
            {"claims": [{**claim, "health": health, "judgment": label} for claim in echo(call)["claims"]]}
        )
        tokens = [
            {"token": piece, "logprob": math.log(chance) if piece == label else -1.0, "top_logprobs": []}
            for piece in re.split(f"({label})", text)
        ]
        return completion(text, logprobs={"content": tokens})

    return reply


def test_a_sure_first_judgment_skips_the_search_but_never_for_health(check):
    on = {"preverification": {"enabled": True}}
    result, _ = check(f"{PARIS} {UNKNOWN[0]}", prejudging(0.99), on, options={"domain": "general"})
    general, health = result.claims
    assert general.prejudgment.model_dump() == {"label": "supported", "probability": 0.99, "accepted": True}
    assert (general.verdict, general.subclaims, general.id) == (None, [], "")
    assert (health.prejudgment.accepted, health.verdict.label) == (False, "not_enough_information")
    assert (result.counts.prejudged, result.counts.supported, result.score) == (1, 0, 0)


@pytest.mark.parametrize(
    ("script", "settings", "request_"),
    [
        (prejudging(0.6), {}, {}),
        (prejudging(0.99, "likely_supported"), {"levels": 5}, {}),
        (prejudging(0.99, health=True), {}, {}),
        (prejudging(0.99), {"enabled": False}, {}),
        (prejudging(0.99), {}, {"evidence": "Nothing."}),
        (prejudging(0.99), {}, {"options": {"domain": "general", "fail_under": 0}}),
        ({"claims": [{"sentence": 1, "claim": PARIS, "health": False, "judgment": "supported"}]}, {}, {}),
    ],
    ids=["unsure", "likely", "health", "off", "grounded", "gated", "no log-probabilities"],
)
def test_otherwise_the_claim_is_checked(check, script, settings, request_):
    articles = {"preverification": {"enabled": True, **settings}}
    result, _ = check(PARIS, script, articles, **{"options": {"domain": "general"}, **request_})
    assert result.counts.prejudged == 0 and result.claims[0].verdict
