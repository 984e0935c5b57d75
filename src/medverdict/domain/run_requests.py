"""Every kind of request that can become a run."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from medverdict.domain.articles import ArticleClass, ClaimType
from medverdict.domain.claims import Decomposition
from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import CheckRequest, Options, Text, as_bad_input, parse_request
from medverdict.domain.results import Result
from medverdict.domain.rubrics import Rubric

MAX_ARTICLE_CHARACTERS = 200_000
MAX_QUESTION_CHARACTERS = 20_000
_MAX_URL_CHARACTERS = 4000

Question = Annotated[Text, Field(max_length=MAX_QUESTION_CHARACTERS)]
# Runs claim number N of an article as a child run. A claim that fails is a result, not an exception.
CheckChild = Callable[[int, CheckRequest], Awaitable[Result]]


class PartedRequest(CheckRequest):
    """A claim whose parts are settled, so it is not decomposed. A user cannot send one."""

    parts: Decomposition
    records: bool = False
    """Also read each paper's bibliographic record, for a claim about who published what."""


class RecheckRequest(PartedRequest):
    """An earlier run's claim, with a reviewer's changes. Only the service builds one."""

    recheck_of: str


class ArticleOptions(Options):
    question: Question | None = None
    """What the text answers. Claims that have nothing to do with it are left out."""
    context: Question | None = None
    """What came before the text, such as earlier turns. It helps to read the text, and is not checked."""
    article_class: ArticleClass | None = None
    """Without it, the class is read from the text."""
    domain: Literal["health", "general"] = "health"
    """With `general`, claims on other topics are checked too."""
    types: Annotated[list[ClaimType], Field(min_length=1)] | None = None
    """Check only claims of these types."""
    max_claims: int | None = Field(None, ge=1)
    """Most claims to check. It cannot pass the setting `articles.max_claims`."""
    k: float | None = Field(None, gt=0, le=1_000_000)
    """How many supported claims make a full answer, for recall and F1@K."""
    labels: Literal[2, 3] = 3
    """With 2, Refuted and Not Enough Information are both scored as unsupported."""
    rubric: Rubric | None = None
    """Categories and their weights. The score is then the claims' mean weight."""
    fail_under: float | None = Field(None, ge=0, le=1)
    """The gate fails if the score is lower."""
    fail_on: Literal["refuted", "unsupported"] | None = None
    """The gate fails if any claim is refuted, or if any is not supported."""

    @property
    def gated(self) -> bool:
        return self.fail_under is not None or self.fail_on is not None

    def of_claims(self) -> Options:
        """The options that each of the article's claims is checked with."""
        return Options.model_validate(self.model_dump(include=set(Options.model_fields)))


class ArticleRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    article: Text | None = Field(None, json_schema_extra={"maxLength": MAX_ARTICLE_CHARACTERS})
    """An article or an answer, as plain text, Markdown or HTML."""
    url: Text | None = None
    """The http or https address of a page or a PDF."""
    question: Question | None = Field(None, exclude=True)
    """The same as `options.question`."""
    evidence: list[Document] | None = None
    """Where given, it alone is used: the text is checked against its own sources."""
    options: ArticleOptions = ArticleOptions()

    @field_validator("article", mode="before")
    @classmethod
    def _check_article(cls, article: Any) -> Any:
        if isinstance(article, str):
            require_article(article)
        return article

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        return url if url is None else require_web_address(url.strip())

    @field_validator("evidence", mode="before", json_schema_input_type=str | list[str | Document] | None)
    @classmethod
    def _read_evidence(cls, evidence: Any) -> list[Document] | None:
        return parse_request({"claim": "Read as a claim's evidence is.", "evidence": evidence}).evidence

    @field_validator("options", mode="before")
    @classmethod
    def _widen_options(cls, options: Any) -> Any:
        return options.model_dump() if type(options) is Options else options

    @model_validator(mode="after")
    def _settle(self) -> Self:
        if (self.article is None) == (self.url is None):
            raise BadInputError("Give exactly one of `claim`, `article` and `url`.")
        if self.question is not None:
            if self.options.question not in (None, self.question):
                raise BadInputError("`question` and `options.question` differ. Give only one.")
            self.options = self.options.model_copy(update={"question": self.question})
            self.question = None
        return self


class LocalUrlRequest(ArticleRequest):
    """A URL that was typed at this machine's command line, so it may be private. A user cannot send one."""

    allow_private: Literal[True] = True


RunRequest = CheckRequest | ArticleRequest


def require_article(text: str) -> None:
    if len(text) > MAX_ARTICLE_CHARACTERS:
        raise BadInputError(
            f"The article is too long: {len(text):,} characters. The limit is {MAX_ARTICLE_CHARACTERS:,}. "
            "Check it in parts.",
            code="article_too_long",
        )
    if not text.removeprefix("\ufeff").strip():
        raise BadInputError("The article is empty.")
    if "\x00" in text:
        raise BadInputError("The article holds a NUL character. Is it binary data, or UTF-16 read as UTF-8?")


def require_web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        is_whole = False
    if not is_whole or parts.scheme not in ("http", "https") or len(url) > _MAX_URL_CHARACTERS:
        raise BadInputError("The URL must be a whole http:// or https:// address.", code="bad_url")
    # It would be stored with the run, and shown in its history.
    if "@" in parts.netloc:
        message = "The URL holds a user name or a password. Save the page, and check the file."
        raise BadInputError(message, code="bad_url")
    return url


def parse_run_request(data: Any) -> RunRequest:
    """What a user sent: exactly one of `claim`, `article` and `url`."""
    named = [
        key for key in ("claim", "article", "url") if isinstance(data, Mapping) and data.get(key) is not None
    ]
    if len(named) > 1:
        raise BadInputError("Give exactly one of `claim`, `article` and `url`.")
    return parse_request(data) if named in ([], ["claim"]) else parse_article_request(data)


def parse_article_request(data: Mapping[str, Any]) -> ArticleRequest:
    """A null field counts as absent."""
    try:
        return ArticleRequest.model_validate({key: value for key, value in data.items() if value is not None})
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None


def restore_request(data: Mapping[str, Any]) -> RunRequest:
    """A request as the store kept it."""
    if "parts" in data:
        return (RecheckRequest if "recheck_of" in data else PartedRequest).model_validate(data)
    return LocalUrlRequest.model_validate(data) if "allow_private" in data else parse_run_request(data)


def headline(request: RunRequest) -> str:
    """What the history shows of a run."""
    if isinstance(request, CheckRequest):
        return request.claim
    opening = re.sub(
        r"^#+ +(.+)\s+(?=\S)", r"\1 · ", (request.article or "").lstrip()[:2000], flags=re.MULTILINE
    )
    return request.url or " ".join(opening.split())[:200]
