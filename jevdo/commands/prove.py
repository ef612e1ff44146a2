"""Running a plan of library Actions as a proof, in the scratch checkout."""

import contextlib
import functools
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jevdo.caller import Caller, Events, Interface
from jevdo.commands.result import Result
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.git.snapshot import Snapshot
from jevdo.library.library import Library
from jevdo.receipts.receipt import INTERRUPTED, Choice, Receipt, Verdict, faults_of
from jevdo.running.context import Context
from jevdo.running.executor import Execution, execute
from jevdo.running.fix_plans import with_fixes_as_checks
from jevdo.running.joining import CheckLocks
from jevdo.running.plan import Plan, Step
from jevdo.store.background import BackgroundState

if TYPE_CHECKING:
    from jevdo.running.command_plan import Expansion


def prove_plan(workspace: Workspace, library: Library, plan: Plan, choice: Choice, success: str) -> Result:
    """Run a plan in the scratch checkout, on the content of `library`. `success` is the reason of a pass."""
    execution = prove(library, plan, context_for(workspace, library, plan, choice))
    return result_of([execution], plan, choice.selector, success)


def prove(library: Library, plan: Plan, context: Context) -> Execution:
    """Run a plan in the scratch checkout, beside any other process that is proving the same."""
    from jevdo.sites.scratch import ScratchSite  # Most runs of `jev do` prove nothing.

    # A proof is the same from a hook and from a terminal, so its steps get neither.
    caller = context.caller._replace(keyboard=None, stdin=None)
    plan = with_fixes_as_checks(plan)
    with contextlib.ExitStack() as cleanup:
        locks = cleanup.enter_context(contextlib.closing(CheckLocks(context.receipt_store, caller)))
        site = ScratchSite(library, plan, caller, cleanup)
        execution = execute(plan, site, context._replace(caller=caller, check_locks=locks))
        if execution.fixed_paths and _deserves_another_round(execution, caller):
            from jevdo.git.fixed_tree import with_files_from

            fixed = with_files_from(library.snapshot, site.prepare().root, execution.fixed_paths)
            return execution._replace(fixed_content=fixed)
        failed = [receipt for receipt in execution.receipts if receipt.outcome != Outcome.PASSED]
        if caller.interface != Interface.BACKGROUND:
            _forget_joined_failures(library, failed)
        outputs = [context.receipt_store.log(receipt) for receipt in failed]
        return execution._replace(notes=[*execution.notes, *site.hints("\n".join(outputs))])


def _deserves_another_round(execution: Execution, caller: Caller) -> bool:
    """Return whether to go on after a round of fixes. A plain failure allows it: a later fix may have mended it."""
    for receipt in execution.receipts:
        if receipt.outcome == Outcome.UNVERIFIED or (receipt.outcome == Outcome.FAILED and receipt.patch):
            return False
    return not (execution.refusal or caller.interrupt.count)


def _forget_joined_failures(library: Library, failed: Sequence[Receipt]) -> None:
    """Forget a background run's failures that this run has just shown, so that they are not told again."""
    for receipt in failed:
        if receipt.reused_from:
            BackgroundState(library.snapshot.repo.git_dir).forget_failure(receipt.reused_from)


def context_for(workspace: Workspace, library: Library, plan: Plan, choice: Choice) -> Context:
    """Return what the executor needs besides the plan."""
    context = Context(
        workspace.caller,
        workspace.receipt_store,
        workspace.masker_for(plan),
        choice,
        implementation=lambda action: library.implementation_of(action.name),
        judge=functools.partial(_judge, workspace),
        expand=functools.partial(_expand, workspace),
    )
    return context._replace(replay=functools.partial(_replay, library, context, threading.Lock()))


def _replay(library: Library, context: Context, lock: threading.Lock, plan: Plan, content: Snapshot) -> Receipt | None:
    """Run a check and its needs again, one such run at a time, and return the check's receipt."""
    caller = context.caller._replace(events=Events())
    choice = Choice(context.choice.selector, "tried alone, to see whether it changes files")
    context = context._replace(caller=caller, choice=choice, is_replay=True)
    with lock:
        execution = prove(library.at(content), plan.without_reuse_of_checks(), context)
    return execution.receipts[-1] if execution.complete else None


def result_of(executions: Sequence[Execution], plan: Plan, selector: str, success: str) -> Result:
    """Return the result of the stages that ran. All but the last have passed."""
    receipts: list[Receipt] = []
    notes: list[str] = []
    for execution in executions:
        receipts += execution.receipts
        notes += execution.notes

    last = executions[-1]
    lines = faults_of(receipts)
    if last.refusal:
        lines.append(str(last.refusal))
    if not lines:
        lines.append(success if last.complete else INTERRUPTED)
    reason = "\n".join([*lines, *dict.fromkeys(notes)])
    return Result(last.outcome, selector, reason, plan, receipts=receipts, fixed_content=last.fixed_content)


def _expand(workspace: Workspace, step: Step, content: Snapshot) -> "Expansion":
    from jevdo.commands.reproduce import expand_lint

    return expand_lint(content, workspace.caller, step.action.env)


def _judge(workspace: Workspace, statement: str, output: str) -> Verdict:
    from jevdo.commands.judges.judge import judge_output

    return judge_output(workspace, statement, output)
