"""Which of a project's tasks is "the tests", and which checks are worth running before every push."""

import re
from collections.abc import Sequence

from jevdo.importers.descriptions import actors
from jevdo.importers.model import Judged, action_name

# In order of preference.
_MAIN_TESTS = (
    "test",
    "tests",
    "test-unit",
    "unit",
    "unit-tests?",
    "unittests?",
    "pytest",
    "(run-?)?tests?(-(run|test))?",
    "specs?",
)
_LINTS = (
    "lint|linting|linters|lint-check|check-lint",
    "check|checks|style|static|verify",
    "type-?check(ing)?|check-types|types(-check)?|typing|type|mypy|pyright|tsc|test-types",
    "(format|fmt|prettier)(-?check)?|check-(format(ting)?|fmt)",
    "clippy|vet|ruff|flake8|eslint|test-(lint|format)",
)


def main_test(tasks: Sequence[Judged]) -> Judged | None:
    """One whose body runs tests, else one whose name says so and whose body does not say otherwise."""
    runnable = [task for task in tasks if task.effect != "irreversible" and not task.offer.parameters]
    tests = [
        task
        for task in runnable
        if "tests" in task.trace.traits or task.trace.unknown or task.trace.traits <= {"harmless"}
    ]
    named = _by_preference(tests, _MAIN_TESTS)
    named.sort(key=lambda task: ("watches" in task.trace.traits, task.offer.conventional))
    others = [task for task in tests if task.effect == "check" and task.trace.traits & {"tests", "lints"} == {"tests"}]
    return next(iter(named or sorted(others, key=lambda task: len(task.offer.title))), None)


def before_push(tasks: Sequence[Judged], test: Judged | None) -> list[Judged]:
    """The tests and the everyday linters, leaving out any check that only repeats the tools of another."""
    checks = [task for task in tasks if task.effect == "check" and not task.offer.parameters]
    chosen = _tests_as_checks(checks, test) if test else []
    covered = {tool for task in chosen for tool in actors(task.trace)}
    lints = _by_preference(checks, _LINTS)
    listed = [task for task in lints if not task.offer.conventional]
    # What the project says about linting beats what its ecosystem usually does.
    for candidates in (listed, _by_preference(checks, ["pre-commit"]), lints):
        for task in candidates:
            tools = set(actors(task.trace))
            if (not tools or tools - covered) and not (chosen and "tests" in task.trace.traits):
                chosen.append(task)
                covered |= tools
        if any("lints" in task.trace.traits for task in chosen):
            break
    return chosen


def _tests_as_checks(checks: Sequence[Judged], test: Judged) -> list[Judged]:
    """The main test task; if that is no check, another of its name, or else the test checks that it calls."""
    tests = [task for task in checks if "tests" in task.trace.traits]
    if stand_ins := [test] if test in checks else _by_preference(tests, _MAIN_TESTS[:2]):
        return stand_ins[:1]
    called = [task for task in tests if set() < set(task.trace.parts) < set(test.trace.parts)]
    return [task for task in called if not any(set(task.trace.parts) < set(other.trace.parts) for other in called)]


def _by_preference(tasks: Sequence[Judged], patterns: Sequence[str]) -> list[Judged]:
    names = [action_name(task.offer.title) for task in tasks]
    return [
        task for pattern in patterns for task, name in zip(tasks, names, strict=True) if re.fullmatch(pattern, name)
    ]
