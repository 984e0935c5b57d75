"""Reading what a chat model wrote."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from medverdict.models.chat.errors import RejectedError

Reply = TypeVar("Reply", bound=BaseModel)
Option = TypeVar("Option", bound=str)

_END_OF_THINKING = re.compile(r".*</think(?:ing)?>", re.DOTALL)
_REFUSAL = re.compile(
    r"\b(?:I(?: a|['’])m (?:sorry|afraid|unable|not able)|I (?:can ?not|can['’]t|won['’]t|will not|must"
    r" decline|apologi[sz]e)|as an AI|(?:unable|not able) to (?:help|assist|comply|provide))\b",
    re.IGNORECASE,
)
_QUOTES = " \t\n\"'`*"


class Token(BaseModel):
    token: str
    logprob: float
    top_logprobs: list["Token"] | None = None


class Completion(BaseModel):
    text: str
    cut_off: bool = False
    refused: bool = False
    tokens: list[Token] = []
    # Null where the server does not count.
    input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def answer(self) -> str:
        """What follows the thinking, whose opening tag may be missing. Unfinished thinking is no answer."""
        thinking = _END_OF_THINKING.match(self.text)
        answer = self.text[thinking.end() if thinking else 0 :].strip()
        return "" if answer.startswith("<think") else answer


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def read_object(text: str, schema: type[Reply]) -> Reply:
    """The one object in a reply that fits the schema. It may stand in a fence, or amid prose."""
    found: list[Reply] = []
    problem = "it holds no JSON object"
    for data in _objects(text):
        try:
            reply = schema.model_validate(data)
            reply.model_dump_json()
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc'])) or 'the object'}: {first['msg']}"
        except ValueError:
            problem = "it holds a broken character"
        else:
            found.append(reply)
    if not found:
        raise RejectedError(problem)
    if any(other != found[0] for other in found):
        raise RejectedError("it holds several different answers")
    return found[0]


def _objects(text: str) -> Iterator[Any]:
    decoder, start = json.JSONDecoder(strict=False), text.find("{")
    while start >= 0:
        try:
            data, end = decoder.raw_decode(text, start)
            yield data
        except RecursionError:
            return
        except ValueError:
            end = start + 1
        start = text.find("{", end)


def chances_of(
    tokens: Sequence[Token], written: str, chosen: Option, options: Sequence[Option]
) -> dict[Option, float] | None:
    """The chance of each option, at the token where the reply began the pattern `written`.

    The options start with different letters. What the model would have spent on other words is left out.
    """
    # The last mention is the answer's: the list may begin with thinking.
    mentions = list(re.finditer(written, "".join(token.token for token in tokens), re.IGNORECASE))
    if not mentions:
        return None
    offset = mentions[-1].start()
    for token in tokens:
        if offset < len(token.token):
            break
        offset -= len(token.token)
    chances = dict.fromkeys(options, 0.0) | {chosen: math.exp(min(0.0, token.logprob))}
    for rival in token.top_logprobs or []:
        start = rival.token.removeprefix(token.token[:offset]).strip(_QUOTES).lower()
        for option in options:
            if start and rival.token != token.token and option.startswith(start):
                chances[option] += math.exp(min(0.0, rival.logprob))
    total = max(1.0, sum(chances.values()))
    return {option: chance / total for option, chance in chances.items()}
