"""`medverdict serve`."""

import ipaddress
from typing import Annotated

import typer

from medverdict.runs.loop import wait_for
from medverdict_app.cli import common
from medverdict_app.cli.common import err


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="The port; 0 picks a free one. Default: 8000.")] = None,
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
) -> None:
    """Start the HTTP service."""
    from medverdict_app.api.server import Server, listen

    flags = {name: value for name, value in (("host", host), ("port", port)) if value is not None}
    with common.open_checker(config, library, offline, server=flags) as checker:
        settings = checker.settings
        with listen(settings.server.host, settings.server.port) as listener:
            if settings.library:
                with err.status("Opening the library. A new file is indexed first."):
                    wait_for(checker.pipeline.require_sources(None))
            address, bound_port = listener.getsockname()[:2]
            shown = f"[{address}]" if ":" in address else address
            err.print(
                f"Listening on http://{shown}:{bound_port} (the API is described at /docs)", soft_wrap=True
            )
            err.print(f"Runs are stored in {checker.runs.store_description}", soft_wrap=True)
            if not ipaddress.ip_address(address).is_loopback:
                err.print("Whoever can reach this address can start, read and erase runs.", style="yellow")
            Server(checker).run([listener])
