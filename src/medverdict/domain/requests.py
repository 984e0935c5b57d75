"""What a user asks for."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError

MAX_CLAIM_CHARACTERS = 2000
ONLY_CLAIMS = "Only claims are checked, not articles or URLs. Send one statement as `claim`."

_SURROGATE = re.compile("[\ud800-\udfff]")
_ID_KEYS = ("id", "doc_id", "_id")


def _whole_characters(text: str) -> str:
    if found := _SURROGATE.search(text):
        raise BadInputError(
            f"The text holds a broken character (the lone surrogate U+{ord(found[0]):04X}). Send it as UTF-8."
        )
    return text


Text = Annotated[str, AfterValidator(_whole_characters)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    sources: Annotated[list[Text], Field(min_length=1)] | None = None
    """Search only these sources, by name."""
    published_before: date | None = None
    """Exclusive. Of a document that gives only its year, the whole year must lie inside."""
    published_after: date | None = None
    """Exclusive, likewise."""
    exclude_documents: list[Text] = []
    """Ids of documents to leave out."""
    stop_after: Literal["decomposition", "retrieval"] | None = None
    """End the run after this stage, with no verdict."""
    explain: bool = False
    """Also find the words that decided each verdict."""
    no_cache: bool = False
    """Ask the sources and the chat model afresh."""

    @field_validator("published_before", "published_after", mode="before")
    @classmethod
    def _refuse_timestamps(cls, value: Any) -> Any:
        if isinstance(value, int | float) or (isinstance(value, str) and value.isdigit()):
            raise ValueError("write a date as YYYY-MM-DD")
        return value

    @model_validator(mode="after")
    def _window_is_open(self) -> Self:
        before, after = self.published_before, self.published_after
        if before and after and (before - after).days < 2:
            raise BadInputError(f"No day lies after {after} and before {before}.")
        return self


class CheckRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    claim: str = Field(
        examples=["Smoking causes lung cancer."], json_schema_extra={"maxLength": MAX_CLAIM_CHARACTERS}
    )
    """A statement or a yes/no question: in English, unless a chat model is set."""
    evidence: list[Document] | None = None
    """Where given, it alone is used. A document without an id is named by its place: d1, d2..."""
    options: Options = Options()

    @model_validator(mode="before")
    @classmethod
    def _only_claims(cls, data: Any) -> Any:
        """A null field counts as absent."""
        if not isinstance(data, Mapping):
            raise BadInputError('A request is an object, such as {"claim": "..."}.')
        data = {key: value for key, value in data.items() if value is not None}
        if "article" in data or "url" in data:
            raise BadInputError(ONLY_CLAIMS, code="only_claims")
        return data

    @field_validator("claim")
    @classmethod
    def _check_claim(cls, claim: str) -> str:
        # macOS often writes "é" as two characters, which would match no paper's one.
        claim = unicodedata.normalize("NFC", _whole_characters(claim)).removeprefix("\ufeff").strip()
        if not claim:
            raise BadInputError("The claim is empty.")
        if len(claim) > MAX_CLAIM_CHARACTERS:
            raise BadInputError(
                f"The claim is too long: {len(claim):,} characters. The limit is {MAX_CLAIM_CHARACTERS:,}."
            )
        if "\x00" in claim:
            raise BadInputError(
                "The claim holds a NUL character. Is it binary data, or UTF-16 read as UTF-8?"
            )
        if not any(character.isalpha() for character in claim):
            raise BadInputError("The claim has no words, only punctuation, digits or symbols.")
        return claim

    @field_validator("evidence", mode="before", json_schema_input_type=str | list[str | Document] | None)
    @classmethod
    def _read_evidence(cls, evidence: Any) -> list[Document]:
        items: list[Any]
        if isinstance(evidence, str):
            items = [evidence] if evidence.strip() else []
        elif isinstance(evidence, Mapping | Document):
            items = [evidence] if evidence else []
        elif isinstance(evidence, list | tuple):
            items = list(evidence)
        else:
            raise BadInputError("Evidence must be a string, or a list of strings and documents.")
        if not items:
            raise BadInputError("The evidence is empty. Give some text, or leave it out to search.")
        return _with_distinct_ids([_read_document(item, place) for place, item in enumerate(items, 1)])


def parse_request(data: Any) -> CheckRequest:
    """Raises `BadInputError`, with a short message, where the model would raise pydantic's long one."""
    try:
        return CheckRequest.model_validate(data)
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None


def as_bad_input(problems: Iterable[Mapping[str, Any]]) -> BadInputError:
    """Pydantic's list of errors as one error. It names the first few fields, and repeats no value."""
    messages, code = [], None
    for problem in list(problems)[:3]:
        cause = problem.get("ctx", {}).get("error")
        field = ".".join(map(str, problem["loc"]))[:100].encode("utf-8", "replace").decode()
        if isinstance(cause, BadInputError):
            messages.append(str(cause))
            code = code or cause.code
        elif problem["type"] == "missing":
            messages.append(f"The field `{field}` is missing.")
        elif problem["type"] == "extra_forbidden":
            messages.append(f"Unknown field `{field}`.")
        else:
            reason = problem["msg"].removeprefix("Value error, ")
            messages.append(f"`{field}`: {reason}." if field else f"{reason}.")
    return BadInputError(" ".join(messages), code=code)


def _read_document(item: Any, place: int) -> Document:
    """Its id is "" where none was given."""
    if isinstance(item, str):
        item = {"text": item}
    if isinstance(item, Mapping):
        given_id = next((item[key] for key in _ID_KEYS if item.get(key) not in (None, "")), "")
        item = {**item, "id": given_id}
    elif not isinstance(item, Document):
        raise BadInputError(f"Evidence item {place} is neither a string nor a document.")
    try:
        document = Document.model_validate(item)
        document.model_dump_json()
    except ValidationError as error:
        raise BadInputError(f"Evidence item {place}: {as_bad_input(error.errors())}") from None
    except ValueError:
        message = f"Evidence item {place} holds a broken character (a lone surrogate). Send it as UTF-8."
        raise BadInputError(message) from None
    texts = [document.text, document.title or "", *(section.text for section in document.sections)]
    if not any(text.strip() for text in texts):
        raise BadInputError(f"Evidence item {place} is empty.")
    return document


def _with_distinct_ids(documents: list[Document]) -> list[Document]:
    """An exact repeat is dropped. Two texts under one id are refused: a quote must name its source."""
    given_ids = {document.id for document in documents}
    by_id: dict[str, Document] = {}
    unnamed: set[str] = set()
    for place, document in enumerate(documents, 1):
        if not document.id:
            if (content := document.model_dump_json()) in unnamed:
                continue
            unnamed.add(content)
            name = f"d{place}"
            while name in given_ids:
                name += "'"
            document = document.model_copy(update={"id": name})
        if by_id.setdefault(document.id, document) != document:
            raise BadInputError(
                f"Two different documents in the evidence have the id {document.id[:80]!r}. "
                "Give each its own id, or join their texts."
            )
    return list(by_id.values())
