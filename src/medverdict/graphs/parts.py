"""Builds the models and sources that the settings ask for. Nothing is loaded before it is used."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from medverdict.domain.errors import ErrorInfo, ModelError
from medverdict.domain.extensions import Extensions
from medverdict.models import catalog
from medverdict.models.cross_encoders import CrossEncoderScorer, NliJudge
from medverdict.models.embedders import make_embedder
from medverdict.models.protocols import Embedder, Judge, Scorer
from medverdict.models.runtime import ModelSpec
from medverdict.settings.schema import Settings
from medverdict.sources.base import Source
from medverdict.sources.registry import OpenSources, open_sources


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
        self.judge: Judge = NliJudge(specs["judge"])
        self._open: OpenSources | None = None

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
        for error in (await self.check_models()).values():
            if error:
                raise ModelError(error.message, code=error.code)

    async def aclose(self) -> None:
        if self._open is not None:
            opened, self._open = self._open, None
            await opened.aclose()
