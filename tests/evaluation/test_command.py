"""The command over the real Checker, store and batch. All but the last tests script the graph's answers."""

import json
from typing import NamedTuple

import pytest
from pytest import approx

from medverdict.domain.errors import ModelError
from medverdict.domain.results import Evidence, Provenance, Result, SubClaimResult, Verdict
from medverdict.evaluation.datasets import load
from medverdict.evaluation.plots import PLOT_FILES
from medverdict.runs.pipeline import ClaimPipeline
from medverdict_app.cli import main
from tests.evaluation.samples import CORPUS, write_lines, write_scifact

NEI = "not_enough_information"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_scifact(tmp_path / "scifact")

    def run(command):
        monkeypatch.setattr("sys.argv", ["medverdict", "eval", *command.split(), "--offline"])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code, *capsys.readouterr())

    return run


class Script:
    """Answers by a claim's first word: a label (None fails), its confidence, and the documents retrieved."""

    def __init__(self):
        self.requests = []
        self.answers = {
            "Velotrin": ("supported", 0.95, ["1", "3"]),
            "Dexorin": ("supported", 0.55, ["3", "2"]),
            "Quenzamab": (NEI, 0.75, []),
        }

    async def stream(self, request):
        self.requests.append(request)
        label, confidence, retrieved = self.answers[request.claim.split()[0]]
        if label is None:
            raise ModelError("The judge broke.")
        retrieved = [id_ for id_ in retrieved if id_ not in request.options.exclude_documents]
        part = SubClaimResult(id="s1", text=request.claim, retrieved=retrieved)
        verdict = None if request.options.stop_after else Verdict(label=label, confidence=confidence)
        if verdict and label != NEI:
            text, stance = CORPUS[0][2], "supports" if label == "supported" else "refutes"
            place = {"passage": text, "quote": text, "start": 0, "end": len(text)}
            part.evidence = [Evidence(document=retrieved[0], stance=stance, probability=confidence, **place)]
        fields = {"logic": "s1", "subclaims": [part], "provenance": Provenance(seconds=2)}
        yield Result(id="", status="completed", claim=request.claim, verdict=verdict, **fields)


@pytest.fixture
def script(monkeypatch):
    async def ready(*_):
        pass

    script = Script()
    monkeypatch.setattr(ClaimPipeline, "stream", lambda _, request, __: script.stream(request))
    monkeypatch.setattr(ClaimPipeline, "load_models", ready)
    monkeypatch.setattr(ClaimPipeline, "require_sources", ready)
    return script


def test_other_settings_get_another_default_folder(run, script, tmp_path):
    (tmp_path / "deep.json").write_text('{"retrieval": {"hybrid": {"rerank_top_k": 9}}}')
    for options in ("", "--config deep.json"):
        assert run(f"scifact --data scifact --stage retrieval {options}").status == 0
    names = sorted(path.name for path in (tmp_path / "eval-results").iterdir())
    assert names == ["scifact-dev-open-retrieval", "scifact-dev-open-retrieval-deep"]


def test_scifact_scores_worked_by_hand(run, script, tmp_path):
    outcome = run("scifact --data scifact --out run --json")
    metrics = outcome.json
    verdicts = metrics["verdicts"]
    assert outcome.status == 0
    assert verdicts["accuracy"]["value"] == verdicts["coverage"]["value"] == approx(2 / 3)
    assert verdicts["macro_f1"]["value"] == approx((2 / 3 + 0 + 1) / 3)
    assert verdicts["answered_accuracy"]["value"] == 0.5
    assert verdicts["refuted_called_supported"]["value"] == 1
    assert verdicts["majority_baseline"]["macro_f1"] == approx(0.5 / 3)
    assert metrics["confidence"]["calibration_error"] == approx((0.05 + 0.55 + 0.25) / 3)
    assert metrics["confidence"]["confident_half_accuracy"]["value"] == 1
    assert metrics["subsets"]["unseen"]["accuracy"]["value"] == 0.5
    assert metrics["scifact"]["abstract_label_only"]["f1"]["value"] == 0.5
    assert metrics["scifact"]["sentence_label"]["f1"]["value"] == approx(2 / 3)
    assert metrics["retrieval"]["scores"]["recall@1"]["value"] == 0.5
    assert metrics["errors"] == {"refuted_called_supported": 1}

    assert json.loads((tmp_path / "run/metrics.json").read_text()) == metrics
    assert "| Macro-F1 | 0.556 |" in (tmp_path / "run/summary.md").read_text()
    assert "Dexorin reduces migraine attacks." in (tmp_path / "run/errors.md").read_text()
    assert all((tmp_path / "run" / name).read_bytes().startswith(b"\x89PNG") for name in PLOT_FILES)
    assert all(not r.evidence and not r.options.exclude_documents for r in script.requests)


def test_a_failure_is_wrong_not_undecided_and_is_retried_alone(run, script):
    answer = script.answers["Quenzamab"]
    script.answers["Quenzamab"] = (None, 0, [])
    outcome = run("scifact --data scifact --json")
    verdicts = outcome.json["verdicts"]
    assert (outcome.status, outcome.json["failed"]) == (3, 1)
    assert verdicts["confusion"][NEI] == {"supported": 0, "refuted": 0, NEI: 0, "failed": 1}
    assert (verdicts["accuracy"]["value"], verdicts["abstention_rate"]["value"]) == approx((1 / 3, 0))

    script.answers["Quenzamab"] = answer
    outcome = run("scifact --data scifact --json")
    assert (outcome.status, outcome.json["run"]["resumed"], len(script.requests)) == (0, 2, 4)


def test_a_run_in_which_every_check_fails_is_still_reported(run, script):
    script.answers = dict.fromkeys(script.answers, (None, 0, []))
    outcome = run("scifact --data scifact")
    assert outcome.status == 3
    assert "count as wrong: 3" in outcome.out


@pytest.mark.parametrize(
    "change", ["--fresh", "--without reranker", "--cutoff-year 2010", "--library scifact/corpus.jsonl"]
)
def test_what_could_change_a_verdict_is_not_resumed(run, script, change):
    run("scifact --data scifact --stage retrieval --out run")
    assert (
        run(f"scifact --data scifact --stage retrieval --out run --json {change}").json["run"]["resumed"] == 0
    )
    assert len(script.requests) == 4


def test_the_cutoff_includes_its_year_and_counts_undated_documents(run, script, tmp_path):
    evidence = [{"text": f"Text {n}.", "year": year} for n, year in enumerate((2010, 2011, None))]
    write_lines(tmp_path / "rows.jsonl", [{"claim": "Velotrin works.", "evidence": evidence, "label": "yes"}])
    outcome = run("jsonl --data rows.jsonl --cutoff-year 2010")
    assert str(script.requests[0].options.published_before) == "2011-01-01"
    assert "3 documents, 1 are later than 2010 and 1 have no year" in outcome.out


def test_retrieval_alone(run, script):
    metrics = run("scifact --data scifact --stage retrieval --json").json
    assert {request.options.stop_after for request in script.requests} == {"retrieval"}
    assert (metrics["claims"], metrics["failed"], "verdicts" in metrics) == (2, 0, False)
    assert metrics["retrieval"]["scores"]["ndcg@10"]["value"] == approx((1 + 0.63093) / 2, abs=1e-5)


def test_abstention_hides_each_claims_own_abstracts(run, script):
    script.answers["Velotrin"] = (NEI, 0.9, [])
    found = run("scifact --data scifact --stage abstention --json").json["abstention"]
    assert sorted(request.options.exclude_documents for request in script.requests) == [["1"], ["2"]]
    assert (found["still_decided"]["value"], found["backwards"]) == (0.5, 1)


def test_a_library_with_other_ids_is_not_scored_as_finding_nothing(run, script):
    script.answers = dict.fromkeys(script.answers, ("supported", 0.9, ["pmid:1"]))
    metrics = run("scifact --data scifact --library scifact/corpus.jsonl --json").json
    assert (metrics["data"]["foreign_ids"], metrics["retrieval"], "scifact" in metrics) == (True, None, False)


def test_expectations(run, script, tmp_path):
    rows = [
        {"claim": "Velotrin works.", "expect": ["supported"]},
        {"claim": "Velotrin works and helps.", "expect": ["supported"], "parts": 2},
        {"claim": "Velotrin cures.", "expect": [NEI]},
        {"claim": "Velotrin harms.", "expect": ["refuted", NEI]},
        {"claim": "Quenzamab works.", "expect": ["refuted", NEI]},
        {"claim": "Quenzamab helps.", "expect": [NEI], "reason": "conflicting_evidence"},
        {"claim": "Velotrin helps.", "expect": ["supported"], "evidence": "Not the text that is quoted."},
    ]
    write_lines(tmp_path / "rows.jsonl", rows)
    metrics = run("jsonl --data rows.jsonl --library scifact/corpus.jsonl --json").json
    assert metrics["expectations"] == {"right": 2, "decided": 5, "wrongly_supported": 2, "backwards": 1}
    assert {"wrong_parts", "wrong_reason", "bad_quote"} < set(metrics["errors"])


def test_two_runs_are_compared_on_their_common_claims(run, script):
    run("scifact --data scifact --out before")
    script.answers["Dexorin"] = ("refuted", 0.8, ["2"])
    at_once = run("scifact --data scifact --without-nei --out after --baseline before --json").json
    both = run("compare --baseline before --data after --json").json
    assert both == at_once["comparison"]
    assert (both["claims"], both["only_in_baseline"], both["mended"], both["broken"]) == (2, 1, ["2"], [])
    assert both["differences"]["accuracy"]["difference"]["value"] == 0.5
    assert both["transitions"] == [
        {"label": "refuted", "baseline": "supported", "candidate": "refuted", "claims": 1}
    ]
    assert "+0.500" in run("compare --baseline before --data after").out


def test_users_text_stays_text(run, script, tmp_path):
    row = {
        "id": "[red]\x1b[2J",
        "claim": "Velotrin <b>works</b> [here](x).",
        "evidence": "So.",
        "label": "no",
    }
    write_lines(tmp_path / "rows.jsonl", [row, row])
    outcome = run("jsonl --data rows.jsonl --out run")
    assert "[red] [2J" in outcome.out
    assert r"Velotrin \<b\>works\</b\> \[here\](x)." in (tmp_path / "run/errors.md").read_text()


def test_decomposition_marks(run, script, tmp_path):
    claim = "Velotrin lowers the pulse."
    rows = [
        {"claim": claim, "parts": ["velotrin lowered pulse"], "logic": {"not": {"not": "s1"}}, "kind": "a"},
        {"claim": claim, "parts": [claim], "logic": {"not": "s1"}, "kind": "b"},
        {"claim": claim, "parts": [claim, "It is new."], "logic": {"and": ["s1", "s2"]}, "kind": "b"},
        {"claim": claim, "parts": [claim], "logic": {"xor": ["s1"]}},
    ]
    write_lines(tmp_path / "cases.jsonl", rows)
    metrics = run("decomposition --data cases.jsonl --out run --json").json
    scores = {name: found["value"] for name, found in metrics["decomposition"]["scores"].items()}
    assert (scores["all_right"], scores["number_of_parts"], scores["word_overlap"]) == approx(
        (1 / 3, 2 / 3, 5 / 6)
    )
    assert metrics["decomposition"]["kinds"] == {
        "a": {"right": 1, "claims": 1},
        "b": {"right": 0, "claims": 2},
    }
    assert metrics["data"]["bad_rows"][0].startswith("line 4")
    assert "It is new." in (tmp_path / "run/errors.md").read_text()


@pytest.mark.parametrize(("flag", "claims"), [("", 3), ("--without-nei", 2)])
def test_an_export_reads_back_as_the_same_cases(run, tmp_path, flag, claims):
    assert run(f"scifact --data scifact --export plain.jsonl {flag}").status == 0
    original = load("scifact", tmp_path / "scifact", setting="abstracts").cases[:claims]
    again = load("jsonl", tmp_path / "plain.jsonl").cases
    assert [(c.id, c.claim, c.label, c.evidence) for c in again] == [
        (c.id, c.claim, c.label, c.evidence) for c in original
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("scifact --data scifact --without magic", "evaluation.without"),
        ("scifact --data scifact --live", "either --live or --offline"),
        ("scifact --data scifact --setting abstracts --stage retrieval", "with the setting open"),
        ("scifact --data scifact --baseline scifact", "no finished run"),
        ("scifact --data scifact --export scifact/corpus.jsonl", "exists already"),
        ("scifact --data scifact --out scifact/corpus.jsonl", "Cannot write"),
        ("scifact --data scifact --out notes --fresh", "would replace notes"),
        ("jsonl --data requests.jsonl", "nothing to search"),
        ("jsonl --data requests.jsonl --out .", "would replace requests.jsonl"),
        ("compare --data scifact", "Name both runs"),
        ("decomposition --data requests.jsonl", "no decomposition cases"),
        ("decomposition --data requests.jsonl --split dev", "does not take --split"),
    ],
)
def test_bad_input_is_refused_before_any_check(run, script, tmp_path, command, message):
    write_lines(tmp_path / "requests.jsonl", [{"claim": "Velotrin works.", "label": "yes"}])
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/summary.md").write_text("Mine.")
    outcome = run(command)
    assert (outcome.status, outcome.out, script.requests) == (2, "", [])
    assert message in outcome.err


@pytest.mark.models
def test_real_models_on_a_small_corpus(run):
    metrics = run("scifact --data scifact --json").json
    assert metrics["failed"] == 0
    assert metrics["verdicts"]["confusion"]["supported"]["supported"] == 1
    assert metrics["retrieval"]["scores"]["recall@1"]["value"] == 1
    assert metrics["scifact"]["sentence_label"]["recall"] >= 0.5
    hidden = run("scifact --data scifact --stage abstention --json").json
    assert (hidden["failed"], hidden["abstention"]["decided"]) == (0, 0)


@pytest.mark.models
def test_real_decomposition(run, tmp_path):
    parts = ["Aspirin reduces fever.", "Smoking causes lung cancer."]
    write_lines(
        tmp_path / "cases.jsonl", [{"claim": " ".join(parts), "parts": parts, "logic": {"and": ["s1", "s2"]}}]
    )
    metrics = run("decomposition --data cases.jsonl --json").json
    assert metrics["decomposition"]["scores"]["all_right"]["value"] == 1
