import pytest

from medverdict.domain.errors import BadInputError
from medverdict.formats.documents import read_documents
from medverdict.formats.records import BadRecord
from medverdict.text.sentences import split_sentences
from tests.library.files import jsonl, pdf, text_at

NBIB = """PMID- 11
DP  - 2018 Apr
TI  - Velotrin and blood
      pressure.
LID - S01 [pii]
LID - 10.1000/ABC [doi]
AB  - RESULTS: Velotrin lowered
      HDL - a lipid - by 5 µg.
AU  - Roe J
PT  - Randomized Controlled Trial
MH  - *Hypertension/drug therapy
RIN - J Test. 2020. PMID: 12

PMID- 12
TI  - Retraction.
PT  - Retraction of Publication
ROF - J Test. 2018. doi: 10.1000/abc. PMID: 11

PMID- 13
DP  - 2020
"""
RIS = """Provider: a database

TY  - JOUR
T1  - Velotrin
N2  - It lowered
blood pressure.
Y1  - 2019/10//undefined
AN  - 12345
DB  - Embase
DO  - https://doi.org/10.1000/XYZ
ER  -
TY  - JOUR
TI  - Cut short
"""
JATS = """<article><front><article-meta><article-id pub-id-type="pmid">{}</article-id>
<title-group><article-title>Velotrin</article-title></title-group><abstract><p>It works.</p></abstract>
</article-meta></front><body><sec><title>Results</title><p>Pain fell.</p></sec></body></article>"""


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return list(read_documents(tmp_path / name))

    return read


def test_rows_are_read_under_their_usual_other_names(tmp_path):
    rows = [
        {"doc_id": 4, "title": "T", "abstract": ["One.", "Two."]},
        {"_id": "b", "text": "x", "year": None},
        {"PubMed ID": 12.0, "Abstract Note": "x", "Publication Year": "2019 Mar", "mesh": "['A, b', 'C']"},
        {"text": "x", "DOI": "https://doi.org/10.1/X", "pmid": "N/A", "year": float("nan")},
    ]
    scifact, beir, export, by_doi = read_documents(jsonl(tmp_path / "a.jsonl", *rows))
    assert (scifact.id, scifact.text, beir.id, by_doi.id) == ("4", "One. Two.", "b", "doi:10.1/x")
    assert (export.id, export.year, export.mesh) == ("pmid:12", 2019, ["A, b", "C"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "a"}, 'no "text"'),
        ({"text": {"a": 1}}, "text"),
        ({"text": "x", "year": "soon"}, "year"),
        ({"text": "x", "pmid": "3.08E+07"}, "pmid"),
    ],
)
def test_a_bad_row_names_its_field(tmp_path, row, cause):
    (bad,) = read_documents(jsonl(tmp_path / "a.jsonl", row))
    assert bad.place == "line 1" and cause in bad.message


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.nbib", "utf-8"), ("a.txt", "utf-16"), ("a.nbib", "cp1252")]
)
def test_medline(read, name, encoding):
    paper, notice, bad = read(name, NBIB.replace("\n", "\r\n"), encoding)
    assert (paper.id, paper.doi, paper.year, paper.flags) == ("pmid:11", "10.1000/abc", 2018, ["retracted"])
    assert (paper.title, paper.mesh) == ("Velotrin and blood pressure.", ["Hypertension"])
    assert paper.text == "RESULTS: Velotrin lowered HDL - a lipid - by 5 µg."
    assert notice.retracts == ["pmid:11", "doi:10.1000/abc"]
    assert bad.place == "line 19"


def test_tags_survive_a_word_processor(read):
    assert read("a.ris", RIS.replace("  - ", "\xa0\xa0– ")) == read("b.ris", RIS)
    assert read("a.nbib", NBIB.replace("AB  - ", "AB\xa0\xa0– ")) == read("b.nbib", NBIB)


def test_an_evidence_tables_own_columns(read):
    one, two = read(
        "a.csv", "PMID;Abstract;Design;Retracted\n3,0776994E+07;a;Cohort Study;yes\n１２;b;Case report;no\n"
    )
    assert (one.id, one.publication_types, one.flags) == ("pmid:30776994", ["Cohort Study"], ["retracted"])
    assert (two.id, two.design, two.flags) == ("pmid:12", "case_report", [])


def test_ris_takes_no_other_databases_number_for_a_pmid(read):
    paper, bad = read("a.ris", RIS, "utf-8-sig")
    assert (paper.id, paper.pmid, paper.year) == ("doi:10.1000/xyz", None, 2019)
    assert paper.text == "It lowered blood pressure."
    assert bad.place == "line 12" and "cut short" in bad.message


def test_recorded_exports(shared):
    folder = shared / "services/replies/pubmed-files"
    nbib, endnote, zotero = (
        list(read_documents(folder / name))
        for name in ("pubmed_export.nbib", "endnote_export.ris", "zotero_export.ris")
    )
    assert [len(nbib), len(endnote), len(zotero)] == [75, 6, 6]
    assert not any(isinstance(record, BadRecord) for record in nbib + endnote + zotero)
    assert (nbib[0].id, nbib[0].year, sum(bool(paper.text) for paper in nbib)) == ("pmid:30776994", 2019, 70)
    assert (endnote[0].pmid, endnote[0].publication_types) == ("21553931", ["Journal Article", "Review"])
    assert (zotero[0].id, zotero[0].year) == ("doi:10.5114/pg.2018.81081", 2019)


def test_jats_alone_and_in_a_set(read):
    (paper,) = read("a.nxml", '<?xml version="1.0" encoding="UTF-16"?>' + JATS.format(1), "utf-16")
    assert (paper.pmid, paper.text, paper.sections[0].text) == ("1", "It works.", "Pain fell.")
    papers = read("a.xml", f"<pmc-articleset>{JATS.format(1)}{JATS.format(2)}</pmc-articleset>")
    assert [paper.pmid for paper in papers] == ["1", "2"]


def test_markdown_keeps_words_and_drops_marks(read):
    (paper,) = read(
        "a.md",
        "---\nyear: 2021\n---\n# Velotrin\n\nA **short**\n[trial](x.html).\n\n"
        "## Introduction\nOthers saw harm.\n"
        "## Results\n### Pain\n- Pain fell (P < .05)\n\n| Arm | Deaths |\n|---|---|\n| Placebo | 14 |\n\n"
        "## References\n1. Velotrin kills.\n",
    )
    assert (paper.title, paper.year, paper.text) == ("Velotrin", 2021, "A short trial.")
    assert [(section.role, section.text) for section in paper.sections] == [
        ("background", "Others saw harm."),
        ("results", "Pain fell (P < .05)\nArm: Placebo; Deaths: 14"),
    ]


@pytest.mark.parametrize("paragraphs", [0, 6])
def test_html_keeps_the_main_text_and_exponents(read, paragraphs):
    more = "".join(
        f"<p>In week {n} the patients were seen again, and asked about pain.</p>" for n in range(paragraphs)
    )
    (page,) = read(
        "a.html",
        '<html><head><title>Site</title><meta name="citation_doi" content="10.1/X">'
        "<script>var a;</script></head>"
        "<body><nav><a href='/'>Home</a></nav><article><h1>Velotrin</h1><p>Counts of CO<sub>2</sub> fell to "
        f"10<sup>6</sup> (P < .05).<sup><a href='#r'>3</a></sup> It <i>did not</i> last.</p>{more}</article>"
        "<footer>Copyright</footer></body></html>",
    )
    lines = page.text.splitlines()
    assert (page.title, page.doi, len(lines)) == ("Velotrin", "10.1/x", 1 + paragraphs)
    assert lines[0] == "Counts of CO2 fell to 10^6 (P < .05). It did not last."


def test_wrapped_text_is_joined_and_bullets_are_not(read):
    (note,) = read(
        "a.txt",
        "Notes\nIn a trial of 2,410 adults with hypertension there was no sign that\n"
        "Velotrin lowers mortality.\n- cough rose\n- strokes fell\n",
    )
    assert note.text.splitlines() == [
        "Notes",
        "In a trial of 2,410 adults with hypertension there was no sign that Velotrin lowers mortality.",
        "- cough rose",
        "- strokes fell",
    ]


def test_a_pdf_in_two_columns_gives_whole_sentences(tmp_path):
    def furniture(page):
        return text_at(50, 810, f"J Test Med 2021;{page}") + text_at(290, 30, str(page))

    first = (
        furniture(1)
        + text_at(50, 740, "Velotrin in adults", size=18)
        + text_at(50, 700, "doi:10.1000/own", "Introduction", "Others saw harm.", "Results")
        + text_at(50, 640, "Velotrin lowered blood pressure in hyper-", "tensive adults, in a large placebo-")
        + text_at(
            320, 700, "controlled trial.^{12} Viral counts fell", "to 10^{6} per ml. There was no sign that"
        )
    )
    second = furniture(2) + text_at(50, 740, "Velotrin prevents strokes.", "References", "1. Velotrin kills.")
    (paper,) = read_documents(pdf(tmp_path / "a.pdf", first, second))
    assert (paper.title, paper.doi) == ("Velotrin in adults", "10.1000/own")
    assert [section.role for section in paper.sections] == ["background", "results"]
    assert [sentence.text for sentence in split_sentences(paper.sections[1].text)] == [
        "Velotrin lowered blood pressure in hypertensive adults, in a large placebo-controlled trial.",
        "Viral counts fell to 10^6 per ml.",
        "There was no sign that Velotrin prevents strokes.",
    ]


def test_a_scanned_pdf_says_that_it_has_no_text(tmp_path):
    scan = "0 0 500 700 re f\n" + text_at(50, 20, "Scanned by a copier")
    for pages in ([scan, scan], ["0 0 500 700 re f"]):
        with pytest.raises(BadInputError, match=r"no text.*OCR"):
            list(read_documents(pdf(tmp_path / "a.pdf", *pages)))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.pdf", "<html>Sign in</html>", "damaged, or no PDF"),
        ("a.xml", "<records/>", "root element is <records>"),
        ("a.ris", "hello", "no record starts with 'TY"),
        ("a.docx", "PK\x03\x04", "Save it as PDF"),
        ("a.txt", " \n", "no text"),
        ("a.md", "", "no text"),
        ("a.html", "<html><script>app()</script></html>", "no text"),
    ],
)
def test_an_unreadable_file_names_the_cause(read, name, text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(name, text)
