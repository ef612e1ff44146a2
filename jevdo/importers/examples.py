"""Everyday requests for drafts. Each goes to the task named for that job, or else to the one that does least else."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from jevdo.enums import Effect, Trait
from jevdo.importers.descriptions import TaskJob, jobs_of, linting_jobs
from jevdo.importers.model import ClassifiedTask, words_of
from jevdo.importers.roles import TEST_NAMES, TYPE_CHECK_NAMES, by_preference, is_service, ships, tests
from jevdo.importers.task_tools import rebuilds, reruns_tests, tools_of, usual_name
from jevdo.shell.traits import traits
from jevdo.tasks.readers import precommit
from jevdo.tools.ecosystems import manager_programs
from jevdo.tools.programs import Checks, checks, tool

OF_THE_GATE = (
    "is this ready to push",
    "run the checks",
    "run all the checks",
    "run the pre-push checks",
    "run everything",
)
HOOKS_AS_A_CHECK = "pre-commit-check"
"""The key of the draft that runs the pre-commit hooks and leaves the user's files alone."""
OF_THE_SETUP = ("install the dependencies", "install everything", "set up the project", "set up the dev environment")
_OF_COVERAGE = (
    "check the coverage",
    "check the test coverage",
    "show the coverage",
    "generate a coverage report",
)
_OF_A_RELEASE = (
    "cut a release",
    "publish a release",
    "publish a new version",
    "release a new version",
    "publish the package",
)

MAX_TOOLS = 8

_GENERAL_WORD = re.compile(
    r"tests?|lint|checks?|fix|format|fmt|write|types?|typecheck|style|code|src|all|ci|run|pre|commit|static|analysis"
    r"|js|javascript|ts|typescript|dts|py|es"
)
"""A word of a task's name that does not confine it to a part of the project."""
_MEASURES_COVERAGE = re.compile(r"--cov(erage)?\b.*|coverage|c8|nyc")
_PYTHON_BUILDERS = frozenset(
    {"build", "pyproject-build", "flit", "hatch", "maturin", "pdm", "poetry", "setup.py", "uv"}
)
_NPM_PUBLISHERS = frozenset({"npm", "pnpm", "yarn", "changeset", "clean-publish"})
_PYPI_PUBLISHERS = _PYTHON_BUILDERS | {"twine"}


class _Job(NamedTuple):
    """Something that people ask of most projects."""

    requests: Sequence[str]
    names: Sequence[str]
    """Expressions for the usual names of its task, in order of preference."""
    can_do: Callable[[ClassifiedTask], bool]
    """Whether a task is of the right sort."""
    work: str | None = None
    """What shows a task of any name to do it."""


def assign(
    tasks: Sequence[ClassifiedTask], test: ClassifiedTask | None, gate: Sequence[ClassifiedTask], *, has_setup: bool
) -> dict[str, list[str]]:
    """Return the examples of each task, by its key. `has_setup` is whether another draft installs the dependencies."""
    usable = [task for task in tasks if not task.candidate.parameters]
    narrowest_first = sorted(usable, key=lambda task: (*_breadth(task), task != test, task not in gate, len(task.name)))

    examples: dict[str, list[str]] = defaultdict(list)
    if test:
        examples[test.candidate.key].append("run the tests")
    holders = [test] if test else []
    for job in _everyday_jobs(has_setup=has_setup):
        if holder := _holder(job, narrowest_first):
            only_looks = job.can_do in (_may_check, _only_checks)
            examples[_key_for(holder, only_looks=only_looks)] += job.requests
            holders.append(holder)
    for name, task in _holders_of_tools(narrowest_first, holders).items():
        examples[_key_for(task, only_looks=_only_reports(name))].append(f"run {name}")
    return examples


def _key_for(task: ClassifiedTask, *, only_looks: bool) -> str:
    """The hook manager is drafted as a fix, which a request to check must not start in the user's files."""
    return HOOKS_AS_A_CHECK if only_looks and is_hook_manager(task) else task.candidate.key


def _only_reports(name: str) -> bool:
    return tool(name).checks != Checks.FORMAT and Trait.REWRITES not in traits([name])


def _everyday_jobs(*, has_setup: bool) -> list[_Job]:
    lint_names = ("lint|linting|linters|(check|test)-lint|lint-check", "clippy|lint-(js|ts|code|py|go|rust)")
    format_check_names = ("(format|fmt|prettier)-?check|(check|test|lint)-(format(ting)?|fmt|prettier)",)
    format_names = ("(format|fmt|prettier)-(fix|write)|fix-(format|fmt|prettier)", "format|fmt|reformat")
    build_names = ("build", "compile|build-all", "dist|sdist|package|pack|wheel")
    docs_names = ("docs?", "docs?-build|build-docs?", r"docs?-(html|api|gen\w*)|(gen\w*|api|html)-?docs?|typedoc")
    coverage_names = ("(tests?-?(with-)?)?cov(er|erage)?", "(tests?-)?cov(erage)?-(report|html)")
    update_names = ("(update|upgrade)-(deps|dependencies|requirements)|deps-(update|upgrade)",)
    jobs = [
        _Job(["lint the code", "check for lint errors"], lint_names, _may_check, TaskJob.LINT),
        _Job(["check the types"], [TYPE_CHECK_NAMES], _may_check, TaskJob.CHECK_TYPES),
        _Job(["check the formatting"], format_check_names, _only_checks, TaskJob.CHECK_FORMAT),
        _Job(
            ["check the spelling"], ["spell(ing|-?check)?|codespell|typos|cspell"], _may_check, TaskJob.CHECK_SPELLING
        ),
        _Job(["check for vulnerabilities", "run a security audit"], ["audit"], _may_check, "audit the dependencies"),
        _Job(["format the code", "fix the formatting"], format_names, _may_fix, TaskJob.FORMAT),
        _Job(["fix the lint errors"], ["lint-?fix|fix-lint"], _may_fix, TaskJob.FIX_LINT),
        _Job(["build the project", "make sure it builds"], build_names, _is_plain),
        _Job(["build for production"], ["build-prod(uction)?", "build"], _is_package_script),
        _Job(["bundle the code"], ["bundle", "build"], _is_package_script),
        _Job(["build the wheel", "package it"], build_names, _builds_python_package),
        _Job(["build the docs", "generate the docs", "make sure the docs build"], docs_names, _is_plain),
        _Job(["serve the docs", "preview the docs"], [r"(.*-)?docs?(-.*)?|\w+docs"], _serves_docs),
        _Job(["start the dev server"], ["dev", "serve|server|runserver", "start"], _serves),
        _Job(_OF_COVERAGE, (*coverage_names, *TEST_NAMES), _measures_coverage),
        _Job(["run the tests with coverage"], (*coverage_names, *TEST_NAMES), _tests_with_coverage),
        _Job(["watch the tests", "run the tests in watch mode"], ["tests?-watch", ".*"], _watches_tests),
        _Job(["run the benchmarks"], ["bench|benchmarks?"], _is_plain),
        _Job(["check the bundle size"], ["((test|check|bundle)-)?size(-limit)?"], _is_plain, "check the bundle size"),
        _Job(["remove the build output", "clean up the generated files"], ["clean", "clean-build"], _is_plain),
        _Job(["run the hooks"], ["pre-commit"], _runs_hooks),
        _Job(["update the snapshots"], ["(test-)?update-snap(shots?)?|snap(shots?)?(-update)?"], _may_fix),
        _Job(["update the changelog"], ["changelog"], _may_fix),
        _Job(["create a changeset", "add a new changeset"], ["changeset"], _may_fix),
        _Job(["update the dependencies"], update_names, _is_plain),
        _Job(_OF_A_RELEASE, ["release", "publish"], ships),
        _Job(["publish to npm"], ["release", "publish"], partial(_ships_with, _NPM_PUBLISHERS)),
        _Job(["publish to PyPI"], ["release", "publish"], partial(_ships_with, _PYPI_PUBLISHERS)),
    ]
    if not has_setup:
        setup_names = ("setup|bootstrap|(install-)?(dev-)?(deps|dependencies|requirements)", "install(-dev)?|init")
        jobs.append(_Job(OF_THE_SETUP, setup_names, _installs_dependencies))
    return jobs


def _holder(job: _Job, narrowest_first: Sequence[ClassifiedTask]) -> ClassifiedTask | None:
    """Return the task that is named for a job, or else the first that does it for the whole project."""
    able = [task for task in narrowest_first if job.can_do(task)]
    for names in job.names:
        for task in able:
            if re.fullmatch(names, task.name):
                return task
    if by_preference(narrowest_first, job.names[:1]):  # Beside a `lint` that fixes, `test` is still not the linter.
        able = [task for task in able if not tests(task)]
    return next((task for task in able if job.work in _jobs(task) and _is_general(task)), None)


def _holders_of_tools(
    narrowest_first: Sequence[ClassifiedTask], holders: Sequence[ClassifiedTask]
) -> dict[str, ClassifiedTask]:
    """Return the task that "run TOOL" means, by tool. `holders` are the tasks that have an everyday job."""
    runners = defaultdict(list)
    for task in filter(_is_plain, narrowest_first):
        for name in _spoken_tools(task)[:MAX_TOOLS]:
            if _stands_for_tool(task, name, is_holder=task in holders):
                runners[name].append(task)

    named = {task.name for task in narrowest_first}
    chosen = {}
    for name, tasks in runners.items():
        if name not in named:
            chosen[name] = min(tasks, key=partial(_drawbacks_for_tool, name=name, holders=holders))
    return chosen


def _drawbacks_for_tool(task: ClassifiedTask, name: str, holders: Sequence[ClassifiedTask]) -> tuple[int, ...]:
    """Return a sort key. To run a formatter is to format; to run any other tool is to check, if a check runs it."""
    is_right_sort = _may_fix(task) if tool(name).checks == Checks.FORMAT else _may_check(task)
    return bool(_hook_ids(task)), tests(task), not is_right_sort, len(_jobs(task)), task not in holders


def _stands_for_tool(task: ClassifiedTask, name: str, *, is_holder: bool) -> bool:
    """Return whether the task is an ordinary use of a tool, as `test-edge` is not of jest, nor `size` of rollup."""
    known = tool(name)
    does = known.commands.get((), frozenset())
    if name in words_of(task.name) and _is_general(task):
        return True
    if Trait.TESTS in does:
        return bool(by_preference([task], (*TEST_NAMES, "test-specs?")))
    if Trait.BUILDS in does and known.checks != Checks.TYPES:
        return is_holder and task.effect != Effect.CHECK
    if not _may_check(task) and Trait.REWRITES not in task.trace.traits and not _hook_ids(task):
        return task.name == "build"  # Not `clean`, which may run the compiler too.
    return is_holder or (_is_general(task) and bool(_jobs(task)))


def _breadth(task: ClassifiedTask) -> tuple[bool, int, int]:
    """Return a sort key for how much a task does."""
    return bool(_hook_ids(task)), len(_jobs(task)), len(task.trace.unknown)


def _jobs(task: ClassifiedTask) -> list[str]:
    """Return what its tools do, and those that its hooks or its name stand for."""
    jobs = jobs_of(task.trace)
    if _hook_ids(task) and TaskJob.LINT in jobs:
        jobs.remove(TaskJob.LINT)  # The hook runner itself lints nothing.
    for words in _named_commands(task):
        if Trait.TESTS in traits(words):
            jobs.append(TaskJob.TEST)
        elif checks(words) == Checks.FORMAT:
            jobs.append(TaskJob.FORMAT)
        else:
            jobs += linting_jobs(words)
    if is_hook_manager(task):  # It is drafted both as a fix and as a check.
        if TaskJob.FORMAT in jobs:
            jobs.append(TaskJob.CHECK_FORMAT)
        if TaskJob.LINT in jobs:
            jobs.append(TaskJob.FIX_LINT)
    return list(dict.fromkeys(jobs))


def _hook_ids(task: ClassifiedTask) -> list[str]:
    return [part.task for part in task.trace.parts if part.path in precommit.NAMES and part.task]


def _runs_hooks(task: ClassifiedTask) -> bool:
    return task.candidate.task == "pre-commit"


def is_hook_manager(task: ClassifiedTask) -> bool:
    """Return whether it is pre-commit itself, and not a task that calls it."""
    return task.candidate.file in precommit.NAMES


def _measures_coverage(task: ClassifiedTask) -> bool:
    if not _is_plain(task):
        return False
    if "cov" in task.name:
        return True
    return any(_MEASURES_COVERAGE.fullmatch(word) for command in task.trace.commands for word in command.words)


def _tests_with_coverage(task: ClassifiedTask) -> bool:
    """`coverage html` and its like only report on an earlier run."""
    return _measures_coverage(task) and (tests(task) or bool(task.trace.unknown))


def _named_commands(task: ClassifiedTask) -> list[list[str]]:
    """Return the tools that hooks are named after, or a task that cannot be read: `ruff-format`, `test:eslint`."""
    named = []
    for hook_id in _hook_ids(task):
        named.append([hook_id] if tool(hook_id).commands else hook_id.split("-"))
    if task.trace.unknown and not jobs_of(task.trace):
        for word in words_of(task.name):
            if not tool(word).common_word and traits([word]) & {Trait.LINTS, Trait.TESTS}:
                named.append([word])
    return [words for words in named if traits(words) & {Trait.LINTS, Trait.REWRITES, Trait.TESTS}]


def _is_plain(task: ClassifiedTask) -> bool:
    """Return whether it ends by itself and can be undone."""
    if task.effect == Effect.IRREVERSIBLE:
        return False
    return task.trace.traits.isdisjoint({Trait.WATCHES, Trait.COMMITS, Trait.SYSTEM})


def _may_check(task: ClassifiedTask) -> bool:
    """Return whether it is a check, or is kept from being one only by a program that jev does not know."""
    if not _is_plain(task):
        return False
    is_unread = bool(task.trace.unknown) and task.trace.traits.isdisjoint({Trait.REWRITES, Trait.BUILDS})
    return task.effect == Effect.CHECK or is_unread


def _only_checks(task: ClassifiedTask) -> bool:
    return _may_check(task) and (is_hook_manager(task) or not _runs_hooks(task))


def _may_fix(task: ClassifiedTask) -> bool:
    if _runs_hooks(task):
        return _is_plain(task)
    only_reports = task.trace.traits - {Trait.HARMLESS} == {Trait.LINTS} and not task.trace.unknown
    return _is_plain(task) and task.effect != Effect.CHECK and (bool(_hook_ids(task)) or not only_reports)


def _is_general(task: ClassifiedTask) -> bool:
    """Return whether its tools stand for it. They do not for `website-lint`, nor for a generator that formats."""
    name = words_of(task.name)
    if len(name) > 1 and not all(_GENERAL_WORD.fullmatch(word) or tool(word).commands for word in name):
        return bool(tool(task.name).commands)
    if Trait.REWRITES not in task.trace.traits or task.effect == Effect.CHECK:
        return True
    if task.trace.unknown or Trait.BUILDS in task.trace.traits:
        return False
    return TaskJob.TEST not in _jobs(task) and TaskJob.UPDATE not in _jobs(task)


def _is_package_script(task: ClassifiedTask) -> bool:
    """By custom the `build` of a package.json is for production, where that of Cargo is for debugging."""
    return _is_plain(task) and task.candidate.file.endswith("package.json")


def _builds_python_package(task: ClassifiedTask) -> bool:
    builders = [name.split()[0] for name in tools_of(task.trace, Trait.BUILDS)]
    return _is_plain(task) and not _is_package_script(task) and not _PYTHON_BUILDERS.isdisjoint(builders)


def _ships_with(publishers: frozenset[str], task: ClassifiedTask) -> bool:
    return ships(task) and any(name.split()[0] in publishers for name in tools_of(task.trace, Trait.PUBLISHES))


def _serves_docs(task: ClassifiedTask) -> bool:
    return is_service(task) or (task.effect == Effect.CHANGE and "serve" in words_of(task.name))


def _serves(task: ClassifiedTask) -> bool:
    return is_service(task) and not rebuilds(task.trace)


def _watches_tests(task: ClassifiedTask) -> bool:
    return reruns_tests(task.trace)


def _installs_dependencies(task: ClassifiedTask) -> bool:
    """In Go and Rust, to install is to put the project's own program on the machine."""
    if not _is_plain(task) or tests(task) or not task.trace.tools.isdisjoint({"cargo", "go"}):
        return False
    return Trait.INSTALLS in task.trace.traits or task.name != "install"


def _spoken_tools(task: ClassifiedTask) -> list[str]:
    """Return what people call a task's tools: `ruff` for `ruff check`, and `clippy` for `cargo clippy`."""
    names = []
    for name in (*tools_of(task.trace), *map(" ".join, _named_commands(task))):
        first, _, subcommand = name.partition(" ")
        if first in (*manager_programs(), "docker", "node", "python", "build"):
            if subcommand in ("clippy", "vet"):
                names.append(subcommand)
        else:
            names.append(usual_name(first))
    return list(dict.fromkeys(names))
