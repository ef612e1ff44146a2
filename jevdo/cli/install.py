"""`jev install`."""

import os
import sys
import sysconfig

import click

from jevdo.cli.session import echo, session
from jevdo.dispatch.workspace import Workspace
from jevdo.doors.git_hooks_install import install, wanted_hooks
from jevdo.report.style import visible


@click.command("install")
def command() -> None:
    """Install git's pre-commit and pre-push hooks, beside whatever hooks are there. Run it again to repair them.

    \b
    Example:
      jev install
    """
    with session() as workspace:
        install_git_hooks(workspace)


def install_git_hooks(workspace: Workspace) -> None:
    lines = install(workspace.repo, this_program())
    if not wanted_hooks(workspace.library()):
        lines.append("no check is hooked yet: add `hooks: [pre-push]` to an Action, or run `jev init`")
    echo(visible("\n".join(lines)))


def this_program() -> str:
    """The full path of the `jev` that is running, for callers whose PATH does not have it."""
    started_as = os.path.abspath(sys.argv[0])
    is_script = os.path.basename(started_as) in ("jev", "jevdo") and os.path.isfile(started_as)
    return started_as if is_script else os.path.join(sysconfig.get_path("scripts"), "jev")
