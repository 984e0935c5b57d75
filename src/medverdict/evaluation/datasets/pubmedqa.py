"""PubMedQA (Jin et al. 2019): a paper's title as a question, and its abstract as the evidence."""

from pathlib import Path
from typing import Any

from medverdict.domain.documents import Document
from medverdict.evaluation.datasets.cases import Case, Dataset, read_label
from medverdict.evaluation.datasets.files import given_or_find, other_fields, read_json, set_aside


def load(path: Path, split: str, setting: str) -> Dataset:
    rows = read_json(given_or_find(path, "pqal_train.json", "*pqal*.json", "test_set.json"))
    cases = [_case(pmid, row, setting) for pmid, row in rows.items()]
    if split != "all":
        tune = set_aside(([case.id] for case in cases), 1 / 5)
        cases = [case for case in cases if (case.id in tune) == (split == "tune")]
    return Dataset("pubmedqa", split, setting, cases)


def _case(pmid: str, row: dict[str, Any], setting: str) -> Case:
    paragraphs = [*row["CONTEXTS"], *([row["LONG_ANSWER"]] if setting == "conclusion" else [])]
    # No title: it is the question itself.
    document = Document(
        id=f"pmid:{pmid}",
        pmid=pmid,
        text="\n".join(paragraphs),
        year=row.get("YEAR"),
        mesh=row.get("MESHES", []),
    )
    return Case(
        id=pmid,
        claim=row["QUESTION"].strip(),
        label=read_label(row["final_decision"]),
        evidence=[document],
        fields=other_fields(row, "QUESTION", "CONTEXTS", "MESHES", "YEAR", "final_decision"),
    )
