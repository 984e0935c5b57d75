"""What a run asked of chat models, and where it did without them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from medverdict.domain.errors import MedVerdictError
from medverdict.domain.usage import Usage


@dataclass
class Ledger:
    """Of one run."""

    no_cache: bool = False
    usage: Usage = field(default_factory=Usage)
    notes: set[str] = field(default_factory=set)
    # Why a model is not asked again in this run, by its name: each agent would wait out the same time-outs.
    unreachable: dict[str, str] = field(default_factory=dict)

    @property
    def fallbacks(self) -> list[str]:
        return sorted(self.notes)


@dataclass
class Account:
    """Of one node. A node inside it has its own, so a run's usage is the sum of its nodes'."""

    ledger: Ledger
    usage: Usage | None = None

    def charge(self, usage: Usage) -> None:
        self.usage = (self.usage or Usage()) + usage
        self.ledger.usage += usage

    @contextmanager
    def opened(self) -> Iterator[None]:
        token = _account.set(self)
        try:
            yield
        finally:
            _account.reset(token)


_account: ContextVar[Account] = ContextVar("chat_account")


def current_account() -> Account:
    """Outside a node, one that nobody reads."""
    return _account.get(None) or Account(Ledger())


def note_fallback(role: str, why: MedVerdictError | str, instead: str = "The local one was used.") -> None:
    """Adds a line to the result's `provenance.fallbacks`."""
    current_account().ledger.notes.add(f"{role}: {why} {instead}".strip())
