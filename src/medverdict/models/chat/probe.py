"""One small question, to learn whether a chat model works."""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from medverdict.models.chat.client import Chat, Request
from medverdict.models.chat.prompts import Prompt, schema_of
from medverdict.models.chat.replies import Completion, read_object


class Probe(BaseModel):
    answer: Literal["yes", "no"]


async def probe(chat: Chat) -> bool:
    """Whether it gives log-probabilities. Raises `ChatError` if it gives no usable reply."""

    async def read(said: Completion) -> bool:
        read_object(said.answer, Probe)
        return bool(said.tokens)

    request = Request((), Probe.__name__, schema_of(Probe), max_tokens=32, logprobs=True)
    prompt = Prompt("Is the text in English?", {"text": "Aspirin relieves pain."})
    return await replace(chat, cache=None).converse(prompt, request, read)
