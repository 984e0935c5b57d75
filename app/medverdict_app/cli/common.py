"""Options and consoles that the commands share."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError
from rich.console import Console

from medverdict.domain.requests import Options, as_bad_input

if TYPE_CHECKING:
    from medverdict import Checker
    from medverdict.settings import Settings

BAD_INPUT = 2
COULD_NOT_CHECK = 3

# Users' text is never markup: style it with rich.text.Text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

LibraryOption = Annotated[
    Path | None,
    typer.Option("--library", help="An index folder, or a file that is indexed on first use and cached."),
]
# Pass it on as `offline=offline or None`, so that leaving the flag out does not beat the environment.
OfflineOption = Annotated[
    bool, typer.Option("--offline", help="Use no remote source and no tracing. Models may still download.")
]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="A JSON file of settings. Default: ./config.json, if present.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
SourceOption = Annotated[
    list[str] | None, typer.Option("--source", metavar="NAME", help="Search only this source. Repeatable.")
]
BeforeOption = Annotated[
    str | None, typer.Option("--published-before", metavar="YYYY-MM-DD", help="Use only earlier papers.")
]
AfterOption = Annotated[
    str | None, typer.Option("--published-after", metavar="YYYY-MM-DD", help="Use only later papers.")
]


def open_checker(
    config: Path | None, library: Path | None = None, offline: bool = False, stays: bool = False, **flags: Any
) -> "Checker":
    """`stays` is for a service or a worker."""
    from medverdict import Checker
    from medverdict_app.logs import start_logging

    checker = Checker(config=config, library=library, offline=offline or None, **flags)
    start_logging(checker.settings, timed=stays)
    return checker


def announce(settings: "Settings", message: str) -> None:
    """Shown at any log level. Where the log is JSON on standard error, it is one more such line."""
    if settings.log_format == "json" and settings.log_file is None:
        logger = logging.getLogger(__name__)
        logger.handle(logger.makeRecord(logger.name, logging.INFO, "", 0, message, (), None))
    else:
        err.print(message, soft_wrap=True)


def read_options(sources: list[str] | None, before: str | None, after: str | None, **more: Any) -> Options:
    fields = {"sources": sources or None, "published_before": before, "published_after": after, **more}
    try:
        return Options.model_validate(fields)
    except ValidationError as error:
        raise as_bad_input(error.errors()) from None


def write_utf8(text: str) -> None:
    """For output that programs read, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
