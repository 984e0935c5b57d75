import json
import os
import socket
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from medverdict.domain.results import Citation, Exclusion, Finding, Search, SubClaimResult
from medverdict.reports.markdown import render_markdown
from medverdict_app.cli.display import show_result
from tests.doors.scripted import DOI, OUTAGE, make_result

pytestmark = pytest.mark.usefixtures("scripted")


def test_check_then_read_the_run(cli, tmp_path):
    (tmp_path / "paper.jsonl").write_text('{"id": "p", "text": "50 μg worked."}', encoding="utf-8")
    ran = cli("check", "A false claim.", "--json", "--evidence", tmp_path / "paper.jsonl")
    result = json.loads(ran.out)
    assert (ran.status, result["verdict"]["label"], list(result["documents"])) == (0, "refuted", ["p"])
    run_id = result["id"]
    assert run_id in cli("runs", "list", "--label", "refuted").out
    assert json.loads(cli("runs", "list", "--search", "other", "--json").out)["total"] == 0
    assert "“50 μg worked.”" in cli("runs", "show", run_id).out
    assert "aggregate" in cli("runs", "logs", run_id).out
    assert json.loads(cli("runs", "logs", run_id, "--json").out)[0]["output"] == {"a.b": ["A false claim."]}
    assert json.loads(cli("runs", "export", run_id, "--format", "json").out) == result
    cli("runs", "export", run_id, "--out", tmp_path / "report.md")
    assert "**Refuted**" in (tmp_path / "report.md").read_text(encoding="utf-8")


@pytest.fixture
def pipe():
    """Names a pipe that holds some text, as a shell's `<(...)` does."""
    reader, writer = os.pipe()

    def fill(text):
        with os.fdopen(writer, "w", encoding="utf-8") as stream:
            stream.write(text)
        return f"/dev/fd/{reader}"

    yield fill
    os.close(reader)


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("It worked.\n", "It worked."),
        ("Summary, in brief: it worked.\n", "Summary, in brief: it worked."),
        ('{"id": "p", "text": "It worked."}\n', "It worked."),
        ("id,text\np,It worked.\n", "It worked."),
        ("PMID- 1\nAB  - It worked.\n", "It worked."),
    ],
)
def test_evidence_from_a_pipe(cli, pipe, text, quote):
    ran = cli("check", "It works.", "--json", "--evidence", pipe(text))
    assert json.loads(ran.out)["subclaims"][0]["evidence"][0]["quote"] == quote


def test_a_batch_from_a_pipe(cli, pipe, tmp_path):
    assert cli("batch", pipe("id;claim\na;It works.\n"), "--out", tmp_path / "out.jsonl").status == 0
    line = json.loads((tmp_path / "out.jsonl").read_text())
    assert (line["input_id"], line["claim"]) == ("a", "It works.")


def test_a_library_refuses_a_pipe(cli, pipe, tmp_path):
    ran = cli("library", "add", pipe("It worked."), "--library", tmp_path / "library")
    assert (ran.status, "not a pipe" in ran.err) == (2, True)


def test_could_not_check_is_status_3(cli, medverdict_home):
    (medverdict_home / "outage").touch()
    ran = cli("check", "A flaky one.", "--json")
    assert (ran.status, json.loads(ran.out)["verdict"]) == (3, None)
    assert "Every source is down" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", ""], "empty"),
        (["check", "?!"], "no words"),
        (["check", "In French."], "English"),
        (["check", "It works.", "--evidence", "missing[1].txt"], "missing[1].txt"),
        (["check", "It works.", "--config", "missing.json"], "missing.json"),
        (["check", "It works.", "--published-before", "2020"], "YYYY-MM-DD"),
        (["batch", "missing.jsonl", "--out", "out.jsonl"], "missing.jsonl"),
        (["batch", "missing.jsonl", "--out", "out.jsonl", "--library", "x" * 300], "too long"),
        (["library", "list", "--library", "x" * 300], "too long"),
        (["library", "remove", "a", "--library", "x" * 300], "too long"),
        (["library", "add", "x" * 300, "--library", "new"], "too long"),
        (["runs", "show", "nope"], "No run has the id 'nope'"),
        (["runs", "list", "--status", "done"], "'completed'"),
        (["runs", "export", "nope", "--format", "docx"], "pdf, markdown, json"),
        (["serve", "--port", "99999"], "server.port"),
    ],
)
def test_bad_input_is_status_2_and_one_line(cli, arguments, message):
    ran = cli(*arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert (ran.status, "Cannot listen on 127.0.0.1" in ran.err) == (2, True)


def test_the_command_starts_without_heavy_imports():
    code = "import sys, medverdict_app.cli, medverdict.checker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "langgraph", "fastapi", "pymongo", "matplotlib"} & set(
        loaded.split()
    )


@pytest.mark.parametrize("door", ["terminal", "markdown"])
def test_everything_is_accounted_for(capsys, door):
    result = make_result()
    result.status, result.logic = "partial", {"and": ["s1", {"not": {"or": ["s2", "s3"]}}]}
    part = result.subclaims[0]
    part.verdict.certainty = "very_low"
    part.evidence[0].findings = [Finding(kind="species", message="Studied in mice.")]
    part.excluded = [Exclusion(document="pmid:2", reason="retracted")]
    part.cited = [Citation(reference="pmid:3", status="found", stance="refutes")]
    part.searches = [
        Search(source="europepmc", query="q", status="failed", error=OUTAGE),
        Search(source="pubmed", query="q", status="ok", hits=4, dropped_terms=["velotrin"]),
    ]
    result.subclaims += [
        SubClaimResult(id="s2", text="Broken.", error=OUTAGE),
        SubClaimResult(id="s3", text="Paris is big.", kind="out_of_domain"),
    ]
    show_result(result)
    shown = capsys.readouterr().out if door == "terminal" else render_markdown(result)
    for expected in (
        "very low certainty",
        "Partial",
        "s1 AND NOT (s2 OR s3)",
        "2020, randomized trial",
        "https://example.org/1",
        "Studied in mice.",
        "Excluded, retracted: pmid:2",
        "pmid:3 refutes it",
        "Search of europepmc failed",
        "ignored: velotrin",
        "Could not check: Every source is down.",
        "Not checked: not a medical statement",
    ):
        assert expected in shown


def test_users_text_stays_text(capsys):
    text = "1. [/bold] :pill: <b>x</b> ![a](b) *c* `d` &lt; \\"
    result = make_result(f"{text}\x1b[2J", passage=text)
    result.documents[DOI].url = "javascript:alert(1)"
    show_result(result)
    shown = capsys.readouterr().out
    assert text in shown
    assert "\x1b" not in shown
    html = MarkdownIt().render(render_markdown(result))
    assert "<p>1. [/bold] :pill: &lt;b&gt;x&lt;/b&gt; ![a](b) *c* `d` &amp;lt; \\</p>" in html
    assert "javascript" not in html + shown
