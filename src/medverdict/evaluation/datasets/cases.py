"""Labelled claims, whichever data set they come from."""

import re
from dataclasses import dataclass, field
from typing import Any

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.domain.results import Label

SUPPORTED: Label = "supported"
REFUTED: Label = "refuted"
UNDECIDED: Label = "not_enough_information"
LABELS = (SUPPORTED, REFUTED, UNDECIDED)

_SPELLINGS: dict[Label, str] = {
    SUPPORTED: "supported, support, supports, true, yes, entailment, entails, entailed, correct",
    REFUTED: "refuted, refute, refutes, false, no, contradict, contradicts, contradicted, contradiction, "
    "incorrect",
    UNDECIDED: "not enough information, not enough info, not enough evidence, nei, no info, neutral, maybe, "
    "unproven, unknown, unverifiable, uncertain, inconclusive, insufficient, insufficient evidence, "
    "insufficient information, no evidence",
}
_LABEL_OF = {
    spelling.replace(" ", ""): label for label, names in _SPELLINGS.items() for spelling in names.split(",")
}


def read_label(value: object) -> Label:
    """A label in any common spelling. Numbers are refused, since each data set numbers them its own way."""
    if label := _LABEL_OF.get(re.sub(r"[\s_.-]", "", str(value).lower())):
        return label
    raise BadInputError(f"{value!r} is not a label. Use one of {', '.join(LABELS)}.")


@dataclass(frozen=True)
class GoldDocument:
    """A document that the annotators found relevant to a claim."""

    id: str
    label: Label | None = None
    # Sets of indices into `Dataset.sentences[id]`. Each set alone justifies the label.
    rationales: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    id: str
    claim: str
    label: Label
    # Where given, it alone is used; None means a search of the corpus.
    evidence: list[Document] | None = None
    gold: list[GoldDocument] = field(default_factory=list)
    # The documents that the claim was written from. The pipeline never sees these ids.
    cited: list[str] = field(default_factory=list)
    # Of a test case, every acceptable label; `label` is the first.
    expect: tuple[Label, ...] = ()
    # Named subsets that are scored apart as well.
    subsets: tuple[str, ...] = ()
    # The row's other fields, unchanged.
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    name: str
    split: str
    setting: str
    cases: list[Case]
    corpus: list[Document] | None = None
    # The publisher's own sentences of each document, where rationales refer to them.
    sentences: dict[str, list[str]] = field(default_factory=dict)
    # "place: problem" for each row that could not be read.
    bad_rows: list[str] = field(default_factory=list)
