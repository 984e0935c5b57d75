"""JSON data to what MongoDB can store and query, and back."""

import re
from typing import Any
from urllib.parse import unquote

# A dot or a dollar in a key, as in a DOI, would read as a path or an operator.
_SPECIAL = re.compile(r"[%.$\x00]")


def to_bson(value: Any) -> Any:
    if isinstance(value, dict):
        return {_escape(key): to_bson(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_bson(item) for item in value]
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return str(value)
    return value


def from_bson(value: Any) -> Any:
    if isinstance(value, dict):
        return {unquote(key): from_bson(item) for key, item in value.items()}
    if isinstance(value, list):
        return [from_bson(item) for item in value]
    return value


def _escape(key: str) -> str:
    return _SPECIAL.sub(lambda match: f"%{ord(match[0]):02X}", key)
