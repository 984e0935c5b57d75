"""A result as Markdown. Text from users and sources is escaped, so it stays text."""

import re
from collections.abc import Iterator
from datetime import datetime

from medverdict.domain.articles import AnyResult
from medverdict.reports import wording
from medverdict.reports.blocks import Banner, Block, Facts, Heading, Items, Paragraph, Quotes, Title
from medverdict.reports.outline import outline

_MARKUP = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def render_markdown(result: AnyResult, checked: datetime | None = None) -> str:
    return "\n\n".join(text for block in outline(result, checked) for text in _written(block) if text) + "\n"


def _written(block: Block) -> Iterator[str]:
    match block:
        case Title(text=text):
            yield f"# {_escape(text)}"
        case Banner(headline=headline, details=details):
            yield f"**{_escape(headline)}**{f' ({_escape(details)})' if details else ''}"
        case Heading(level=level, text=text):
            yield f"{'#' * level} {_escape(text)}"
        case Paragraph(text=text, style=style):
            yield f"**{_escape(text)}**" if style == "strong" else _escape(text)
        case Quotes():
            yield f"**{block.stance.capitalize()}.** {_linked(block.source, block.url)}"
            yield "\n>\n".join(f"> {_escape(quote)}" for quote in block.quotes)
            yield from (f"Note: {_escape(note)}" for note in block.notes)
        case Items(items=items, numbered=numbered):
            yield "\n".join(
                f"{f'{number}.' if numbered else '-'} {_linked(item.text, item.url)}"
                for number, item in enumerate(items, 1)
            )
        case Facts(rows=rows):
            yield "\n".join(f"- {_escape(name)}: {_escape(value)}" for name, value in rows)


def _linked(text: str, url: str | None) -> str:
    return f"[{_escape(text)}]({url})" if url else _escape(text)


def _escape(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", wording.one_line(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
