"""Every kind of request that can become a run."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from medverdict.domain.claims import Decomposition
from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import CheckRequest, Options, as_bad_input, parse_request


class RecheckRequest(CheckRequest):
    """An earlier run's claim, with a reviewer's changes. Only the service builds one."""

    recheck_of: str
    parts: Decomposition


class ArticleOptions(Options):
    question: str | None = None
    """What the text answers."""


class ArticleRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    article: str | None = None
    url: str | None = None
    evidence: list[Document] | None = None
    options: ArticleOptions = ArticleOptions()


RunRequest = CheckRequest | ArticleRequest


def parse_run_request(data: Any) -> RunRequest:
    """What a user sent: exactly one of `claim`, `article` and `url`."""
    named = [
        key for key in ("claim", "article", "url") if isinstance(data, Mapping) and data.get(key) is not None
    ]
    if len(named) > 1:
        raise BadInputError("Give exactly one of `claim`, `article` and `url`.")
    if named in ([], ["claim"]):
        return parse_request(data)
    try:
        return ArticleRequest.model_validate({key: value for key, value in data.items() if value is not None})
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None


def restore_request(data: Mapping[str, Any]) -> RunRequest:
    """A request as the store kept it."""
    return RecheckRequest.model_validate(data) if "recheck_of" in data else parse_run_request(data)


def headline(request: RunRequest) -> str:
    """What the history shows of a run."""
    if isinstance(request, CheckRequest):
        return request.claim
    return request.url or " ".join((request.article or "")[:2000].split())[:200]
