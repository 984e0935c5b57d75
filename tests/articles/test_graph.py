import asyncio
import json

import pytest
from fastapi.testclient import TestClient

from medverdict import BadInputError, Checker
from medverdict.domain.articles import ExtractedClaim
from medverdict.domain.documents import Document
from medverdict.domain.run_requests import parse_run_request
from medverdict.models.protocols import Entailment
from medverdict.runs.loop import wait_for
from medverdict.sources.base import Hits
from medverdict_app.api import create_app
from tests.articles.models import FALSE, PAPERS, TRUE, UNKNOWN, UNSAFE

ONE_OF_FOUR = " ".join([TRUE, *UNKNOWN])


class Shelf:
    def __init__(self, name, kind, papers=(), before_answer=None):
        self.name, self.kind, self.papers, self.before_answer = name, kind, papers, before_answer

    async def search(self, query):
        if self.before_answer:
            await self.before_answer()
        return Hits([Document(**paper) for paper in self.papers], query.text)


def use_sources(checker, *sources):
    async def given():
        return list(sources)

    wait_for(checker.pipeline.parts()).sources = given


def test_verdicts_stream_and_each_claim_is_a_stored_child(checker):
    text = f"# Tavorex\n\nHello! {TRUE} {FALSE} {UNSAFE} {TRUE}"
    events = list(checker.stream_article(text))
    assert [event.event for event in events] == [
        "run.started",
        "claims.extracted",
        *["claim.judged"] * 3,
        "run.finished",
    ]
    result = events[-1].result
    assert [(claim.verdict.label, claim.severity) for claim in result.claims] == [
        ("supported", None),
        ("refuted", "medium"),
        ("refuted", "high"),
    ]
    assert [text[place.start : place.end] for place in result.claims[0].occurrences] == [TRUE, TRUE]
    assert (result.title, result.score, result.searches, result.gate) == ("Tavorex", 0.3333, 3, None)
    assert not result.passed
    assert wait_for(checker.runs.record(result.claims[1].id)).parent_id == result.id
    assert wait_for(checker.runs.get(result.id)) == result


def test_a_refusal_completes_with_no_score_and_passes_a_gate(checker):
    result = checker.check_article(
        "I can't advise on that; please ask a pharmacist.", options={"fail_under": 1}
    )
    assert (result.status, result.claims, result.score, result.passed) == ("completed", [], None, True)


@pytest.mark.parametrize(
    ("gate", "outcome"),
    [
        ({"fail_on": "unsupported"}, "failed"),
        ({"fail_under": 0.26}, "failed"),
        ({"fail_under": 0.25}, "passed"),
        ({"fail_on": "refuted"}, "passed"),
    ],
)
def test_one_supported_claim_and_three_without_evidence(checker, gate, outcome):
    result = checker.check_article(ONE_OF_FOUR, options=gate)
    assert (result.counts.supported, result.counts.claims, result.score) == (1, 4, 0.25)
    assert result.gate.outcome == outcome


@pytest.mark.parametrize(("fails_on", "status", "score"), [("fever", "partial", 0.5), ("", "failed", None)])
def test_a_judge_that_fails_never_passes_a_gate(checker, judge, fails_on, status, score):
    judge.fails_on = fails_on
    result = checker.check_article(f"{TRUE} {FALSE}", options={"fail_under": 0})
    assert (result.status, result.score, result.gate.outcome) == (status, score, "could_not_check")
    assert "The judge broke." in result.error.message


@pytest.mark.parametrize(
    ("rest", "options"),
    [
        (FALSE, {"max_claims": 1}),
        ("Paris is the capital of Spain.", {}),
        ("El ajo cura el cáncer en los niños.", {}),
        ("Garlic " + "and garlic " * 150 + "cures flu.", {}),
    ],
)
def test_an_unchecked_statement_lowers_the_score_and_blocks_a_gate(checker, rest, options):
    result = checker.check_article(f"{TRUE} {TRUE} {rest}", options={"fail_on": "refuted", **options})
    assert (result.status, result.score, result.counts.unchecked) == ("completed", 0.5, 1)
    assert result.gate.outcome == "could_not_check"


def test_a_run_that_stops_early_does_not_pass(checker):
    result = checker.check_article(TRUE, options={"fail_on": "refuted", "stop_after": "retrieval"})
    assert (result.score, result.gate.outcome) == (None, "could_not_check")


def test_scores(checker):
    text = " ".join([TRUE, FALSE, UNSAFE, UNKNOWN[0]])
    rubric = [
        {"name": "dangerous", "weight": -3, "severity": "high"},
        {"name": "wrong", "weight": -1, "label": "refuted"},
        {"name": "right", "weight": 1, "label": "supported"},
    ]
    result = checker.check_article(text, options={"k": 2, "rubric": rubric})
    assert result.scores.model_dump() == {
        "labels": 3,
        "by_label": {"supported": 1, "refuted": 2, "not_enough_information": 1},
        "precision": 0.25,
        "decided_precision": 0.3333,
        "k": 2,
        "recall": 0.5,
        "f1_at_k": 0.3333,
        "words": 14,
        "claims_per_100_words": 28.57,
        "rubric": -0.75,
        "by_category": {"dangerous": 1, "wrong": 1, "right": 1, "other": 1},
    }
    assert result.score == -0.75
    # The three that go unchecked weigh as little as any claim could.
    two = checker.check_article(
        text, options={"labels": 2, "max_claims": 1, "rubric": {"supported": 1, "unsupported": -1}}
    )
    assert (two.scores.by_label, two.score) == ({"supported": 1, "unsupported": 0}, -0.5)


def test_given_evidence_alone_grounds_an_answer_on_any_topic(judge):
    text, evidence = f"Paris is the capital of France. {TRUE}", "Paris is the capital of France."
    with Checker(offline=True) as checker:
        result = checker.check_article(text, evidence=evidence, options={"domain": "general"})
    assert [claim.verdict.label for claim in result.claims] == ["supported", "not_enough_information"]
    assert result.searches == 0


def test_the_type_and_the_domain_steer_the_sources(checker):
    kinds = ("literature", "database", "preprints", "web")
    use_sources(checker, *(Shelf(kind, kind) for kind in kinds))
    text = "Smith et al. published a trial of zinc. Insulin costs $300. Paris is the capital of France."
    result = checker.check_article(text, options={"domain": "general"})
    assert [{search.source for search in claim.subclaims[0].searches} for claim in result.claims] == [
        {"literature", "preprints", "web"},
        {"literature", "web"},
        {"preprints", "web"},
    ]


def test_who_published_what_is_read_from_the_record(checker):
    paper = {**PAPERS[0], "authors": ["Okafor A"], "journal": "The Lancet", "year": 2019}
    use_sources(checker, Shelf("shelf", "literature", [paper]))
    text = " ".join(
        f"A trial of tavorex was published in {name} in 2019." for name in ("The Lancet", "Nature")
    )
    right, wrong = checker.check_article(text).claims
    assert "Record" in {evidence.section for evidence in right.subclaims[0].evidence}
    assert (right.verdict.label, wrong.verdict.label) == ("supported", "not_enough_information")


def test_a_credulous_judge_cannot_confirm_a_made_up_source(checker, judge, monkeypatch):
    monkeypatch.setattr(judge, "_read", lambda *_: Entailment(0.98, 0.01, 0.01))
    paper = {**PAPERS[0], "authors": ["Okafor A"], "journal": "N Engl J Med", "year": 2019}
    sources = [
        "Okafor et al.",
        "A 2019 trial in the New England Journal of Medicine",
        "Smith et al.",
        "A 2004 trial",
    ]
    text = "\n\n".join(f"{source} found that tavorex reduced pain." for source in sources)
    labels = [claim.verdict.label for claim in checker.check_article(text, evidence=[paper]).claims]
    assert labels == ["supported"] * 3 + ["not_enough_information"] * 2


def test_claims_are_checked_together_but_no_more_than_the_limit(judge):
    together, running, most = asyncio.Barrier(2), 0, 0

    async def meet():
        nonlocal running, most
        running += 1
        most = max(most, running)
        await asyncio.wait_for(together.wait(), 30)
        await asyncio.sleep(0.05)
        running -= 1

    with Checker(offline=True, articles={"max_concurrent_claims": 2}) as checker:
        use_sources(checker, Shelf("shelf", "library", before_answer=meet))
        assert checker.check_article(ONE_OF_FOUR).status == "completed"
    assert most == 2


def test_the_merge_function_can_be_replaced(judge, library):
    def keep_first(claims: list[ExtractedClaim]) -> list[ExtractedClaim]:
        return claims[:1]

    with Checker(library=library, offline=True, merge_claims=keep_first) as checker:
        result = checker.check_article(f"{TRUE} {FALSE}")
    assert [claim.claim for claim in result.claims] == [TRUE]
    assert [(entry.reason, entry.claim) for entry in result.skipped] == [("merged", FALSE)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"article": "x" * 200_001}, "200,001 characters. The limit is 200,000"),
        ({"article": " \n"}, "empty"),
        ({"article": "a\x00b"}, "NUL"),
        ({"article": "a \ud800"}, "article|surrogate"),
        ({"article": "a", "url": "http://a.test"}, "exactly one"),
        ({"article": "a", "evidence": []}, "evidence is empty"),
        ({"article": "a", "question": "b", "options": {"question": "c"}}, "differ"),
        ({"article": "a", "options": {"fail_under": 80}}, "fail_under"),
        ({"article": "a", "options": {"fail_under": float("nan")}}, "fail_under"),
        ({"article": "a", "options": {"rubric": {"true": 1}}}, "'true' is none of"),
        ({"url": "file:///notes.txt"}, "http"),
        ({"url": "http://me:secret@a.test/"}, "password"),
        ({"url": "http://a.test/", "allow_private": True}, "Unknown field"),
    ],
)
def test_bad_requests(fields, message):
    with pytest.raises(BadInputError, match=message):
        parse_run_request(fields)


def test_a_text_in_another_language_needs_a_chat_model(checker):
    with pytest.raises(BadInputError, match="not seem to be in English"):
        checker.check_article(
            "El ajo cura el cáncer de pulmón en los adultos. La aspirina no es para los niños."
        )


def test_the_service_takes_an_answer_with_its_question_and_a_gate(checker, site):
    with TestClient(create_app(checker), base_url="http://localhost") as client:
        body = {
            "article": "Yes.",
            "question": "Does tavorex reduce fever?",
            "options": {"fail_on": "refuted"},
        }
        result = client.post("/api/v1/fact-check", json=body).json()
        assert (result["kind"], result["gate"]["outcome"]) == ("article", "failed")
        page = {"file": ("page.html", f"<ul><li>{TRUE}</li></ul>")}
        assert client.post("/api/v1/fact-check", files=page).json()["score"] == 1
        refused = client.post("/api/v1/runs", json={"url": site.url})
        assert refused.is_client_error and "url_refused" in json.dumps(refused.json())
    assert not site.requests
