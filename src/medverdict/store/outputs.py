"""A node's output as plain, short data. What is cut is never visited, so a bulky output costs little."""

import dataclasses
import itertools
import math
import os
from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any

from pydantic import BaseModel

from medverdict.domain.documents import Document
from medverdict.domain.results import Evidence, Result, SubClaimResult, Verdict

MAX_ITEMS = 20
MAX_KEYS = 50
MAX_CHARACTERS = 500
MAX_DEPTH = 12
_NEVER_CUT = (Evidence, Verdict, SubClaimResult, Result)
_INT64 = range(-(2**63), 2**63)


def loggable(value: Any, depth: int = 0) -> Any:
    """Data that both JSON and BSON hold. Each cut leaves a note; quotes and verdicts stay whole."""
    if isinstance(value, Enum):
        value = value.value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int):
        return value if value in _INT64 else _huge(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(float(value))
    if isinstance(value, _NEVER_CUT):
        return value.model_dump(mode="json")
    if depth >= MAX_DEPTH:
        return "[cut: nested too deeply]"
    if isinstance(value, Document):
        size = len(value.text) + sum(len(section.text) for section in value.sections)
        brief = {"id": value.id, "title": value.title, "year": value.year, "source": value.source}
        return _mapping({**brief, "text": f"[cut: {size} characters]"}, depth)
    if (fields := _fields(value)) is not None:
        return _mapping(fields, depth)
    if isinstance(value, list | tuple | set | frozenset):
        return _items(value, depth)
    if hasattr(value, "tolist") and hasattr(value, "shape"):  # NumPy and torch
        if math.prod(value.shape) > MAX_ITEMS:
            return f"[cut: array of shape {tuple(value.shape)}]"
        return loggable(value.tolist(), depth + 1)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return _text(str(value))
    # Not its repr, which may hold a key.
    return f"[{type(value).__name__}]"


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return None


def _mapping(fields: Mapping[Any, Any], depth: int) -> dict[str, Any]:
    kept = {
        _text(str(key)): loggable(value, depth + 1)
        for place, (key, value) in enumerate(fields.items())
        if place < MAX_KEYS or isinstance(value, _NEVER_CUT)
    }
    if len(kept) < len(fields):
        kept["[cut]"] = f"{len(fields) - len(kept)} more keys"
    return kept


def _items(values: Any, depth: int) -> list[Any]:
    limit = None if isinstance(next(iter(values), None), _NEVER_CUT) else MAX_ITEMS
    kept = [loggable(value, depth + 1) for value in itertools.islice(values, limit)]
    if len(kept) < len(values):
        kept.append(f"[cut: {len(values) - len(kept)} more items]")
    return kept


def _text(text: str) -> str:
    kept = text[:MAX_CHARACTERS].encode("utf-8", "replace").decode()  # lone surrogates become "?"
    if len(text) > MAX_CHARACTERS:
        return f"{kept}[cut: {len(text) - MAX_CHARACTERS} more characters]"
    return kept


def _huge(number: int) -> str:
    bits = number.bit_length()
    return str(number) if bits <= 1024 else f"[cut: integer of {bits} bits]"
