"""`jev add`."""

import os
import re
import shlex
import sys

import click

from jevdo.cli.options import WithTail
from jevdo.cli.session import echo, session
from jevdo.commands.edit import add
from jevdo.commands.review import is_triable
from jevdo.commands.workspace import Workspace
from jevdo.enums import Effect
from jevdo.errors import JevError
from jevdo.library.action import MAX_ACTION_BYTES
from jevdo.library.editing import layout_of, render

_USAGE = "write `jev add NAME -d TEXT -- COMMAND…`, or pipe a whole Action to `jev add NAME`"


@click.command("add", cls=WithTail)
@click.argument("name", metavar="NAME [-- COMMAND...]")
@click.option("-d", "--description", metavar="TEXT", help="What it does. Requests are matched against this.")
@click.option("--effect", type=click.Choice([effect.value for effect in Effect]), help="Default: change.")
def command(name: str, tail: tuple[str, ...], description: str | None, effect: str | None) -> None:
    """Save a command, or a whole Action from stdin, as a draft. Nothing is run.

    One word after `--` is taken as a shell script; several as one command, each word as it is.

    \b
    Examples:
      jev add test -d "Run the tests" --effect check -- pytest -q
      jev add docs -d "Build the manual" -- 'cd docs && make html'
      jev add release < release.yaml
    """
    if tail or description or effect:
        is_complete = bool(tail and description)
    else:
        is_complete = sys.stdin is not None and not sys.stdin.isatty()
    if not is_complete:
        raise JevError("`jev add` needs a description and a command", _USAGE)

    with session() as workspace:
        source = _source_from_arguments(workspace, tail, description, effect) if tail else _source_from_stdin()
        action = add(workspace, name, source)
        next_steps = f"`jev review {name}` approves it"
        if is_triable(workspace.library(), action):
            next_steps += f", `jev try {name}` runs it once first"
        echo(f"drafted {action.file}; {next_steps}")


def _source_from_arguments(
    workspace: Workspace, words: tuple[str, ...], description: str | None, effect: str | None
) -> bytes:
    """Return the YAML of an Action that runs `words` in the current directory."""
    directory = os.path.relpath(workspace.caller.cwd, workspace.repo.root)
    keys = {
        "description": description,
        "effect": effect,
        "cwd": None if directory == "." else directory,
        "run": _script(words),
    }
    return render({key: value for key, value in keys.items() if value}, layout_of(workspace.library().snapshot))


def _source_from_stdin() -> bytes:
    source = sys.stdin.buffer.read(MAX_ACTION_BYTES + 1)
    if not source:
        raise JevError("there is no Action on stdin", _USAGE)
    return source


def _script(words: tuple[str, ...]) -> str:
    """Return a single word as it is, and several as one quoted command."""
    if len(words) == 1:
        return words[0]
    # `NAME=` stays outside the quotes: inside them it would no longer be an assignment.
    return " ".join(re.sub(r"^'(\w+=)", r"\1'", shlex.quote(word)) for word in words)
