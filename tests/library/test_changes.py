import gzip
import subprocess
import sys

import pytest

from medverdict.domain.errors import BadInputError
from medverdict.sources.base import Query
from medverdict.sources.library.ingest import add_files, find_files
from medverdict.sources.library.reader import Snapshot
from medverdict.sources.library.removal import remove
from medverdict.sources.library.writer import open_writer
from tests.library.files import article, jsonl, pubmed_file

NOTICE = "PMID- 9\nTI  - Retraction.\nPT  - Retraction of Publication\nROF - J Test. 2018. PMID: 1\n"


class Library:
    def __init__(self, folder):
        self.folder, self.problems = folder, []

    def add(self, *paths):
        return add_files(self.folder, find_files(paths, self.problems.append), self.problems.append)

    def __getitem__(self, name):
        return Snapshot(self.folder).lookup(name)

    @property
    def texts(self):
        return sorted(document.text for document in Snapshot(self.folder).documents())


@pytest.fixture
def library(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("library"))


@pytest.fixture
def baseline(tmp_path):
    return pubmed_file(tmp_path / "pubmed25n0001.xml.gz", *(article(n, f"old {n}") for n in (1, 2, 3)))


@pytest.fixture
def update(tmp_path):
    retracted = article(1, "old 1", types=["Retracted Publication"])
    return pubmed_file(tmp_path / "pubmed25n0002.xml.gz", retracted, article(2, "new 2"), deleted=[3, 4])


@pytest.mark.parametrize("together", [True, False])
def test_an_update_replaces_deletes_and_retracts(library, baseline, update, tmp_path, together):
    if not together:
        library.add(baseline)
    tally = library.add(tmp_path)
    assert (tally.replaced, tally.deleted, library.texts) == (2, 1, ["new 2", "old 1"])
    found = Snapshot(library.folder).search(Query("old"))
    assert [(paper.id, paper.flags) for paper in found] == [("pmid:1", ["retracted"])]


def test_adding_the_baseline_again_does_not_undo_an_update(library, baseline, update):
    library.add(baseline, update)
    before = (library.folder / "index/meta.json").read_bytes()
    assert library.add(baseline).files_known == 1
    assert (library.folder / "index/meta.json").read_bytes() == before


def test_a_file_downloaded_again_does_not_undo_later_ones(library, baseline, update, tmp_path):
    whole = baseline.read_bytes()
    baseline.write_bytes(whole[:-30])
    assert library.add(tmp_path).files_failed == 1
    assert "damaged or cut short" in library.problems[0]
    baseline.write_bytes(whole)
    library.add(tmp_path)
    assert library.texts == ["new 2", "old 1"]


def test_the_same_papers_in_another_file_change_nothing(library, baseline, tmp_path):
    (tmp_path / "plain.xml").write_bytes(gzip.decompress(baseline.read_bytes()))
    tally = library.add(baseline, tmp_path / "plain.xml")
    assert (tally.added, tally.unchanged, len(library.texts)) == (3, 3, 3)


@pytest.mark.parametrize("step", [1, -1])
def test_a_notice_retracts_the_paper_it_names_whichever_comes_first(library, baseline, tmp_path, step):
    (tmp_path / "notice.nbib").write_text(NOTICE)
    for file in [baseline, tmp_path / "notice.nbib"][::step]:
        library.add(file)
    assert (library["pmid:1"].flags, library["pmid:2"].flags) == (["retracted"], [])


def test_a_notice_in_an_update_file_retracts_its_paper(library, baseline, tmp_path):
    link = '<CommentsCorrections RefType="RetractionOf"><PMID>2</PMID></CommentsCorrections>'
    library.add(baseline, pubmed_file(tmp_path / "update.xml", article(9, "Withdrawn.", links=link)))
    assert (library["pmid:1"].flags, library["pmid:2"].flags) == ([], ["retracted"])


@pytest.mark.parametrize(
    ("kind", "link", "flags"),
    [
        ("retraction", 'ext-link-type="pubmed" xlink:href="1">', ["retracted"]),
        ("retraction", 'ext-link-type="pmc" xlink:href="PMC7">', ["retracted"]),
        ("retraction", 'ext-link-type="uri" xlink:href="https://doi.org/10.1000%2FAb">', ["retracted"]),
        ("correction", '><pub-id pub-id-type="doi">10.1000/ab</pub-id>', ["retracted"]),
        ("retraction", 'ext-link-type="pmc" xlink:href="1">', []),
        ("partial-retraction", 'ext-link-type="pubmed" xlink:href="1">', []),
    ],
)
def test_a_jats_notice_retracts_the_paper_it_names(library, tmp_path, kind, link, flags):
    (tmp_path / "notice.nxml").write_text(
        f'<article article-type="{kind}" xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>'
        "<title-group><article-title>About a trial</article-title></title-group>"
        f'<related-article related-article-type="retracted-article" {link}</related-article>'
        "</article-meta></front></article>"
    )
    paper = {"pmid": 1, "pmcid": "PMC7", "doi": "10.1000/ab", "text": "It worked."}
    library.add(jsonl(tmp_path / "paper.jsonl", paper), tmp_path / "notice.nxml")
    assert (library["pmid:1"].flags, library.problems) == (flags, [])


def test_a_poorer_record_erases_neither_a_retraction_nor_the_abstract(library, update, tmp_path):
    library.add(
        update, jsonl(tmp_path / "a.jsonl", {"pmid": 1, "title": "Mine"}, {"id": "x", "pmid": 1, "text": "x"})
    )
    paper = library["pmid:1"]
    assert (paper.title, paper.text, paper.flags) == ("Mine", "old 1", ["retracted"])
    assert library["x"].flags == ["retracted"]


def test_a_clash_of_ids_is_reported(library, tmp_path):
    library.add(*(jsonl(tmp_path / f"{name}.jsonl", {"id": 1, "text": name}) for name in "ab"))
    assert "b.jsonl: id '1' replaces another document" in library.problems[0]


def test_an_edited_note_replaces_itself_but_not_its_namesake(library, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/note.txt").write_text("other")
    for text in ("first", "second", "first"):
        (tmp_path / "note.txt").write_text(text)
        library.add(tmp_path)
        assert library.texts == sorted([text, "other"])


def test_bad_records_and_files_are_reported_while_the_rest_go_in(library, tmp_path):
    pubmed_file(tmp_path / "a.xml", article(1, "one"), article(2, "<b>two"), article(3, "three"))
    for name in ("b.pdf", "c.docx", ".DS_Store", "a.xml.md5"):
        (tmp_path / name).write_text("x")
    tally = library.add(tmp_path)
    assert (library.texts, tally.bad_records, tally.files_failed) == (["one", "three"], 1, 1)
    skipped, record, file = library.problems
    assert "c.docx: skipped" in skipped and "a.xml: line 8:" in record and "b.pdf" in file


def test_remove_by_id_and_by_file_then_add_again(library, baseline, tmp_path):
    notes = jsonl(tmp_path / "a.jsonl", {"id": "n1", "text": "note"})
    library.add(tmp_path)
    with pytest.raises(BadInputError, match="'typo'"):
        remove(library.folder, ["pmid:1", "typo"])
    with pytest.raises(BadInputError):
        remove(library.folder, [""])
    assert remove(library.folder, ["PMID:1", str(notes)]) == 2
    assert Snapshot(library.folder).files() == {str(baseline): 2}
    assert library.add(tmp_path).added == 2


def test_a_folder_of_other_files_is_not_made_a_library(baseline, tmp_path):
    with pytest.raises(BadInputError, match="holds other files"):
        Library(tmp_path).add(baseline)


def test_a_second_writer_is_told_to_wait(library, baseline):
    library.add(baseline)
    with open_writer(library.folder), pytest.raises(BadInputError, match="another command"):
        library.add(baseline)


def test_a_killed_add_leaves_the_library_usable_and_can_be_run_again(library, baseline, tmp_path):
    library.add(baseline)
    big = jsonl(tmp_path / "big.jsonl", *({"id": n, "text": f"note {n}"} for n in range(2000)))
    script = """
import pathlib, sys
from medverdict.sources.library import ingest, writer
writer._BATCH_BYTES = 600_000
def pause(path, tally):
    if tally.added >= 1000:
        print(flush=True)
        input()
ingest.add_files(pathlib.Path(sys.argv[1]), [pathlib.Path(sys.argv[2])], print, pause)
"""
    command = [sys.executable, "-c", script, library.folder, big]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    assert 3 < len(library.texts) < 1003 and library["pmid:1"].text == "old 1"
    library.add(big)
    assert len(library.texts) == len(set(library.texts)) == 2003


def test_recorded_pubmed_files(library, shared, tmp_path):
    folder = shared / "services/replies/pubmed-files"
    library.add(pubmed_file(tmp_path / "a.xml", article(23203896, "deleted later")))
    tally = library.add(folder)
    assert (tally.added, tally.deleted, library.problems) == (94, 1, [])
    assert "retracted" in library["pmid:8655018"].flags
