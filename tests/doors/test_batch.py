import csv
import json
import signal

import openpyxl
import pytest

from tests.doors.harness import scripted_process, until

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checked(medverdict_home):
    """The claims that were checked since the last call."""

    def take():
        path = medverdict_home / "checked"
        claims = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return sorted(claims)

    return take


def write(path, *rows):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_lines_keep_input_order_and_bad_rows_stop_nothing(cli, tmp_path):
    rows = write(
        tmp_path / "in.jsonl",
        {"id": "slow", "claim": "Takes 100 ms.", "label": "supported"},
        '{"claim": ',
        {"id": 0, "claim": "Given.", "evidence": "It\u2028worked."},
        {"claim": "In French."},
        {"claim": "Empty evidence.", "evidence": []},
        {"claim": "From SciFact.", "evidence": {"13734012": [{"sentences": [4], "label": "SUPPORT"}]}},
        {"id": "\ud800", "claim": "Broken \ud800."},
    )
    ran = cli("batch", rows, "--out", "out.jsonl")
    lines = read(tmp_path / "out.jsonl")
    assert [line["input_id"] for line in lines] == ["slow", 2, 0, 4, 5, 6, "?"]
    assert [line["status"][0] for line in lines] == list("cfcffcf")
    assert lines[0]["input_label"] == "supported"
    assert lines[1]["error"]["message"].startswith("line 2: not valid JSON")
    assert (ran.status, ran.out) == (2, "")
    assert "line 4: This claim is not in English" in ran.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize("out", ["out.jsonl", "out.csv"])
def test_resuming_goes_by_content_and_settings(cli, tmp_path, medverdict_home, checked, monkeypatch, out):
    (medverdict_home / "outage").touch()
    rows = write(tmp_path / "in.txt", "One.", "A flaky one.", "Three.")
    assert cli("batch", rows, "--out", out).status == 3
    assert len(checked()) == 3
    (medverdict_home / "outage").unlink()
    write(rows, "Three.", "New.", "A flaky one.", "One.")
    assert cli("batch", rows, "--out", out).status == 0
    assert checked() == ["A flaky one.", "New."]
    finished = (tmp_path / out).read_bytes()
    assert "4 of 4 rows already done" in cli("batch", rows, "--out", out).err
    assert (checked(), (tmp_path / out).read_bytes()) == ([], finished)

    (tmp_path / out).unlink()
    cli("batch", rows, "--out", out)
    assert len(checked()) == 4
    monkeypatch.setenv("MEDVERDICT_RETRIEVAL__HYBRID__RERANK_TOP_K", "17")
    cli("batch", rows, "--out", out)
    assert len(checked()) == 4
    for text in ("A library.", "A larger library."):
        cli("batch", rows, "--out", out, "--library", write(tmp_path / "library.txt", text))
        assert len(checked()) == 4


@pytest.mark.parametrize(
    "shipped",
    ["models.catalog.JUDGE_ADAPTER", "models.catalog.SELECTOR_ADAPTER", "agents.veracity.calibration.PATH"],
)
def test_results_of_other_weights_are_not_reused(cli, tmp_path, checked, monkeypatch, shipped):
    rows = write(tmp_path / "in.jsonl", {"claim": "Given.", "evidence": "Yes."}, {"claim": "Sought."})
    monkeypatch.setattr(f"medverdict.{shipped}", tmp_path / "weights")
    counts = []
    for content in ("first", "first", "other"):
        write(tmp_path / "weights", content)
        assert cli("batch", rows, "--out", "out.jsonl").status == 0
        counts.append(len(checked()))
    assert counts == [2, 0, 2]


def test_partial_and_torn_lines_are_checked_again(cli, tmp_path, checked):
    rows, out = write(tmp_path / "in.txt", "One.", "Two.", "Three."), tmp_path / "out.jsonl"
    cli("batch", rows, "--out", out)
    first = read(out)[1]
    out.write_bytes(out.read_bytes().replace(b'"completed"', b'"partial"', 1)[:-40])
    checked()
    assert cli("batch", rows, "--out", out).status == 0
    assert checked() == ["One.", "Three."]
    assert [line["claim"] for line in read(out)] == ["One.", "Two.", "Three."]
    assert read(out)[1] == first


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_batch_loses_no_finished_row(cli, tmp_path, medverdict_home, hold, checked, stop):
    rows, out = write(tmp_path / "in.txt", "One.", "This waits.", "Three."), tmp_path / "out.jsonl"
    journal = tmp_path / "out.jsonl.resume"
    with scripted_process(medverdict_home, "batch", rows, "--out", out) as process:
        until(lambda: journal.exists() and journal.read_bytes().count(b"\n") == 2 and out.read_bytes())
        assert [line["claim"] for line in read(out)] == ["One."]
        assert "Another batch is writing" in cli("batch", rows, "--out", out).err
        process.send_signal(stop)
        assert process.wait(30) in (-signal.SIGKILL, 130)
        assert "Traceback" not in process.stderr.read()
    hold.unlink()
    checked()
    assert cli("batch", rows, "--out", out).status == 0
    assert checked() == ["This waits."]
    assert [line["input_id"] for line in read(out)] == [1, 2, 3]


def test_no_other_file_is_written_over(cli, tmp_path):
    rows, notes = write(tmp_path / "in.jsonl", {"claim": "One."}), write(tmp_path / "notes.csv", "Mine.")
    (tmp_path / "link.jsonl").symlink_to(rows)
    for out, message in [
        (rows, "is the input"),
        ("link.jsonl", "is the input"),
        (notes, "no batch results"),
        (".", "not a regular file"),
        ("a.xlsx", ".jsonl, .csv"),
    ]:
        ran = cli("batch", rows, "--out", out)
        assert (ran.status, message in ran.err) == (2, True)
    assert (read(rows), notes.read_text()) == ([{"claim": "One."}], "Mine.\n")


def test_every_kind_of_table_gives_the_same_rows(cli, tmp_path):
    cells = [["ID", "Claim", "Evidence"], ["a", "Café helps; a lot.", '["Yes."]'], ["b", "Tea helps.", None]]
    workbook = openpyxl.Workbook()
    for row in [["My claims"], [], *cells]:
        workbook.active.append(row)
    workbook.save(tmp_path / "in.xlsx")
    for name, delimiter, encoding in (("in.csv", ";", "cp1252"), ("in.tsv", "\t", "utf-16")):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as table:
            csv.writer(table, delimiter=delimiter).writerows(cells)
    write(
        tmp_path / "in.json",
        [{"id": "a", "claim": cells[1][1], "evidence": ["Yes."]}, {"id": "b", "claim": "Tea helps."}],
    )
    outputs = []
    for name in ("in.json", "in.xlsx", "in.csv", "in.tsv"):
        assert cli("batch", name, "--out", f"{name}.jsonl").status == 0
        outputs.append([(line["input_id"], line["input_hash"]) for line in read(tmp_path / f"{name}.jsonl")])
    assert outputs[1:] == outputs[:-1]


def test_no_csv_cell_starts_a_formula(cli, tmp_path):
    row = {"id": "@a", "claim": "=SUM(A1) is false", "evidence": "-12% in μg", "label": "+x"}
    cli("batch", write(tmp_path / "in.jsonl", row), "--out", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as table:
        (line,) = csv.DictReader(table)
    assert [line[name] for name in ("input_id", "claim", "verdict", "quote", "input_label")] == [
        *("'@a", "'=SUM(A1) is false", "refuted", "'-12% in μg", "'+x")
    ]
