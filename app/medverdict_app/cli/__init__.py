"""The `medverdict` command. Each command imports what is heavy only when it runs."""

import importlib.util

import typer

from medverdict.domain.errors import BadInputError, MedVerdictError
from medverdict_app.cli.common import err

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _root() -> None:
    """Check health claims against the biomedical literature."""


if importlib.util.find_spec("medverdict_app.cli.library"):
    app.add_typer(importlib.import_module("medverdict_app.cli.library").app, name="library")
if importlib.util.find_spec("medverdict_app.cli.evaluate"):
    app.command("eval")(importlib.import_module("medverdict_app.cli.evaluate").evaluate)


def main() -> None:
    try:
        app()
    except MedVerdictError as error:
        err.print(f"Error: {error}", soft_wrap=True)
        raise SystemExit(2 if isinstance(error, BadInputError) else 3) from None
