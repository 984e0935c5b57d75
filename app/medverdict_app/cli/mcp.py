"""`medverdict mcp`."""

import importlib.util

from medverdict.domain.errors import BadInputError
from medverdict_app.cli import common


def mcp(
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
) -> None:
    """Offer the checks to an assistant: an MCP server on standard input and output."""
    if importlib.util.find_spec("mcp") is None:
        raise BadInputError("The MCP server is an extra. Install it with: pip install 'medverdict[mcp]'")
    from medverdict_app.mcp import build_server

    with common.open_checker(config, library, offline) as checker:
        build_server(checker).run("stdio")
