"""What a Python program may plug in, and a request cannot carry."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Extensions:
    # A LangChain chat model, or a mapping from role to one.
    chat_model: Any = None
