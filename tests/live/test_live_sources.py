"""What the connectors assume of the real services."""

from datetime import date

import pytest

from medverdict.sources.base import Query

pytestmark = pytest.mark.live

ASPIRIN = (("aspirin", "acetylsalicylic acid"), ("heart attack", "myocardial infarction"))
CLAIM = "Aspirin prevents heart attacks."
LITERATURE = ["pubmed", "europepmc"]


@pytest.mark.parametrize("name", LITERATURE)
async def test_a_search_finds_abstracts_on_the_topic(live, name):
    hits = await live(name).search(Query(CLAIM, ASPIRIN))
    assert sum("aspirin" in paper.text.lower() for paper in hits.documents) >= 5


@pytest.mark.parametrize("name", LITERATURE)
async def test_the_review_filter_holds(live, name):
    hits = await live(name).search(Query(CLAIM, ASPIRIN, reviews_only=True))
    types = [" ".join(paper.publication_types).lower() for paper in hits.documents]
    assert sum(any(kind in own for kind in ("review", "meta-analysis", "guideline")) for own in types) >= 10


@pytest.mark.parametrize("name", LITERATURE)
async def test_the_date_filter_holds(live, name):
    hits = await live(name).search(Query(CLAIM, ASPIRIN, published_before=date(2000, 1, 1)))
    assert hits.documents
    assert all(paper.year <= 2000 for paper in hits.documents)


@pytest.mark.parametrize("name", LITERATURE)
async def test_a_paper_is_found_by_pmid_and_by_doi(live, name):
    assert "retracted" in (await live(name).lookup("pmid:8863847")).flags
    assert (await live(name).lookup("doi:10.1126/science.1165395")).pmid == "19008416"
    assert await live(name).lookup("doi:10.9999/no-such-paper") is None


async def test_pubmed_names_a_word_that_it_dropped(live):
    hits = await live("pubmed").search(Query("", (("qzxvorblax",), ("migraine",))))
    assert hits.dropped_terms == ["qzxvorblax"] or not hits.documents


async def test_europe_pmc_serves_full_text(live):
    source = live("europepmc")
    whole = await source.full_text(await source.lookup("doi:10.3389/fphys.2018.01034"))
    assert {"results", "table"} <= {section.role for section in whole.sections}


async def test_uniprot_describes_a_human_protein(live):
    hits = await live("uniprot").search(Query("BRAF is a protein kinase.", (("BRAF",),)))
    assert "uniprot:P15056" in [entry.id for entry in hits.documents]


async def test_the_registry_has_posted_results(live):
    hits = await live("clinicaltrials").search(Query("", (("pembrolizumab",), ("melanoma",))))
    assert hits.documents[0].text.startswith("Posted results")


@pytest.mark.parametrize("text", ["arXiv:1706.03762 is a paper.", '"Attention Is All You Need" is a paper.'])
async def test_arxiv_finds_a_paper(live, text):
    assert "arxiv:1706.03762" in [paper.id for paper in (await live("arxiv").search(Query(text))).documents]


@pytest.mark.parametrize("name", ["tavily", "jina"])
async def test_the_web_is_searched(live, name):
    hits = await live(name).search(Query(CLAIM, ASPIRIN))
    assert any("aspirin" in page.text.lower() for page in hits.documents)


async def test_jina_reads_a_page(live):
    source = live("jina")
    page = (await source.search(Query("aspirin Wikipedia"))).documents[0]
    assert len((await source.full_text(page)).sections[0].text) > 1000
