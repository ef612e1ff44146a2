"""Which of a project's tasks is "the tests", which are servers, and which ship the project."""

import posixpath
import re
from collections.abc import Sequence

from jevdo.enums import Effect, Trait
from jevdo.importers.ci_usage import CiUsage
from jevdo.importers.model import ClassifiedTask, words_of
from jevdo.importers.task_tools import reruns_tests

# Names of tasks, in order of preference.
PLAIN_TEST_NAMES = ("test", "tests")
TEST_NAMES = (
    *PLAIN_TEST_NAMES,
    "test-unit",
    "unit",
    "unit-tests?",
    "unittests?",
    "pytest",
    "(run-?)?tests?(-(run|test))?",
    "specs?",
)
TYPE_CHECK_NAMES = (
    "(type|typescript|ts|dts)-?check(ing)?|check-types|types(-check)?|typing|type|mypy|pyright|tsc|(test|lint)-types?"
)
LINT_NAMES = (
    "lint|linting|linters|lint-check|check-lint",
    "check|checks|style|static|verify",
    TYPE_CHECK_NAMES,
    "(format|fmt|prettier)(-?check)?|check-(format(ting)?|fmt)",
    "clippy|vet|ruff|flake8|eslint|test-(lint|format)",
)

# Each of these is held against the single words of a task's name.
_SERVES = re.compile(r"dev|develop|serve|server|runserver|start|run|preview|storybook|live\w*|auto\w*|docs?|up|web|api")
_UNDOES = re.compile(r"roll(back)?|revert|destroy|un(deploy|publish)|yank|drop\w*|delete|remove|reset|down|clean|db")
_REPORTS = re.compile(r"tests?|cov\w*|codecov|ci|ssh|login")


def main_test(tasks: Sequence[ClassifiedTask], ci: CiUsage) -> ClassifiedTask | None:
    """Return a task named as the tests whose body does not say otherwise, or else a check that only runs tests."""

    def drawbacks(task: ClassifiedTask) -> tuple[bool, ...]:
        return Trait.WATCHES in task.trace.traits, ci.has_abandoned(task), task.candidate.conventional

    possible = [task for task in tasks if _may_run_tests(task)]
    only_tests = [task for task in possible if task.effect == Effect.CHECK and tests(task) and not lints(task)]
    only_tests.sort(key=lambda task: len(task.candidate.title))
    named = min(by_preference(possible, TEST_NAMES), key=drawbacks, default=None)
    if named is None:
        return next(iter(only_tests), None)
    if named.candidate.may_be_missing:
        return next(filter(ci.calls, only_tests), named)
    return named


def is_service(task: ClassifiedTask) -> bool:
    """Return whether it is a server, which runs until it is stopped. A watcher of tests belongs on the terminal."""
    name = words_of(task.candidate.title)
    if task.effect != Effect.CHANGE or tests(task) or reruns_tests(task.trace):
        return False
    if not any(map(_SERVES.fullmatch, name)):
        return False
    if Trait.WATCHES in task.trace.traits:
        return True
    if name in (["serve"], ["server"]):
        return bool(task.trace.unknown)
    if name in (["dev"], ["start"], ["run"]):
        return any(_starts_a_server(command.words) for command in task.trace.unknown)
    return False


def ships(task: ClassifiedTask) -> bool:
    """Return whether it sends the project out. Undoing that must not have to wait for the checks."""
    if task.effect != Effect.IRREVERSIBLE:
        return False
    name = words_of(task.candidate.title)
    return not any(_UNDOES.fullmatch(word) or _REPORTS.fullmatch(word) for word in name)


def tests(task: ClassifiedTask) -> bool:
    return Trait.TESTS in task.trace.traits


def lints(task: ClassifiedTask) -> bool:
    return Trait.LINTS in task.trace.traits


def by_preference(tasks: Sequence[ClassifiedTask], patterns: Sequence[str]) -> list[ClassifiedTask]:
    """Return the tasks whose names match, in the order of the patterns."""
    matching: list[ClassifiedTask] = []
    for pattern in patterns:
        matching.extend(task for task in tasks if re.fullmatch(pattern, task.name))
    return matching


def _starts_a_server(words: Sequence[str]) -> bool:
    """`node src/server.js`, `go run ./cmd/server`."""
    return any(posixpath.basename(word).partition(".")[0] == "server" for word in words)


def _may_run_tests(task: ClassifiedTask) -> bool:
    if task.effect == Effect.IRREVERSIBLE or task.candidate.parameters:
        return False
    return tests(task) or bool(task.trace.unknown) or task.trace.traits <= {Trait.HARMLESS}
