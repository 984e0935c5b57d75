"""Options and consoles that the commands share."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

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
