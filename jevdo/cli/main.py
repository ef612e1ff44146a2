"""The `jev` command. A subcommand's module is imported only when it is used."""

import importlib
import os
import shlex
import sys

import click

from jevdo import __version__
from jevdo.errors import JevError, did_you_mean

SECTIONS = {
    "Run": {
        "do": "Run Actions, by name or in your own words.",
        "verify": "Run the hooks' checks on a commit or your files.",
        "ci": "Run the lint steps of your GitHub workflows.",
        "stop": "Stop services.",
        "log": "Show past runs and their output.",
    },
    "Library": {
        "init": "Draft Actions from the project's own tasks.",
        "list": "List the Actions.",
        "show": "Show one Action, its implementation and its history.",
        "add": "Save a command as a draft.",
        "remove": "Remove Actions.",
        "review": "Read what changed and approve it.",
        "try": "Run a new draft once and activate it.",
        "check": "Validate the Actions and report what needs review.",
    },
    "Choosing": {
        "example": "Save a request as an example of an Action.",
        "forget": "Forget remembered requests.",
        "eval": "Score the selector or a judge on labelled cases.",
    },
    "Set-up": {
        "install": "Install git hooks, or a coding agent's.",
        "uninstall": "Remove those hooks.",
        "mcp": "Serve the Actions to an agent over MCP.",
        "completion": "Print a shell's completion script.",
        "clean": "Remove scratch checkouts.",
        "doctor": "Check the set-up.",
    },
}
_HIDDEN = ("hook", "github")
_EXAMPLES = """\b
Examples:
  jev init                  draft Actions from the Makefile, package.json, …
  jev do test               run one by name
  jev do check the types    or say what you want
  jev install               check every commit and push
"""


class Commands(click.Group):
    """The subcommand NAME is `command` in `jevdo/cli/NAME.py`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in SECTIONS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*self.list_commands(ctx), *_HIDDEN):
            return None
        command: click.Command = importlib.import_module(f"jevdo.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        must_exist = not ctx.resilient_parsing and not name.startswith("-")
        if must_exist and self.get_command(ctx, name) is None:
            raise JevError(f"there is no command `{name}`", self._hint_for_unknown(ctx, args))
        return super().resolve_command(ctx, args)

    def _hint_for_unknown(self, ctx: click.Context, args: list[str]) -> str:
        """Return the command that was probably meant, by someone with the habits of git, npm or just."""
        name, *rest = args
        if name == "help":
            return f"see `{shlex.join(['jev', *rest, '--help'])}`"
        if name == "run":
            return f"to run an Action: `jev do {shlex.join(rest) or 'NAME'}`"
        hint = f"to run an Action: `jev do {shlex.join(args)}`"
        guess = did_you_mean(name, self.list_commands(ctx))
        return f"{guess} Or, {hint}" if guess else hint

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, summary in commands.items()])


def _change_directory(ctx: click.Context, param: click.Parameter, directories: tuple[str, ...]) -> None:
    for directory in filter(None, directories):
        try:
            os.chdir(directory)
        except OSError as error:
            raise JevError(f"cannot change to {directory}: {error.strerror}") from None


@click.group(
    cls=Commands,
    invoke_without_command=True,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C", metavar="DIR", multiple=True, expose_value=False, callback=_change_directory, help="Run as if started in DIR."
)
@click.version_option(__version__, prog_name="jev", message="%(prog)s %(version)s")
@click.pass_context
def jev(ctx: click.Context) -> None:
    """A task runner and git hook manager.

    Each task is an Action: a file in .jev/actions/ that runs once you have reviewed it. With no command, jev lists
    the Actions.
    """
    if ctx.invoked_subcommand is None:
        from jevdo.cli.list import command

        try:
            ctx.invoke(command)
        except JevError:
            click.echo(f"{ctx.get_help()}\n", err=True)
            raise


def main() -> None:
    try:
        sys.exit(jev.main(standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        raise KeyboardInterrupt from None
