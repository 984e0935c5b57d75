"""SciFact (Wadden et al. 2020): claims, a corpus of abstracts, and rationale sentences."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets.cases import UNDECIDED, Case, Dataset, GoldDocument, read_label
from medverdict.evaluation.datasets.files import find, other_fields, read_json_lines, set_aside
from medverdict.text.terms import stems

_CORPUS = "corpus.jsonl"
_TRAIN = "claims_train.jsonl"
_DEV = "claims_dev.jsonl"


def split_of(file: Path) -> str | None:
    return {_TRAIN: "train", _DEV: "dev", _CORPUS: None}.get(file.name, "file")


def load(path: Path, split: str, setting: str) -> Dataset:
    claims = path if split == "file" else find(path, _DEV if split == "dev" else _TRAIN)
    cases = [_case(row) for row in read_json_lines(claims)]
    if split in ("tune", "fit"):
        tune = set_aside(_sharing_abstracts(cases), 1 / 4)
        cases = [case for case in cases if (case.id in tune) == (split == "tune")]
    elif split == "dev" and claims.with_name(_TRAIN).exists():
        seen = {id_ for row in read_json_lines(claims.with_name(_TRAIN)) for id_ in _case(row).cited}
        cases = [
            replace(case, subsets=("unseen",)) if seen.isdisjoint(case.cited) else case for case in cases
        ]

    rows = read_json_lines(find(path, _CORPUS))
    corpus = {document.id: document for document in map(Document.model_validate, rows)}
    sentences = {str(row["doc_id"]): [sentence.strip() for sentence in row["abstract"]] for row in rows}
    if missing := {id_ for case in cases for id_ in _abstracts(case)} - corpus.keys():
        raise BadInputError(f"{claims} cites {len(missing)} abstracts that {_CORPUS} lacks: {min(missing)}.")
    if setting == "abstracts":
        cases = [replace(case, evidence=[corpus[id_] for id_ in _abstracts(case)]) for case in cases]
    elif setting == "rationales":
        cases = [replace(case, evidence=_rationales(case, sentences)) for case in cases]
    return Dataset("scifact", split, setting, cases, list(corpus.values()), sentences)


def _case(row: dict[str, Any]) -> Case:
    if "evidence" not in row:
        raise BadInputError(f"SciFact claim {row['id']} has no `evidence`: the test set's labels are secret.")
    gold = [
        GoldDocument(id_, read_label(sets[0]["label"]), [found["sentences"] for found in sets])
        for id_, sets in row["evidence"].items()
    ]
    return Case(
        id=str(row["id"]),
        claim=row["claim"],
        label=next((document.label for document in gold if document.label), UNDECIDED),
        gold=gold,
        cited=list(dict.fromkeys(map(str, row["cited_doc_ids"]))),
        fields=other_fields(row, "id", "claim", "evidence", "cited_doc_ids"),
    )


def _sharing_abstracts(cases: list[Case]) -> list[list[str]]:
    """Case ids, grouped so that no two groups cite the same abstract."""
    groups: list[tuple[set[str], list[str]]] = []
    for case in cases:
        cited, members = set(case.cited), [case.id]
        for group in [group for group in groups if not group[0].isdisjoint(case.cited)]:
            groups.remove(group)
            cited |= group[0]
            members += group[1]
        groups.append((cited, members))
    return [members for _, members in groups]


def _abstracts(case: Case) -> list[str]:
    """The abstracts with evidence; for a claim with none, the ones that were read and found wanting."""
    return [document.id for document in case.gold] or case.cited


def _rationales(case: Case, sentences: dict[str, list[str]]) -> list[Document]:
    chosen = {gold.id: {index for found in gold.rationales for index in found} for gold in case.gold}
    # Giving nothing to a claim without evidence would give its label away, so it gets near misses.
    chosen = chosen or {id_: _nearest_two(case.claim, sentences[id_]) for id_ in case.cited}
    return [
        Document(id=id_, text=" ".join(sentences[id_][index] for index in sorted(indices)))
        for id_, indices in chosen.items()
    ]


def _nearest_two(claim: str, sentences: list[str]) -> set[int]:
    wanted = set(stems(claim))
    shared = [len(wanted.intersection(stems(sentence))) for sentence in sentences]
    return set(sorted(range(len(sentences)), key=lambda index: -shared[index])[:2])
