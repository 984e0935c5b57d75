"""Each connector over real HTTP. Bodies not read through `recorded` are made up from the services' docs."""

from datetime import date

import pytest

from medverdict.agents.retrieval.studies import merge_studies
from medverdict.domain.errors import SourceError
from medverdict.sources.base import Query
from tests.sources.services import (
    ARXIV,
    EFETCH,
    ESEARCH,
    EUROPE,
    JINA,
    TAVILY,
    TRIALS,
    UNIPROT,
    Response,
    esearch,
    europe,
    protein,
    record,
    trial,
)

QUERY = Query("Aspirin prevents heart attacks.", (("Aspirin",), ("heart attacks", "MI")))
WINDOW = {"published_after": date(2009, 12, 31), "published_before": date(2020, 1, 1)}
AWKWARD = Query("", (('NOT a[ti] OR "b*" (c',), ("SRC:PPR -d", "TNF-α"), ("[]",)))


async def test_pubmed_asks_by_relevance_and_keeps_that_order(services, source, recorded):
    services.on(ESEARCH, esearch(18787170, 404, 19008416, 18927361))
    services.on(EFETCH, recorded("pubmed/efetch_three_articles.xml"))
    hits = await source("pubmed", {"email": "me@example.org"}).search(QUERY)
    assert [paper.id for paper in hits.documents] == ["pmid:18787170", "pmid:19008416", "pmid:18927361"]
    assert services.asked(ESEARCH)[0].params == {
        "db": "pubmed",
        "tool": "medverdict",
        "email": "me@example.org",
        "retmode": "json",
        "retmax": "20",
        "sort": "relevance",
        "term": "(aspirin) AND ((heart attacks) OR mi)",
    }


async def test_pubmed_filters(services, source):
    await source("pubmed").search(
        Query("", QUERY.concepts, reviews_only=True, published_before=date(2020, 1, 1))
    )
    (request,) = services.requests  # no ids, so no fetch
    assert request.params["term"].endswith("AND (systematic[sb] OR meta-analysis[pt] OR guideline[pt])")
    assert [request.params[name] for name in ("datetype", "mindate", "maxdate")] == [
        "pdat",
        "1600/01/01",
        "2019/12/31",
    ]


async def test_pubmed_shows_a_dropped_term(services, source, recorded):
    services.on(ESEARCH, recorded("pubmed/esearch_term_dropped.json"))
    services.on(EFETCH, recorded("pubmed/efetch_unknown_ids.xml"))
    hits = await source("pubmed").search(QUERY)
    assert hits.dropped_terms == ["p.E1317Q"] and "apc" in hits.translation


@pytest.mark.parametrize(
    ("name", "fetches"),
    [("esearch_hits.json", 1), ("esearch_hits.xml", 1), ("esearch_empty_proteindb.xml", 0)],
)
async def test_pubmed_reads_either_form_of_a_search(services, source, recorded, name, fetches):
    services.on(ESEARCH, recorded(f"pubmed/{name}"))
    await source("pubmed").search(QUERY)
    assert len(services.asked(EFETCH)) == fetches


@pytest.mark.parametrize("name", ["error_rate_limit.json", "error_in_body_esummary.xml"])
async def test_pubmed_errors_inside_200(services, source, recorded, name):
    services.on(ESEARCH, recorded(f"pubmed/{name}"))
    with pytest.raises(SourceError, match="reports an error"):
        await source("pubmed").search(QUERY)


async def test_pubmed_looks_up_a_doi_and_checks_it(services, source, recorded):
    services.on(ESEARCH, esearch(18787170, 19008416))
    services.on(EFETCH, recorded("pubmed/efetch_three_articles.xml"))
    assert (await source("pubmed").lookup("doi:10.1126/science.1165395")).pmid == "19008416"
    assert await source("pubmed").lookup("doi:10.1126/other") is None


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("pubmed", "((a ti b c)) AND ((src ppr d) OR tnf-alpha)"),
        ("europepmc", '(TITLE_ABS:"a ti b c") AND (TITLE_ABS:"src ppr d" OR TITLE_ABS:"tnf-alpha")'),
        ("clinicaltrials", '("a ti b c") AND ("src ppr d" OR "tnf-alpha")'),
        ("arxiv", '(all:"a ti b c") AND (all:"src ppr d" OR all:"tnf-alpha")'),
        ("uniprot", '(gene:"a ti b c" OR protein_name:"a ti b c") AND reviewed:true'),
    ],
)
async def test_user_text_is_never_syntax(services, source, name, sent):
    assert (await source(name).search(AWKWARD)).query == sent
    assert sent in services.requests[0].params.values()


async def test_europe_pmc_reads_core_records(services, source, recorded):
    services.on(EUROPE, recorded("europepmc/search_core.json"))
    hits = await source("europepmc").search(Query("", QUERY.concepts, limit=25, **WINDOW))
    params = services.requests[0].params
    assert (params["resultType"], params["format"], "sort" in params) == ("core", "json", False)
    assert 'TITLE_ABS:"heart attack")' in params["query"]
    assert params["query"].endswith("AND FIRST_PDATE:[2010-01-01 TO 2019-12-31]")
    assert (len(hits.documents), sum(not paper.text for paper in hits.documents)) == (25, 4)
    texts = "\n".join(paper.text for paper in hits.documents)
    assert "P < .05" in texts and "<h4>" not in texts and "</" not in texts
    assert all(paper.id == f"pmid:{paper.pmid}" for paper in hits.documents if paper.pmid)


async def test_europe_pmc_marks_retractions_notices_and_preprints(services, source, recorded):
    services.on(
        EUROPE,
        recorded("europepmc/search_core_retracted.json"),
        recorded("europepmc/search_lite_preprints.json"),
    )
    retracted = await source("europepmc").search(QUERY)
    assert [reason for _, reason in merge_studies(retracted.documents).excluded] == ["retracted"] * 2
    mixed = merge_studies((await source("europepmc").search(Query("", (("cancer",),)))).documents)
    assert [reason for _, reason in mixed.excluded] == ["retraction notice"]
    assert sum("preprint" in paper.flags for paper in mixed.kept) == 2
    assert not any("&lt;" in paper.title or "<sup>" in paper.title for paper in mixed.kept)


@pytest.mark.parametrize(("name", "found"), [("search_empty.json", 0), ("search_lite_last_page.json", 1)])
async def test_europe_pmc_short_replies(services, source, recorded, name, found):
    services.on(EUROPE, recorded(f"europepmc/{name}"))
    assert len((await source("europepmc").search(QUERY)).documents) == found


async def test_europe_pmc_full_text(services, source, recorded):
    closed = record(2, "B.", pmcid="PMC2", inEPMC="Y", isOpenAccess="N")
    services.on(EUROPE, europe(record(1, "A.", pmcid="PMC1", isOpenAccess="Y"), closed))
    whole, refusal = (
        recorded("europepmc/fulltext_jats_tables.xml"),
        recorded("europepmc/error_not_open_access.xml"),
    )
    services.on("/europepmc/PMC1/fullTextXML", refusal, whole)
    europepmc = source("europepmc")
    hits = await europepmc.search(QUERY)
    assert hits.readable == ["pmid:1"]
    with pytest.raises(SourceError, match="no full text"):
        await europepmc.full_text(hits.documents[0])
    paper = await europepmc.full_text(hits.documents[0])
    assert (paper.id, paper.text) == ("pmid:1", "A.")
    assert sum(section.role == "table" for section in paper.sections) == 2


async def test_uniprot_names_protein_and_species_in_each_sentence(services, source, recorded):
    services.on(UNIPROT, recorded("uniprot/search_braf_reduced.json"))
    hits = await source("uniprot").search(Query("BRAF is a kinase.", (("BRAF",), ("kinase",))))
    (entry,) = hits.documents
    assert hits.query == "(gene:braf OR protein_name:braf) AND reviewed:true"
    assert (entry.id, entry.species, entry.design) == ("uniprot:P15056", "Homo sapiens", "database")
    assert entry.text.startswith(
        "Serine/threonine-protein kinase B-raf (BRAF; Human, Homo sapiens): Protein kinase"
    )


async def test_uniprot_reads_disease_comments(services, source):
    entry = protein("Q1", "Zrb1", "Binds zinc (PubMed:1, PubMed:2). Cleaves actin.", "Mus musculus", "Mouse")
    disease = {"diseaseId": "Zorb syndrome", "description": "A disorder of growth."}
    entry["comments"].append(
        {"commentType": "DISEASE", "disease": disease, "note": {"texts": [{"value": "Recessive"}]}}
    )
    services.on(UNIPROT, {"results": [entry]})
    (found,) = (await source("uniprot").search(Query("", (("Zrb1",),)))).documents
    said = [
        "Binds zinc.",
        "Cleaves actin.",
        "Involved in Zorb syndrome.",
        "A disorder of growth.",
        "Recessive.",
    ]
    assert found.text.splitlines() == [f"Protein Zrb1 (Zrb1; Mouse, Mus musculus): {line}" for line in said]


@pytest.mark.parametrize("name", ["search_page1.json", "search_page2.json", "search_intervention.json"])
async def test_a_registration_is_a_plan_even_when_completed(services, source, recorded, name):
    services.on(TRIALS, recorded(f"clinicaltrials/{name}"), Response("Unknown filter", 400))
    hits = await source("clinicaltrials").search(QUERY)
    assert {(paper.design, paper.id[:7]) for paper in hits.documents} == {("protocol", "nct:NCT")}
    assert services.requests[0].params["sort"] == "@relevance"


async def test_posted_results_are_evidence_and_come_first(services, source):
    figures = [{"groupId": "A", "value": "1.1"}, {"groupId": "B", "value": "2.4"}]
    measure = {
        "type": "PRIMARY",
        "title": "Gout flares",
        "paramType": "MEAN",
        "unitOfMeasure": "flares",
        "timeFrame": "1 year",
        "groups": [{"id": "A", "title": "Pexidone"}, {"id": "B", "title": "Placebo"}],
        "denoms": [{"counts": [{"groupId": "A", "value": "150"}]}],
        "classes": [{"categories": [{"measurements": figures}]}],
        "analyses": [{"groupIds": ["A", "B"], "pValue": "<0.001"}],
    }
    posted = trial(
        "NCT9",
        "T",
        "We will show a cure.",
        resultsSection={"outcomeMeasuresModule": {"outcomeMeasures": [measure]}},
    )
    services.on(
        TRIALS, {"studies": [trial(f"NCT{n}", "T", "A plan.") for n in range(5)]}, {"studies": [posted]}
    )
    first = (await source("clinicaltrials").search(QUERY)).documents[0]
    assert first.design == "randomized_trial"
    assert first.text.splitlines()[1:] == [
        "Primary outcome, Gout flares (mean, flares, 1 year): Pexidone: 1.1 (n = 150); Placebo: 2.4; "
        "Pexidone versus Placebo, p <0.001."
    ]


async def test_arxiv_authors_and_dates_are_quotable(services, source, recorded):
    services.on(ARXIV, recorded("arxiv/old_style_id.xml"))
    paper = await source("arxiv").lookup("doi:10.48550/arxiv.astro-ph/0601001")
    assert (paper.id, paper.flags) == ("arxiv:astro-ph/0601001", ["preprint"])
    assert "was written by Andrew Gould, Susan Dorsher" in paper.sections[0].text
    assert "was first submitted on 2 January 2006." in paper.sections[0].text


@pytest.mark.parametrize(
    ("text", "concepts", "parameter", "sent"),
    [
        ("arXiv:2101.00001v2 is on sepsis.", (), "id_list", "2101.00001"),
        (
            "The paper 10.1038/s41586-021.03819 is on arXiv.",
            (),
            "search_query",
            'all:"10.1038/s41586-021.03819"',
        ),
        (
            'Smith wrote "Deep Nets and Sepsis: A Study".',
            (),
            "search_query",
            'ti:"deep nets and sepsis a study"',
        ),
        (
            "A paper by Ann Lee is on sepsis.",
            ("paper", "Ann", "Lee", "sepsis"),
            "search_query",
            "au:lee AND (all:sepsis)",
        ),
        (
            "Transformers detect sepsis.",
            ("Transformers", "sepsis"),
            "search_query",
            "(all:transformers) AND (all:sepsis)",
        ),
    ],
)
async def test_arxiv_by_id_doi_title_author_or_words(
    services, source, recorded, text, concepts, parameter, sent
):
    services.on(ARXIV, recorded("arxiv/search.xml"))
    hits = await source("arxiv").search(Query(text, tuple((word,) for word in concepts)))
    assert services.requests[0].params[parameter] == sent
    assert len(hits.documents) == 5


async def test_arxiv_tells_an_error_from_no_hits(services, source, recorded):
    error = recorded("arxiv/error_400.xml")
    services.on(ARXIV, error, Response(error, 400), recorded("arxiv/empty.xml"))
    for cause in ("incorrect id format", "HTTP 400"):
        with pytest.raises(SourceError, match=cause):
            await source("arxiv").search(QUERY)
    assert (await source("arxiv").search(QUERY)).documents == []


def test_the_web_is_searched_only_with_a_key(open_all):
    assert list(open_all()) == ["pubmed", "europepmc", "uniprot", "clinicaltrials", "arxiv"]
    assert list(open_all(tavily_api_key="k1", jina_key="k2"))[-2:] == ["tavily", "jina"]


async def test_tavily(services, source, recorded):
    services.on(TAVILY, recorded("tavily/search_two_results.json"))
    tavily = source("tavily", {"search_depth": "advanced"}, tavily_api_key="tvly-1")
    hits = await tavily.search(Query(QUERY.text, QUERY.concepts, **WINDOW))
    body = services.requests[0].body
    assert [body[name] for name in ("query", "search_depth", "start_date", "end_date")] == [
        "Aspirin heart attacks",
        "advanced",
        "2010-01-01",
        "2019-12-31",
    ]
    assert [page.design for page in hits.documents] == ["web", "web"]
    assert len((await tavily.search(Query("long " * 300))).query) <= 400


async def test_tavily_does_not_retry_a_used_up_plan(services, source):
    services.on(TAVILY, Response({"detail": {"error": "Upgrade"}}, 432))
    with pytest.raises(SourceError, match="used up"):
        await source("tavily", {"retries": 3}, tavily_api_key="tvly-1").search(QUERY)
    assert len(services.requests) == 1


async def test_jina_searches_and_reads_pages(services, source):
    urls = ("https://example.org/a", "https://example.org/gone", "javascript:void(0)")
    services.on(
        JINA, {"code": 200, "data": [{"url": url, "title": "T", "description": "Short."} for url in urls]}
    )
    services.on(
        f"/jina/{urls[0]}", {"data": {"content": "# Head\n\nSee **the** [trial](https://example.org/t)."}}
    )
    services.on(
        f"/jina/{urls[1]}", {"data": {"content": "Not found", "warning": "Target URL returned error 404"}}
    )
    jina = source("jina", jina_key="jina-1")
    good, gone = (await jina.search(QUERY)).documents
    assert (await jina.full_text(good)).sections[0].text == "Head\nSee the trial."
    with pytest.raises(SourceError, match="404"):
        await jina.full_text(gone)
    assert {request.headers["Accept"] for request in services.requests} == {"application/json"}


async def test_jina_tells_no_hits_from_a_failure(services, source):
    said = ("No search results available for query x", "Failed to goto the page")
    services.on(JINA, *(Response({"status": 42206, "message": message}, 422) for message in said))
    assert (await source("jina", jina_key="jina-1").search(QUERY)).documents == []
    with pytest.raises(SourceError, match="Failed to goto"):
        await source("jina", jina_key="jina-1").search(QUERY)
