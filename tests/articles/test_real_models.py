import pytest

from medverdict import Checker

pytestmark = pytest.mark.models

SOURCE = {
    "id": "trial",
    "title": "Tavorex for migraine: a randomised trial",
    "text": "Tavorex reduced the frequency of migraine attacks. Tavorex was not safe in pregnancy.",
    "publication_types": ["Randomized Controlled Trial"],
    "journal": "The Lancet",
    "year": 2019,
}


def test_an_answer_is_checked_against_its_source():
    answer = (
        "Great question! Tavorex reduces the frequency of migraine attacks. It is safe in pregnancy. "
        "The Eiffel Tower is in Paris. Please ask your doctor."
    )
    with Checker(offline=True) as checker:
        result = checker.check_article(
            answer,
            question="Does tavorex help with migraine?",
            evidence=[SOURCE],
            options={"fail_on": "refuted"},
        )
    assert [(claim.claim, claim.verdict.label, claim.severity) for claim in result.claims] == [
        ("Tavorex reduces the frequency of migraine attacks.", "supported", None),
        ("Tavorex is safe in pregnancy.", "refuted", "high"),
    ]
    assert [entry.reason for entry in result.skipped] == ["greeting", "irrelevant", "referral"]
    assert result.gate.outcome == "failed"


def test_a_true_finding_does_not_support_a_made_up_source():
    finding = "found that tavorex reduced the frequency of migraine attacks."
    text = " ".join(
        f"A {source} {finding}"
        for source in ("2019 trial in The Lancet", "2019 trial in Nature", "2004 trial in The Lancet")
    )
    with Checker(offline=True) as checker:
        found, right, *wrong = checker.check_article(text, evidence=[SOURCE]).claims
    assert (found.verdict.label, right.verdict.label) == ("supported", "supported")
    assert [claim.verdict.label == "supported" for claim in wrong] == [False, False]
