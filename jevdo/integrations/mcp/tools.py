"""What the MCP tools do, without the SDK. Each returns a document."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.agent.context import abridged_output
from jevdo.commands import permission
from jevdo.commands.approving import approve_all
from jevdo.commands.check import entries, entry
from jevdo.commands.do import Request, run_selection
from jevdo.commands.edit import add
from jevdo.commands.inspect import receipts
from jevdo.commands.result import Result
from jevdo.commands.review import pending_reviews
from jevdo.commands.stop import stop_services
from jevdo.commands.verify import combined, verify_revisions, verify_worktree
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.errors import JevError
from jevdo.integrations.mcp.file_arguments import file_arguments
from jevdo.library.editing import layout_of, render
from jevdo.library.library import Library
from jevdo.receipts.receipt import Receipt
from jevdo.report.documents import Document, entries_document, entry_document, receipt_document, result_document
from jevdo.report.library import changes_text
from jevdo.report.style import Style, one_line
from jevdo.running.plan import Pick, Plan
from jevdo.running.planning import make_plan
from jevdo.selection.selection import Selection, Selector

# How many characters of a step's output the agent gets.
PASSED_OUTPUT = 2000
FAILED_OUTPUT = 8000
WHOLE_OUTPUT = 30_000

LONGEST_QUESTION = 6000
"""A longer review would not be read in a dialog."""


class RunCall(NamedTuple):
    """A call of the `run` tool. It has no free arguments: `make test` plus `deploy` is not what was reviewed."""

    pick: Pick
    dry_run: bool
    files: Sequence[str] = ()


def listing(workspace: Workspace) -> Document:
    library = workspace.library()
    return library.derived("listing", lambda: entries_document(entries(library)))


def question_for(workspace: Workspace, call: RunCall) -> str:
    """Return what the person must say yes to before this call can run, or "" if nothing is to be asked."""
    if call.dry_run or workspace.caller.by_agent:
        return ""
    library = workspace.library()
    question = _question(library, make_plan(library, [call.pick]))
    if len(question) > LONGEST_QUESTION:
        return ""
    return question


def _question(library: Library, plan: Plan) -> str:
    """Return the plan's pending reviews and irreversible steps as one question, or "" if it has neither."""
    lines: list[str] = []
    if waiting := list(permission.unreviewed(library, plan)):
        shown: dict[str, str] = {}
        pending, _ = pending_reviews(library, waiting)
        for review in pending:
            name = review.action.name
            lines.append(f"Approve {name} ({review.state.status})?")
            lines.append(changes_text(Style(), name, review.changes, shown))
    for step in plan.irreversible:
        version = library.implementation_of(step.action.name).fingerprint[:8]
        lines.append(one_line(f"{step.label} is irreversible: {step.action.description} (version {version})"))
    if not lines:
        return ""
    asked = one_line(", ".join(step.label for step in plan.goals))
    return "\n".join([f"The agent asks to run {asked}.", *lines])


def run_action(workspace: Workspace, call: RunCall, confirmed: str) -> Document:
    """Run an Action, unless it needs a confirmation that the person has not given.

    `confirmed` is the question that they said yes to, if any. It counts only while it is still the question.
    """
    library = workspace.library()
    plan = make_plan(library, [call.pick])
    if call.files and len(plan.goals) > 1:
        raise JevError(f"`{call.pick.action}` has several projects", "give the `project` that the files belong to")
    arguments = file_arguments(library, plan.goals[0].action, call.files)
    question = "" if call.dry_run else _question(library, plan)
    if question and question != confirmed:
        refusal = _refusal(library, plan, call.pick.action)
        return _run_document(workspace, Result(Outcome.REFUSED, Selector.NAME, refusal, plan))
    if question:
        for name in permission.unreviewed(library, plan):
            approve_all(workspace, library, [name])
    request = Request([call.pick.action], args=arguments, dry_run=call.dry_run, yes=bool(question))
    reason = "confirmed by the person" if question else "asked for by name"
    selection = Selection(Selector.NAME, (call.pick,), reason=reason)
    return _run_document(workspace, run_selection(workspace, library, request, selection))


def _refusal(library: Library, plan: Plan, name: str) -> str:
    waiting = permission.unreviewed(library, plan)
    why = permission.review_refusal(waiting).message if waiting else f"`{name}` does something irreversible"
    command = permission.command_for(plan.goals)
    return f"{why}\n  the person has not confirmed it; they can run `{command}` in their own terminal"


def _run_document(workspace: Workspace, result: Result) -> Document:
    documents = []
    for receipt in result.receipts:
        limit = PASSED_OUTPUT if receipt.outcome == Outcome.PASSED else FAILED_OUTPUT
        documents.append(_with_output(workspace, receipt, limit))
    return result_document(result) | {"receipts": documents}


def verify(workspace: Workspace, revision: str | None, *, fresh: bool) -> Document:
    """Prove a commit or, by default, the working tree."""
    if revision:
        verifications = verify_revisions(workspace, [revision], fresh=fresh)
    else:
        verifications = [verify_worktree(workspace, fresh=fresh)]
    return _run_document(workspace, combined(verifications))


def stop(workspace: Workspace, action: str | None, project: str | None) -> Document:
    stopped = stop_services(workspace, [action] if action else [], project)
    return {"stopped": [service.label for service in stopped]}


def read_log(workspace: Workspace, action: str | None, number: int | None, limit: int) -> Document:
    if number is None:
        return {"receipts": [receipt_document(receipt) for receipt in receipts(workspace, limit, action)]}
    receipt = workspace.receipt_store.get(number)
    if receipt is None:
        raise JevError(f"there is no receipt {number}", "call this without `receipt` to list them")
    return {"receipts": [_with_output(workspace, receipt, WHOLE_OUTPUT)]}


def _with_output(workspace: Workspace, receipt: Receipt, limit: int) -> Document:
    return receipt_document(receipt._replace(patch="")) | {"output": abridged_output(workspace, receipt, limit)}


def add_draft(workspace: Workspace, name: str, keys: Mapping[str, Any]) -> Document:
    action = add(workspace, name, render(keys, layout_of(workspace.library().snapshot)))
    return entry_document(entry(workspace.library(), name)) | {"file": action.file}
