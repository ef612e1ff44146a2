"""Looks through a repository for tasks: at its root, in its workspace packages and in its top directories."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from jevdo.enums import Effect, Trait
from jevdo.errors import Invalid, JevError, Problem
from jevdo.importers import ci_commands, conventions, gate, managers, roles, scripts
from jevdo.importers.ci_usage import CiUsage
from jevdo.importers.effects import as_trusted_check, classify
from jevdo.importers.model import Candidate, ClassifiedTask, action_name
from jevdo.importers.runners import IMPORTERS
from jevdo.importers.task_tools import tools_of
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.readers import workspaces
from jevdo.tools.ecosystems import package_managers

MAX_TASKS = 300
MAX_TASK_COMMANDS = 4000  # Far below what review accepts, since discovery follows every task.
MAX_SUBPROJECTS = 40
MAX_DEPTH = 3

_NOT_A_PROJECT = re.compile(
    r"\..*|(.*[-_])?(examples?|samples?|demos?|tests?|testing|testdata|fixtures?|templates?|bench\w*|fuzz|playgrounds?|e2e)(__)?"
    r"|vendor|third[-_]?party|external|deps|contrib|scripts?|tools|hack|docs?"
)
_EVERYDAY_TASK = re.compile(r"test|lint|build|format|fmt|check|type-?check|dev")
_SYNONYMS = {
    "tests": "test",
    "check-format": "format-check",
    "linting": "lint",
    **dict.fromkeys(("type", "types", "typing", "mypy", "check-types", "type-check", "types-check"), "typecheck"),
}
_TRUSTED_IN_CI = (*roles.TEST_NAMES, *roles.LINT_NAMES)

T = TypeVar("T")


class Discovery:
    """A repository's tasks. A malformed file or an oversized task becomes one of `problems`, and the rest goes on."""

    def __init__(self, project: Project, here: str, search_path: str) -> None:
        """`here` is the directory that the user is in, and `search_path` has their programs."""
        self.project = project
        self._here = here
        self._search_path = search_path
        self.ci = CiUsage(project)
        self.problems: list[Problem] = []
        self.root_tasks = self._classified("", self._candidates(""))
        self.members = _likely_projects(self.guarded(workspaces.members, ""))
        """The JavaScript workspace's packages."""
        self.subprojects = self._subprojects()
        """Projects of their own: one directory down, where the user is, or else the shallowest."""
        self.is_umbrella = all(task.candidate.runner in ("script", "pre-commit", "prek") for task in self.root_tasks)
        """The root has no task file and is no project itself."""

    def guarded(self, find: Callable[[Project, str], Iterable[T]], directory: str) -> list[T]:
        """Return what `find` finds in a directory; nothing, and a problem, if it meets a malformed file."""
        try:
            return list(find(self.project, directory))
        except Invalid as error:
            self.problems.extend(error.problems)
            return []

    def tasks_below(self, directory: str) -> list[ClassifiedTask]:
        """Return all its tasks under an umbrella; otherwise the everyday ones that the root does not stand for."""
        taken = set()
        if directory in self.members:
            taken = {task.name for task in self.root_tasks}
        wanted = []
        for candidate in self._candidates(directory):
            name = action_name(candidate.title)
            if name not in taken and (self.is_umbrella or _EVERYDAY_TASK.fullmatch(name)):
                wanted.append(candidate)
        return self._classified(directory, wanted)

    def _subprojects(self) -> list[str]:
        found = self._projects_at(depth=1)
        for depth in range(2, MAX_DEPTH + 1):
            if not found and not self.root_tasks and not self.members:
                found = self._projects_at(depth)
        nearest = next((directory for directory in upwards(self._here) if self._is_project(directory)), "")
        if nearest and nearest not in (*found, *self.members):
            found.append(nearest)
        return found

    def _projects_at(self, depth: int) -> list[str]:
        directories = [""]
        for _ in range(depth):
            children: list[str] = []
            for directory in directories:
                children += [posixpath.join(directory, name) for name in self.project.children(directory)]
            directories = [path for path in children if not _NOT_A_PROJECT.fullmatch(posixpath.basename(path))]
        projects = _likely_projects(
            [path for path in directories if path not in self.members and self._is_project(path)]
        )
        return [path for path in projects if not self._is_built_from_root(path)]

    def _is_project(self, directory: str) -> bool:
        markers = [*(manager.manifest for manager in package_managers()), "Makefile", "justfile"]
        return self.project.first(directory, *markers) is not None

    def _is_built_from_root(self, directory: str) -> bool:
        """Return whether it is a crate or module inside the root's own, or the root's tasks descend into it."""
        for own, manifest in (("Cargo.toml", "Cargo.toml"), ("go.mod", "go.mod"), ("go.work", "go.mod")):
            if self.project.first("", own) and self.project.first(directory, manifest):
                return True
        for task in self.root_tasks:
            if any(part.task and part.path.startswith(f"{directory}/") for part in task.trace.parts):
                return True
        return False

    def _candidates(self, cwd: str) -> list[Candidate]:
        importers = list(IMPORTERS)
        if not cwd:
            importers += [scripts.candidates, conventions.hooks]
            importers.append(partial(ci_commands.candidates, ci=self.ci, search_path=self._search_path))
        importers.append(conventions.candidates)

        found = []
        for importer in importers:
            found += self.guarded(importer, cwd)
        return [self._with_availability(candidate) for candidate in found if candidate.title != "help"]

    def _with_availability(self, candidate: Candidate) -> Candidate:
        """Mark a usual command, such as a bare `ruff check`, whose tool the user has no way to run."""
        if not candidate.conventional or candidate.from_ci or candidate.runner not in ("pytest", "ruff", "mypy"):
            return candidate
        can_run = managers.can_run_python_tool(self.project, candidate.cwd, candidate.runner, self._search_path)
        return candidate._replace(may_be_missing=not can_run)

    def _classified(self, cwd: str, candidates: list[Candidate]) -> list[ClassifiedTask]:
        tasks: list[ClassifiedTask] = []
        for candidate in self._within_limit(cwd, candidates):
            try:
                task = classify(self.project, candidate)
            except Invalid as error:
                self.problems.extend(error.problems)
            except JevError:
                message = f"`{candidate.task}` reaches too many commands or files to be drafted"
                self.problems.append(Problem(candidate.file, None, message, "add it with `jev add`"))
            else:
                if self.ci.calls(task) and roles.by_preference([task], _TRUSTED_IN_CI):
                    task = as_trusted_check(task)
                if not _is_redundant(task, tasks, self.ci):
                    tasks.append(_with_own_key(task, tasks))
        return self._with_tests_as_check(self._without_bare_runner(tasks))

    def _without_bare_runner(self, tasks: list[ClassifiedTask]) -> list[ClassifiedTask]:
        """Leave out a guess such as `npx mocha` if scripts run those tests: they know the files and the options."""
        for task in tasks:
            if task.candidate.conventional and task.candidate.file.endswith("package.json"):
                others = [other for other in tasks if other is not task]
                if gate.can_do_without(task, others, self.ci):
                    return others
        return tasks

    def _with_tests_as_check(self, tasks: list[ClassifiedTask]) -> list[ClassifiedTask]:
        """Where a push would otherwise run no tests, take the main test task at its word, or else its parts."""
        test = roles.main_test(tasks, self.ci)
        checks = [task for task in tasks if task.effect == Effect.CHECK]
        if test is None or gate.tests_for_gate(checks, test, self.ci):
            return tasks
        trusted = [test]
        if as_trusted_check(test).effect != Effect.CHECK:
            parts = [task for task in tasks if gate.calls(test, task) and _is_named_as_tests(task)]
            trusted = gate.outermost([task for task in parts if as_trusted_check(task).effect == Effect.CHECK])
        return [_as_tests(task) if task in trusted else task for task in tasks]

    def _within_limit(self, cwd: str, candidates: list[Candidate]) -> list[Candidate]:
        if len(candidates) <= MAX_TASKS:
            return candidates
        message = f"only {MAX_TASKS} of its {len(candidates)} tasks were looked at"
        self.problems.append(Problem(cwd or ".", None, message, "add any other with `jev add`"))
        # Short names are the general ones: `test` before `test-arm64-musl`.
        kept = set(sorted(candidates, key=lambda candidate: len(candidate.title))[:MAX_TASKS])
        return [candidate for candidate in candidates if candidate in kept]


def _likely_projects(directories: list[str]) -> list[str]:
    """Return those that are not examples, tests or other people's code, the shallowest first."""
    likely = [path for path in directories if path and not any(map(_NOT_A_PROJECT.fullmatch, path.split("/")))]
    return sorted(likely, key=lambda path: (path.count("/"), posixpath.basename(path)))[:MAX_SUBPROJECTS]


def _is_named_as_tests(task: ClassifiedTask) -> bool:
    """`test-api` is, unless all that it does is known to be something else."""
    return task.name.startswith("test") and bool(task.trace.unknown)


def _as_tests(task: ClassifiedTask) -> ClassifiedTask:
    """Return the task as a check whose unknown programs run the tests."""
    trace = task.trace._replace(traits=task.trace.traits | {Trait.TESTS})
    return as_trusted_check(task)._replace(trace=trace)


def _with_own_key(task: ClassifiedTask, earlier: list[ClassifiedTask]) -> ClassifiedTask:
    """Tell a usual command apart from a task of the same name and file, such as package.json's `test`."""
    candidate = task.candidate
    if candidate.conventional and any(other.candidate.key == candidate.key for other in earlier):
        renamed = candidate._replace(task=f"{candidate.runner} {candidate.task}", name=candidate.title)
        return task._replace(candidate=renamed)
    return task


def _is_redundant(task: ClassifiedTask, earlier: list[ClassifiedTask], ci: CiUsage) -> bool:
    candidate = task.candidate
    if candidate.runner == "script":
        return any(_reaches(other, candidate.file) for other in _namesakes(task, earlier))
    if candidate.from_ci:
        return any(_does_the_same_in_ci(other, task, ci) for other in earlier)
    if candidate.may_be_missing and not roles.tests(task) and _is_installed_by_a_runner(candidate.runner, earlier):
        return True
    if candidate.conventional:
        return any(_stands_for(other, task) for other in _namesakes(task, earlier) if not ci.has_abandoned(other))
    return candidate.task == "default" and task.trace.traits <= {Trait.HARMLESS}


def _is_installed_by_a_runner(tool: str, tasks: list[ClassifiedTask]) -> bool:
    """Return whether a task runs the tool in an environment of its own, which a bare command does not see."""
    isolated = [task for task in tasks if task.candidate.has_own_environment]
    return any(tool in task.trace.tools for task in isolated)


def _does_the_same_in_ci(other: ClassifiedTask, from_ci: ClassifiedTask, ci: CiUsage) -> bool:
    """Return whether the gate can take one of the project's own checks for a command of CI's."""
    if other.effect != Effect.CHECK or not ci.runs(other):
        return False
    names = roles.TEST_NAMES if roles.tests(from_ci) else roles.LINT_NAMES
    has_its_tool = set(tools_of(from_ci.trace)) <= set(tools_of(other.trace))
    return has_its_tool and bool(roles.by_preference([other], names))


def _namesakes(task: ClassifiedTask, others: list[ClassifiedTask]) -> list[ClassifiedTask]:
    return [other for other in others if _usual_name(other) == _usual_name(task)]


def _usual_name(task: ClassifiedTask) -> str:
    name = task.name.replace("fmt", "format")
    return _SYNONYMS.get(name, name)


def _reaches(task: ClassifiedTask, file: str) -> bool:
    return any(part.path == file for part in task.trace.parts)


def _stands_for(namesake: ClassifiedTask, convention: ClassifiedTask) -> bool:
    """Return whether a task makes the conventional one of the same name needless."""
    if Trait.WATCHES in namesake.trace.traits:
        return False
    candidate = namesake.candidate
    if set(tools_of(namesake.trace)).isdisjoint(tools_of(convention.trace)):
        # `npm test` beside pytest is plainly about another language.
        is_same_language = candidate.file.endswith("package.json") == convention.candidate.file.endswith("package.json")
        return not candidate.conventional and is_same_language
    if _usual_name(namesake) == "test" and namesake.effect != Effect.CHECK:
        return candidate.has_own_environment  # The hook needs tests that are a check.
    return True
