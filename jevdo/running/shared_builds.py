"""Which checks must not run side by side in one directory, because each rebuilds what the other reads."""

from collections.abc import Callable, Mapping
from itertools import combinations

from jevdo.enums import Trait
from jevdo.library.action import Action
from jevdo.library.implementation import Implementation
from jevdo.tools.programs import tool


def racing_pairs(
    checks: Mapping[int, Action], implementation_of: Callable[[Action], Implementation]
) -> list[tuple[int, int]]:
    """Return the positions of checks that call the same task, or that both build in one directory, earlier first."""
    users_by_build: dict[tuple[str, str], list[int]] = {}
    for position, action in sorted(checks.items()):
        if action.run:
            for build in _builds(implementation_of(action)):
                users_by_build.setdefault((action.cwd, build), []).append(position)

    pairs = set()
    for users in users_by_build.values():
        for earlier, later in combinations(users, 2):
            if checks[earlier].name != checks[later].name:
                pairs.add((earlier, later))
    return sorted(pairs)


def _builds(implementation: Implementation) -> list[str]:
    """Return its tasks, such as `Makefile#build`, its tools that run alone, and one label for its own builds."""
    # Labels in brackets stand for a file's settings.
    builds = [label for label in implementation.parts if "#" in label and "#(" not in label]
    builds += [name for name in implementation.tools if tool(name).runs_alone]
    if Trait.BUILDS in implementation.traits:
        builds.append(Trait.BUILDS)
    return builds
