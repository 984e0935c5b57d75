import json
import re

import pytest
from typer.testing import CliRunner

from medverdict.domain.errors import BadInputError
from medverdict_app.cli.library import app
from tests.library.files import jsonl


@pytest.fixture
def run(tmp_path):
    def run(*arguments, library=tmp_path / "library"):
        words = [*map(str, arguments), "--library", str(library), "--offline"]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    return run


@pytest.fixture
def papers(tmp_path):
    return jsonl(
        tmp_path / "papers.jsonl",
        {"id": "a", "title": "[red]Velotrin\x1b[2J", "text": "It lowered blood pressure.", "year": 2021},
        {"id": "b", "text": "Velotrin prevented myocardial infarction.", "flags": ["retracted"]},
        {"id": "c"},
    )


def test_add_list_search_remove(run, papers):
    added = run("add", papers)
    assert (added.exit_code, added.stdout) == (0, "Added 2 documents from 1 file; 1 bad record left out.\n")
    assert "papers.jsonl: line 3:" in added.stderr
    assert "1 file already in the library" in run("add", papers).stdout
    assert json.loads(run("list", "--json").stdout)["files"] == {str(papers): 2}
    shown = run("search", "blood", "pressure").stdout
    assert re.match(r"1\. a +\[red\]Velotrin.*\(2021\)", shown) and "\x1b" not in shown
    assert "b [retracted]" in run("search", "velotrin").stdout
    assert run("remove", "a").stdout == "Removed 1 document.\n"
    assert [paper["id"] for paper in json.loads(run("search", "velotrin", "--json").stdout)] == ["b"]


def test_an_export_can_be_added_to_another_library(run, papers, tmp_path):
    export = run("list", "--documents", "--json", library=papers).stdout
    (tmp_path / "export.jsonl").write_text(export)
    run("add", tmp_path / "export.jsonl")
    assert export.count("\n") == 2 and run("list", "--documents", "--json").stdout == export


def test_an_unreadable_file_gives_status_2_after_the_rest_went_in(run, papers, tmp_path):
    (tmp_path / "a.pdf").touch()
    result = run("add", tmp_path / "a.pdf", papers, "--json")
    assert (result.exit_code, json.loads(result.stdout)["added"]) == (2, 2)


def test_a_mistyped_file_makes_no_library(run, tmp_path):
    with pytest.raises(BadInputError, match="no such file"):
        run("add", tmp_path / "typo.pdf")
    assert not (tmp_path / "library").exists()


@pytest.mark.models
def test_real_embeddings_find_a_paper_that_shares_no_word(run, papers):
    run("add", papers)
    assert run("search", "cardiologist angioplasty").stdout == "No document matches.\n"
    assert run("add", "--embed").stdout == "Embedded 2 documents.\n"
    assert run("search", "cardiologist angioplasty").stdout.startswith("1. b ")
    assert json.loads(run("list", "--json").stdout)["embeddings"]["documents"] == 2
