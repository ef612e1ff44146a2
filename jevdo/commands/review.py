"""`jev review` and `jev try`: the two ways in which an Action becomes active."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.commands import permission
from jevdo.commands.outline import Outline, outline
from jevdo.commands.result import Result
from jevdo.commands.run import run_plan
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome, ReviewStatus, Trait
from jevdo.errors import Invalid, JevError, Problem, Refused
from jevdo.git.tree import Tree
from jevdo.library import clone_approvals, departures
from jevdo.library.action import OUTPUT_KINDS, Action
from jevdo.library.changes import Change, as_new, since_approval
from jevdo.library.graph import need_problems, run_by_hooks, with_needs
from jevdo.library.library import Library
from jevdo.library.record_writing import approve
from jevdo.library.review import (
    Approval,
    ReviewState,
    complete_implementation,
    read_record,
    recorded_status,
    rests_on_history,
    review_status,
)
from jevdo.receipts.receipt import Choice
from jevdo.running.plan import Pick, Plan
from jevdo.running.planning import make_plan
from jevdo.selection.selection import Selector


class Pending(NamedTuple):
    action: Action
    """For a removal, as it was approved."""
    state: ReviewState
    changes: Sequence[Change]
    outline: Outline | None = None
    """For an Action that nobody has reviewed yet."""
    is_removal: bool = False

    @property
    def is_new(self) -> bool:
        return self.outline is not None


def pending_reviews(library: Library, names: Sequence[str]) -> tuple[list[Pending], list[Problem]]:
    """Return those of the named Actions, or of all, that wait for approval, and what keeps others from review.

    One that is approved in this clone alone is among them, since it still lacks its record.
    """
    left = {one.name: one for one in departures.unreviewed(library)}
    pending = []
    problems = []
    for name in dict.fromkeys(names or [*library.names(), *left]):
        if name in left and not library.has(name):
            state = ReviewState(ReviewStatus.STALE, _was_hooked(left[name]))
            pending.append(Pending(left[name].action, state, (), is_removal=True))
            continue
        try:
            action = library.get(name)
            complete_implementation(library, action)
            state = recorded_status(library, action)
            if state.status == ReviewStatus.ACTIVE and rests_on_history(library, action):
                state = ReviewState(ReviewStatus.STALE, "it is unchanged, but its old record needs git's history")
            if name in left:
                state = ReviewState(ReviewStatus.STALE, f"its record is gone; {_was_hooked(left[name])}")
            # A person may put their own approval in the place of a trial's.
            if state.status != ReviewStatus.ACTIVE or (names and state.reason == Approval.TRIED):
                pending.append(_pending(library, action, state))
        except Invalid as error:
            problems += error.problems
    return pending, problems


def _pending(library: Library, action: Action, state: ReviewState) -> Pending:
    if state.status == ReviewStatus.STALE:
        return Pending(action, state, since_approval(library, action))
    return Pending(action, state, as_new(library, action), outline(library, action))


def _was_hooked(departure: departures.Departure) -> str:
    return f"it was approved to run at {' and '.join(departure.hooks)}"


def try_draft(
    workspace: Workspace, name: str, params: Mapping[str, str], project: str | None, accept_only: bool = False
) -> Result:
    """Run a new draft once, and activate it if it is accepted."""
    library = workspace.library()
    action = library.get(name)
    plan = make_plan(library, [Pick(name, project, params)], person=workspace.caller.person)
    if accept_only:
        plan = _acceptance_plan(plan)
    try:
        _require_triable(library, action)
        if waiting := permission.unreviewed(library, plan, on_trial=[name]):
            raise permission.review_refusal(waiting)
        permission.require_clean(plan, library.snapshot)
        permission.require_no_veto(workspace, f"try {name}", plan)
    except Refused as refusal:
        return Result(Outcome.REFUSED, Selector.NAME, str(refusal), plan)
    choice = Choice(Selector.NAME, "tried by its acceptance checks alone" if accept_only else "tried", name)
    result = run_plan(workspace, library, plan, workspace.site(), choice, on_trial=[name], accept_only=accept_only)
    if result.outcome == Outcome.PASSED:
        approve(library, name, Approval.TRIED)
        workspace.caller.events.note(f"{name} is now active; commit .jev/ to share it")
    return result


def _acceptance_plan(plan: Plan) -> Plan:
    """Return the goals without their needs. Raises JevError if one cannot be accepted without running it."""
    steps = tuple(step._replace(needs=()) for step in plan.goals)
    for step in steps:
        kinds = {check.kind for check in step.action.accept}
        if not kinds or kinds.intersection(OUTPUT_KINDS):
            hint = "give it `accept` checks of the kinds run, file, http or port"
            raise JevError(f"`{step.action.name}` has nothing that could be checked without running it", hint)
    return Plan(steps)


def is_triable(library: Library, action: Action) -> bool:
    """Return whether `jev try` would take this Action."""
    try:
        _require_triable(library, action)
    except JevError:
        return False
    return True


def _require_triable(library: Library, action: Action) -> None:
    state = review_status(library, action)
    if state.status == ReviewStatus.ACTIVE:
        raise JevError(f"`{action.name}` is already active", f"run it with `jev do {action.name}`")
    everything = with_needs(library, [action])
    if problems := need_problems(library, everything):
        raise Invalid(problems)
    if obstacle := _why_not_triable(library, action, state, everything):
        raise Refused(f"`{action.name}` {obstacle}", f"that takes a person's review: `jev review {action.name}`")


def _why_not_triable(library: Library, action: Action, state: ReviewState, with_its_needs: Sequence[Action]) -> str:
    """Return why a trial cannot take the place of a review; empty if it can."""
    head = library.snapshot.commit
    irreversible = [other.name for other in with_its_needs if other.is_irreversible]
    if state.status == ReviewStatus.STALE:
        return f"is stale: {state.reason}"
    if head and read_record(Tree.of_commit(library.snapshot.repo, head), action.name):
        return "is not new: the last commit has a review record for it"
    if clone_approvals.approved_definitions(library, action.name):
        return "is not new: another form of it was approved in this clone"
    if any(one.name == action.name for one in departures.unreviewed(library)):
        return "is not new: it was approved for a hook"
    if action.name in run_by_hooks(library):
        return "would be run by a hook"
    if action.is_irreversible:
        return "is irreversible"
    if irreversible:
        return f"needs the irreversible `{irreversible[0]}`"
    if Trait.PUBLISHES in complete_implementation(library, action).traits:
        return "has a command that publishes"
    return ""
