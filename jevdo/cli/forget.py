"""`jev forget`."""

import click

from jevdo.cli.session import echo, session
from jevdo.report.style import count
from jevdo.selection.cache import forget
from jevdo.selection.package_names import with_project_names


@click.command("forget")
@click.argument("words", nargs=-1, metavar="[REQUEST...]")
def command(words: tuple[str, ...]) -> None:
    """Forget your picks and Jev's answers, for one request or for all. Examples saved in Actions stay.

    \b
    Examples:
      jev forget ship it
      jev forget
    """
    with session() as workspace:
        request = with_project_names(" ".join(words), workspace.library())
        forgotten = forget(request or None, workspace.store)
        echo(f"forgot {count(forgotten, 'remembered choice')}" if forgotten else "nothing to forget")
