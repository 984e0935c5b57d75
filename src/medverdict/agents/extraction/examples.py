"""A user's few-shot examples for the chat model's extraction."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import as_bad_input
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import read_rows


class Example(BaseModel):
    """A passage, and the claims that should be drawn from it. With none, it shows what to skip."""

    text: str = Field(min_length=1, validation_alias=AliasChoices("text", "response", "sentence"))
    claims: list[str]
    question: str | None = None


def read_examples(path: Path) -> list[Example]:
    examples = []
    for row in read_rows(path, ("text", "claims")):
        if isinstance(row, BadRecord):
            raise BadInputError(f"{path}, {row.place}: {row.message}")
        examples += parse_examples([row.fields], f"{path}, {row.place}")
    if not examples:
        raise BadInputError(f"{path} holds no examples.")
    return examples


def parse_examples(given: Iterable[Mapping[str, Any]], origin: str) -> list[Example]:
    try:
        return [Example.model_validate(example) for example in given]
    except ValidationError as error:
        raise BadInputError(f"{origin}: {as_bad_input(error.errors())}") from None
