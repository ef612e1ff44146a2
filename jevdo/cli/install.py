"""`jev install`."""

import os
import shlex
import shutil
import sys
import sysconfig

import click

from jevdo.cli.session import echo, session
from jevdo.commands.takeover import replaces_pre_commit
from jevdo.commands.workspace import Workspace
from jevdo.errors import JevError, Refused
from jevdo.integrations.agent_hooks import install as agent_install
from jevdo.integrations.agent_hooks.consent import Consent
from jevdo.integrations.agent_hooks.hosts import HOSTS
from jevdo.integrations.git_hooks.install import install
from jevdo.integrations.git_hooks.status import wanted_hooks
from jevdo.report.style import visible

agent_option = click.option("--agent", type=click.Choice(list(HOSTS)), help="This agent's hooks instead of git's.")


@click.command("install")
@click.option("--background/--no-background", default=None, help="Run the pre-push checks after each commit.")
@agent_option
@click.option("--no-stop-gate", is_flag=True, help="Let the agent end a turn while the checks fail.")
@click.option("--no-guard", is_flag=True, help="Let the agent use `--no-verify` and the like.")
@click.option("--no-prompt-hook", is_flag=True, help="Do not answer prompts by running Actions.")
@click.option("--allow-changes", is_flag=True, help="Let the prompt hook run `change` Actions too.")
@click.option("--use-jev", is_flag=True, help="Let the prompt hook send prompts to Jev.")
def command(
    background: bool | None,
    agent: str | None,
    no_stop_gate: bool,
    no_guard: bool,
    no_prompt_hook: bool,
    allow_changes: bool,
    use_jev: bool,
) -> None:
    """Install git's commit and push hooks, beside whatever hooks are there. Run it again to repair them.

    \b
    Examples:
      jev install
      jev install --background     so that a push waits for nothing
      jev install --agent claude   hold a coding agent to the checks
    """
    consent = Consent(
        prompt=not no_prompt_hook, stop=not no_stop_gate, guard=not no_guard, changes=allow_changes, jev=use_jev
    )
    if not agent and consent != Consent(prompt=True, stop=True, guard=True):
        raise JevError("these options are for an agent's hooks", "add `--agent NAME`")
    if agent and background is not None:
        raise JevError("`--background` is for git's hooks", "run `jev install` once with each option")
    if no_stop_gate and no_guard and no_prompt_hook:
        raise JevError("that leaves no hook to install", f"to remove them, run `jev uninstall --agent {agent}`")
    with session() as workspace:
        if agent:
            _install_agent_hooks(workspace, agent, consent)
        else:
            install_git_hooks(workspace, background=background)


def _install_agent_hooks(workspace: Workspace, agent: str, consent: Consent) -> None:
    if workspace.caller.by_agent:
        raise Refused("an agent cannot change an agent's hooks", "ask the person to")
    # The settings file is often committed, and a path of this machine is of no use to a teammate.
    program = "jev" if shutil.which("jev") else shlex.quote(this_program())
    echo(visible("\n".join(agent_install.install(workspace, HOSTS[agent], program, consent))))


def install_git_hooks(workspace: Workspace, *, background: bool | None = None) -> None:
    library = workspace.library()
    lines = install(
        workspace.repo, this_program(), background=background, replaces_pre_commit=replaces_pre_commit(library)
    )
    if not wanted_hooks(library):
        lines.append("no check is hooked yet: add `hooks: [pre-push]` to an Action, or run `jev init`")
    echo(visible("\n".join(lines)))


def this_program() -> str:
    """Return the full path of the `jev` that is running, for callers whose PATH does not have it."""
    started_as = os.path.abspath(sys.argv[0])
    is_script = os.path.basename(started_as) in ("jev", "jevdo") and os.path.isfile(started_as)
    return started_as if is_script else os.path.join(sysconfig.get_path("scripts"), "jev")
