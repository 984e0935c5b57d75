"""`check`, `eval` and `doctor` with a chat model."""

import json
import math

import pytest

from medverdict.graphs.parts import Parts
from medverdict_app.cli import main
from tests.chat.server import failure, labelled
from tests.veracity.judging import NegationJudge, OverlapSelector

# The drug, its trial's finding, the right label, and the model's first label with its chance.
CASES = [
    ("Tavorex", "reduced", "supported", "supported", 0.9),
    ("Velotrin", "did not reduce", "refuted", "supported", 0.95),
    ("Dexorin", "reduced", "supported", "supported", 0.8),
    ("Quenzamab", "was tried for", "not_enough_information", "supported", 0.6),
]


def answer(call):
    """A critique makes it refute everything but Tavorex. Deciding words make it right."""
    drug, finding, right, first, chance = next(case for case in CASES if case[0] in call.data["claim"])
    if "critique" in call.data:
        return labelled("supported" if drug == "Tavorex" else "refuted")
    if "deciding_words" in call.data:
        return labelled(right)
    evidence = call.data["evidence"]
    return labelled(first, chance - 0.3 * (drug not in evidence) - 0.1 * (finding not in evidence))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, serve):
    async def loaded(_):
        return {}

    monkeypatch.setattr("medverdict.graphs.parts.CrossEncoderScorer", lambda _: OverlapSelector())
    monkeypatch.setattr("medverdict.graphs.parts.NliJudge", lambda _: NegationJudge())
    monkeypatch.setattr(Parts, "check_models", loaded)
    monkeypatch.setattr("medverdict.evaluation.run.draw_plots", lambda *_: [])
    monkeypatch.chdir(tmp_path)
    rows = [
        {
            "claim": f"{drug} reduces pain.",
            "evidence": f"In a trial in adults, {drug} {finding} pain.",
            "label": label,
        }
        for drug, finding, label, *_ in CASES
    ]
    (tmp_path / "claims.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "trial.txt").write_text(rows[1]["evidence"])

    def run(*words):
        monkeypatch.setattr("sys.argv", ["medverdict", *words, "--config", "chat.json", "--offline"])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, " ".join("".join(capsys.readouterr()).split())

    run.server = serve(Answer=answer, Critique={"critique": "Look again."}, Probe={"answer": "yes"})
    llm = run.server.llm() | {"provider": None, "roles": {"judge": {"provider": "test"}}}
    (tmp_path / "chat.json").write_text(json.dumps({"llm": llm}))
    return run


def test_check_with_a_strategy_and_with_explain(run):
    asked = "check", "Velotrin reduces pain.", "--evidence", "trial.txt"
    status, text = run(*asked, "--strategy", "evidence")
    assert (status, "supported, then refuted" in text, "3 chat calls, 330 tokens" in text) == (0, True, True)
    assert "0 chat calls and 3 cached" in run(*asked, "--strategy", "evidence")[1]
    assert "3 chat calls," in run(*asked, "--strategy", "evidence", "--no-cache")[1]
    assert "“not” in file:trial.txt" in run(*asked, "--explain")[1]


def test_strategies_side_by_side_over_a_grid(run, tmp_path):
    grid = "--strategy basic,wordr --top-k 1 --top-k 5 --threshold 0.05 --threshold 0.5"
    status, text = run("eval", "jsonl", "--data", "claims.jsonl", "--out", "run", *grid.split())
    compared = json.loads((tmp_path / "run/strategies.json").read_text())
    rows = compared["strategies"]
    assert (status, "Deciding words" in text) == (0, True)
    assert {name: (row["wrong_to_right"], row["right_to_wrong"]) for name, row in rows.items()} == {
        "direct": (0, 0),
        "basic": (1, 1),
        "wordr-k1-t0.05": (2, 0),
        "wordr-k1-t0.5": (0, 0),
        "wordr-k5-t0.05": (2, 0),
        "wordr-k5-t0.5": (0, 0),
    }
    assert (compared["best"], rows["direct"]["wrongly_supported"]) == ("wordr-k1-t0.05", 2)
    words = rows["wordr-k1-t0.05"]["judging"]["rationales"]
    assert (words["with_words"], words["words_each"], words["mean_drop"]) == pytest.approx((1, 1, 0.3))
    assert rows["wordr-k5-t0.05"]["judging"]["rationales"]["words_each"] > 1
    # The grid masks each word once.
    assert rows["wordr-k5-t0.5"]["usage"]["calls"] == 0
    assert "| basic | 0.500 |" in (tmp_path / "run/strategies.md").read_text()


def test_the_fitted_threshold_gives_the_score_that_it_promises(run, tmp_path, monkeypatch):
    def metrics():
        assert run("eval", "jsonl", "--data", "claims.jsonl", "--out", "run", "--mode", "llm")[0] == 0
        return json.loads((tmp_path / "run/metrics.json").read_text())

    before = metrics()
    fit = before["threshold"]
    assert fit["min_log_probability"] == round(math.log(0.8), 4)
    monkeypatch.setenv("MEDVERDICT_EVALUATION__MIN_LOG_PROBABILITY", str(fit["min_log_probability"]))
    after = metrics()["verdicts"]["macro_f1"]["value"]
    assert after == fit["macro_f1"] > before["verdicts"]["macro_f1"]["value"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--strategy wordy", "'wordr' or 'wordcand'"),
        ("--top-k 3", "for the strategies wordr and wordcand"),
        ("--mode local --strategy basic", "needs --mode llm"),
        ("--mode api", "cannot be used offline"),
    ],
)
def test_options_that_do_not_go_together(run, options, message):
    status, text = run("eval", "jsonl", "--data", "claims.jsonl", *options.split())
    assert (status, message in text) == (2, True), text


def test_doctor_tries_the_chat_model(run, monkeypatch):
    monkeypatch.setenv("MEDVERDICT_EVALUATION__MODE", "llm")
    assert "failed chat model: test/scripted, without log-probabilities, for judge" in run("doctor")[1]
    monkeypatch.setenv("MEDVERDICT_EVALUATION__MIN_LOG_PROBABILITY", "null")
    assert "ok chat model: test/scripted" in run("doctor")[1]
    run.server.scripts["Probe"] = failure(401)
    status, text = run("doctor")
    assert (status, "the key is missing or was refused" in text) == (3, True)
