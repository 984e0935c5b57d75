from datetime import date
from itertools import permutations

import pytest

from medverdict.agents.retrieval.studies import merge_studies
from medverdict.domain.documents import Document
from medverdict.domain.requests import Options
from medverdict.formats.records import RetractionNotice

TITLE = "Pexidone for the prevention of gout flares in adults"


def paper(id_, text=None, **fields):
    return Document(id=id_, text=text or f"Paper {id_} reports its own findings on gout.", **fields)


def outcome(*documents, **options):
    studies = merge_studies(documents, Options(**options), searched=all(doc.source for doc in documents))
    return [study.id for study in studies.kept], {
        document.id: reason for document, reason in studies.excluded
    }


@pytest.mark.parametrize(
    "title",
    [
        "RETRACTED: A trial",
        "A trial [Retracted]",
        "WITHDRAWN: A trial",
        "RETRACTED ARTICLE: A trial",
        "Retracted: A trial",
        "[Retracted] A trial",
        "A trial (Retracted article. See vol. 3)",
        "A trial: RETRACTED",
        "RETRACTED A trial",
    ],
)
def test_a_marked_title_is_a_retraction(title):
    assert outcome(paper("a", title=title)) == ([], {"a": "retracted"})


@pytest.mark.parametrize(
    "title",
    [
        "Retracted eardrums in children",
        "Withdrawn behaviour at school",
        "Citations of retracted papers",
        "Retraction of the eyelid in Graves' disease",
        "Clot retraction: a review",
        "RETRACTED NIPPLES IN WOMEN",
        "Retraction-related injury",
        "Drugs (withdrawn or not) and harm",
    ],
)
def test_the_mere_word_is_not(title):
    assert outcome(paper("a", title=title)) == (["a"], {})


def test_a_notice_goes_and_takes_its_paper():
    notice = RetractionNotice(id="n", text="", title="Retraction: A trial", retracts=["pmid:1"])
    assert outcome(paper("a", pmid="1"), notice) == ([], {"a": "retracted", "n": "retraction notice"})


def test_an_erratum_or_concern_excludes_nothing():
    studies = merge_studies(
        [paper("a", flags=["erratum"]), paper("b", publication_types=["Expression of Concern"])]
    )
    assert [study.flags for study in studies.kept] == [["erratum"], ["concern"]]


def test_copies_are_one_study_in_any_order_and_are_not_listed():
    copies = [
        paper("pmid:1", "RESULTS: Gout flares fell by a half.", pmid="1", source="pubmed", mesh=["Gout"]),
        paper("pmid:1", "Gout flares fell by a half.", pmid="1", doi="10.1/A", source="europepmc"),
        paper("77", "Gout flares fell by a half", doi="10.1/a", source="library", flags=["erratum"]),
    ]
    first, *others = (merge_studies(order, searched=True) for order in permutations(copies))
    assert all(other == first for other in others)
    assert [(s.id, s.doi, s.mesh, s.flags, s.sections) for s in first.kept] == [
        ("pmid:1", "10.1/a", ["Gout"], ["erratum"], [])
    ]
    assert first.excluded == []


def test_one_source_knowing_of_a_retraction_is_enough():
    fresh = paper("pmid:1", pmid="1", source="pubmed", flags=["retracted"])
    assert outcome(paper("9", pmid="1", source="library"), fresh) == ([], {"pmid:1": "retracted"})


@pytest.mark.parametrize(
    "link",
    [
        {"versions": ["pmid:1"]},
        {"versions": ["10.1/J"]},
        {"title": TITLE.upper()},
        {"title": TITLE + ": a trial", "authors": ["Ann Lee"]},
    ],
)
def test_a_journal_version_supersedes_its_preprint(link):
    preprint = paper("p", "Flares fell by 40% with pexidone.", doi="10.1101/2020.01.01.1", **link)
    journal = paper(
        "j", "Flares fell by 12% with pexidone.", pmid="1", doi="10.1/j", title=TITLE, authors=["Lee A"]
    )
    assert outcome(preprint, journal) == (["j"], {"p": "preprint superseded by j"})
    assert "40%" not in merge_studies([preprint, journal]).kept[0].model_dump_json()


def test_a_retraction_takes_the_preprint_but_not_the_reverse():
    preprint, journal = paper("p", title=TITLE, flags=["preprint"]), paper("j", title=TITLE, pmid="1")
    assert outcome(preprint, journal.model_copy(update={"title": f"RETRACTED: {TITLE}"}))[0] == []
    assert outcome(preprint.model_copy(update={"title": f"WITHDRAWN: {TITLE}"}), journal)[0] == ["j"]


def test_the_latest_cochrane_review_counts():
    old, new = (
        paper("old", doi="10.1002/14651858.CD000980"),
        paper("new", doi="10.1002/14651858.CD000980.pub4"),
    )
    assert outcome(old, new) == (["new"], {"old": "version superseded by new"})


def test_two_papers_with_one_title_stay_two():
    assert outcome(paper("a", title=TITLE, pmid="1"), paper("b", title=TITLE, pmid="2"))[0] == ["a", "b"]


def test_a_given_repeat_is_listed():
    assert outcome(paper("a", "It fell by 5% in all."), paper("b", "It fell by  5% in ALL.")) == (
        ["a"],
        {"b": "duplicate of a"},
    )
    assert outcome(paper("a", "It changed by 5% in all."), paper("b", "It changed by -5% in all."))[0] == [
        "a",
        "b",
    ]


def test_passages_of_one_paper_are_one_study_and_none_is_lost():
    (study,) = merge_studies(
        [paper("a", "It did not reduce pain.", pmid="1"), paper("b", "It did reduce pain.", pmid="1")]
    ).kept
    assert [study.text, study.sections[0].text] == ["It did not reduce pain.", "It did reduce pain."]


def test_two_sources_may_use_one_bare_id():
    assert outcome(paper("1", "One thing.", source="library"), paper("1", "Another.", source="plugin"))[
        0
    ] == ["1", "plugin:1"]


def test_the_whole_year_must_lie_in_the_window():
    papers = [paper(str(year), year=year) for year in (2009, 2010, 2019, 2020, None)]
    kept, excluded = outcome(*papers, published_after=date(2009, 12, 31), published_before=date(2020, 6, 1))
    assert kept == ["2010", "2019", "None"]
    assert excluded["2020"] == "published in 2020, outside the dates asked for"


def test_a_document_left_out_takes_its_copies():
    copies = paper("77", pmid="1", source="library"), paper("pmid:1", pmid="1", source="pubmed")
    left_out = dict.fromkeys(["77", "pmid:1"], "left out as asked")
    assert outcome(*copies, paper("b"), exclude_documents=["77"]) == (["b"], left_out)
