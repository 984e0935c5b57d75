"""What an OpenAI-compatible server takes, learned from its refusals."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from medverdict.models.chat.client import Request
from medverdict.models.chat.invoking import BadRequestError
from medverdict.models.chat.prompts import Message
from medverdict.models.chat.replies import Completion

_RIVALS = 10


class Dialect:
    """`wishes` are fields that a request can do without."""

    def __init__(self, wishes: Mapping[str, Any]) -> None:
        self._wishes = wishes
        self._refused: set[str] = set()

    async def complete(
        self, request: Request, send: Callable[[Sequence[Message], dict[str, Any]], Awaitable[Completion]]
    ) -> Completion:
        refused = set(self._refused)
        while True:
            messages, fields = self._worded(request, refused)
            try:
                said = await send(messages, fields)
            except BadRequestError as error:
                sent = [name for name in (*fields, "system") if name not in refused]
                named = [name for name in sent if name in error.complaint.lower()]
                # A server that does not say what it dislikes is asked without the schema, then more plainly.
                suspects = [name for name in ("response_format", *self._wishes, "logprobs") if name in sent]
                if not (named or suspects):
                    raise
                refused.add((named or suspects)[0])
            else:
                self._refused |= refused
                return said

    def _worded(self, request: Request, refused: set[str]) -> tuple[Sequence[Message], dict[str, Any]]:
        schema = {"name": request.schema_name, "schema": request.schema}
        fields = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            # Ollama reads only the first, and OpenAI's reasoning models only the second.
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": request.max_tokens,
            **self._wishes,
        }
        if request.logprobs and "logprobs" not in refused:
            fields |= {"top_logprobs": _RIVALS, "logprobs": True}
        messages = request.messages
        if "system" in refused:
            (_, instructions), (_, first), *rest = messages
            messages = [("user", f"{instructions}\n\n{first}"), *rest]
        return messages, {name: value for name, value in fields.items() if name not in refused}
