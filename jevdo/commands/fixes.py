"""A commit's fixes: run in the scratch checkout until they change nothing, and only then written to the user's side."""

from jevdo.commands.prove import prove_plan
from jevdo.commands.result import Result
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.errors import JevError, first_few
from jevdo.git.snapshot import Snapshot
from jevdo.library.library import Library
from jevdo.receipts.receipt import Choice, Receipt
from jevdo.running.fix_plans import without_idle_steps
from jevdo.running.plan import Plan

MAX_ROUNDS = 3
_MOST_NAMED = 50


def prove_with_fixes(
    workspace: Workspace, library: Library, plan: Plan, first_round: Plan, choice: Choice, success: str
) -> Result:
    """Prove the staged content, or what the plan's fixes make of it. If that passes, stage it.

    `first_round` is the plan without the steps that have no files so far. `success` is the reason of a pass.
    """
    staged = library.snapshot
    fixes: list[Receipt] = []
    this_round = first_round
    for _ in range(MAX_ROUNDS):
        result = prove_plan(workspace, library, this_round, choice, success)
        if result.fixed_content is None:
            break
        fixes += [receipt for receipt in result.receipts if receipt.patch]
        library = library.at(result.fixed_content)
        this_round = without_idle_steps(plan, library.snapshot)
    else:
        names = first_few([receipt.label for receipt in result.receipts if receipt.patch])
        reason = f"{names} still changed files in round {MAX_ROUNDS}; a fix has to leave fixed files as they are"
        return result._replace(outcome=Outcome.FAILED, reason=reason, receipts=fixes)

    if library.snapshot.tree == staged.tree:
        return result
    result = result._replace(receipts=[*fixes, *result.receipts])
    if result.outcome != Outcome.PASSED:
        return result._replace(reason=f"{result.reason}\nthat was after the fixes; your files and index are unchanged")
    return _stage(result, staged, library.snapshot)


def _stage(result: Result, staged: Snapshot, fixed: Snapshot) -> Result:
    from jevdo.git.write_back import write_back

    try:
        written = write_back(staged, fixed)
    except JevError as error:
        return result._replace(outcome=error.outcome, reason=str(error))
    lines = [result.reason, f"  fixed and staged: {_named(written.fixed)}"]
    if written.left_alone:
        lines.append(f"  fixed only in the commit, and left alone on disk for your edits: {_named(written.left_alone)}")
    return result._replace(reason="\n".join(lines), fixed_content=fixed)


def _named(paths: list[str]) -> str:
    rest = len(paths) - _MOST_NAMED
    names = ", ".join(paths[:_MOST_NAMED])
    return f"{names} and {rest} more" if rest > 0 else names
