"""Labelled data sets, read in their publishers' formats."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from medverdict.domain.errors import BadInputError
from medverdict.evaluation.datasets import bioasq, healthfc, healthver, plain, pubmedqa, scifact
from medverdict.evaluation.datasets.cases import Case, Dataset, GoldDocument

__all__ = ["FORMATS", "Case", "Dataset", "GoldDocument", "load"]


@dataclass(frozen=True)
class Format:
    """The first split and the first setting are the ones that published figures use."""

    load: Callable[[Path, str, str], Dataset]
    splits: tuple[str, ...]
    settings: tuple[str, ...]
    # The split that naming a file implies: "file" for that file's own rows, None for the usual one.
    split_of: Callable[[Path], str | None] = lambda _: None


FORMATS = {
    "scifact": Format(
        scifact.load, ("dev", "tune", "fit", "train"), ("open", "abstracts", "rationales"), scifact.split_of
    ),
    "bioasq": Format(bioasq.load, ("report", "tune"), ("open", "given"), bioasq.split_of),
    "healthfc": Format(healthfc.load, ("report", "tune", "all"), ("given", "open")),
    "healthver": Format(healthver.load, ("dev",), ("given",), healthver.split_of),
    "pubmedqa": Format(pubmedqa.load, ("all", "tune", "fit"), ("given", "conclusion")),
    "jsonl": Format(plain.load, ("all",), ("given", "open")),
}


def load(name: str, path: Path | str, split: str | None = None, setting: str | None = None) -> Dataset:
    """A data set from its folder, or from a file in that folder."""
    path = Path(path).expanduser()
    if name not in FORMATS:
        raise BadInputError(f"Unknown data set {name!r}. Choose from {', '.join(FORMATS)}.")
    format_ = FORMATS[name]
    for kind, chosen, known in (("split", split, format_.splits), ("setting", setting, format_.settings)):
        if chosen is not None and chosen not in known:
            raise BadInputError(f"{name} has no {kind} {chosen!r}. Choose from {', '.join(known)}.")
    if not path.exists():
        raise BadInputError(f"{path} does not exist.")
    split = split or (None if path.is_dir() else format_.split_of(path)) or format_.splits[0]
    try:
        dataset = format_.load(path, split, setting or format_.settings[0])
    except BadInputError:
        raise
    except OSError as error:
        raise BadInputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    except (LookupError, TypeError, ValueError, AttributeError, csv.Error) as error:
        problem = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise BadInputError(f"{path} is not in the format of {name}: {problem}.") from error
    if not dataset.cases:
        raise BadInputError(" ".join([f"{path} holds no labelled claims.", *dataset.bad_rows[:1]]))
    return dataset
