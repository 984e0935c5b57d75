"""Known faults of sources, from the claim to the verdict: real HTTP, real models, invented drugs."""

import pytest

from medverdict.domain.requests import CheckRequest
from medverdict.graphs.claim import stream_claim
from medverdict.graphs.parts import Parts
from tests.sources.services import (
    EFETCH,
    ESEARCH,
    EUROPE,
    TRIALS,
    UNIPROT,
    Response,
    article,
    article_set,
    esearch,
    europe,
    jats,
    protein,
    record,
    trial,
)

pytestmark = pytest.mark.models

CLAIM = "Pexidone reduces gout flares."
WORKS = (
    "In this trial of 300 adults with gout, pexidone reduced the number of gout flares compared with placebo."
)
NEI = "not_enough_information"


@pytest.fixture
def check(settings_for):
    async def run(claim=CLAIM, **settings):
        parts = Parts(settings_for(**settings))
        try:
            return [item async for item in stream_claim(parts, CheckRequest(claim=claim))][-1]
        finally:
            await parts.aclose()

    return run


def quotes(result, stance="supports"):
    return {item.quote: item for item in result.subclaims[0].evidence if item.stance == stance}


def cited(result, stance="supports"):
    return {item.document for item in quotes(result, stance).values()}


def open_paper(services, abstract, body):
    services.on(EUROPE, europe(record(1, abstract, "Pexidone in gout", pmcid="PMC1", isOpenAccess="Y")))
    services.on("/europepmc/PMC1/fullTextXML", jats(body))


async def test_no_hits_anywhere(check):
    result = await check()
    assert (result.status, result.verdict.label, result.verdict.reason) == ("completed", NEI, "no_evidence")
    assert result.subclaims[0].evidence == []
    assert {"pubmed", "europepmc"} <= {search.source for search in result.subclaims[0].searches}


async def test_429_twice_and_then_the_verdict(services, check):
    refusal = Response(status=429, headers={"Retry-After": "1"})
    services.on(EUROPE, refusal, refusal, europe(record(1, WORKS)))
    result = await check(sources={"europepmc": {"retries": None}})
    assert (result.status, result.verdict.label) == ("completed", "supported")


@pytest.mark.parametrize(
    "fault",
    [Response(status=429), Response(status=500), Response(delay=30), {"errCode": 500, "error": "Down"}],
    ids=["429", "500", "hang", "error inside 200"],
)
async def test_with_every_source_down_the_run_fails(services, check, fault):
    for path in (ESEARCH, EUROPE, TRIALS):
        services.on(path, fault)
    result = await check(
        sources={name: {"timeout": 0.3} for name in ("pubmed", "europepmc", "clinicaltrials")}
    )
    assert (result.status, result.verdict, result.error.code) == ("failed", None, "source_unavailable")
    assert {search.status for search in result.subclaims[0].searches} == {"failed"}


async def test_an_auxiliary_source_down_gives_a_partial_verdict(services, check):
    services.pubmed_has({1: article(1, WORKS)})
    services.on(TRIALS, Response(status=403))
    result = await check()
    assert (result.status, result.verdict.label) == ("partial", "supported")


async def test_other_drugs_trials_are_no_evidence_for_a_dropped_name(services, check):
    drugs = ("colchicine", "allopurinol", "febuxostat")
    services.pubmed_has({n: article(n, WORKS.replace("pexidone", drug)) for n, drug in enumerate(drugs, 1)})
    services.on(ESEARCH, esearch(1, 2, 3, dropped=["pexidone"]))
    result = await check()
    assert result.verdict.label == NEI
    assert result.subclaims[0].searches[0].dropped_terms == ["pexidone"]


async def test_a_sentence_that_matches_nothing_is_loosened(services, check):
    services.pubmed_has({1: article(1, WORKS)})
    services.on(ESEARCH, lambda request: esearch(*[1] * (request.params["term"].count("AND") == 1)))
    result = await check()
    assert result.verdict.label == "supported"
    assert result.subclaims[0].searches[0].hits == 0
    assert not any("reduces" in search.query for search in result.subclaims[0].searches)


async def test_an_old_review_is_cited_among_recent_off_topic_papers(services, check):
    papers = {n: article(n, f"Survey {n} asked nurses about gout clinics.", year=2025) for n in range(2, 152)}
    review = "In this meta-analysis of 12 trials, pexidone reduced gout flares compared with placebo."
    services.pubmed_has(papers | {1: article(1, review, year=2009, types=["Meta-Analysis"])})

    def in_order(request):
        order = [1, *papers] if request.params.get("sort") == "relevance" else [*papers, 1]
        return esearch(*order[: int(request.params["retmax"])])

    services.on(ESEARCH, in_order)
    result = await check()
    assert (result.verdict.label, cited(result)) == ("supported", {"pmid:1"})


async def test_a_trial_with_no_open_full_text_is_cited(services, check):
    services.on(EUROPE, europe(record(1, WORKS, pmcid="PMC1", inEPMC="Y", isOpenAccess="N")))
    assert cited(await check()) == {"pmid:1"}


async def test_retracted_papers_are_excluded_and_corrected_ones_are_not(services, check):
    def linked(n, kind):
        return article(n, WORKS.replace("300", f"{n}00"), links=f'<CommentsCorrections RefType="{kind}"/>')

    services.pubmed_has(
        {
            1: article(1, WORKS.replace("300", "100"), types=["Retracted Publication"]),
            2: linked(2, "RetractionIn"),
            3: article(3, WORKS, title="RETRACTED: Pexidone for gout"),
            4: linked(4, "ErratumIn"),
            5: linked(5, "ExpressionOfConcernIn"),
        }
    )
    result = await check()
    assert [(each.document, each.reason) for each in result.subclaims[0].excluded] == [
        (f"pmid:{n}", "retracted") for n in (1, 2, 3)
    ]
    assert cited(result) == {"pmid:4", "pmid:5"}
    assert [result.documents[f"pmid:{n}"].flags for n in (4, 5)] == [["erratum"], ["concern"]]


async def test_the_journals_figure_counts_not_the_preprints(services, check):
    title, finding = (
        "Pexidone for the prevention of gout flares",
        "In this trial, pexidone reduced gout flares by {}%.",
    )
    services.on(
        EUROPE,
        europe(record("PPR1", finding.format(40), title, source="PPR"), record(1, finding.format(12), title)),
    )
    assert (await check("Pexidone reduces gout flares by 40%.")).verdict.label != "supported"
    result = await check("Pexidone reduces gout flares by 12%.")
    assert (result.verdict.label, result.subclaims[0].retrieved) == ("supported", ["pmid:1"])


async def test_markup_loses_no_text_in_a_quote(services, check):
    abstract = (
        "<h4>Results</h4>Pexidone at 10<sup>6</sup> units reduced gout flares (P < .05).<h4>Funding</h4>None."
    )
    services.on(EUROPE, europe(record(1, abstract, "<i>Pexidone</i> in gout")))
    result = await check()
    assert any("10^6 units reduced gout flares (P < .05)." in quote for quote in quotes(result))
    assert result.documents["pmid:1"].title == "Pexidone in gout"


async def test_a_finding_in_paragraph_30_is_found(services, check):
    filler = "".join(
        f"<p>At visit {n}, staff at the gout clinic recorded weight and diet for each participant. "
        "Samples were stored frozen and were sent to the central laboratory at the end of each month.</p>"
        for n in range(29)
    )
    open_paper(
        services,
        "We studied pexidone in adults with gout.",
        f"<sec><title>Results</title>{filler}<p>{WORKS}</p></sec>",
    )
    result = await check()
    assert result.verdict.label == "supported"
    assert any(WORKS in quote and item.section == "Results" for quote, item in quotes(result).items())


async def test_a_table_row_is_quoted_with_its_headers(services, check):
    table = (
        "<table-wrap><label>Table 2</label><table>"
        "<tr><th>Adverse event</th><th>Pexidone</th><th>Placebo</th></tr>"
        "<tr><td>Headache</td><td>4%</td><td>5%</td></tr>"
        "<tr><td>Nausea</td><td>23%</td><td>6%</td></tr></table></table-wrap>"
    )
    open_paper(
        services, "We studied pexidone in adults with gout.", f"<sec><title>Results</title>{table}</sec>"
    )
    result = await check("Nausea occurs in 23% of patients taking pexidone.")
    assert any(
        "Adverse event: Nausea; Pexidone: 23%; Placebo: 6%." in item.quote
        for item in result.subclaims[0].evidence
    )
    assert result.verdict.label != "refuted"


async def test_an_introduction_is_not_credited_to_its_paper(services, check):
    body = f"<sec><title>Introduction</title><p>{WORKS}</p></sec>"
    body += "<sec><title>Results</title><p>The tablets were stable.</p></sec>"
    open_paper(services, "We measured the shelf life of pexidone tablets.", body)
    assert (await check()).verdict.label == NEI


async def test_a_mouse_entry_does_not_decide_a_claim_on_the_human_protein(services, check):
    mouse = protein("Q1", "Zrb1", "Binds zinc ions.", "Mus musculus", "Mouse")
    services.on(UNIPROT, {"results": [protein("P1", "ZRB1", "Its function is unknown."), mouse]})
    result = await check("The human protein ZRB1 binds zinc ions.")
    assert result.verdict.label == NEI
    assert result.documents["uniprot:Q1"].species == "Mus musculus"


async def test_a_registered_plan_is_listed_and_is_never_support(services, check):
    plan = "This trial will show that pexidone reduces gout flares. Pexidone reduces gout flares."
    services.on(TRIALS, {"studies": [trial("NCT00000001", "Pexidone Reduces Gout Flares", plan)]})
    result = await check()
    assert (result.verdict.label, cited(result)) == (NEI, set())
    assert result.documents["nct:NCT00000001"].design == "protocol"


async def test_of_two_passages_the_matching_one_is_first_and_kept(services, check):
    services.pubmed_has({1: article(1, "Bees visit clover more often in the morning."), 2: article(2, WORKS)})
    result = await check(evaluation={"without": ["reranker", "dense"]})
    assert (result.subclaims[0].retrieved[0], cited(result)) == ("pmid:2", {"pmid:2"})


async def test_400_passages_give_one_verdict_whichever_source_answers_first(services, check):
    def text(n):
        return WORKS.replace("300", str(n)) if n % 50 == 0 else f"Clinic {n} kept records of gout flares."

    results = []
    for slow in (ESEARCH, EUROPE):
        services.on(EFETCH, article_set(*(article(n, text(n)) for n in range(1, 201))))
        services.on(ESEARCH, Response(esearch(*range(1, 201)), delay=0.2 * (slow == ESEARCH)))
        services.on(
            EUROPE,
            Response(europe(*(record(n, text(n)) for n in range(201, 401))), delay=0.2 * (slow == EUROPE)),
        )
        results.append(await check(retrieval={"max_results_per_query": 200}, sources={"cache": {"hours": 0}}))
    assert results[0].subclaims == results[1].subclaims
    assert results[0].verdict == results[1].verdict and results[0].verdict.label == "supported"


async def test_the_result_says_whether_a_cited_paper_supports_the_claim(services, check):
    services.on(EFETCH, article_set(article(12345678, WORKS)))
    (citation,) = (await check("Pexidone reduces gout flares (PMID: 12345678).")).subclaims[0].cited
    assert (citation.status, citation.stance) == ("found", "supports")
