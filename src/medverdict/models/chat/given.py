"""Any LangChain chat model that a Python program passes in."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.models.chat.client import Request
from medverdict.models.chat.dialect import Dialect
from medverdict.models.chat.invoking import explain_failure, invoke
from medverdict.models.chat.prompts import Message
from medverdict.models.chat.replies import Completion
from medverdict.settings.llm import LlmSettings, is_loopback


class GivenModel:
    """It keeps its own temperature and retries. Only an OpenAI client is sent a schema: others read it."""

    def __init__(self, model: Any, settings: LlmSettings) -> None:
        if not callable(getattr(model, "ainvoke", None)):
            raise BadInputError(f"chat_model must be a LangChain chat model, not {type(model).__name__}.")
        self._model, self._timeout = model, settings.timeout
        self._turns = asyncio.Semaphore(settings.max_concurrent)
        self._dialect = Dialect({})
        # `bind` and `with_retry` wrap the model itself.
        self._core = model
        while hasattr(self._core, "bound"):
            self._core = self._core.bound
        named = getattr(self._core, "model_name", None) or getattr(self._core, "model", None)
        self._model_name = named if isinstance(named, str) else None
        self.name = "/".join(filter(None, (type(self._core).__name__, self._model_name)))
        profile = getattr(self._core, "profile", None) or {}
        self.context_tokens: int | None = getattr(self._core, "num_ctx", None) or profile.get(
            "max_input_tokens"
        )

    @property
    def is_remote(self) -> bool:
        cores = [self._core, *getattr(self._core, "fallbacks", ())]
        return any(_is_remote(getattr(core, "runnable", core)) for core in cores)

    async def identity(self) -> str | None:
        if self._model_name is None:
            return None
        known = [getattr(self._core, "_identifying_params", None), getattr(self._model, "kwargs", None)]
        return json.dumps([self.name, _addresses(self._core), known], sort_keys=True, default=str)

    async def complete(self, request: Request) -> Completion:
        if hasattr(self._core, "root_async_client") and not getattr(self._core, "use_responses_api", False):
            return await self._dialect.complete(request, self._send)
        return await self._send(request.messages, {})

    async def _send(self, messages: Sequence[Message], fields: dict[str, Any]) -> Completion:
        options = {"extra_body": fields | (getattr(self._core, "extra_body", None) or {})} if fields else {}
        async with self._turns:
            try:
                return await invoke(self._model, messages, self._timeout, **options)
            except Exception as error:
                key = getattr(getattr(self._core, "root_async_client", None), "api_key", None)
                raise explain_failure(error, self.name, key) from None

    async def aclose(self) -> None:
        """Its connections are its owner's."""


def _addresses(model: Any) -> list[str]:
    values = [getattr(getattr(model, "root_async_client", None), "base_url", ""), *vars(model).values()]
    texts = [str(value) for value in values if isinstance(value, str) or type(value).__name__ == "URL"]
    return [text for text in texts if text.startswith(("http://", "https://"))]


def _is_remote(model: Any) -> bool:
    """By its address. With none, a model that has a place for credentials is taken for a hosted one."""
    if addresses := _addresses(model):
        return not all(map(is_loopback, addresses))
    return any(word in name for name in vars(model) for word in ("api_key", "api_token", "credentials"))
