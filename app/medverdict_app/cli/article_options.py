"""The options that `article` and `batch` share."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import Options, as_bad_input
from medverdict.domain.run_requests import ArticleOptions
from medverdict.formats.files import read_text

GATE_FAILED = 1


class Domain(StrEnum):
    health = "health"
    general = "general"


class FailOn(StrEnum):
    refuted = "refuted"
    unsupported = "unsupported"


def _option(name: str, panel: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel, **more)


_CLAIMS, _SCORES = "Claims of an article or answer", "Scores and the gate"
DomainOption = Annotated[Domain, _option("--domain", _CLAIMS, "With general, check claims on any topic.")]
TypeOption = Annotated[
    list[str] | None,
    _option(
        "--type",
        _CLAIMS,
        "Check only this type: factual, statistical, attribution, institutional, temporal, comparative, "
        "monetary or technical. Repeatable.",
        metavar="TYPE",
    ),
]
MaxClaimsOption = Annotated[
    int | None, _option("--max-claims", _CLAIMS, "Most claims to check. The rest are listed.", min=1)
]
ExamplesOption = Annotated[
    Path | None, _option("--examples", _CLAIMS, "Few-shot examples for a chat model.", metavar="FILE")
]
KOption = Annotated[
    float | None, _option("--k", _SCORES, "Supported claims in a full answer, for recall and F1@K.")
]
LabelsOption = Annotated[
    int, _option("--labels", _SCORES, "Score by 2 labels (supported or not) or by 3.", min=2, max=3)
]
RubricOption = Annotated[
    Path | None, _option("--rubric", _SCORES, "A JSON file of categories and weights.", metavar="FILE")
]
FailUnderOption = Annotated[
    float | None,
    _option("--fail-under", _SCORES, "Exit 1 if the score is under this, from 0 to 1.", metavar="X"),
]
FailOnOption = Annotated[FailOn | None, _option("--fail-on", _SCORES, "Exit 1 if any claim is this.")]
NoCacheOption = Annotated[
    bool,
    typer.Option("--no-cache", help="Reuse no earlier result, and no reply of a source or a chat model."),
]


def read_article_options(shared: Options, rubric: Path | None, **fields: Any) -> ArticleOptions:
    given = {name: value for name, value in fields.items() if value not in (None, [])}
    if rubric:
        try:
            given["rubric"] = json.loads(read_text(rubric))
        except json.JSONDecodeError as error:
            raise BadInputError(f"{rubric}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    try:
        return ArticleOptions.model_validate(shared.model_dump() | given)
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None


def article_settings(max_claims: int | None, examples: Path | None) -> dict[str, Any]:
    """As keyword arguments of `open_checker`. The flag may raise the limit, which a request cannot."""
    articles: dict[str, Any] = {"max_claims": max_claims} if max_claims else {}
    if examples:
        articles["extraction"] = {"examples": examples}
    return {"articles": articles} if articles else {}
