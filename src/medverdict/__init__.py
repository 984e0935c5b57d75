"""Check health claims against the biomedical literature."""

from typing import TYPE_CHECKING, Any

from medverdict.domain.articles import ArticleResult
from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError, MedVerdictError
from medverdict.domain.requests import Options
from medverdict.domain.results import Result
from medverdict.domain.run_requests import ArticleOptions
from medverdict.settings import Settings

if TYPE_CHECKING:
    from medverdict.checker import Checker

__all__ = [
    "ArticleOptions",
    "ArticleResult",
    "BadInputError",
    "Checker",
    "Document",
    "MedVerdictError",
    "Options",
    "Result",
    "Settings",
]


def __getattr__(name: str) -> Any:
    # Lazy, so that importing a low layer does not import all those above it.
    if name == "Checker":
        from medverdict.checker import Checker

        return Checker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
