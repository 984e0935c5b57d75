"""`medverdict serve`."""

import logging
import sys
from typing import Annotated

import typer

from medverdict.runs.loop import wait_for
from medverdict_app.cli import common
from medverdict_app.cli.common import err

logger = logging.getLogger(__name__)
_SHORT_KEY = 16


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="The port; 0 picks a free one. Default: 8000.")] = None,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Allow an address other than loopback without API keys.")
    ] = False,
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
) -> None:
    """Start the HTTP service and its page."""
    from medverdict_app.api.server import Server, is_loopback, listen, require_keys

    given = {"host": host, "port": port, "no_auth": no_auth or None}
    flags = {name: value for name, value in given.items() if value is not None}
    with common.open_checker(config, library, offline, stays=True, server=flags) as checker:
        settings, server = checker.settings, checker.settings.server
        require_keys(server)
        with listen(server.host, server.port) as listener:
            if settings.library and not settings.runs.broker_url:
                with err.status("Opening the library. A new file is indexed first."):
                    wait_for(checker.pipeline.require_sources(None))
            wait_for(checker.runs.serve())
            address, bound_port = listener.getsockname()[:2]
            shown = f"[{address}]" if ":" in address else address
            work = ", and left to workers" if settings.runs.broker_url else ""
            common.announce(
                settings, f"Listening on http://{shown}:{bound_port} (the API is described at /docs)"
            )
            common.announce(settings, f"Runs are stored in {checker.runs.store_description}{work}")
            if not server.api_keys and not is_loopback(address):
                logger.warning("Whoever can reach this address can start, read and erase runs.")
            if any(len(key.get_secret_value().rpartition(":")[2]) < _SHORT_KEY for key in server.api_keys):
                logger.warning("An API key has fewer than %d characters, and could be guessed.", _SHORT_KEY)
            # A request takes the interpreter's lock from the graphs many times, and waits this long for each.
            sys.setswitchinterval(0.001)
            Server(checker).run([listener])
