"""`jev list`."""

import click

from jevdo.cli.session import echo, echo_json, json_option, out_style, session
from jevdo.dispatch.check import entries
from jevdo.report.documents import entries_document
from jevdo.report.library import entries_table


@click.command("list")
@json_option
def command(as_json: bool) -> None:
    """List the Actions, with their effect and their status.

    \b
    Examples:
      jev list
      jev list --json
    """
    with session(as_json) as workspace:
        found = entries(workspace.library())
        if as_json:
            echo_json(entries_document(found))
        else:
            echo(entries_table(out_style(), found))
        for problem in (problem for one in found for problem in one.problems):
            workspace.caller.events.note(str(problem))
        if not found:
            workspace.caller.events.note("no Actions yet: `jev init` drafts them from this project's own tasks")
