"""Builds the models and sources that the settings ask for. Nothing is loaded before it is used."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from medverdict.domain.errors import BadInputError, ErrorInfo, ModelError
from medverdict.domain.extensions import Extensions
from medverdict.domain.requests import Options
from medverdict.models import catalog
from medverdict.models.chat.client import Chat
from medverdict.models.chat.factory import ChatModels
from medverdict.models.chat.ledger import Ledger
from medverdict.models.cross_encoders import CrossEncoderScorer, NliJudge
from medverdict.models.embedders import make_embedder
from medverdict.models.hosted import NOT_OFFLINE, HostedJudge
from medverdict.models.protocols import Embedder, Judge, Scorer
from medverdict.models.runtime import ModelSpec
from medverdict.settings.llm import Role
from medverdict.settings.schema import Settings
from medverdict.sources.base import Source
from medverdict.sources.registry import OpenSources, open_sources
from medverdict.text.language import require_english

Graph = TypeVar("Graph")


class Parts:
    def __init__(self, settings: Settings, extensions: Extensions | None = None) -> None:
        self.settings = settings
        self.extensions = extensions or Extensions()
        adapted = "adapters" not in settings.evaluation.without
        judge = settings.evaluation.veracity_model_name

        def spec(name: str, adapter: Path | None = None) -> ModelSpec:
            token = settings.hf_token.get_secret_value() if settings.hf_token else None
            return ModelSpec(name, settings.device, adapter if adapted else None, token)

        specs = {
            "embedder": spec(settings.retrieval.dense.model_name),
            "reranker": spec(settings.retrieval.reranker.model_name),
            "selector": spec(catalog.RERANKER, catalog.SELECTOR_ADAPTER),
            # An adapter fits only the model that it was trained on.
            "judge": spec(judge, catalog.JUDGE_ADAPTER if judge == catalog.JUDGE else None),
        }
        self.model_names = {role: spec.label for role, spec in specs.items()}
        self.embedder: Embedder = make_embedder(specs["embedder"])
        self.reranker: Scorer = CrossEncoderScorer(specs["reranker"])
        self.selector: Scorer = CrossEncoderScorer(specs["selector"])
        self._hosted = HostedJudge(settings) if settings.evaluation.mode == "api" else None
        self.judge: Judge = self._hosted or NliJudge(specs["judge"])
        if self._hosted:
            self.model_names["judge"] = f"{judge} (hosted)"
        self._chats = ChatModels(settings, self.extensions.chat_model)
        self._open: OpenSources | None = None
        self._graphs: dict[tuple[int, ...], Any] = {}

    def compiled(
        self, build: Callable[["Parts", Sequence[Source]], Graph], sources: Sequence[Source]
    ) -> Graph:
        """Built once for these models and sources: compiling costs as much as running a graph's own steps."""
        key = tuple(map(id, (build, self.embedder, self.reranker, self.selector, self.judge, *sources)))
        if key not in self._graphs:
            self._graphs = {key: build(self, sources)}
        return cast(Graph, self._graphs[key])

    def chat(self, role: Role) -> Chat | None:
        """None where the role's agent is the local one."""
        return self._chats.by_role.get(role)

    @property
    def chat_names(self) -> dict[str, str]:
        return {f"chat_{role}": chat.name for role, chat in self._chats.by_role.items()}

    def new_ledger(self, options: Options) -> Ledger:
        notes = {
            f"offline: The chat model {name} is not on this machine, so it was not used."
            for name in self._chats.withheld.values()
        }
        return Ledger(options.no_cache, notes=notes)

    def vet(self, claim: str | None = None) -> None:
        """Raises `BadInputError` where nobody could judge, or read this claim."""
        evaluation = self.settings.evaluation
        if self._hosted and self.settings.offline:
            raise BadInputError(NOT_OFFLINE, code="bad_setting")
        if evaluation.chat_judges and not self.chat("judge"):
            asker = (
                "mode `llm`" if evaluation.mode == "llm" else f"strategy `{evaluation.refinement.strategy}`"
            )
            remedy = "Offline, it must be on this machine" if self._chats.withheld else "Set `llm.provider`"
            raise BadInputError(f"The {asker} needs a chat model. {remedy}.", code="bad_setting")
        if claim is not None and not self.chat("decomposer"):
            require_english(claim)

    async def sources(self) -> list[Source]:
        if self._open is None:
            self._open = open_sources(self.settings, self.embedder)
        return self._open.sources

    async def check_models(self) -> dict[str, ErrorInfo | None]:
        """Loads and tries each model. None means that it works."""
        text = "Aspirin relieves pain."
        trials: dict[str, Callable[[], Awaitable[object]]] = {
            "embedder": lambda: self.embedder.embed_query(text),
            "reranker": lambda: self.reranker.score(text, [text]),
            "selector": lambda: self.selector.score(text, [text]),
            "judge": lambda: self.judge.judge([(text, text)]),
        }
        found: dict[str, ErrorInfo | None] = dict.fromkeys(trials)
        for role, trial in trials.items():
            try:
                await trial()
            except ModelError as error:
                found[role] = error.info
        return found

    async def load_models(self) -> None:
        self.vet()
        for error in (await self.check_models()).values():
            if error:
                raise ModelError(error.message, code=error.code)

    async def aclose(self) -> None:
        await self._chats.aclose()
        if self._hosted:
            await self._hosted.aclose()
        if self._open is not None:
            opened, self._open = self._open, None
            await opened.aclose()
