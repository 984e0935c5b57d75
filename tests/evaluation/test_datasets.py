import json
from collections import Counter

import pytest

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.evaluation.audit import repeated_rows
from medverdict.evaluation.datasets import Case, load
from medverdict.evaluation.datasets.cases import read_label
from medverdict.evaluation.experiment import stratified_sample
from tests.evaluation.samples import CORPUS, OPENING, scifact_claim, write_lines, write_scifact


@pytest.fixture
def scifact(tmp_path):
    return write_scifact(tmp_path / "scifact")


@pytest.mark.parametrize(
    ("spellings", "label"),
    [
        (["SUPPORTS", " Supported ", True, "yes", "entailment"], "supported"),
        (["CONTRADICT", "Refutes", False, "No"], "refuted"),
        (["NOT ENOUGH INFO", "NotEnoughInfo", "not-enough-information", "NEI"], "not_enough_information"),
    ],
)
def test_label_spellings(spellings, label):
    assert {read_label(spelling) for spelling in spellings} == {label}


@pytest.mark.parametrize("value", [0, "1", "not supported", "not_entailment", ""])
def test_ambiguous_labels_are_refused(value):
    with pytest.raises(BadInputError, match="not a label"):
        read_label(value)


def test_scifact_labels_gold_and_unseen_claims(scifact):
    dataset = load("scifact", scifact)
    assert [case.label for case in dataset.cases] == ["supported", "refuted", "not_enough_information"]
    assert [case.subsets for case in dataset.cases] == [(), ("unseen",), ("unseen",)]
    assert dataset.cases[1].gold[0].rationales == [[1]]
    assert all(case.evidence is None for case in dataset.cases)
    assert [(document.id, document.pmid) for document in dataset.corpus] == [(id_, None) for id_ in "123"]


@pytest.mark.parametrize(
    ("file", "split"), [("corpus.jsonl", "dev"), ("claims_dev.jsonl", "dev"), ("claims_train.jsonl", "train")]
)
def test_a_file_names_its_split(scifact, file, split):
    assert load("scifact", scifact / file).cases == load("scifact", scifact, split).cases


def test_scifact_stages_give_evidence_to_every_claim(scifact):
    rationales, abstracts = (
        load("scifact", scifact, setting=name).cases for name in ("rationales", "abstracts")
    )
    assert rationales[0].evidence[0].text == CORPUS[0][2]
    assert abstracts[0].evidence[0].text == f"{OPENING} {CORPUS[0][2]}"
    assert [case.evidence[0].id for case in (rationales[2], abstracts[2])] == ["3", "3"]


def test_scifact_tune_takes_whole_chains_of_shared_abstracts(scifact):
    write_lines(scifact / "corpus.jsonl", [{"doc_id": n, "abstract": ["Text."]} for n in range(24)])
    chains = [cited for n in range(0, 24, 2) for cited in ([n], [n + 1], [n, n + 1])]
    write_lines(scifact / "claims_train.jsonl", [scifact_claim(n, "A.", ids) for n, ids in enumerate(chains)])
    tune, fit = (load("scifact", scifact, split).cases for split in ("tune", "fit"))
    assert (len(tune), len(fit)) == (9, 27)
    assert not {id_ for case in tune for id_ in case.cited} & {id_ for case in fit for id_ in case.cited}


def test_bioasq_pools_the_snippets_of_all_question_types(tmp_path):
    def question(id_, type_, *snippets):
        found = [{"document": f"http://example.org/pubmed/{pmid}", "text": text} for pmid, text in snippets]
        return {"id": id_, "type": type_, "body": "Is it?", "exact_answer": "No", "snippets": found}

    files = {
        "7B1_golden.json": [question("a", "yesno", (1, "One. "), (1, "One."))],
        "8B1_golden.json": [question("b", "list", (1, "Two."), (2, "Three."))],
        "11B1_golden.json": [question("c", "yesno", (3, "Four."))],
    }
    for name, questions in files.items():
        (tmp_path / name).write_text(json.dumps({"questions": questions}))
    dataset = load("bioasq", tmp_path, setting="given")
    assert {document.id: document.text for document in dataset.corpus} == {
        "pmid:1": "One.\nTwo.",
        "pmid:2": "Three.",
    }
    assert [(case.label, case.evidence[0].text) for case in dataset.cases] == [("refuted", "One.")]
    assert [case.id for case in load("bioasq", tmp_path / "11B1_golden.json").cases] == ["c"]


def test_healthfc_leaks_neither_explanation_nor_question(tmp_path):
    rows = "".join(f"Question {n}?,Verdict.,Top {n}.,{n % 3}\n" for n in range(4))
    (tmp_path / "Datensatz.csv").write_text(
        f"en_claim,en_explanation,en_top_sentences,label\n{rows}", encoding="utf-8-sig"
    )
    (tmp_path / "pubmed_sentences.txt").write_text("Question 0? [SEP] one.\n\nQuestion 1? [SEP] one.\n\n")
    assert [case.claim for case in load("healthfc", tmp_path, "tune").cases] == ["Question 0?", "Question 3?"]
    assert [(case.label, case.evidence[0].text) for case in load("healthfc", tmp_path).cases] == [
        ("not_enough_information", "Top 1."),
        ("refuted", "Top 2."),
    ]
    opened = load("healthfc", tmp_path, setting="open")
    assert ([document.text for document in opened.corpus], opened.cases[0].evidence) == (["one."], None)


def test_pubmedqa_hides_the_conclusion_unless_asked(tmp_path):
    row = {"QUESTION": "Is it?", "CONTEXTS": ["A.", "B."], "LONG_ANSWER": "C.", "final_decision": "maybe"}
    (tmp_path / "ori_pqal.json").write_text(json.dumps({"7": row | {"YEAR": "2001"}}))
    (document,) = load("pubmedqa", tmp_path).cases[0].evidence
    assert (document.text, document.year, document.title) == ("A.\nB.", 2001, None)
    assert load("pubmedqa", tmp_path, setting="conclusion").cases[0].evidence[0].text == "A.\nB.\nC."


def test_plain_rows_keep_other_fields_and_report_bad_ones(tmp_path):
    rows = [
        {"id": 0, "claim": "A works.", "evidence": "It did.", "verified_label": "SUPPORTS", "topic": "x"},
        {"claim": "B works.", "expect": ["refuted", "not_enough_information"]},
        {"claim": "C works.", "evidence": [], "label": False},
        {"claim": "D works.", "label": "perhaps"},
        {"label": "true"},
    ]
    path = write_lines(tmp_path / "rows.jsonl", rows)
    path.write_text(path.read_text() + "{torn")
    dataset = load("jsonl", path)
    first, second, third = dataset.cases
    assert (first.id, first.evidence[0].text, first.fields) == ("0", "It did.", {"topic": "x"})
    assert (second.label, len(second.expect), second.evidence) == ("refuted", 2, None)
    assert (third.label, third.evidence) == ("refuted", [])
    assert [problem.split(":")[0] for problem in dataset.bad_rows] == ["line 4", "line 5", "line 6"]


@pytest.mark.parametrize(
    ("name", "file", "choices", "message"),
    [
        ("fever", ".", {}, "Unknown data set"),
        ("scifact", "nowhere", {}, "does not exist"),
        ("scifact", ".", {"split": "test"}, "Choose from dev, tune"),
        ("healthver", ".", {"setting": "open"}, "no setting 'open'"),
        ("healthfc", ".", {}, "has no Datensatz.csv"),
        ("bioasq", "corpus.jsonl", {}, "not in the format of bioasq"),
        ("jsonl", "corpus.jsonl", {}, "no labelled claims. line 1: The row has no `label`"),
    ],
)
def test_bad_input_names_its_cause(scifact, name, file, choices, message):
    with pytest.raises(BadInputError, match=message):
        load(name, scifact / file, **choices)


def test_samples_are_proportional_seeded_and_nested():
    items = [f"{stratum}{n}" for stratum, size in (("a", 60), ("b", 30), ("c", 10)) for n in range(size)]

    def sample(size, seed=0):
        return stratified_sample(items, size, seed, lambda item: item[0])

    assert Counter(item[0] for item in sample(20)) == {"a": 12, "b": 6, "c": 2}
    assert sample(20) == sample(20) != sample(20, seed=1)
    assert set(sample(7)) < set(sample(20))
    assert sample(500) == sample(None) == items


def test_repeated_rows():
    rows = [("A works.", "supported"), ("a  works", "supported"), ("B.", "supported"), ("B.", "refuted")]
    cases = [Case(str(n), *row) for n, row in enumerate([*rows, ("C.", "refuted")])]
    assert repeated_rows(cases) == {"duplicates": [["0", "1"]], "conflicts": [["2", "3"]]}


def test_the_same_words_from_another_kind_of_study_are_no_conflict():
    def case(id_, label, design):
        return Case(id_, "A.", label, [Document(id=id_, text="So.", publication_types=[design])])

    cases = [case("a", "supported", "Review"), case("b", "refuted", "Letter"), case("c", "refuted", "Letter")]
    assert repeated_rows(cases) == {"duplicates": [["b", "c"]], "conflicts": []}


@pytest.mark.parametrize(
    ("name", "folder", "split", "setting", "claims", "documents"),
    [
        ("scifact", "scifact", "tune", None, 203, 5183),
        ("bioasq", "bioasq", None, None, 532, 11022),
        ("bioasq", "bioasq", "tune", None, 741, 6471),
        ("healthfc", "healthfc", None, "open", 500, 14067),
        ("healthfc", "healthfc", "tune", None, 250, 0),
        ("healthver", "healthver", None, None, 1917, 0),
        ("pubmedqa", "pubmedqa", "tune", None, 100, 0),
        ("jsonl", "med-evidence", None, None, 88, 0),
    ],
)
def test_published_sizes(shared, name, folder, split, setting, claims, documents):
    dataset = load(name, shared / "data" / folder, split, setting)
    assert (len(dataset.cases), len(dataset.corpus or []), dataset.bad_rows) == (claims, documents, [])


def test_published_scifact_dev(shared):
    cases = load("scifact", shared / "data" / "scifact").cases
    counts = len(cases), sum(bool(case.subsets) for case in cases), sum(bool(case.gold) for case in cases)
    assert counts == (300, 104, 188)
