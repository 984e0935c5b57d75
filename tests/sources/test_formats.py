"""The readers of PubMed XML, JATS and abstracts' HTML."""

import io
import tracemalloc

import pytest

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.jats import read_jats
from medverdict.formats.markup import html_to_text
from medverdict.formats.pubmed_xml import read_pubmed_xml
from medverdict.formats.records import BadRecord, Deletion
from tests.sources.services import article, article_set, jats


def read(xml, encoding="utf-8"):
    return list(read_pubmed_xml(io.BytesIO(xml.encode(encoding) if isinstance(xml, str) else xml)))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup> cells, 10<sup>-3</sup> M", "10^6 cells, 10^-3 M"),
        ("CD4<sup>+</sup>, the 1<sup>st</sup>, <sup>18</sup>F, CO<sub>2</sub>", "CD4+, the 1st, 18F, CO2"),
        (
            "<i>E. coli</i> fell (P < .05).<h4>Conclusions</h4>Age > 5.",
            "E. coli fell (P < .05).\nConclusions: Age > 5.",
        ),
        ("if a<b and c>d, or p<a value>", "if a<b and c>d, or p<a value>"),
        ("10&lt;sup&gt;6&lt;/sup&gt; &amp; R&D&notes", "10^6 & R&D&notes"),
        ('<p class="x">One.</p><p>Two.</p>', "One.\nTwo."),
    ],
)
def test_html_loses_no_text(markup, text):
    assert html_to_text(markup) == text


def test_pubmed_markup_loses_no_text():
    formula = "<mml:math><mml:msup><mml:mi>x</mml:mi> <mml:mn>2</mml:mn></mml:msup></mml:math>"
    (paper,) = read(
        article_set(article(1, f"10<sup>6</sup> and {formula} (P &lt; .05).", "<i>E. coli</i> in milk"))
    )
    assert (paper.title, paper.text) == ("E. coli in milk", "10^6 and x^2 (P < .05).")


def test_a_bad_record_costs_only_itself():
    one, bad, no_id, last = read(
        article_set(article(1, "A."), article(2, "a < b"), article("", "C."), article(4, "D."))
    )
    assert (one.id, bad.place, no_id.place, last.id) == ("pmid:1", "line 3", "line 4", "pmid:4")


def test_a_file_cut_short_says_so():
    first, problem = read(article_set(article(1, "A."), article(2, "B."))[:-60])
    assert first.id == "pmid:1" and "cut short" in problem.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read(article_set(article(1, "50 µg – café")), encoding)[0].text == "50 µg – café"


def test_entities_are_never_loaded(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    assert [type(item) for item in read(doctype + article_set(article(1, "&e;")))] == [BadRecord]
    assert read_jats((doctype + jats("<p>Public &e;</p>")).encode()).sections[0].text == "Public"


def test_a_large_file_is_read_in_flat_memory():
    stream = io.BytesIO(article_set(*(article(n, "word " * 2000) for n in range(1, 1001))).encode())
    tracemalloc.start()
    count = sum(isinstance(item, Document) for item in read_pubmed_xml(stream))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000 and peak < stream.tell() / 4


def test_recorded_retractions(recorded):
    first, second, notice = read(recorded("pubmed-files/retracted_and_notice.xml"))
    assert "retracted" in first.flags and "retracted" in second.flags
    assert "Retraction of Publication" in notice.publication_types and notice.retracts


def test_recorded_dates_and_deletions(recorded):
    items = read(recorded("pubmed-files/medlinedate_and_deletes.xml"))
    assert [item.year for item in items[:4]] == [1998, 1947, 2018, 1999]
    assert {type(item) for item in items[4:]} == {Deletion}


@pytest.mark.parametrize(
    ("name", "title", "year", "doi"),
    [
        ("efetch_title_markup.xml", "Phoenix dactylifera mediated", 2016, "10.1080/14686996.2016.1244472"),
        ("efetch_structured_abstract.xml", "Occupational pesticide", 2018, "10.1136/oemed-2017-104431"),
        ("efetch_mathml.xml", 'A "Blood Relationship" Between', 2018, "10.3389/fphys.2018.01034"),
        ("efetch_whole_book.xml", "Application of Modern Toxicology", 2015, None),
        ("efetch_book_chapter.xml", "CACNA1C-Related", 2024, None),
    ],
)
def test_recorded_records(recorded, name, title, year, doi):
    (paper,) = read(recorded(f"pubmed/{name}"))
    assert paper.title.startswith(title) and (paper.year, paper.doi) == (year, doi) and len(paper.text) > 1000


def test_jats_sections_have_names_and_roles():
    body = (
        "<p>Others found a cure [<xref>1</xref>, <xref>2</xref>].</p>"
        "<sec><title>2. Results and Discussion</title><sec><title>Methods compared</title>"
        "<p>Pain fell<sup><xref>3</xref>,<xref>4</xref></sup> by 5% "
        "(<xref>Fig. 1</xref>) <fig><p>Caption</p></fig>overall.</p></sec></sec>"
        "<sec><title>Discussion</title><sec><title>Conclusion</title><p>It helps.</p></sec></sec>"
        "<sec><title>Funding</title><p>A grant.</p></sec>"
    )
    assert [
        (section.name, section.role, section.text) for section in read_jats(jats(body).encode()).sections
    ] == [
        ("Introduction", "background", "Others found a cure."),
        ("Results and Discussion > Methods compared", "results", "Pain fell by 5% overall."),
        ("Discussion > Conclusion", "conclusions", "It helps."),
    ]


def test_a_table_row_carries_its_headers():
    table = (
        "<table-wrap><label>Table 2</label><caption><p>Outcomes</p></caption><table><thead>"
        "<tr><th rowspan='2'>Outcome</th><th colspan='2'>Events</th></tr>"
        "<tr><th>Drug</th><th>Placebo</th></tr>"
        "</thead><tbody><tr><td colspan='3'>At 1 year</td></tr>"
        "<tr><td rowspan='2'>Stroke</td><td>4%<xref>a</xref></td><td>9%</td></tr><tr><td/><td>8%</td></tr>"
        "</tbody></table></table-wrap>"
    )
    (section,) = read_jats(jats(f"<sec><title>Results</title><p>{table}</p></sec>").encode()).sections
    assert (section.name, section.role) == ("Table 2: Outcomes", "table")
    assert section.text.splitlines() == [
        "At 1 year; Outcome: Stroke; Events Drug: 4%; Events Placebo: 9%.",
        "At 1 year; Outcome: Stroke; Events Placebo: 8%.",
    ]


@pytest.mark.parametrize(("name", "pmcid"), [("short", "PMC8118396"), ("tables", "PMC8249384")])
def test_recorded_jats(recorded, name, pmcid):
    paper = read_jats(recorded(f"europepmc/fulltext_jats_{name}.xml"))
    assert (paper.pmcid, paper.id, paper.year) == (pmcid, f"doi:{paper.doi}", 2021)
    assert paper.title and paper.text and paper.authors and paper.sections


@pytest.mark.parametrize("data", [b"", b"<article>", b"<errorBean/>"])
def test_what_is_not_jats_is_refused(data):
    with pytest.raises(BadInputError):
        read_jats(data)
