"""The whole pipeline on the shipped models."""

import json
import tomllib
from pathlib import Path

import pytest

from medverdict import Checker

pytestmark = pytest.mark.models

LABELS = {"S": "supported", "R": "refuted", "N": "not_enough_information"}
TYPES = {
    "RCT": "Randomized Controlled Trial",
    "REVIEW": "Systematic Review",
    "COHORT": "Observational Study",
    "CASE": "Case Reports",
    "ARTICLE": "Journal Article",
}


def own_cases():
    written = tomllib.loads(Path(__file__).with_name("verdict_cases.toml").read_text(encoding="utf-8"))
    studies = {}
    for name, study in written["studies"].items():
        kind, text = study.split(" | ")
        studies[name] = {"id": name, "text": text, "publication_types": [TYPES[kind]]}
    for names, lines in written["cases"].items():
        for line in lines.strip().splitlines():
            letters, claim = line.split(" ", 1)
            evidence = [studies[name] for name in names.split()]
            yield {"claim": claim, "evidence": evidence, "expect": [LABELS[letter] for letter in letters]}


def assert_mostly_right_and_never_wrongly_supported(cases):
    wrong = {}
    with Checker(offline=True) as checker:
        for case in cases:
            result = checker.check(case["claim"], evidence=case["evidence"])
            for quote in (quote for part in result.subclaims for quote in part.evidence):
                assert quote.passage[quote.start : quote.end] == quote.quote
            verdict = result.verdict
            if verdict.label not in case["expect"] or case.get("reason", verdict.reason) != verdict.reason:
                wrong[case["claim"]] = verdict.label
    assert "supported" not in wrong.values(), wrong
    assert len(wrong) <= 0.1 * len(cases), wrong


def test_cases_of_each_kind():
    assert_mostly_right_and_never_wrongly_supported(list(own_cases()))


def test_the_shared_cases(shared):
    lines = (shared / "cases/verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    assert_mostly_right_and_never_wrongly_supported([json.loads(line) for line in lines])
