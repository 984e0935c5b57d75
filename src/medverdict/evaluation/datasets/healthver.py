"""HealthVer (Sarrouti et al. 2021): pairs of a COVID-19 claim and a passage."""

from pathlib import Path

from medverdict.domain.documents import Document
from medverdict.evaluation.datasets.cases import Case, Dataset, read_label
from medverdict.evaluation.datasets.files import find, other_fields, read_csv


def split_of(file: Path) -> str:
    return {"healthver_dev.csv": "dev"}.get(file.name, "file")


def load(path: Path, split: str, setting: str) -> Dataset:
    cases = [
        Case(
            id=row["id"],
            claim=row["claim"].strip(),
            label=read_label(row["label"]),
            evidence=[Document(id=f"healthver-{row['id']}", text=row["evidence"])],
            fields=other_fields(row, "id", "claim", "label", "evidence"),
        )
        for row in read_csv(path if split == "file" else find(path, "healthver_dev.csv"))
    ]
    return Dataset("healthver", split, setting, cases)
