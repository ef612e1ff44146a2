"""`jev completion`."""

import click
from click.shell_completion import shell_complete


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, Action names and parameter values.

    \b
    Examples:
      eval "$(jev completion bash)"   in ~/.bashrc; likewise zsh
      jev completion fish | source    in config.fish
    """
    shell_complete(ctx.find_root().command, {}, "jev", "_JEV_COMPLETE", f"{shell}_source")
