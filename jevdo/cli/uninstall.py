"""`jev uninstall`."""

import click

from jevdo.cli.session import echo, session
from jevdo.doors.git_hooks_install import uninstall
from jevdo.report.style import visible


@click.command("uninstall")
def command() -> None:
    """Remove jev's git hooks, and put back the ones that were there before.

    \b
    Example:
      jev uninstall
    """
    with session() as workspace:
        echo(visible("\n".join(uninstall(workspace.repo))))
