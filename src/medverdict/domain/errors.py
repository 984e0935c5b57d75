"""Errors whose message is fit to show to a user."""

from pydantic import BaseModel


class ErrorInfo(BaseModel):
    """An error as it appears in a result."""

    code: str
    message: str


class MedVerdictError(Exception):
    """Base of every expected failure. The message names the cause and holds no secret."""

    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code

    @property
    def info(self) -> ErrorInfo:
        return ErrorInfo(code=self.code, message=str(self))


class BadInputError(MedVerdictError, ValueError):
    """The user can mend this: a claim, a file or a setting is wrong."""

    code = "bad_input"


class SourceError(MedVerdictError):
    """A source could not answer, which is not the same as finding nothing."""

    code = "source_unavailable"


class ModelError(MedVerdictError):
    """A model could not be loaded or used."""

    code = "model_unavailable"


class StoreError(MedVerdictError):
    """The run store could not be read or written."""

    code = "store_unavailable"


def describe_error(error: BaseException) -> ErrorInfo:
    """Any exception as result data. An unexpected one shows only its type: its text may hold a key."""
    if isinstance(error, MedVerdictError):
        return error.info
    return ErrorInfo(code="internal_error", message=f"Unexpected {type(error).__name__}; see the log.")
