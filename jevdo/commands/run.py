"""Running a plan of library Actions in the user's checkout, for every use case that does."""

from collections.abc import Collection

from jevdo.commands.permission import recheck_approval
from jevdo.commands.prove import context_for, prove, result_of
from jevdo.commands.result import Result
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.git.tree import Tree
from jevdo.git.worktree import WorkTree
from jevdo.library.library import Library
from jevdo.receipts.receipt import Choice
from jevdo.running.executor import Execution, execute, report_skipped, setups_left_out
from jevdo.running.plan import Plan, Step
from jevdo.running.stages import split_into_stages
from jevdo.sites.checkout import CheckoutSite


def run_plan(
    workspace: Workspace,
    library: Library,
    plan: Plan,
    checkout: CheckoutSite,
    choice: Choice,
    *,
    on_trial: Collection[str] = (),
    accept_only: bool = False,
    replay: bool = True,
) -> Result:
    """Run a plan in the user's checkout. The caller has checked its permission; each step's is checked again here."""

    def recheck(step: Step) -> None:
        recheck_approval(library, step, checkout.content, on_trial)

    context = context_for(workspace, library, plan, choice)
    context = context._replace(recheck_approval=recheck, accept_only=accept_only)
    if not replay:
        context = context._replace(replay=None)
    executions: list[Execution] = []
    for stage in split_into_stages(plan):
        if executions and executions[-1].outcome != Outcome.PASSED:
            report_skipped(stage.plan, workspace.caller)
        elif stage.proves:
            shipped = library.at(_content_to_ship(checkout.content, plan))
            executions.append(prove(shipped, stage.plan, context))
        else:
            executions.append(execute(stage.plan, checkout, context))
    return result_of(executions, plan, choice.selector, choice.reason)


def skippable_setups(workspace: Workspace, library: Library, plan: Plan) -> list[Step]:
    """Return the steps that `run_plan` would skip, because their result is still there. They must be active."""
    context = context_for(workspace, library, plan, Choice(selector=""))
    return setups_left_out(plan, workspace.site(library.snapshot), context)


def _content_to_ship(worktree: WorkTree, plan: Plan) -> Tree:
    """Return HEAD or, where an Action may run with uncommitted changes, the working tree with them."""
    all_clean = bool(plan.irreversible) and all(step.action.clean for step in plan.irreversible)
    # What its needs have built may be lying untracked by now, and is no part of the commit.
    if all_clean and worktree.commit and not worktree.status.changed:
        return Tree.of_commit(worktree.repo, worktree.commit)
    return worktree.frozen()
