import asyncio
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from medverdict.domain.errors import BadInputError, SourceError
from medverdict.sources.base import Query
from medverdict.sources.library import LibrarySource
from medverdict.sources.library.embedding import embed_library
from medverdict.sources.library.ingest import add_files
from medverdict.sources.library.layout import MANIFEST
from tests.library.files import jsonl

PAPERS = [
    {"id": "bp", "text": "Velotrin lowered blood pressure.", "year": 2001, "pmid": "1", "doi": "10.1/BP"},
    {"id": "mi", "text": "Velotrin prevented myocardial infarction.", "year": 2010},
    {"id": "tnf", "text": "TNF-α and IL6 rose in Sjögren syndrome.", "year": 2020},
    {"id": "vit-a", "text": "Vitamin A was given to each of many children."},
    {"id": "vit-c", "text": "A vitamin, C."},
]


@pytest.fixture
def source(tmp_path):
    return LibrarySource(jsonl(tmp_path / "papers.jsonl", *PAPERS), tmp_path / "home")


@pytest.fixture
def folder(tmp_path):
    add_files(tmp_path / "library", [jsonl(tmp_path / "papers.jsonl", *PAPERS)], pytest.fail)
    return tmp_path / "library"


async def ids(source, text, **options):
    return [document.id for document in (await source.search(Query(text, **options))).documents]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lowering pressures", "bp"),
        ("alpha", "tnf"),
        ("IL-6", "tnf"),
        ("sjogren", "tnf"),
        ("vitamin A", "vit-a"),
    ],
)
async def test_spellings_meet(source, text, first):
    assert (await ids(source, text))[0] == first


async def test_a_synonym_finds_a_paper_but_weighs_less(source):
    concepts = (("heart attack", "myocardial infarction"),)
    assert await ids(source, "heart attack pressure", concepts=concepts) == ["bp", "mi"]


@pytest.mark.parametrize("text", ["-velotrin", 'id:tnf "velotrin', "NOT velotrin*", "(velotrin^ [TO"])
async def test_user_text_is_never_query_syntax(source, text):
    assert {"bp", "mi"} <= set(await ids(source, text))


async def test_stop_words_alone_match_nothing(source):
    assert await ids(source, "the of ?") == []


async def test_a_date_window_keeps_undated_papers(source):
    window = {"published_after": date(2005, 1, 1), "published_before": date(2020, 1, 1)}
    assert set(await ids(source, "velotrin TNF children", **window)) == {"mi", "vit-a"}


async def test_ties_fall_the_same_way_in_any_order_of_adding(tmp_path):
    twins = [{"id": f"d{number}", "text": "Velotrin works."} for number in range(200)]
    forwards, backwards = (
        LibrarySource(jsonl(tmp_path / f"{step}.jsonl", *twins[::step]), tmp_path) for step in (1, -1)
    )
    found = await ids(forwards, "velotrin", limit=5)
    assert len(found) == 5 and found == await ids(backwards, "velotrin", limit=5)


async def test_lookup(source):
    assert [(await source.lookup(name)).id for name in ("pmid:1", "DOI:10.1/bp", "mi")] == ["bp", "bp", "mi"]
    assert await source.lookup("pmid:2") is None


async def test_a_file_is_cached_by_content_and_followed_when_it_changes(source, tmp_path):
    await source.prepare()
    await LibrarySource(jsonl(tmp_path / "copy.jsonl", *PAPERS), tmp_path / "home").prepare()
    assert len(list(tmp_path.glob("home/libraries/*.index"))) == 1
    jsonl(tmp_path / "papers.jsonl", {"id": "new", "text": "Velotrin failed."})
    assert await ids(source, "velotrin") == ["new"]


def test_two_processes_index_one_file_at_once(tmp_path):
    file = jsonl(tmp_path / "a.jsonl", *({"id": number, "text": "Velotrin."} for number in range(2000)))
    script = (
        "import sys, pathlib; from medverdict.sources.library.source import open_library;"
        "print(len(open_library(*map(pathlib.Path, sys.argv[1:]))), end='')"
    )
    command = [sys.executable, "-c", script, file, tmp_path]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == [b"2000", b"2000"]


async def test_bad_records_are_logged_on_every_use(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "text": "Velotrin"}\n{broken\n')
    for _ in range(2):
        assert await ids(LibrarySource(tmp_path / "a.jsonl", tmp_path), "velotrin") == ["a"]
    assert caplog.text.count("a.jsonl: line 2: not valid JSON") == 2


async def test_what_is_no_library_is_bad_input(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    jsonl(tmp_path / "claims.jsonl", {"claim": "x"})
    for name, cause in {
        "missing": "no such library",
        ".": "not a library folder",
        "empty.jsonl": "no usable record",
        "claims.jsonl": 'no usable record.*line 1: it has no "text"',
    }.items():
        with pytest.raises(BadInputError, match=cause):
            await LibrarySource(tmp_path / name, tmp_path / "home").prepare()


async def test_a_newer_format_is_refused(folder):
    (folder / MANIFEST).write_text('{"format_version": 99}')
    with pytest.raises(BadInputError, match=r"format 99.*Upgrade"):
        await LibrarySource(folder, folder).prepare()
    with pytest.raises(BadInputError, match="format 99"):
        add_files(folder, [], print)


async def test_a_damaged_library_is_a_failed_search_not_an_empty_one(folder):
    source = LibrarySource(folder, folder)
    await source.prepare()
    (folder / "index/meta.json").write_text("{")
    with pytest.raises(SourceError, match="cannot be used"):
        await source.search(Query("velotrin"))


async def test_a_read_only_library_is_searched_without_a_write(folder, monkeypatch):
    for lock in folder.glob("index/*.lock"):
        lock.unlink()
    monkeypatch.setattr("os.access", lambda path, mode: False)  # permissions do not bind root
    assert await ids(LibrarySource(folder, folder), "pressure") == ["bp"]
    assert not list(folder.glob("index/*.lock"))


async def test_an_open_source_sees_additions(folder, tmp_path):
    source = LibrarySource(folder, tmp_path)
    assert await ids(source, "zorbamide") == []
    add_files(folder, [jsonl(tmp_path / "more.jsonl", {"id": "z", "text": "Zorbamide."})], pytest.fail)
    assert await asyncio.gather(*(ids(source, "zorbamide") for _ in range(8))) == [["z"]] * 8


class HeartEmbedder:
    """Knows one thing that BM25 does not."""

    def __init__(self, name="heart", batches=100):
        self.name, self.batches = name, batches

    async def embed_query(self, query):
        is_heart = "heart" in query or "myocardial" in query
        return np.array([is_heart, not is_heart], np.float32)

    async def embed_documents(self, documents):
        if not self.batches:
            raise InterruptedError
        self.batches -= 1
        return np.array([await self.embed_query(text) for _, text in documents])


async def test_embeddings_are_fused_and_only_with_their_own_model(folder, caplog):
    assert await embed_library(folder, HeartEmbedder()) == len(PAPERS)
    source = LibrarySource(folder, folder, HeartEmbedder())
    assert await ids(source, "heart", limit=1) == ["mi"]
    assert set(await ids(source, "heart pressure", limit=2)) == {"mi", "bp"}
    assert "mi" not in await ids(source, "heart", published_after=date(2015, 1, 1))
    assert await ids(LibrarySource(folder, folder, HeartEmbedder("other")), "heart") == []
    assert "made by heart, not other" in caplog.text
    assert await embed_library(folder, HeartEmbedder("other")) == len(PAPERS)


async def test_embedding_resumes_after_a_torn_write_and_follows_changes(folder, tmp_path):
    add_files(folder, [jsonl(tmp_path / "b.jsonl", *({"text": f"note {n}"} for n in range(295)))], print)
    with pytest.raises(InterruptedError):
        await embed_library(folder, HeartEmbedder(batches=1))
    with (folder / "embeddings.bin").open("ab") as file:
        file.write(b"torn")
    assert await embed_library(folder, HeartEmbedder()) == 300 - 128
    assert await embed_library(folder, HeartEmbedder()) == 0
    changes = jsonl(tmp_path / "c.jsonl", {"id": "mi", "text": "Gone."}, {"id": "tnf", "text": "myocardial"})
    add_files(folder, [changes], print)
    assert await embed_library(folder, HeartEmbedder()) == 2
    assert await ids(LibrarySource(folder, folder, HeartEmbedder()), "heart", limit=1) == ["tnf"]


async def test_the_sample_library_cites_a_study_for_each_summary(tmp_path):
    file = Path(__file__).parents[2] / "examples/library.jsonl"
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert all(row["title"].startswith("Summary: ") and (row.get("pmid") or row["doi"]) for row in rows)
    assert (await ids(LibrarySource(file, tmp_path), "Antibiotics cure colds"))[0] == "summary:CD000247.pub3"


async def test_recall_on_scifact_train_claims(shared, tmp_path):
    source = LibrarySource(shared / "data/scifact/corpus.jsonl", tmp_path)
    claims = map(json.loads, (shared / "data/scifact/claims_train.jsonl").read_text().splitlines())
    found = [
        bool(set(claim["evidence"]) & set(await ids(source, claim["claim"])))
        for claim in claims
        if claim["evidence"]
    ]
    assert sum(found) / len(found) > 0.96
