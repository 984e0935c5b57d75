"""The one factory: a chat model for each role, from the settings or from a Python program."""

from collections.abc import Mapping
from typing import Any

from medverdict.domain.errors import BadInputError
from medverdict.models.chat.client import Chat
from medverdict.models.chat.endpoints import DEFAULT_CONTEXT_TOKENS, endpoint_of
from medverdict.models.chat.given import GivenModel
from medverdict.models.chat.served import ServedModel
from medverdict.net.cache import ReplyCache
from medverdict.settings.llm import LOCAL, ROLES, Role
from medverdict.settings.schema import Settings


class ChatModels:
    """`given` is a LangChain chat model, or a mapping from role to one. It beats the settings."""

    def __init__(self, settings: Settings, given: Any = None) -> None:
        if isinstance(given, Mapping) and (unknown := [role for role in given if role not in ROLES]):
            raise BadInputError(f"Unknown chat role {unknown[0]!r}. The roles are {', '.join(ROLES)}.")
        self._settings = settings
        hours, megabytes = settings.llm.cache_hours, settings.sources.cache.max_megabytes
        folder = settings.home / "cache" / "chat"
        self._cache = ReplyCache(folder, seconds=hours * 3600, max_bytes=megabytes << 20) if hours else None
        # Roles with one model share it, and what is learned of its server.
        self._shared: dict[object, Chat] = {}
        self.by_role: dict[Role, Chat] = {}
        # The names of those that `offline` forbids.
        self.withheld: dict[Role, str] = {}
        for role in ROLES:
            if role == "judge" and not settings.evaluation.chat_judges:
                continue
            kept_local = role in settings.llm.roles and settings.llm.roles[role].provider == LOCAL
            model = given.get(role) if isinstance(given, Mapping) else None if kept_local else given
            if built := self._build(role, model):
                chat, is_remote = built
                if settings.offline and is_remote:
                    self.withheld[role] = chat.name
                else:
                    self.by_role[role] = chat

    def _build(self, role: Role, model: Any) -> tuple[Chat, bool] | None:
        llm = self._settings.llm
        if model is not None:
            own = GivenModel(model, llm)
            chat = Chat(own, own.context_tokens or DEFAULT_CONTEXT_TOKENS, llm.retries, self._cache)
            return self._shared.setdefault(id(model), chat), own.is_remote
        if (choice := llm.choice(role)) is None:
            return None
        endpoint = endpoint_of(choice, self._settings)
        prices = choice.settings.input_price, choice.settings.output_price
        chat = Chat(ServedModel(endpoint, llm), endpoint.context_tokens, llm.retries, self._cache, *prices)
        return self._shared.setdefault((choice.provider, choice.model), chat), endpoint.is_remote

    async def aclose(self) -> None:
        for chat in self._shared.values():
            await chat.backend.aclose()
