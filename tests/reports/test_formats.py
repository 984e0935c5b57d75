import json

import pytest
from markdown_it import MarkdownIt

from medverdict import BadInputError
from medverdict.domain.articles import ArticleResult, Prejudgment
from medverdict.domain.results import Result
from medverdict.formats.citations import read_ris
from medverdict.reports import FORMATS
from tests.reports import samples
from tests.reports.samples import CHECKED, OUTAGE, REVIEW


def report(name, result):
    return FORMATS[name].file(result, CHECKED).decode()


def test_markdown_holds_all_that_a_record_needs():
    result = samples.compound().model_copy(update={"reviews": [REVIEW], "recheck_of": "run0"})
    text = report("markdown", result)
    for expected in (
        "**Refuted** (confidence 99%, moderate certainty)",
        "Logic: (s1 OR s3) AND NOT s2",
        "The claim denies this part.",
        f"> {samples.SYMBOLS}",
        "Deciding words: “lowered”",
        "Reviewer's verdict: Not Enough Information (Desk 2, 2026-03-04 09:30 UTC)",
        "Ask for the protocol.",
        "s1, pubmed (12 hits): velotrin AND tnf",
        "s3, europepmc (failed): velotrin AND gout",
        "1. [Smith JA, van der Berg K, The VELO Group. Velotrin and TNF-α: a trial. Journal of Examples.",
        "Re-check of run: run0",
        "MedVerdict 1.2.3",
        "a/judge",
        "not medical advice",
    ):
        assert expected in text


def test_an_article_lists_its_false_claims_first_and_accounts_for_the_rest():
    text = report("markdown", samples.article())
    claims = [line for line in text.splitlines() if line.startswith("### ")]
    assert [line[:11] for line in claims] == ["### Claim 2", "### Claim 3", "### Claim 4", "### Claim 1"]
    for expected in (
        "**Score 0.20: 1 of 5 claims supported**",
        "medium severity",
        "> What the trial found on: Velotrin cures colds.",
        "Gate not passed",
        "“It was invented in Paris.” (not about health)",
        r"Hello 👋🏽! Velotrin lowers TNF-α and cures colds. \[claim 1\] \[claim 2\] It prevents gout.",
        "Searches: 1, of which 1 failed",
    ):
        assert expected in text


def test_a_shortened_list_of_studies_keeps_the_one_that_disagrees():
    result = samples.article()
    quotes = [samples.quote(f"d{n}", "supports", f"Trial {n} agrees.") for n in range(5)]
    result.claims[0].subclaims[0].evidence = [*quotes, samples.quote("d5", "refutes", "Trial 5 does not.")]
    text = report("markdown", result)
    assert [n for n in range(6) if f"> Trial {n}" in text] == [0, 1, 5]
    assert "quotes 3 more" in text


def test_a_verdict_on_given_evidence_says_so():
    assert "Nothing was searched" in report("markdown", samples.simple("It works.", "supported"))
    assert "Nothing was searched" not in report("markdown", samples.compound())


def test_a_guess_is_never_reported_as_a_verdict():
    result = samples.article()
    result.claims[0].prejudgment = Prejudgment(label="supported", accepted=True)
    assert "**Supported" not in report("markdown", result)
    assert "Velotrin lowers TNF-α." not in report("claimreview", result)


@pytest.mark.parametrize(
    "result",
    [
        samples.failed(),
        Result(id="run1", status="cancelled", claim="A claim."),
        ArticleResult(id="run1", status="failed", error=OUTAGE),
    ],
)
def test_a_run_with_no_verdict_shows_none(result):
    text = report("markdown", result)
    assert "this is no verdict" in text
    assert not any(word in text.lower() for word in ("supported", "refuted", "enough", "confidence", "score"))
    assert report("ris", result) == ""
    with pytest.raises(BadInputError, match="has no verdict"):
        report("claimreview", result)


def test_claimreview_keeps_the_machines_rating_beside_the_reviewers():
    found = json.loads(report("claimreview", samples.compound().model_copy(update={"reviews": [REVIEW]})))
    assert (found["@context"], found["@type"]) == ("https://schema.org", "ClaimReview")
    assert (found["claimReviewed"], found["datePublished"]) == (samples.compound().claim, "2026-03-04")
    assert (found["reviewRating"]["alternateName"], found["reviewRating"]["ratingValue"]) == ("Refuted", 1)
    assert found["review"][0]["reviewRating"] == {
        "@type": "Rating",
        "alternateName": "Not Enough Information",
    }
    assert "Partial" in found["reviewBody"]
    assert len(found["citation"]) == 4


def test_an_article_has_a_claimreview_for_each_verdict():
    graph = json.loads(report("claimreview", samples.article()))["@graph"]
    names = [review["reviewRating"]["alternateName"] for review in graph]
    assert names == ["Supported", "Refuted", "Not Enough Information"]


def test_ris_reads_back_with_each_quoted_study_once():
    text = report("ris", samples.compound())
    trial, cohort, _, review = read_ris(text.splitlines())
    assert (trial.title, trial.year, trial.pmid) == ("Velotrin and TNF-α: a trial", 2015, "1")
    assert trial.authors == ["Smith, J.A.", "van der Berg, K.", "The VELO Group"]
    assert (cohort.journal, review.doi) == ("Journal of Examples", "10.1000/5")
    assert "N1  - Flag: preprint\r\n" in text
    assert report("ris", samples.article()).count("TY  - ") == 1


def test_hostile_text_stays_text_in_every_format():
    hostile = "</script><img src=x> [a](b)\r\nER  - \n# TY  - JOUR"
    result = samples.simple(hostile, "supported")
    result.documents["pmid:1"] = samples.study(hostile, "web", "javascript:alert(1)//", 1, authors=[hostile])
    result.reviews = [REVIEW.model_copy(update={"note": hostile, "reviewer": hostile})]
    html = MarkdownIt().render(report("markdown", result))
    assert not any(markup in html for markup in ("<img", "</script", "<a ", "javascript"))
    assert html.count("<h1>") == 1
    assert len(list(read_ris(report("ris", result).splitlines()))) == 1
    structured = report("claimreview", result)
    assert json.loads(structured)["claimReviewed"] == hostile
    assert "<" not in structured
    assert "javascript" not in structured
