"""The `medverdict` command. Each command imports what is heavy only when it runs."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer
from rich.text import Text

from medverdict.domain.errors import BadInputError, MedVerdictError
from medverdict.reports.wording import one_line
from medverdict_app.cli import article, batch, check, doctor, evaluate, library, mcp, runs, serve, worker
from medverdict_app.cli.common import BAD_INPUT, COULD_NOT_CHECK, err

_INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check.check)
app.command()(article.article)
app.command()(batch.batch)
app.command()(serve.serve)
app.command()(worker.worker)
app.command()(doctor.doctor)
app.command()(mcp.mcp)
app.command("eval")(evaluate.evaluate)
app.add_typer(runs.app, name="runs")
app.add_typer(library.app, name="library")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"medverdict {version('medverdict')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Check health claims against the biomedical literature. A research aid, not medical advice."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a legacy code page has no "μ"
    try:
        app()
    except MedVerdictError as error:
        message = "\n".join(map(one_line, str(error).splitlines()))
        err.print(Text.assemble(("Error: ", "bold red"), message), soft_wrap=True)
        raise SystemExit(BAD_INPUT if isinstance(error, BadInputError) else COULD_NOT_CHECK) from None
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            # All is saved by now. A normal exit would wait for a thread that downloads or indexes.
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        raise
