"""What a Python program may plug in, and a request cannot carry."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from medverdict.domain.articles import ExtractedClaim

# From the text that is to be read, to examples such as {"text": "...", "claims": ["..."]}.
ChooseExamples = Callable[[str], Sequence[Mapping[str, Any]]]
MergeClaims = Callable[[list[ExtractedClaim]], list[ExtractedClaim]]


@dataclass(frozen=True)
class Extensions:
    # A LangChain chat model, or a mapping from role to one.
    chat_model: Any = None
    examples: ChooseExamples | None = None
    merge_claims: MergeClaims | None = None
