"""The front door for Python programs, the commands and the service."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from medverdict.domain.documents import Document
from medverdict.domain.events import Event, RunFinished
from medverdict.domain.extensions import Extensions
from medverdict.domain.requests import CheckRequest, Options, parse_request
from medverdict.domain.results import Result
from medverdict.runs.loop import wait_for
from medverdict.runs.manager import Runs
from medverdict.runs.pipeline import ClaimPipeline
from medverdict.settings.loading import load_settings, override
from medverdict.settings.schema import Settings
from medverdict.store import open_store

GivenEvidence = str | Sequence[str | Document | Mapping[str, Any]] | None
GivenOptions = Options | Mapping[str, Any] | None


class Checker:
    """Checks claims. One checker may be shared by any number of threads and event loops.

        with Checker(library="papers.jsonl", offline=True) as checker:
            result = checker.check("Smoking causes lung cancer.")

    Without `settings`, they are read as the commands read them. Keyword arguments beat either.
    Bad input raises `BadInputError`. A run that could not check its claim raises nothing: its result has
    the status `failed`, an `error` and no verdict.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        config: Path | str | None = None,
        chat_model: Any = None,
        **overrides: Any,
    ) -> None:
        if settings is not None and (config is not None or not isinstance(settings, Settings)):
            raise TypeError("Give either a Settings object or config=PATH.")
        self.settings = override(settings, **overrides) if settings else load_settings(config, **overrides)
        # These two serve the commands and the service, and are no promised part of the Python surface.
        self.pipeline = ClaimPipeline(self.settings, Extensions(chat_model))
        self.runs = Runs(open_store(self.settings), self.pipeline, self.settings.runs)

    async def acheck(
        self, claim: str, evidence: GivenEvidence = None, options: GivenOptions = None
    ) -> Result:
        """The result of one claim. Where `evidence` is given, it alone is used."""
        return await self.runs.check(_request(claim, evidence, options))

    def check(self, claim: str, evidence: GivenEvidence = None, options: GivenOptions = None) -> Result:
        """`acheck`, blocking."""
        return wait_for(self.acheck(claim, evidence, options))

    async def astream(
        self, claim: str, evidence: GivenEvidence = None, options: GivenOptions = None
    ) -> AsyncIterator[Event]:
        """A run's events as they happen. The last, `run.finished`, holds the result.

        The run goes on if the caller stops reading, until the checker is closed.
        """
        run = await self.runs.submit(_request(claim, evidence, options))
        async for event in self.runs.follow(run.id):
            yield event

    def stream(
        self, claim: str, evidence: GivenEvidence = None, options: GivenOptions = None
    ) -> Iterator[Event]:
        """`astream`, blocking."""
        run = wait_for(self.runs.submit(_request(claim, evidence, options)))
        events = wait_for(self.runs.events_after(run.id, 0))
        while not isinstance(events[-1], RunFinished):
            yield from events
            events = wait_for(self.runs.events_after(run.id, events[-1].id))
        yield from events

    async def aclose(self) -> None:
        """End any unfinished runs as failed, and release the store and the connections."""
        await self.runs.aclose()
        await self.pipeline.aclose()

    def close(self) -> None:
        """`aclose`, blocking."""
        wait_for(self.aclose())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _request(claim: str, evidence: GivenEvidence, options: GivenOptions) -> CheckRequest:
    return parse_request({"claim": claim, "evidence": evidence, "options": options})
