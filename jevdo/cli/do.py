"""`jev do`."""

import click

from jevdo.cli.options import WithTail, complete_words, explain_option, params_option, project_option
from jevdo.cli.request import run_request
from jevdo.cli.session import json_option
from jevdo.commands.do import Request


@click.command("do", cls=WithTail)
@click.argument("words", nargs=-1, metavar="REQUEST... [-- ARGS]", shell_complete=complete_words)
@click.option("-n", "--dry-run", is_flag=True, help="Show the plan and run nothing.")
@click.option("-y", "--yes", is_flag=True, help="Confirm irreversible Actions that are asked for by name.")
@click.option("--changed", is_flag=True, help="Give Actions with `paths` only the uncommitted files.")
@params_option
@project_option
@click.option("--agent", is_flag=True, help="Hand a failure to your coding agent.")
@click.option("-w", "--watch", is_flag=True, help="Run again whenever its inputs change.")
@explain_option
@json_option
def command(
    words: tuple[str, ...],
    tail: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    changed: bool,
    params: dict[str, str],
    project: str | None,
    agent: bool,
    watch: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """Run Actions in your checkout, by name or in your own words.

    \b
    Examples:
      jev do lint test             by name; checks run in parallel
      jev do release minor         with a parameter's value
      jev do test -- -k paging     with arguments for the command
      jev do test --watch          again on every change
      jev do "format, then test"   in plain words
    """
    request = Request(
        words, params, project, args=tail, dry_run=dry_run, yes=yes, changed=changed, agent=agent, watch=watch
    )
    run_request(request, as_json=as_json, explain=explain)
