"""One call of a LangChain chat model, and what its failures mean."""

import asyncio
import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from medverdict.models.chat.errors import ChatError, PromptTooLongError, UnreachableError
from medverdict.models.chat.prompts import Message
from medverdict.models.chat.replies import Completion, Token

_TOO_LONG = re.compile(
    r"context[ _-]?(?:length|size|window|limit)|(?:prompt|input|request) (?:is )?too (?:long|large)"
    r"|max(?:imum)?[ _](?:context|model[ _]len)|too many tokens|exceeds? .{0,40}(?:context|tokens)",
    re.IGNORECASE,
)
_REFUSALS = {
    401: "the key is missing or was refused",
    402: "the account has no credit",
    403: "access was refused",
    404: "there is no such model or address. Check `model`, and that `base_url` ends as it should, in /v1",
}
_MOST_SHOWN = 200


class BadRequestError(ChatError):
    """The server would not take the request as it was. `complaint` is what it said."""

    complaint = ""


async def invoke(model: Any, messages: Sequence[Message], seconds: float, /, **options: Any) -> Completion:
    # A client's own time-out would let a trickle run for ever.
    async with asyncio.timeout(seconds):
        reply = await model.ainvoke(list(messages), **options)
    about, counted = reply.response_metadata, reply.usage_metadata or {}
    ended = str(about.get("finish_reason") or about.get("done_reason") or about.get("stop_reason")).lower()
    return Completion(
        text=str(reply.text).encode(errors="replace").decode(),
        cut_off=ended in ("length", "max_tokens"),
        refused=ended in ("content_filter", "refusal") or bool(reply.additional_kwargs.get("refusal")),
        tokens=_tokens(about.get("logprobs")),
        input_tokens=counted.get("input_tokens"),
        output_tokens=counted.get("output_tokens"),
    )


def _tokens(logprobs: Any) -> list[Token]:
    listed = logprobs.get("content") if isinstance(logprobs, Mapping) else logprobs
    with contextlib.suppress(ValueError, TypeError):
        return [Token.model_validate(token) for token in listed or ()]
    return []


def explain_failure(error: Exception, name: str, key: str | None = None) -> ChatError:
    """In words that hold no address and no key."""
    status, kind = getattr(error, "status_code", None), type(error).__name__
    opening = f"The chat model {name} is unavailable:"
    if "Timeout" in kind:
        return UnreachableError(f"{opening} no answer in time. `llm.timeout` sets how long to wait.")
    if "Connect" in kind:
        return UnreachableError(f"{opening} could not connect. Check `base_url`, and that the server runs.")
    if status in _REFUSALS:
        return UnreachableError(f"{opening} HTTP {status} ({_REFUSALS[status]}).")
    if status != 429 and (status == 413 or _TOO_LONG.search(str(error))):
        return PromptTooLongError(f"A prompt is too long for the chat model {name}.")
    if status is None:
        return ChatError(f"{opening} its reply could not be read ({kind}).")
    if status not in (400, 422, 500, 501):
        return ChatError(f"{opening} HTTP {status}{' (too many requests)' if status == 429 else ''}.")
    complaint = _complaint(getattr(error, "body", None))
    complaint = " ".join((complaint.replace(key, "***") if key else complaint).split())
    shown = "".join(filter(str.isprintable, complaint[:_MOST_SHOWN])) if status < 500 else ""
    refusal = BadRequestError(f"{opening} HTTP {status}{f' ({shown})' if shown else ''}.")
    refusal.complaint = complaint
    # llama.cpp and others call a field that they lack an error of their own.
    is_about_request = status < 500 or re.search(r"schema|grammar|response_format|logprobs", complaint)
    return refusal if is_about_request else ChatError(str(refusal))


def _complaint(body: Any) -> str:
    for field in ("error", "detail", "message"):
        if isinstance(body, Mapping) and body.get(field):
            body = body[field]
    if isinstance(body, list):
        # A validation error repeats the whole request under "input".
        return "; ".join(f"{item.get('loc')} {item.get('msg')}" for item in body if isinstance(item, Mapping))
    return body if isinstance(body, str) and not body.startswith("<") else ""
