"""Our readers give back what a standard writer wrote, and answer any damage with a clear error."""

import csv
import gzip
import io
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.formats.articles import read_article_file
from medverdict.formats.documents import read_documents
from medverdict.formats.files import read_text
from medverdict.formats.tables import read_rows
from medverdict.formats.unpacked import unpacked_size
from tests.properties.seeded import seeded

PIECES = ["word", "μg", "é", "😀", " ", " ", ",", ";", '"', "'", "<", "&", "0.5", "%", "|", "\\"]
LINES = st.lists(st.sampled_from(PIECES), max_size=12).map(
    lambda parts: " ".join(f"A{''.join(parts)}z".split())
)
CELLS = st.lists(LINES, min_size=1, max_size=2).map("\n".join)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"])
LINE_ENDS = st.sampled_from(["\n", "\r\n", "\r"])


def medline(texts):
    return "".join(f"PMID- {n}\nTI  - Title\nAB  - {text}\n\n" for n, text in enumerate(texts, 1))


def ris(texts):
    return "".join(f"TY  - JOUR\nTI  - Title {n}\nAB  - {text}\nER  - \n\n" for n, text in enumerate(texts))


def pubmed_xml(texts):
    records = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><ArticleTitle>Title</ArticleTitle><Abstract>"
        f"<AbstractText>{escape(text)}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
        for n, text in enumerate(texts, 1)
    )
    return f"<PubmedArticleSet>{records}</PubmedArticleSet>"


def jats(texts):
    articles = "".join(
        f'<article><front><article-meta><article-id pub-id-type="pmid">{n}</article-id><title-group>'
        f"<article-title>Title</article-title></title-group><abstract><p>{escape(text)}</p></abstract>"
        "</article-meta></front></article>"
        for n, text in enumerate(texts, 1)
    )
    return f"<pmc-articleset>{articles}</pmc-articleset>"


def rows(texts):
    return [{"id": f"d{n}", "text": text} for n, text in enumerate(texts)]


def table(texts, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    writer = csv.DictWriter(out, ["id", "text"], delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows(texts))
    return out.getvalue()


WRITERS = {
    "a.nbib": medline,
    "a.ris": ris,
    "pubmed.xml": pubmed_xml,
    "jats.xml": jats,
    "a.csv": table,
    "a.jsonl": lambda texts: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(texts)),
    "a.json": lambda texts: json.dumps(rows(texts), indent=1),
}
PROSE = {
    "a.txt": "\n\n".join,
    "a.md": lambda texts: "# Title\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n- " + "\n- ".join(texts),
    "a.html": lambda texts: (
        f"<html><body><h1>Title</h1><p>{'</p><p>'.join(map(escape, texts))}</p></body></html>"
    ),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    return save


@seeded(100)
@given(st.lists(LINES, min_size=1, max_size=5), ENCODINGS, LINE_ENDS, st.booleans())
def test_text_is_the_same_however_it_was_saved(saved, lines, encoding, end, packed):
    content = end.join(lines).encode(encoding)
    path = saved("a.txt", gzip.compress(content) if packed else content)
    assert read_text(path) == "\n".join(lines)
    assert unpacked_size(path.read_bytes(), 10**6) == len(content)


@seeded(150)
@given(
    st.lists(CELLS, min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ENCODINGS,
    LINE_ENDS,
)
def test_a_table_is_read_as_the_csv_module_wrote_it(saved, cells, delimiter, quoting, encoding, end):
    path = saved("a.csv", table(cells, delimiter, quoting).replace("\n", end).encode(encoding))
    assert [row.fields for row in read_rows(path, ["id", "text"])] == rows(cells)


@pytest.mark.parametrize("name", WRITERS)
@seeded(30)
@given(texts=st.lists(LINES, min_size=1, max_size=3), end=LINE_ENDS)
def test_each_record_keeps_its_text(saved, name, texts, end):
    path = saved(name, WRITERS[name](texts).replace("\n", end).encode())
    assert [document.text for document in read_documents(path)] == texts


DAMAGE = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 40),
        st.binary(max_size=4) | st.sampled_from([b'"', b"<", b"\n", b"\\ud800", b"&#0;", b"[", b"null"]),
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", WRITERS | PROSE)
@seeded(40)
@given(texts=st.lists(LINES, min_size=1, max_size=3), damage=DAMAGE, packed=st.booleans())
def test_a_damaged_file_gives_storable_records_or_a_clear_error(saved, name, texts, damage, packed):
    content = (WRITERS | PROSE)[name](texts).encode()
    content = gzip.compress(content, mtime=0) if packed else content
    for share, lost, put in damage:
        at = int(share * len(content))
        content = content[:at] + put + content[at + lost :]
    path = saved(name, content)
    assert unpacked_size(content, 10**6) >= 0
    try:
        for record in read_documents(path):
            assert record.model_dump_json() if isinstance(record, Document) else record.place
        assert read_article_file(path).encode()
    except BadInputError as error:
        assert name in str(error)
