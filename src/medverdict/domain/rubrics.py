"""A user's own way to score claims."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from medverdict.domain.articles import ArticleClaim, ClaimType, Severity
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import Text
from medverdict.domain.results import Certainty, Reason

RubricLabel = Literal["supported", "refuted", "not_enough_information", "unsupported"]
_FIELD_OF_NAME = {
    **dict.fromkeys(get_args(RubricLabel), "label"),
    **dict.fromkeys(get_args(Reason), "reason"),
}


class Category(BaseModel):
    """The claims that meet all of its conditions."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    name: Text = Field(min_length=1, max_length=100)
    weight: float = Field(ge=-1000, le=1000)
    label: RubricLabel | None = None
    """`unsupported` is either of the two other than `supported`."""
    reason: Reason | None = None
    certainty: Certainty | None = None
    severity: Severity | None = None
    type: ClaimType | None = None
    min_confidence: float = Field(0, ge=0, le=1)

    def holds(self, claim: ArticleClaim) -> bool:
        if (verdict := claim.verdict) is None:
            return False
        labels = {verdict.label} if verdict.label == "supported" else {verdict.label, "unsupported"}
        return (
            self.label in (None, *labels)
            and self.reason in (None, verdict.reason)
            and self.certainty in (None, verdict.certainty)
            and self.severity in (None, claim.severity)
            and self.type in (None, claim.type)
            and verdict.confidence >= self.min_confidence
        )


def _from_weights(rubric: Any) -> Any:
    """Reads the short form, such as {"supported": 1, "refuted": -1}."""
    if not isinstance(rubric, Mapping):
        return rubric
    if unknown := [name for name in rubric if name not in _FIELD_OF_NAME]:
        raise BadInputError(
            f"The rubric's {ascii(unknown[0])[:60]} is none of {', '.join(_FIELD_OF_NAME)}. "
            "For names of your own, give a list of categories."
        )
    # The first category that holds counts, so the narrower ones go first.
    names = sorted(rubric, key=lambda name: (_FIELD_OF_NAME[name] == "label", name == "unsupported"))
    return [{"name": name, "weight": rubric[name], _FIELD_OF_NAME[name]: name} for name in names]


Rubric = Annotated[
    list[Category],
    Field(min_length=1, max_length=50),
    BeforeValidator(_from_weights, json_schema_input_type=list[Category] | dict[str, float]),
]
