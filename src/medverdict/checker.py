"""The front door for Python programs, the commands and the service."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from medverdict.domain.articles import ArticleResult
from medverdict.domain.documents import Document
from medverdict.domain.events import Event, RunFinished
from medverdict.domain.extensions import ChooseExamples, Extensions, MergeClaims
from medverdict.domain.requests import CheckRequest, Options, parse_request
from medverdict.domain.results import Result
from medverdict.domain.run_requests import ArticleRequest, RunRequest, parse_article_request
from medverdict.runs.loop import wait_for
from medverdict.runs.manager import open_runs
from medverdict.runs.pipeline import ClaimPipeline
from medverdict.settings.loading import load_settings, override
from medverdict.settings.schema import Settings

GivenEvidence = str | Sequence[str | Document | Mapping[str, Any]] | None
GivenOptions = Options | Mapping[str, Any] | None


class Checker:
    """Checks claims and articles. One checker may be shared by any number of threads and event loops.

        with Checker(library="papers.jsonl", offline=True) as checker:
            result = checker.check("Smoking causes lung cancer.")

    Without `settings`, they are read as the commands read them. Keyword arguments beat either.
    Bad input raises `BadInputError`. A run that could not check its claim raises nothing: its result has
    the status `failed`, an `error` and no verdict.

    `examples` chooses a chat model's few-shot examples for a text, and `merge_claims` replaces the merging of
    an article's duplicate claims.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        config: Path | str | None = None,
        chat_model: Any = None,
        examples: ChooseExamples | None = None,
        merge_claims: MergeClaims | None = None,
        **overrides: Any,
    ) -> None:
        if settings is not None and (config is not None or not isinstance(settings, Settings)):
            raise TypeError("Give either a Settings object or config=PATH.")
        self.settings = override(settings, **overrides) if settings else load_settings(config, **overrides)
        extensions = Extensions(chat_model, examples, merge_claims)
        # These two serve the commands and the service, and are no promised part of the Python surface.
        self.pipeline = ClaimPipeline(self.settings, extensions)
        self.runs = open_runs(self.settings, self.pipeline, local=extensions != Extensions())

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
        return self.stream_request(_request(claim, evidence, options))

    async def acheck_article(
        self,
        text: str | None = None,
        *,
        url: str | None = None,
        question: str | None = None,
        evidence: GivenEvidence = None,
        options: GivenOptions = None,
    ) -> ArticleResult:
        """The result of an article or an answer, given as text, Markdown or HTML, or by its URL.

        result = await checker.acheck_article(answer, options={"fail_on": "refuted"})
        if not result.passed: ...
        """
        return await self.runs.check(_article(text, url, question, evidence, options))

    def check_article(
        self,
        text: str | None = None,
        *,
        url: str | None = None,
        question: str | None = None,
        evidence: GivenEvidence = None,
        options: GivenOptions = None,
    ) -> ArticleResult:
        """`acheck_article`, blocking."""
        return wait_for(self.runs.check(_article(text, url, question, evidence, options)))

    async def astream_article(
        self,
        text: str | None = None,
        *,
        url: str | None = None,
        question: str | None = None,
        evidence: GivenEvidence = None,
        options: GivenOptions = None,
    ) -> AsyncIterator[Event]:
        """`claims.extracted`, a `claim.judged` for each verdict as it is reached, and last `run.finished`."""
        run = await self.runs.submit(_article(text, url, question, evidence, options))
        async for event in self.runs.follow(run.id):
            yield event

    def stream_article(
        self,
        text: str | None = None,
        *,
        url: str | None = None,
        question: str | None = None,
        evidence: GivenEvidence = None,
        options: GivenOptions = None,
    ) -> Iterator[Event]:
        """`astream_article`, blocking."""
        return self.stream_request(_article(text, url, question, evidence, options))

    def stream_request(self, request: RunRequest) -> Iterator[Event]:
        """Serves the commands, and is no promised part of the Python surface."""
        run = wait_for(self.runs.submit(request))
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


def _article(
    text: str | None, url: str | None, question: str | None, evidence: GivenEvidence, options: GivenOptions
) -> ArticleRequest:
    fields = {"article": text, "url": url, "question": question, "evidence": evidence, "options": options}
    return parse_article_request(fields)
