"""A result as a document."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from medverdict.domain.articles import AnyResult
from medverdict.domain.errors import BadInputError
from medverdict.reports.claimreview import render_claimreview
from medverdict.reports.markdown import render_markdown
from medverdict.reports.ris import render_ris


class ReportFormat(NamedTuple):
    media_type: str
    suffix: str
    render: Callable[[AnyResult, datetime | None], str | bytes]

    def file(self, result: AnyResult, checked: datetime | None = None) -> bytes:
        """`checked` is when the run was submitted, which its result does not hold."""
        content = self.render(result, checked)
        return content.encode() if isinstance(content, str) else content


def render_json(result: AnyResult, _: datetime | None = None) -> str:
    return result.model_dump_json(indent=2) + "\n"


def _render_pdf(result: AnyResult, checked: datetime | None) -> bytes:
    from medverdict.reports.pdf import render_pdf  # slow to import

    return render_pdf(result, checked)


FORMATS = {
    "pdf": ReportFormat("application/pdf", "pdf", _render_pdf),
    "markdown": ReportFormat("text/markdown; charset=utf-8", "md", render_markdown),
    "json": ReportFormat("application/json", "json", render_json),
    "claimreview": ReportFormat("application/ld+json", "jsonld", render_claimreview),
    "ris": ReportFormat("application/x-research-info-systems", "ris", lambda result, _: render_ris(result)),
}


def report_format(name: str) -> ReportFormat:
    if name.lower() not in FORMATS:
        message = f"There is no report format {name[:40]!r}. Choose from {', '.join(FORMATS)}."
        raise BadInputError(message, code="unknown_format")
    return FORMATS[name.lower()]
