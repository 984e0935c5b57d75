"""Where a role's chat model is, from the settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from medverdict.domain.errors import BadInputError
from medverdict.settings.llm import PRESETS, ROLES, Choice, Preset, ProviderSettings, is_loopback, preset_of
from medverdict.settings.schema import Settings

# Ollama's default, and the least that a server is likely to have.
DEFAULT_CONTEXT_TOKENS = 4096


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str = field(repr=False)
    # None: the one that the server has.
    model: str | None
    key: str | None = field(repr=False)
    context_tokens: int
    no_thinking: Mapping[str, Any]
    settings: ProviderSettings

    @property
    def is_remote(self) -> bool:
        return not is_loopback(self.base_url)


def endpoint_of(choice: Choice, settings: Settings) -> Endpoint:
    own, preset = choice.settings, preset_of(choice.provider) or Preset("")
    named = own.base_url or (settings.openai_base_url if preset is PRESETS["openai"] else None)
    base_url = (named or preset.base_url).rstrip("/").removesuffix("/chat/completions")
    if not base_url.startswith(("http://", "https://")):
        raise BadInputError("OPENAI_BASE_URL must start with http:// or https://.", code="bad_setting")
    if not urlsplit(base_url).path and preset is PRESETS["ollama"]:
        base_url += "/v1"
    usual = preset.context_tokens if base_url == preset.base_url else None
    return Endpoint(
        provider=choice.provider,
        base_url=base_url,
        model=choice.model or preset.model,
        key=_key(own, preset, settings),
        context_tokens=own.context_tokens or usual or DEFAULT_CONTEXT_TOKENS,
        no_thinking=preset.no_thinking,
        settings=own,
    )


def uses_hosted_model(settings: Settings) -> bool:
    choices = filter(None, map(settings.llm.choice, ROLES))
    return settings.evaluation.mode == "api" or any(
        endpoint_of(choice, settings).is_remote for choice in choices
    )


def _key(own: ProviderSettings, preset: Preset, settings: Settings) -> str | None:
    """Only the provider's own: OpenAI's key is never sent to another."""
    variable = own.api_key_env or preset.key_variable or ""
    # These two may come from `.env`.
    plain = {"OPENAI_API_KEY": settings.openai_api_key, "NVIDIA_API_KEY": settings.nvidia_api_key}
    secret = own.api_key or plain.get(variable)
    return (secret.get_secret_value() if secret else os.environ.get(variable, "")).strip() or None
