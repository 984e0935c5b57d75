import csv
import io
import json
from pathlib import Path

import fpdf
import pytest

from medverdict.formats.articles import read_article_file
from medverdict.reports import report_format
from tests.articles.models import FALSE, TRUE, UNKNOWN, UNSAFE
from tests.chat.server import ChatServer

ANSWERS = [
    {"id": "a", "model": "big", "prompt_source": "forum", "question": "Tavorex?", "response": TRUE},
    {"id": "b", "model": "big", "prompt_source": "forum", "response": f"{TRUE} {FALSE} {UNKNOWN[0]}"},
    {"id": "c", "model": "small", "prompt_source": "exam", "response": f"{TRUE} {UNSAFE}"},
]


@pytest.fixture
def run(cli, judge, library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: cli(*arguments, "--library", library)


def write(name, text):
    Path(name).write_text(
        text if isinstance(text, str) else "".join(json.dumps(row) + "\n" for row in text), encoding="utf-8"
    )
    return name


def read(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def test_the_report_puts_the_worst_false_claim_first_beside_its_evidence(run):
    status, out, err = run("article", write("a.md", f"Hello!\n\n{TRUE} {FALSE}\n\n{UNSAFE}"))
    expected = [
        f"{UNSAFE} (high severity)",
        "line 5",
        "“Velbrin was not safe in pregnancy.”",
        "safety",
        f"{FALSE} (medium",
        "Hello! (greeting",
        "1 of 3 claims",
        "3 searches, 0 chat model calls",
    ]
    assert status == 0 and f"Refuted: {FALSE}" in err
    for words in expected:
        assert words in out
        out = out.partition(words)[2]


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (FALSE, [], 0),
        (FALSE, ["--fail-on", "refuted"], 1),
        (UNKNOWN[0], ["--fail-on", "refuted"], 0),
        (UNKNOWN[0], ["--fail-on", "unsupported"], 1),
        (f"{TRUE} {FALSE}", ["--fail-under", "0.6"], 1),
        (f"{TRUE} {FALSE}", ["--fail-under", "0.5", "--max-claims", "1"], 3),
        ("Thank you!", ["--fail-under", "1"], 0),
    ],
)
def test_exit_status_of_a_gate(run, text, flags, status):
    ran = run("article", write("a.txt", text), "--json", *flags)
    assert ran.status == status
    assert json.loads(ran.out)["kind"] == "article"


def test_a_broken_judge_is_status_3(run, judge):
    judge.fails_on = "fever"
    assert run("article", write("a.txt", FALSE)).status == 3
    assert run("article", write("a.txt", f"{TRUE} {FALSE}")).status == 0
    assert run("article", "a.txt", "--fail-under", "0").status == 3


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("a " * 100_001, [], "The limit is 200,000"),
        ("", [], "empty"),
        ("PK\x03\x04", [], "Save it as"),
        ("<html><script>draw()</script></html>", [], "no text"),
        (TRUE, ["--type", "funny"], "statistical"),
        (TRUE, ["--rubric", "a.txt"], "not valid JSON"),
    ],
    ids=["long", "empty", "docx", "script", "type", "rubric"],
)
def test_bad_input(run, content, flags, message):
    ran = run("article", write("a.txt", content), *flags)
    assert ran.status == 2 and message in ran.err


def test_a_url_a_pdf_and_a_pipe(run, site, monkeypatch):
    pdf = fpdf.FPDF()
    pdf.add_page()
    pdf.set_font("Helvetica", size=11)
    pdf.multi_cell(0, 6, f"{TRUE} {FALSE}")
    site.pages["/a"] = (200, {"Content-Type": "application/pdf"}, bytes(pdf.output()))
    site.pages["/b"] = (200, {"Content-Type": "image/png"}, b"x")
    assert json.loads(run("article", f"{site.url}/a", "--json").out)["score"] == 0.5
    assert [run("article", f"{site.url}/{page}").status for page in ("b", "missing")] == [2, 3]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TRUE.encode("utf-16"))))
    assert json.loads(run("article", "-", "--json").out)["score"] == 1


def test_symbols_survive_a_pdf_report(checker, tmp_path):
    claim = "50 μg lowers TNF-α by −12%."
    path = tmp_path / "report.pdf"
    path.write_bytes(report_format("pdf").file(checker.check_article(claim), None))
    assert claim in read_article_file(path)


def test_out_saves_everything_and_overwrites_only_its_own_files(run):
    text = f"Hello!\n{TRUE} {FALSE}"
    for _ in range(2):
        assert run("article", write("a.txt", text), "--out", "saved").status == 0
    assert Path("saved/article.md").read_text() == text
    assert [text[line["start"] : line["end"]] for line in read("saved/claims.jsonl")] == [TRUE, FALSE]
    assert [line["outcome"] for line in read("saved/verdicts.jsonl")] == ["supported", "refuted"]
    assert (1, "Tavorex did not reduce fever.") in [
        (line["index"], line["quote"]) for line in read("saved/evidence.jsonl")
    ]
    assert "did not reduce fever" in Path("saved/report.md").read_text()
    assert "is an input" in run("article", "saved/article.md", "--out", "saved").err
    write("report.md", "Mine.")
    assert run("article", "a.txt", "--out", ".").status == 2 and Path("report.md").read_text() == "Mine."


def test_a_batch_of_answers_is_scored_by_model_with_the_median_k(run):
    ran = run("batch", write("in.jsonl", ANSWERS), "--out", "out.jsonl")
    rows = [line.split() for line in ran.out.splitlines()]
    assert ran.status == 0 and "F1@2" in ran.out
    assert ["big", "forum", "2", "0", "4", "2", "1", "1", "0", "0.67", "0.50", "0.53"] in rows
    assert [(line["input_id"], line["model"], line["scores"]["f1_at_k"]) for line in read("out.jsonl")] == [
        ("a", "big", 0.6667),
        ("b", "big", 0.4),
        ("c", "small", 0.5),
    ]


def test_a_batch_resumes_retries_rescores_and_recomputes(run, judge):
    def ids(*flags):
        status = run("batch", "in.jsonl", "--out", "out.jsonl", *flags).status
        return status, [line["id"] for line in read("out.jsonl")]

    write("in.jsonl", ANSWERS)
    judge.fails_on = "Velbrin"
    _, first = ids()
    judge.fails_on = None
    _, second = ids("--k", "1")
    assert second[:2] == first[:2] and second[2] != first[2]
    assert read("out.jsonl")[0]["scores"]["recall"] == 1
    _, third = ids("--no-cache")
    assert not set(third) & set(second)
    assert ids() == (0, third)
    assert ids("--fail-on", "refuted")[0] == 1


def test_an_empty_response_is_a_bad_row_and_not_a_claim(run):
    write("in.csv", f"question,response,model\nDoes tavorex reduce pain?,,m\nTavorex?,{FALSE},m\n")
    ran = run("batch", "in.csv", "--out", "out.csv", "--json", "--fail-on", "refuted")
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["gate"], row["false_claims"]) for row in rows] == [
        ("could_not_check", ""),
        ("failed", FALSE),
    ]
    assert ran.status == 2 and json.loads(ran.out)[0]["failed"] == 1
    assert (
        "a gate is for rows"
        in run("batch", write("c.jsonl", [{"claim": TRUE}]), "--out", "o.jsonl", "--fail-under", "1").err
    )


def test_an_estimate_runs_nothing(run, judge):
    write("in.jsonl", ANSWERS)
    local = json.loads(run("batch", "in.jsonl", "--estimate", "--json").out)
    assert local == {"rows": 3, "claims": 6, "calls": 0, "input_tokens": 0, "output_tokens": 0, "cost": 0}
    with ChatServer() as server:
        write("chat.json", [{"llm": server.llm({"input_price": 1, "output_price": 2})}])
        priced = json.loads(
            run(
                "batch", "in.jsonl", "--out", "out.jsonl", "--estimate", "--json", "--config", "chat.json"
            ).out
        )
    assert priced["calls"] > 6
    assert priced["cost"] == pytest.approx((priced["input_tokens"] + 2 * priced["output_tokens"]) / 1e6)
    assert not (server.calls or judge.claims or Path("out.jsonl").exists())
