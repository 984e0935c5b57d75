"""A result as a document."""

from collections.abc import Callable
from typing import NamedTuple

from medverdict.domain.errors import BadInputError
from medverdict.domain.results import Result
from medverdict.reports.markdown import render_markdown


class ReportFormat(NamedTuple):
    media_type: str
    suffix: str
    render: Callable[[Result], str]


FORMATS = {
    "markdown": ReportFormat("text/markdown; charset=utf-8", "md", render_markdown),
    "json": ReportFormat("application/json", "json", lambda result: result.model_dump_json(indent=2) + "\n"),
}


def report_format(name: str) -> ReportFormat:
    if name.lower() not in FORMATS:
        message = f"There is no report format {name[:40]!r}. Choose {' or '.join(FORMATS)}."
        raise BadInputError(message, code="unknown_format")
    return FORMATS[name.lower()]
