"""A model behind an OpenAI-compatible server, through langchain-openai."""

import asyncio
import importlib
import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import SecretStr

from medverdict.models.chat.client import Request
from medverdict.models.chat.dialect import Dialect
from medverdict.models.chat.endpoints import Endpoint
from medverdict.models.chat.errors import UnreachableError
from medverdict.models.chat.invoking import explain_failure, invoke
from medverdict.models.chat.prompts import Message
from medverdict.models.chat.replies import Completion
from medverdict.net.limits import shared_throttle
from medverdict.settings.llm import LlmSettings

_NO_LIMIT = 1000.0
_POLL_SECONDS = 0.25
# The longest that the client waits between two tries.
_LONGEST_PAUSE = 60.0


class _Connections(httpx2.AsyncClient):
    """Follows NVIDIA's 202, which means that the reply must be fetched, and limits each try's whole time."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        # Neither a proxy nor a redirect may carry text that is meant for this machine off it.
        super().__init__(trust_env=endpoint.is_remote, follow_redirects=False)
        self._status_url, self._seconds = f"{endpoint.base_url}/status/", seconds

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            async with asyncio.timeout(self._seconds):
                response = await super().send(request, **options)
                ticket = response.headers.get("NVCF-REQID")
                while response.status_code == 202 and ticket:
                    await asyncio.sleep(_POLL_SECONDS)
                    key = {"Authorization": request.headers["Authorization"]}
                    poll = self.build_request("GET", self._status_url + quote(ticket, safe=""), headers=key)
                    poll.extensions = request.extensions  # its time-outs
                    response = await super().send(poll)
                # The caller reads its own headers back from here.
                response.request = request
                return response
        except TimeoutError:
            raise httpx2.ReadTimeout("No whole reply in time.", request=request) from None


class ServedModel:
    def __init__(self, endpoint: Endpoint, settings: LlmSettings) -> None:
        self._endpoint, self._settings = endpoint, settings
        self._model_name = endpoint.model
        self._dialect = Dialect({**endpoint.no_thinking, "temperature": settings.temperature})
        self._connections: _Connections | None = None
        self._model: Any = None

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self._endpoint.provider, self._model_name)))

    async def identity(self) -> str:
        if self._model_name is None:
            await self._open()
        endpoint = self._endpoint
        return json.dumps(
            [endpoint.base_url, self._model_name, self._settings.temperature, endpoint.settings.extra_body]
        )

    async def complete(self, request: Request) -> Completion:
        return await self._dialect.complete(request, self._send)

    async def _send(self, messages: Sequence[Message], fields: dict[str, Any]) -> Completion:
        model, endpoint, settings = await self._open(), self._endpoint, self._settings
        rate = endpoint.settings.requests_per_second or _NO_LIMIT
        # As extra fields, they reach the server as they are: the client would rename `max_tokens`, and
        # raise on a cut-off reply before its tokens were counted.
        body = fields | endpoint.settings.extra_body
        patience = (settings.timeout + _LONGEST_PAUSE) * (settings.retries + 1)
        async with shared_throttle(f"chat {endpoint.base_url}", rate, settings.max_concurrent).turn():
            try:
                return await invoke(model, messages, patience, model=self._model_name, extra_body=body)
            except Exception as error:
                raise explain_failure(error, self.name, endpoint.key) from None

    async def _open(self) -> Any:
        if self._model is None:
            library = await asyncio.to_thread(importlib.import_module, "langchain_openai")
            self._connections = self._connections or _Connections(self._endpoint, self._settings.timeout)
            self._model = self._model or library.ChatOpenAI(
                model=self._model_name or "unnamed",
                base_url=self._endpoint.base_url,
                # With none, the client would take OpenAI's from the environment.
                api_key=SecretStr(self._endpoint.key or "none"),
                timeout=self._settings.timeout,
                max_retries=self._settings.retries,
                http_async_client=self._connections,
                openai_proxy=None,
                use_responses_api=False,
                disable_streaming=True,
                cache=False,
            )
        if self._model_name is None:
            self._model_name = await self._only_model()
        return self._model

    async def _only_model(self) -> str:
        try:
            names = [str(model.id) for model in (await self._model.root_async_client.models.list()).data]
        except Exception as error:
            raise explain_failure(error, self.name, self._endpoint.key) from None
        if len(names) != 1:
            raise UnreachableError(
                f"The provider {self.name} names no model, and its server has "
                f"{', '.join(names[:8]) or 'none'}. Set `llm.model`."
            )
        return names[0]

    async def aclose(self) -> None:
        connections, self._connections, self._model = self._connections, None, None
        if connections:
            await connections.aclose()
