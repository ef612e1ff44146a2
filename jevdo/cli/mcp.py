"""`jev mcp`."""

import os

import click

from jevdo.errors import JevError


@click.command("mcp")
def command() -> None:
    """Serve this repository's Actions to an agent, over MCP on stdin and stdout.

    The tools are list, run, verify, stop, log and add. A draft, or anything irreversible, runs only if you confirm it
    in the client.

    \b
    Examples:
      jev mcp
      jev -C ~/src/shop mcp
    """
    try:
        from jevdo.integrations.mcp.server import serve
    except ImportError as error:
        raise JevError(f"`jev mcp` needs the MCP SDK, 2.0 or later ({error})", "install `jevdo[mcp]`") from None
    serve(os.getcwd(), dict(os.environ))
