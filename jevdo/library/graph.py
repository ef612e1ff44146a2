"""What holds between Actions: needs that exist and do not loop, aliases that mean one Action, what hooks reach."""

import graphlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jevdo.errors import JevError, Problem, did_you_mean
from jevdo.library.action import Action, Need
from jevdo.library.library import Library
from jevdo.library.params import checked


class Fault(NamedTuple):
    """A Problem that is not yet tied to a line."""

    message: str
    hint: str | None


def needed_by(library: Library, action: Action) -> list[Action]:
    """Return the valid Actions that this one needs directly, in any project."""
    names = dict.fromkeys(need.action for need in needs_in_any_project(action))
    return [library.get(name) for name in names if library.is_valid(name)]


def with_needs(library: Library, actions: Iterable[Action]) -> list[Action]:
    """Return the Actions, followed by all that they need, however indirectly."""
    found = {action.name: action for action in actions}
    waiting = list(found.values())
    while waiting:
        for needed in needed_by(library, waiting.pop()):
            if needed.name not in found:
                found[needed.name] = needed
                waiting.append(needed)
    return list(found.values())


def run_by_hooks(library: Library) -> dict[str, Action]:
    hooked = [action for action in library.actions() if action.hooks]
    return {action.name: action for action in with_needs(library, hooked)}


def need_problems(library: Library, actions: Sequence[Action]) -> list[Problem]:
    """Return what is wrong with the needs of `actions`, which include everything that they need."""
    problems = []
    for action in actions:
        for bound in action.bindings():
            for index, need in enumerate(bound.needs):
                if fault := need_fault(library, bound, need):
                    problems.append(bound.problem(f"needs.{index}", *fault))

    cycle = _find_cycle(library, actions)
    if cycle and not _crosses_projects(library, cycle):
        problems.append(library.get(cycle[0]).problem("needs", *cycle_fault(cycle)))
    return problems


def cycle_fault(names: Sequence[str]) -> Fault:
    return Fault(f"`needs` runs in a circle: {' -> '.join(names)}", "remove one of these needs")


def need_fault(library: Library, action: Action, need: Need) -> Fault | None:
    """Return why one need of an Action cannot be met, if it cannot."""
    if not library.has(need.action):
        hint = did_you_mean(need.action, library.names()) or "add it, or remove the need"
        return Fault(f"`{action.name}` needs `{need.action}`, which does not exist", hint)
    needed = library.find(need.action)
    if needed is None:
        return None  # Its own file is reported.

    if need.upstream and not (action.workspace and needed.workspace):
        hint = "remove the `^`, or give both Actions a `workspace`"
        return Fault(f"`^{need.action}` is only for the packages of a workspace", hint)
    if need.project and need.project not in needed.projects:
        known = ", ".join(needed.projects) or "none"
        return Fault(f"`{needed.name}` has no project `{need.project}`", f"it has {known}")
    try:
        for name, value in need.params.items():
            checked(needed, name, value, library.snapshot)
    except JevError as error:
        return Fault(error.message, error.hint)
    for name, param in needed.params.items():
        if name not in need.params and name not in action.params and param.default is None:
            hint = f"write `{{action: {needed.name}, params: {{{name}: …}}}}`"
            return Fault(f"`{needed.name}` needs a value for `{name}`", hint)
    return None


def alias_problems(actions: Sequence[Action]) -> Iterator[Problem]:
    owners = {action.name: action.name for action in actions}
    for action in actions:
        for index, alias in enumerate(action.aliases):
            owner = owners.setdefault(alias, action.name)
            if owner != action.name:
                yield action.problem(f"aliases.{index}", f"`{alias}` already means `{owner}`", "remove this alias")


def hook_problems(library: Library) -> Iterator[Problem]:
    for action in run_by_hooks(library).values():
        if action.is_irreversible:
            message = f"a hook would run `{action.name}`, which is irreversible"
            yield action.problem("effect", message, "take it out of the hooked check's `needs`")


def needs_in_any_project(action: Action) -> Iterator[Need]:
    for bound in action.bindings():
        yield from bound.needs


def _find_cycle(library: Library, actions: Sequence[Action]) -> list[str]:
    """Return the names along a circle of needs, with the first one again at the end; empty if there is none."""
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for action in actions:
        sorter.add(action.name, *(needed.name for needed in needed_by(library, action)))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _crosses_projects(library: Library, cycle: Sequence[str]) -> bool:
    """`build` of one project may need `build` of another. Whether that loops shows when the plan is made."""
    for name in cycle:
        for need in needs_in_any_project(library.get(name)):
            if (need.project or need.upstream) and need.action in cycle:
                return True
    return False
