"""Settings of chat models."""

import ipaddress
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from medverdict.settings.base import Group

Role = Literal[
    "decomposer", "classifier", "source_selector", "query_writer", "reader", "judge", "explainer", "extractor"
]
ROLES: tuple[Role, ...] = get_args(Role)
# As a provider's name: no chat model.
LOCAL = "local"


class Preset(NamedTuple):
    base_url: str
    model: str | None = None
    key_variable: str | None = None
    # Of the service at `base_url`, and of its smallest usual model.
    context_tokens: int | None = None
    # Thinking would use up a reply's tokens.
    no_thinking: Mapping[str, Any] = {}


_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
PRESETS = {
    "openai": Preset("https://api.openai.com/v1", "gpt-4o-mini", "OPENAI_API_KEY", 16384),
    "nvidia": Preset(
        "https://integrate.api.nvidia.com/v1", "nvidia/nemotron-3-nano-30b-a3b", "NVIDIA_API_KEY", 8192
    ),
    "ollama": Preset("http://localhost:11434/v1", no_thinking={"reasoning_effort": "none"}),
    "vllm": Preset("http://localhost:8000/v1", no_thinking=_TEMPLATE_SWITCH),
    "llamacpp": Preset("http://localhost:8080/v1", no_thinking=_TEMPLATE_SWITCH),
}


def preset_of(provider: str) -> Preset | None:
    """ "llama.cpp" and "NVIDIA_NIM" are known too."""
    name = "".join(filter(str.isalnum, provider.lower()))
    return PRESETS.get("nvidia" if name in ("nim", "nvidianim") else name)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    return url.strip().rstrip("/")


WebAddress = Annotated[str, AfterValidator(_web_address)]


class _NamesModel(Group):
    @model_validator(mode="before")
    @classmethod
    def _read_model_name(cls, data: Any) -> Any:
        """The other groups spell it `model_name`."""
        if isinstance(data, Mapping) and "model_name" in data:
            data = dict(data)
            data["model"] = data.pop("model_name")
        return data


class ProviderSettings(_NamesModel):
    base_url: WebAddress | None = None
    """The address before `/chat/completions`. A built-in provider has its own."""
    model: str | None = None
    """The model's name on the server."""
    available_models: list[str] | dict[str, str] = Field(default_factory=list)
    """Models to choose from: a list, or short names for them."""
    selected_model: int | str | None = None
    """One of `available_models`: its name, or its place from 0. It beats `model`."""
    api_key: SecretStr | None = None
    """The bearer key."""
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    context_tokens: int | None = Field(None, ge=512)
    """What a prompt and its reply may take together."""
    input_price: float | None = Field(None, ge=0)
    """The price of a million prompt tokens."""
    output_price: float | None = Field(None, ge=0)
    """The price of a million reply tokens."""
    requests_per_second: float | None = Field(None, gt=0)
    """The service's rate limit."""
    extra_body: dict[str, Any] = Field(default_factory=dict)
    """Further fields for each request."""

    @field_validator("available_models", "extra_body", mode="before")
    @classmethod
    def _read_variable(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        try:
            return json.loads(value)
        except ValueError:
            return [item.strip() for item in value.split(",") if item.strip()]

    @model_validator(mode="after")
    def _selection_is_available(self) -> Self:
        self.chosen_model()
        return self

    def chosen_model(self) -> str | None:
        listed, selected = self.available_models, self.selected_model
        names = list(listed.values()) if isinstance(listed, dict) else listed
        if selected is None:
            return self.model or next(iter(names), None)
        selected = str(selected)
        if isinstance(listed, dict) and selected in listed:
            return listed[selected]
        if selected in names or not (names or selected.isdecimal()):
            return selected
        if selected.isdecimal() and int(selected) < len(names):
            return names[int(selected)]
        raise ValueError(f"selected_model {selected!r} is not among available_models ({', '.join(listed)})")


class RoleSettings(_NamesModel):
    provider: str | None = None
    """In place of `llm.provider`. `local` keeps this role's local agent."""
    model: str | None = None
    """In place of the provider's model."""


class Choice(NamedTuple):
    """The chat model of one role."""

    provider: str
    settings: ProviderSettings
    model: str | None


class LlmSettings(_NamesModel):
    provider: str | None = None
    """`openai`, `nvidia`, `ollama`, `vllm`, `llamacpp`, or one of `providers`. Unset: no chat model."""
    model: str | None = None
    """In place of that provider's model."""
    base_url: WebAddress | None = None
    """In place of that provider's address."""
    temperature: float = Field(0, ge=0, le=2)
    """Above 0, the same claim may get another answer."""
    retries: int = Field(2, ge=0)
    """Further tries after a failure that may pass, and after an unusable reply."""
    timeout: float = Field(120, gt=0)
    """Seconds for one request."""
    max_concurrent: int = Field(4, ge=1)
    """Requests in flight at once to each provider."""
    cache_hours: float = Field(24 * 30, ge=0)
    """How long a usable reply is kept. 0 turns the cache off."""
    providers: dict[str, ProviderSettings] = Field(default_factory=dict)
    """Providers by name. [Their keys](chat-models.md#providers)."""
    roles: dict[Role, RoleSettings] = Field(default_factory=dict)
    """A `provider` or `model` for single [roles](chat-models.md#roles)."""

    @field_validator("roles", mode="before")
    @classmethod
    def _read_bare_names(cls, roles: Any) -> Any:
        """A role's text is its model, or `local`."""
        if not isinstance(roles, Mapping):
            return roles
        return {
            role: {"provider" if given == LOCAL else "model": given} if isinstance(given, str) else given
            for role, given in roles.items()
        }

    @model_validator(mode="after")
    def _providers_are_known(self) -> Self:
        for role in ROLES:
            choice = self.choice(role)
            if choice and not (choice.settings.base_url or preset_of(choice.provider)):
                raise ValueError(
                    f"the provider {choice.provider!r} is unknown. Use one of {', '.join(PRESETS)}, "
                    f"or set llm.providers.{choice.provider}.base_url"
                )
        return self

    def choice(self, role: Role) -> Choice | None:
        own = self.roles.get(role, RoleSettings())
        name = own.provider or self.provider
        if not name or (name.lower() in (LOCAL, "none") and name not in self.providers):
            return None
        # A variable's name gives its provider in lower case.
        settings = self.providers.get(name) or self.providers.get(name.lower()) or ProviderSettings()
        model = settings.chosen_model()
        if name == self.provider:
            model = self.model or model
            settings = settings.model_copy(update={"base_url": self.base_url or settings.base_url})
        model = own.model or model
        if model and isinstance(settings.available_models, dict):
            model = settings.available_models.get(model, model)
        return Choice(name, settings, model)
