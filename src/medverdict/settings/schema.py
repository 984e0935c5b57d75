"""All settings."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from medverdict.settings.articles import ArticleSettings
from medverdict.settings.base import Group
from medverdict.settings.llm import ROLES, LlmSettings
from medverdict.settings.pipeline import EvaluationSettings, RefinementSettings, RetrievalSettings
from medverdict.settings.service import RunSettings, ServerSettings
from medverdict.settings.sources import SourcesSettings


def expand_home(path: Path) -> Path:
    """As in a shell, a name that starts with "~" and is no user's stays as it is."""
    with contextlib.suppress(RuntimeError):
        return path.expanduser()
    return path


class Settings(Group):
    home: Path = Field(default_factory=lambda: Path.home() / ".medverdict")
    """Holds the SQLite store and the caches."""
    offline: bool = False
    """Use no remote source, hosted model or tracing."""
    library: Path | None = None
    """An index folder, or a file that is indexed on first use."""
    device: str = "auto"
    """Where models run: `auto`, `cpu`, `cuda`, `cuda:1` or `mps`."""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    """The least severe message that is logged."""
    log_format: Literal["text", "json"] = "text"
    """Log lines as text, or as one JSON object each."""
    log_file: Path | None = None
    """Log to this file, not to standard error."""
    llm: LlmSettings = LlmSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    articles: ArticleSettings = ArticleSettings()
    sources: SourcesSettings = SourcesSettings()
    runs: RunSettings = RunSettings()
    server: ServerSettings = ServerSettings()

    mongo_uri: SecretStr | None = None
    """Store runs in this MongoDB, not in SQLite."""
    mongo_db_name: str = "medverdict"
    """The MongoDB database."""
    ncbi_api_key: SecretStr | None = None
    """Raises PubMed's rate limit."""
    tavily_api_key: SecretStr | None = None
    """Turns on web search by Tavily."""
    jina_key: SecretStr | None = None
    """Turns on web search by Jina."""
    hf_token: SecretStr | None = None
    """For hosted inference, and for private or gated models, on Hugging Face."""
    openai_api_key: SecretStr | None = None
    """The key of the provider `openai`. A key alone turns no chat model on."""
    openai_base_url: str | None = None
    """The address of the provider `openai`, where it has no `base_url`."""
    nvidia_api_key: SecretStr | None = None
    """The key of the provider `nvidia`."""

    @field_validator("home", "library", "log_file")
    @classmethod
    def _expand_tilde(cls, path: Path | None) -> Path | None:
        return expand_home(path) if path else path

    @property
    def settings_hash(self) -> str:
        """Names the settings that decide how evidence is found and judged, but not where it lies."""
        evaluation = self.evaluation
        chats = [
            (role, choice.provider, choice.model, choice.settings.extra_body)
            for role in ROLES
            if (choice := self.llm.choice(role))
        ]
        # A setting that is not in use leaves the hash, and so a batch's finished rows, as they are.
        unused = {"api_base_url"} if evaluation.chat_judges else {"api_base_url", "min_log_probability"}
        if evaluation.refinement == RefinementSettings():
            unused.add("refinement")
        chosen = self.model_dump_json(
            include={"retrieval", "evaluation"},
            exclude={"evaluation": unused, "retrieval": set() if chats else {"max_iterations"}},
        )
        if chats:
            chosen += json.dumps([chats, self.llm.temperature, self.offline], sort_keys=True)
        return hashlib.sha256(chosen.encode()).hexdigest()[:12]
