"""BioASQ task B (Tsatsaronis et al. 2015): yes/no questions over a pool of PubMed snippets."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets.cases import Case, Dataset, GoldDocument, read_label
from medverdict.evaluation.datasets.files import find, read_json

_REPORT_FILE = re.compile(r"(7|8|9|10)B\d+_golden\.json")


def split_of(file: Path) -> str:
    return "tune" if file.name.startswith("training7b") else "file"


def load(path: Path, split: str, setting: str) -> Dataset:
    questions = [question for file in _files(path, split) for question in read_json(file)["questions"]]
    cases = [_case(question, setting) for question in questions if question["type"] == "yesno"]
    pool = _documents(snippet for question in questions for snippet in question.get("snippets", []))
    return Dataset("bioasq", split, setting, cases, pool)


def _files(path: Path, split: str) -> list[Path]:
    if split != "report":
        return [path if split == "file" else find(path, "training7b*.json")]
    folder = path if path.is_dir() else path.parent
    files = [file for file in folder.rglob("*_golden.json") if _REPORT_FILE.fullmatch(file.name)]
    if not files:
        raise BadInputError(f"{folder} has no golden files of BioASQ 7B to 10B, such as 7B1_golden.json.")
    return sorted(files)


def _case(question: dict[str, Any], setting: str) -> Case:
    documents = _documents(question.get("snippets", []))
    return Case(
        id=question["id"],
        claim=question["body"].strip(),
        label=read_label(question["exact_answer"]),
        evidence=documents if setting == "given" else None,
        gold=[GoldDocument(document.id) for document in documents],
    )


def _documents(snippets: Iterable[dict[str, Any]]) -> list[Document]:
    """One document a PMID: each of its snippets once, one a line."""
    lines: dict[str, dict[str, None]] = {}
    for snippet in snippets:
        if text := " ".join(snippet["text"].split()):
            lines.setdefault(snippet["document"].rstrip("/").rsplit("/")[-1], {})[text] = None
    return [Document(id=f"pmid:{pmid}", pmid=pmid, text="\n".join(texts)) for pmid, texts in lines.items()]
