"""`jev init`."""

from collections.abc import Sequence

import click

from jevdo.cli.install import install_git_hooks
from jevdo.cli.person import review_on_terminal
from jevdo.cli.session import echo, out_style, session
from jevdo.commands.init import Initialised, initialise
from jevdo.commands.workspace import Workspace
from jevdo.enums import ReviewStatus
from jevdo.importers.merge import OFFERED
from jevdo.integrations.git_hooks.status import hook_findings
from jevdo.library.action import ACTIONS_DIR, Action
from jevdo.library.graph import run_by_hooks
from jevdo.library.review import read_record, review_status
from jevdo.report.style import count, one_line, visible

_UNTESTED_PUSH = """\
warning: a push will run no tests, because jev found no task that only checks them
  give the Action that runs them `effect: check` and `hooks: [pre-push]`; `jev add` saves a new one"""


@click.command("init")
def command() -> None:
    """Draft Actions for the tasks that this project already has. Nothing of the project is run.

    On a terminal it goes on to their review and to the git hooks. Run it again to add what is new: it overwrites
    nothing, and does not bring back what you removed.

    \b
    Example:
      jev init
    """
    with session() as workspace:
        found = initialise(workspace)
        for problem in found.problems:
            click.echo(visible(f"skipped {problem}"), err=True)
        echo(_table(found.drafts))
        echo(_summary(found, workspace))
        if found.untested_push:
            echo(_UNTESTED_PUSH)
        for name in found.packaging_checks:
            echo(f"{name} compares git's files with the package's: add `.jev/**` to what it ignores")
        if workspace.caller.person and _offer_review(workspace):
            _offer_hooks(workspace)
        elif found.drafts:
            echo("next: `jev review` approves them, `jev remove NAME` drops one, `jev install` hooks the checks")


def _table(drafts: Sequence[Action]) -> str:
    rows = [(action.name, action.effect, one_line(_what_runs(action))) for action in drafts]
    return out_style().table(sorted(rows))


def _what_runs(action: Action) -> str:
    if action.ci:
        return "the workflows' lint steps"
    text = "".join(action.run)
    if not text:
        text = "needs " + ", ".join(need.action for need in action.needs)
    directories = ", ".join(action.projects) or action.cwd
    if directories:
        text += f"  (in {directories})"
    return text


def _summary(found: Initialised, workspace: Workspace) -> str:
    if found.drafts:
        summary = f"drafted {count(len(found.drafts), 'Action')} in {ACTIONS_DIR}"
    elif found.declined or workspace.library().names():
        summary = "nothing new to draft"
    else:
        summary = 'found no tasks; save a command with `jev add NAME -d "What it does" -- COMMAND`'
    if found.declined:
        summary += f"; left out {found.declined} that you removed (see {OFFERED})"
    return summary


def _offer_review(workspace: Workspace) -> bool:
    """Offer the review of every draft. Return False if the person puts it off."""
    library = workspace.library()
    drafts = [action.name for action in library.actions() if not read_record(library.snapshot, action.name)]
    if not drafts:
        return True
    if not click.confirm(f"Review {count(len(drafts), 'draft')} now?", default=True, err=True):
        return False
    if review_on_terminal(workspace, drafts):
        echo(f"approved {count(len(drafts), 'Action')}; commit .jev/ to share them")
    else:
        echo("`jev review` shows the drafts that are left, and `jev remove NAME` drops one")
    return True


def _offer_hooks(workspace: Workspace) -> None:
    """Offer to install the git hooks, once all that they run is approved: until then they would refuse every push."""
    library = workspace.library()
    hooked = run_by_hooks(library).values()
    if not hooked or any(review_status(library, action).status != ReviewStatus.ACTIVE for action in hooked):
        return
    if all(finding.ok for finding in hook_findings(workspace.repo)):
        return
    checks = ", ".join(
        action.name for action in hooked if (action.is_check or action.is_fix) and (action.run or action.ci)
    )
    if click.confirm(f"Install the git hooks, which run {checks}?", default=True, err=True):
        question = "Prove each new commit in the background, so that a push need not wait?"
        install_git_hooks(workspace, background=click.confirm(question, default=True, err=True))
