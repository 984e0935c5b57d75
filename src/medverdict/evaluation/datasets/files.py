"""Finding and reading a published data set's files."""

import csv
import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from medverdict.domain.errors import BadInputError


def find(path: Path, *patterns: str) -> Path:
    """The first file to match a pattern, in the folder `path` or beside the file `path`."""
    folder = path if path.is_dir() else path.parent
    for pattern in patterns:
        if found := sorted(folder.glob(pattern)):
            return found[0]
    raise BadInputError(f"{folder} has no {' or '.join(patterns)}.")


def given_or_find(path: Path, *patterns: str) -> Path:
    """The file that the user named, or else the folder's usual one."""
    return find(path, *patterns) if path.is_dir() else path


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8-sig"))


def read_json_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def other_fields(row: dict[str, Any], *used: str) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in used}


def set_aside(groups: Iterable[Sequence[str]], share: float) -> set[str]:
    """The ids in a fixed choice of whole groups that hold about `share` of all ids."""
    draw = random.Random(0)
    # Only `random()` is promised to repeat in every Python version; `shuffle` is not.
    shuffled = sorted(sorted(sorted(group) for group in groups), key=lambda _: draw.random())
    wanted = share * sum(map(len, shuffled))
    chosen: set[str] = set()
    for group in shuffled:
        if len(chosen) >= wanted:
            break
        chosen.update(group)
    return chosen
