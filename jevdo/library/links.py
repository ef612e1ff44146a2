"""What holds between Actions: needs that exist and do not loop, aliases that mean one Action, what hooks reach."""

import graphlib
from collections.abc import Iterable, Iterator, Sequence

from jevdo.errors import JevError, Problem, did_you_mean
from jevdo.library.action import Action, Need
from jevdo.library.library import Library
from jevdo.library.params import checked


def needed_by(library: Library, action: Action) -> list[Action]:
    """The valid Actions that this one needs directly, in any project."""
    names = dict.fromkeys(need.action for bound in action.bindings() for need in bound.needs)
    return [library.get(name) for name in names if library.is_valid(name)]


def with_needs(library: Library, actions: Iterable[Action]) -> list[Action]:
    found = {action.name: action for action in actions}
    waiting = list(found.values())
    while waiting:
        for needed in needed_by(library, waiting.pop()):
            if needed.name not in found:
                found[needed.name] = needed
                waiting.append(needed)
    return list(found.values())


def run_by_hooks(library: Library) -> dict[str, Action]:
    return {action.name: action for action in with_needs(library, (a for a in library.actions() if a.hooks))}


def need_problems(library: Library, actions: Sequence[Action]) -> list[Problem]:
    """`actions` includes everything that they need."""
    problems = [
        bound.problem(f"needs.{index}", *fault)
        for action in actions
        for bound in action.bindings()
        for index, need in enumerate(bound.needs)
        if (fault := need_fault(library, bound, need))
    ]
    graph = {action.name: [needed.name for needed in needed_by(library, action)] for action in actions}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        if not _only_across_projects(library, cycle):
            problems.append(library.get(cycle[0]).problem("needs", *cycle_fault(cycle)))
    return problems


def cycle_fault(names: Sequence[str]) -> tuple[str, str]:
    return f"`needs` runs in a circle: {' -> '.join(names)}", "remove one of these needs"


def _only_across_projects(library: Library, cycle: Sequence[str]) -> bool:
    """`build` of one project may need `build` of another. Whether that loops shows when the plan is made."""
    needs = (need for name in cycle for bound in library.get(name).bindings() for need in bound.needs)
    return any(need.project and need.action in cycle for need in needs)


def need_fault(library: Library, action: Action, need: Need) -> tuple[str, str | None] | None:
    if not library.has(need.action):
        hint = did_you_mean(need.action, library.names()) or "add it, or remove the need"
        return f"`{action.name}` needs `{need.action}`, which does not exist", hint
    if not library.is_valid(need.action):
        return None
    needed = library.get(need.action)
    if need.project and need.project not in needed.projects:
        return f"`{needed.name}` has no project `{need.project}`", f"it has {', '.join(needed.projects) or 'none'}"
    try:
        for name, value in need.params.items():
            checked(needed, name, value, library.snapshot)
    except JevError as error:
        return error.message, error.hint
    for name, param in needed.params.items():
        if name not in need.params and name not in action.params and param.default is None:
            hint = f"write `{{action: {needed.name}, params: {{{name}: …}}}}`"
            return f"`{needed.name}` needs a value for `{name}`", hint
    return None


def alias_problems(actions: Sequence[Action]) -> Iterator[Problem]:
    owners = {action.name: action.name for action in actions}
    for action in actions:
        for index, alias in enumerate(action.aliases):
            if (owner := owners.setdefault(alias, action.name)) != action.name:
                yield action.problem(f"aliases.{index}", f"`{alias}` already means `{owner}`", "remove this alias")


def hook_problems(library: Library) -> Iterator[Problem]:
    for action in run_by_hooks(library).values():
        if action.is_irreversible:
            message = f"a hook would run `{action.name}`, which is irreversible"
            yield action.problem("effect", message, "take it out of the hooked check's `needs`")
