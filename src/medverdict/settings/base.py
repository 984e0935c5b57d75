"""What all groups of settings share."""

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """A group of settings. An unknown key is an error; each field's docstring describes it."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
