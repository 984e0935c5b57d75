"""Asks a chat model for structured output: validated, retried, counted and cached."""

import asyncio
import contextlib
import hashlib
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from medverdict.domain.usage import Usage
from medverdict.models.chat.errors import (
    PromptTooLongError,
    RejectedError,
    UnreachableError,
    UnusableReplyError,
)
from medverdict.models.chat.ledger import current_account
from medverdict.models.chat.prompts import (
    Message,
    Prompt,
    estimate_tokens,
    prompt_tokens,
    schema_of,
    without_control_tokens,
)
from medverdict.models.chat.replies import Completion, Reply, read_object
from medverdict.net.cache import ReplyCache

T = TypeVar("T")
Item = TypeVar("Item")

_LEAST_REPLY_TOKENS = 48
_THINKING_TOKENS = 4096
_REPEATED_CHARACTERS = 600


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    schema_name: str
    schema: Mapping[str, Any]
    max_tokens: int
    logprobs: bool


class Backend(Protocol):
    @property
    def name(self) -> str:
        """The provider and the model, for a result's provenance."""

    async def identity(self) -> str | None:
        """All that decides a reply, but for the request. None where that is unknown: nothing is cached."""

    async def complete(self, request: Request) -> Completion:
        """Raises `ChatError`."""

    async def aclose(self) -> None: ...


@dataclass(frozen=True)
class Chat:
    """Every method raises `ChatError` where it has no usable answer."""

    backend: Backend
    context_tokens: int
    retries: int
    cache: ReplyCache | None = None
    # Of a million tokens.
    input_price: float | None = None
    output_price: float | None = None

    @property
    def name(self) -> str:
        return self.backend.name

    def priced(self, calls: int, read: int, written: int) -> Usage:
        known = self.input_price is not None or self.output_price is not None
        cost = (read * (self.input_price or 0) + written * (self.output_price or 0)) / 1e6 if known else None
        return Usage(calls=calls, input_tokens=read, output_tokens=written, cost=cost)

    async def ask(self, prompt: Prompt, schema: type[Reply], *, max_tokens: int = 512) -> Reply:
        async def keep(reply: Reply) -> Reply:
            return reply

        return await self.ask_checked(prompt, schema, keep, max_tokens=max_tokens)

    async def ask_checked(
        self,
        prompt: Prompt,
        schema: type[Reply],
        accept: Callable[[Reply], Awaitable[T]],
        *,
        max_tokens: int = 512,
    ) -> T:
        """What `accept` makes of the reply. If it raises `RejectedError`, the model is asked again."""
        request = Request((), schema.__name__, schema_of(schema), max_tokens, logprobs=False)
        return await self.converse(prompt, request, lambda said: accept(read_object(said.answer, schema)))

    async def converse(
        self, prompt: Prompt, request: Request, read: Callable[[Completion], Awaitable[T]]
    ) -> T:
        """What `read` makes of the reply. The examples are left out where they do not fit."""
        whole = prompt.messages(request.schema)
        if prompt.examples and prompt_tokens(whole) + request.max_tokens <= self.context_tokens:
            with contextlib.suppress(PromptTooLongError):
                return await self._converse(whole, request, read)
        return await self._converse(replace(prompt, examples=()).messages(request.schema), request, read)

    async def _converse(
        self, opening: Sequence[Message], request: Request, read: Callable[[Completion], Awaitable[T]]
    ) -> T:
        request = replace(request, messages=opening)
        key = await self._key(request)
        if kept := await self._recall(key):
            with contextlib.suppress(RejectedError):
                value = await read(kept)
                current_account().charge(Usage(cached_calls=1))
                return value
        for _ in range(self.retries + 1):
            said = await self._complete(request)
            if said.refused:
                raise UnusableReplyError(f"The chat model {self.name} refused to answer.")
            if said.cut_off or not said.answer:
                problem = "it was cut off" if said.cut_off else "it was empty"
                more = 2 * request.max_tokens if said.answer else request.max_tokens + _THINKING_TOKENS
                request = replace(request, max_tokens=more)
                continue
            try:
                value = await read(said)
            except RejectedError as error:
                problem = str(error)
                request = replace(request, messages=self._corrected(opening, said, problem, request))
                continue
            # A server that is then told to give log-probabilities must be asked again.
            if self.cache and key and (said.tokens or not request.logprobs):
                await asyncio.to_thread(self.cache.put, key, said.model_dump_json().encode())
            return value
        raise UnusableReplyError(f"The chat model {self.name} gave no usable reply: {problem}.")

    async def in_pieces(
        self,
        items: Sequence[Item],
        ask: Callable[[Sequence[Item]], Awaitable[T]],
        text: Callable[[Item], str],
        *,
        most_tokens: int = 1500,
    ) -> list[T]:
        """`ask` on runs of the items, in order. A run that is too long for the server is halved."""
        budget = min(most_tokens, self.context_tokens // 3)
        runs: list[list[Item]] = []
        used = 0
        for item in items:
            size = estimate_tokens(text(item))
            if not runs or used + size > budget:
                runs.append([])
                used = 0
            runs[-1].append(item)
            used += size

        async def halving(run: Sequence[Item]) -> list[T]:
            try:
                return [await ask(run)]
            except PromptTooLongError:
                if len(run) == 1:
                    raise
            return [*await halving(run[: len(run) // 2]), *await halving(run[len(run) // 2 :])]

        return [answer for answers in await together([halving(run) for run in runs]) for answer in answers]

    def _corrected(
        self, opening: Sequence[Message], said: Completion, problem: str, request: Request
    ) -> Sequence[Message]:
        messages: list[Message] = [
            *opening,
            ("assistant", without_control_tokens(said.answer[:_REPEATED_CHARACTERS])),
            ("user", f"That reply can't be used: {problem}. Reply again, with the JSON object alone."),
        ]
        return messages if prompt_tokens(messages) + request.max_tokens <= self.context_tokens else opening

    async def _complete(self, request: Request) -> Completion:
        account, size = current_account(), prompt_tokens(request.messages)
        # Ollama would cut a longer prompt, and say nothing.
        room = self.context_tokens - size
        if room < min(request.max_tokens, _LEAST_REPLY_TOKENS):
            raise PromptTooLongError(
                f"A prompt of about {size} tokens does not fit the chat model {self.name}, whose "
                f"`context_tokens` is {self.context_tokens}."
            )
        if why := account.ledger.unreachable.get(self.name):
            raise UnreachableError(why)
        try:
            said = await self.backend.complete(replace(request, max_tokens=min(request.max_tokens, room)))
        except UnreachableError as error:
            account.ledger.unreachable[self.name] = str(error)
            raise
        read = size if said.input_tokens is None else said.input_tokens
        written = estimate_tokens(said.text) if said.output_tokens is None else said.output_tokens
        account.charge(self.priced(1, read, written))
        return said

    async def _key(self, request: Request) -> str | None:
        if not self.cache or not (identity := await self.backend.identity()):
            return None
        asked = json.dumps([identity, request.messages, request.schema, request.logprobs])
        return hashlib.sha256(asked.encode()).hexdigest()

    async def _recall(self, key: str | None) -> Completion | None:
        if self.cache and key and not current_account().ledger.no_cache:
            kept = await asyncio.to_thread(self.cache.get, key)
            with contextlib.suppress(ValueError):
                return Completion.model_validate_json(kept or b"")
        return None


async def together(calls: Sequence[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure stops the others, which would go on spending tokens."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
