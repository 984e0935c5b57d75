"""What a run executes. The graph's libraries are slow to import, so reading old runs never does."""

import asyncio
import contextlib
import importlib
from collections.abc import AsyncGenerator
from types import ModuleType
from typing import TYPE_CHECKING, Protocol

from medverdict.domain.articles import ArticleResult
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.events import Event, NodeLog
from medverdict.domain.extensions import Extensions
from medverdict.domain.results import Result
from medverdict.domain.run_requests import ArticleRequest, CheckChild, PartedRequest, RunRequest
from medverdict.domain.usage import Usage
from medverdict.runs.loop import on_process_loop
from medverdict.settings import Settings
from medverdict.sources.base import Source

if TYPE_CHECKING:
    from medverdict.graphs.parts import Parts

Item = Event | NodeLog | Result | ArticleResult


class Pipeline(Protocol):
    async def vet(self, request: RunRequest) -> None:
        """Raise `BadInputError` for a request that no run could answer."""

    def stream(self, request: RunRequest, check_child: CheckChild) -> AsyncGenerator[Item, None]:
        """Unnumbered events and node logs, and last the result. An article's claims go to `check_child`."""


class ClaimPipeline:
    def __init__(self, settings: Settings, extensions: Extensions | None = None) -> None:
        self._settings = settings
        self._extensions = extensions
        self._parts: Parts | None = None

    async def vet(self, request: RunRequest) -> None:
        parts = await self.parts()
        if isinstance(request, ArticleRequest):
            await (await _article_graph()).vet_article(parts, request)
        else:
            await asyncio.to_thread(parts.vet, None if isinstance(request, PartedRequest) else request.claim)
        if request.evidence is None and request.options.stop_after != "decomposition":
            await self.require_sources(request.options.sources)

    async def stream(self, request: RunRequest, check_child: CheckChild) -> AsyncGenerator[Item, None]:
        parts = await self.parts()
        from langsmith import tracing_context

        from medverdict.graphs.claim import stream_claim

        graph: AsyncGenerator[Item, None]
        if isinstance(request, ArticleRequest):
            graph = (await _article_graph()).stream_article(parts, request, check_child)
        else:
            graph = stream_claim(parts, request)
        # Tracing, which the environment may turn on, would send the claim to LangSmith.
        with tracing_context(enabled=False) if self._settings.offline else contextlib.nullcontext():
            async with contextlib.aclosing(graph) as items:
                async for item in items:
                    yield item

    @on_process_loop
    async def forecast(self, request: RunRequest) -> tuple[int, Usage]:
        """About how many claims a run would check, and what it would ask of chat models. Nothing is run."""
        parts = await self.parts()
        from langsmith import tracing_context

        from medverdict.graphs.chat_costs import expected_usage

        if isinstance(request, ArticleRequest):
            with tracing_context(enabled=False):
                forecast: tuple[int, Usage] = await (await _article_graph()).forecast_article(parts, request)
            return forecast
        return 1, expected_usage(parts, given_documents=len(request.evidence) if request.evidence else None)

    @on_process_loop
    async def sources(self) -> list[Source]:
        return await (await self.parts()).sources()

    @on_process_loop
    async def require_sources(self, names: list[str] | None) -> None:
        """Open the library, and raise `BadInputError` where a search would have no source."""
        sources = await self.sources()
        from medverdict.graphs.claim import prepare_sources

        await prepare_sources(sources, names)

    @on_process_loop
    async def load_models(self) -> None:
        await (await self.parts()).load_models()

    @on_process_loop
    async def check_models(self) -> list[tuple[str, str, ErrorInfo | None]]:
        """Each model's role, its name, and why it cannot be used."""
        parts = await self.parts()
        return [
            (role, parts.model_names[role], error) for role, error in (await parts.check_models()).items()
        ]

    @on_process_loop
    async def aclose(self) -> None:
        if self._parts:
            await self._parts.aclose()

    async def parts(self) -> "Parts":
        if self._parts is None:
            await asyncio.to_thread(importlib.import_module, "medverdict.graphs.claim")
            from medverdict.graphs.parts import Parts

            self._parts = self._parts or Parts(self._settings, self._extensions)
        return self._parts


async def _article_graph() -> ModuleType:
    return await asyncio.to_thread(importlib.import_module, "medverdict.graphs.article")
