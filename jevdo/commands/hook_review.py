"""What a hook asks of the library: that its own plan is approved, and that nothing has left that plan unreviewed."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from jevdo.commands.workspace import Workspace
from jevdo.enums import GitHook, ReviewStatus
from jevdo.errors import Invalid, Problem, first_few
from jevdo.library import departures, graph
from jevdo.library.action import REVIEWS_DIR, Action
from jevdo.library.library import Library

if TYPE_CHECKING:
    from jevdo.commands.check import ActionStatus
    from jevdo.commands.review import Pending


class Unreviewed(Exception):
    """The hook cannot go on until these Actions are reviewed."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        self.reasons = reasons
        """By name, each the rest of a sentence that starts with the name."""


class Waiting(NamedTuple):
    """The reviews that a hook waits for."""

    library: Library
    """That of the commit or of the staged content."""
    pending: Sequence["Pending"]
    explanation: str
    """Why each Action waits, and what to type."""


class _HookedActions(NamedTuple):
    """What some hooks run, in a library that needs no review for them. Plain data, so that it can be cached as JSON."""

    hooked: list[tuple[str, str | None]]
    unrelated: list[str]
    """The stale and invalid Actions that these hooks have nothing to do with."""
    unrecorded: list[str]
    """The Actions that are approved in this clone alone."""


def hooked_actions(workspace: Workspace, library: Library, hooks: Sequence[str]) -> list[tuple[str, str | None]]:
    """Return the name and project of each Action that names one of the hooks. Raises Unreviewed or Invalid."""
    lost = _removals(library, departures.deletions(library), _guarded(hooks))
    try:
        found = _HookedActions(*library.derived(" ".join(hooks), lambda: _find_hooked(library, hooks)))
    except Unreviewed as unreviewed:
        raise Unreviewed({**lost, **unreviewed.reasons}) from None
    if lost:
        raise Unreviewed(lost)
    if GitHook.COMMIT_MSG not in hooks:  # The pre-commit hook has just said it.
        _mention_the_others(workspace, found)
    return found.hooked


def _guarded(hooks: Sequence[str]) -> set[str]:
    """Return the hooks whose reviews are due. Those of commit-msg are due while a record can still be staged."""
    return {*hooks, GitHook.COMMIT_MSG} if GitHook.PRE_COMMIT in hooks else set(hooks)


def _mention_the_others(workspace: Workspace, found: _HookedActions) -> None:
    if found.unrelated:
        names = first_few(found.unrelated)
        workspace.caller.events.note(f"this hook can go on, but `jev review` is due for {names}")
    if found.unrecorded:
        names = first_few(found.unrecorded)
        workspace.caller.events.note(f"approved in this clone only: {names}; commit {REVIEWS_DIR}/ to share that")


def _find_hooked(library: Library, hooks: Sequence[str]) -> _HookedActions:
    from jevdo.commands.check import entries, unrecorded  # Most hooks find the answer in the cache.

    guarded = _guarded(hooks)
    roots = [action for action in library.actions() if guarded.intersection(action.hooks)]
    plan = graph.with_needs(library, roots)
    planned = _names_with_needs(plan)

    statuses = entries(library)
    concerned = []
    unrelated = []
    for one in statuses:
        if one.name in planned or _may_have_left(library, one, guarded):
            concerned.append(one)
        elif one.status in (ReviewStatus.STALE, ReviewStatus.INVALID):
            unrelated.append(one.name)

    if problems := _problems(library, plan, concerned):
        raise Invalid(problems)
    unapproved = [one for one in concerned if one.status != ReviewStatus.ACTIVE]
    waiting = {one.name: f"is {one.status.phrase}: {one.reason}" for one in unapproved}
    waiting |= _removals(library, departures.orphans(library), guarded)
    if waiting:
        raise Unreviewed(waiting)
    hooked = [(bound.name, bound.project) for bound in library.bindings() if set(hooks).intersection(bound.hooks)]
    return _HookedActions(hooked, unrelated, unrecorded(statuses))


def _names_with_needs(plan: Sequence[Action]) -> set[str]:
    """Return the names of the plan's Actions and of all that they need, the invalid ones too."""
    names = {action.name for action in plan}
    for action in plan:
        names.update(need.action for need in graph.needs_in_any_project(action))
    return names


def _may_have_left(library: Library, one: "ActionStatus", hooks: Collection[str]) -> bool:
    """Return whether an Action outside the plan may have been approved for one of the hooks, or be meant for one."""
    if one.status == ReviewStatus.ACTIVE:
        return False
    if one.action is None:
        text = "".join(library.snapshot.text(file) or "" for file in library.files(one.name))
        if "hook" in text and any(hook in text for hook in hooks):
            return True
    approved_for = departures.approved_hooks(library, one.name)
    return approved_for is None or not approved_for.isdisjoint(hooks)


def _problems(library: Library, plan: Sequence[Action], concerned: Sequence["ActionStatus"]) -> list[Problem]:
    problems: list[Problem] = []
    for one in concerned:
        problems += one.problems
    for action in plan:
        problems += library.implementation(action).problems
    problems += graph.need_problems(library, plan)
    files = {action.file for action in plan}
    return problems + [problem for problem in graph.hook_problems(library) if problem.file in files]


def _removals(library: Library, found: Sequence[departures.Departure], hooks: Collection[str]) -> dict[str, str]:
    reasons = {}
    for one in found:
        if shared := [hook for hook in one.hooks if hook in hooks]:
            what = "has lost its review record" if library.has(one.name) else "was removed"
            reasons[one.name] = f"{what}, and was approved to run at {shared[0]}"
    return reasons
