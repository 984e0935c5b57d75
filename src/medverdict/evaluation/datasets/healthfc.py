"""HealthFC (Vladika et al. 2024): consumers' questions with fact-checkers' verdicts."""

from pathlib import Path

from medverdict.domain.documents import Document
from medverdict.evaluation.datasets.cases import REFUTED, SUPPORTED, UNDECIDED, Case, Dataset
from medverdict.evaluation.datasets.files import find, read_csv

_LABELS = {"0": SUPPORTED, "1": UNDECIDED, "2": REFUTED}


def load(path: Path, split: str, setting: str) -> Dataset:
    rows = read_csv(
        path if path.is_file() and path.suffix != ".txt" else find(path, "Datensatz.csv", "*.csv")
    )
    cases = [
        _case(number, row, setting)
        for number, row in enumerate(rows)
        if split == "all" or (number % 3 == 0) == (split == "tune")
    ]
    pool = _pool(find(path, "pubmed_sentences.txt")) if setting == "open" else None
    return Dataset("healthfc", split, setting, cases, pool)


def _case(number: int, row: dict[str, str], setting: str) -> Case:
    id_ = f"healthfc-{number}"
    return Case(
        id=id_,
        claim=row["en_claim"].strip(),
        label=_LABELS[row["label"]],
        evidence=[Document(id=id_, text=row["en_top_sentences"])] if setting == "given" else None,
        fields={name: row[name] for name in ("url", "date") if name in row},
    )


def _pool(path: Path) -> list[Document]:
    """Each sentence once, without the question that it was retrieved for."""
    with path.open(encoding="utf-8-sig") as lines:
        sentences = {line.split("[SEP]", 1)[-1].strip(): None for line in lines}
    return [Document(id=f"sentence:{number}", text=text) for number, text in enumerate(sentences) if text]
