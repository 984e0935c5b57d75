"""A result as a PDF."""

from datetime import datetime

from medverdict.domain.articles import AnyResult
from medverdict.reports import wording
from medverdict.reports.blocks import Paragraph, Title
from medverdict.reports.outline import outline
from medverdict.reports.pdf.layout import Layout
from medverdict.reports.pdf.pages import new_document, write_pages

_STAND_INS = (
    "A character that this document cannot draw is written as its Unicode number, such as [U+4E2D]. "
    "The Markdown and JSON reports hold the characters themselves."
)


def render_pdf(result: AnyResult, checked: datetime | None = None) -> bytes:
    pdf = new_document()
    layout = Layout(pdf, wording.moment(checked) if checked else "")
    for block in outline(result, checked):
        layout.add(block)
        if isinstance(block, Title):
            pdf.set_title(f"{block.kind}: {wording.one_line(block.text)[:200]}")
    if layout.fonts.used_stand_ins:
        layout.add(Paragraph(_STAND_INS, "aside"))
    pdf.set_creator(f"MedVerdict {result.provenance.version}".strip())
    write_pages(pdf, layout.rows, [wording.DISCLAIMER, f"MedVerdict run {result.id}"])
    return bytes(pdf.output())
