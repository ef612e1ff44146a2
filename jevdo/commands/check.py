"""`jev check` and `jev list`: every Action's status, and everything that is wrong with the library."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jevdo.commands.differences import ActionDifference, differences
from jevdo.enums import GitHook, Outcome, ReviewStatus
from jevdo.errors import Invalid, JevError, Problem
from jevdo.library import departures, graph
from jevdo.library.action import Action
from jevdo.library.library import Library
from jevdo.library.review import record_file, review_status
from jevdo.running.command import scripts_for


class ActionStatus(NamedTuple):
    name: str
    status: ReviewStatus
    reason: str
    action: Action | None
    """None if its file is invalid."""
    problems: Sequence[Problem] = ()
    is_unrecorded: bool = False
    """It is active in this clone, and would not be in another."""


class LibraryCheck(NamedTuple):
    entries: Sequence[ActionStatus]
    blocking: Sequence[ActionStatus]
    """Stale Actions, drafts that a hook would run, and hooked Actions of which only the record is left."""
    problems: Sequence[Problem]
    warnings: Sequence[Problem]
    differences: Sequence[ActionDifference] = ()

    @property
    def outcome(self) -> Outcome:
        if self.problems:
            return Outcome.INVALID
        return Outcome.REFUSED if self.blocking else Outcome.PASSED

    @property
    def exit_code(self) -> int:
        return self.outcome.exit_code


def entry(library: Library, name: str) -> ActionStatus:
    """Return one Action's status, whatever is wrong with its file or its record."""
    try:
        action = library.get(name)
        state = review_status(library, action)
    except Invalid as error:
        return ActionStatus(name, ReviewStatus.INVALID, error.problems[0].message, library.find(name), error.problems)
    return ActionStatus(name, state.status, state.reason, action, is_unrecorded=state.is_unrecorded)


def entries(library: Library) -> list[ActionStatus]:
    return [entry(library, name) for name in library.names()]


def check(library: Library, base: str | None = None) -> LibraryCheck:
    """Check the whole library. `base` is the branch that a pull request goes into."""
    statuses = entries(library)
    warnings = [Problem(file, None, "not read", "an Action's file is NAME.yaml") for file in library.strays()]
    warnings += _unmatched_inputs(library)
    warnings += _unrecorded_approvals(statuses)
    checked = LibraryCheck(statuses, _blocking(library, statuses), _problems(library, statuses), warnings)
    if not base:
        return checked
    invalid = {one.name for one in statuses if one.status == ReviewStatus.INVALID}
    return checked._replace(differences=list(differences(library, base, invalid)))


def _problems(library: Library, statuses: Sequence[ActionStatus]) -> list[Problem]:
    """Return every problem once, in the order of files and lines."""
    actions = library.actions()
    problems: list[Problem] = []
    for status in statuses:
        problems += status.problems
    for action in actions:
        problems += library.implementation(action).problems
        problems += _argument_problems(action)
    problems += graph.need_problems(library, actions)
    problems += graph.alias_problems(actions)
    problems += graph.hook_problems(library)
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line or 0))


def _argument_problems(action: Action) -> Iterator[Problem]:
    """Yield a problem if the scripts would drop the files of `paths`, or the file of a commit's message."""
    for bound in action.bindings():
        gets_message = GitHook.COMMIT_MSG in bound.hooks and bool(bound.run)
        try:
            scripts_for(bound, ["message"] if gets_message else [])
        except JevError as error:
            yield bound.problem("run", error.message, error.hint)


def _blocking(library: Library, statuses: Sequence[ActionStatus]) -> list[ActionStatus]:
    hooked = graph.run_by_hooks(library)
    blocking = []
    for one in statuses:
        is_hooked_draft = one.status == ReviewStatus.DRAFT and one.name in hooked
        if one.status == ReviewStatus.STALE or is_hooked_draft:
            blocking.append(one)
    for departure in departures.orphans(library):
        reason = "it was approved for a hook, and its file is gone"
        blocking.append(ActionStatus(departure.name, ReviewStatus.STALE, reason, departure.action))
    return blocking


def _unrecorded_approvals(statuses: Sequence[ActionStatus]) -> Iterator[Problem]:
    for name in unrecorded(statuses):
        hint = f"for other clones and CI, run `jev review {name}` and commit .jev/"
        yield Problem(record_file(name), None, f"`{name}` is approved in this clone only", hint)


def unrecorded(statuses: Sequence[ActionStatus]) -> list[str]:
    """Return the names of the Actions that are active in this clone, and would not be in another."""
    return [one.name for one in statuses if one.is_unrecorded]


def _unmatched_inputs(library: Library) -> Iterator[Problem]:
    with_inputs = [bound for bound in library.bindings() if bound.inputs]
    if not with_inputs:
        return
    paths = _with_directories(library.snapshot.list())

    @functools.cache
    def matches(pathspec: str) -> bool:
        # A plain path is looked up in the one listing; only patterns cost a git call each.
        return pathspec.rstrip("/") in paths or bool(library.snapshot.list(pathspec))

    for bound in with_inputs:
        for pathspec in bound.inputs:
            if not matches(pathspec):
                hint = "it is never reused; name tracked or unignored files from the root, and ignored ones in `carry`"
                yield bound.problem("inputs", f"the input {pathspec} matches no file", hint)


def _with_directories(files: Iterable[str]) -> set[str]:
    paths = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = os.path.dirname(path)
    return paths
