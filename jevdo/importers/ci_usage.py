"""What the project's CI runs on a push or a pull request: the best evidence of which checks pass and matter."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node

from jevdo.enums import Trait
from jevdo.errors import Invalid
from jevdo.importers.model import ClassifiedTask
from jevdo.importers.task_tools import comes_after, start_of, tools_of
from jevdo.shell.parse import COMMANDS, ShellCommand, descendants, possible_commands, source, syntax, with_braces
from jevdo.tasks.project import Project
from jevdo.tasks.trace import Trace

MAX_SCRIPTS = 200

_FAILS = re.compile(r"\b(exit [^0]|false\b)")


class _TracedStep(NamedTuple):
    script: str
    cwd: str
    trace: Trace


class CiUsage:
    """The tasks and tools that the workflows reach. With no workflow that can be read, it has none."""

    def __init__(self, project: Project) -> None:
        self.own_commands: list[ShellCommand] = []
        """Those that steps spell out at the root, rather than leave to a task."""
        self.root_commands: list[ShellCommand] = []
        """Those that are reached without leaving the root's task files, and with no unknown generator before them."""
        self.runs_tests = False
        self.runs_linters = False
        self._tasks: set[tuple[str, str | None]] = set()
        self._tools: set[str] = set()
        self._files_that_test: set[str] = set()
        self._commands_of_jobs: list[list[ShellCommand]] = []
        distinct_steps: dict[int, _TracedStep] = {}
        for steps in _traced_jobs(project):
            self._commands_of_jobs.append(_commands_at_root(steps))
            distinct_steps |= {id(step): step for step in steps}
        # The shortest way to run a tool is the everyday one.
        for step in sorted(distinct_steps.values(), key=lambda step: len(step.script)):
            self._add(step)

    @property
    def checks_anything(self) -> bool:
        return self.runs_tests or self.runs_linters

    def calls(self, task: ClassifiedTask) -> bool:
        """Return whether CI reaches the task itself."""
        candidate = task.candidate
        if candidate.conventional:
            return False
        if candidate.runner == "script":
            return (candidate.file, None) in self._tasks
        return (candidate.file, candidate.task) in self._tasks

    def runs(self, task: ClassifiedTask) -> bool:
        """Return whether CI calls the task, or runs all of its tools in the same kind of environment."""
        if self.calls(task):
            return True
        if task.candidate.has_own_environment:  # It may have decayed, although the same tool passes elsewhere.
            return Trait.TESTS in task.trace.traits and task.candidate.file in self._files_that_test
        tools = tools_of(task.trace)
        return bool(tools) and self._tools.issuperset(tools)

    def has_abandoned(self, task: ClassifiedTask) -> bool:
        """Return whether it is an environment of tox or its like, and CI tests the project without it."""
        return task.candidate.has_own_environment and self.runs_tests and not self.runs(task)

    def runs_only_after(self, task: ClassifiedTask, earlier: ClassifiedTask) -> bool:
        """Return whether CI runs the task, and each job that does has begun the other one by then."""
        jobs = self._jobs_with(task)
        return bool(jobs) and all(comes_after(task.trace, earlier.trace, commands) for commands in jobs)

    def runs_in_one_job(self, task: ClassifiedTask, other: ClassifiedTask) -> bool:
        """Return whether some job runs both, so that the one needs no more of a machine than the other."""
        jobs = self._jobs_with(task)
        return any(start_of(other.trace, commands) is not None for commands in jobs)

    def _jobs_with(self, task: ClassifiedTask) -> list[list[ShellCommand]]:
        return [commands for commands in self._commands_of_jobs if start_of(task.trace, commands) is not None]

    def _add(self, step: _TracedStep) -> None:
        trace = step.trace
        self._tasks.update((part.path, part.task) for part in trace.parts)
        self._tools.update(tools_of(trace))
        self.runs_linters |= Trait.LINTS in trace.traits
        if Trait.TESTS in trace.traits:
            self.runs_tests = True
            self._files_that_test.update(part.path for part in trace.parts)
        if step.cwd:
            return
        if not any(command.words[0] in ("cd", "pushd") for command in trace.commands):
            self.own_commands += _commands_that_must_pass(step.script)
            if not trace.unknown and all("/" not in part.path for part in trace.parts):
                self.root_commands += trace.commands


def _commands_at_root(steps: Sequence[_TracedStep]) -> list[ShellCommand]:
    found: list[ShellCommand] = []
    for step in steps:
        if not step.cwd:
            found += step.trace.commands
    return found


def _commands_that_must_pass(script: str) -> list[ShellCommand]:
    """Leave out those that may fail, or have to: `! lint bad.py`, `mypy || true`, `if lint; then`, `$(lint)`."""
    found = []
    for node in descendants(syntax(with_braces(script))):
        if node.type in COMMANDS and not _may_fail(node):
            found += possible_commands(node)
    return found


def _may_fail(node: Node) -> bool:
    parent = node.parent
    if parent is None:
        return False
    if parent.type in ("negated_command", "command_substitution"):
        return True
    if node in parent.children_by_field_name("condition"):
        return True
    following = node.next_sibling
    if following and following.type == "||" and not _FAILS.search(source(following.next_sibling)):
        return True
    return _may_fail(parent)


def _traced_jobs(project: Project) -> Iterator[list[_TracedStep]]:
    """Yield the steps of each distinct job, but for those that it survives."""
    if not project.children(".github/workflows"):
        return
    # Imported here, because most of it is not needed for a project with no workflows.
    from jevdo.ci.github.jobs import jobs_of
    from jevdo.ci.github.workflows import WorkflowFiles
    from jevdo.ci.lint.analysis import ScriptAnalyser, is_shell
    from jevdo.ci.name_heuristics import says_benchmark_or_e2e

    files = WorkflowFiles(project.snapshot)
    jobs = []
    for path in files.candidates():
        with suppress(Invalid):  # `jev ci lint` reports it.
            jobs += jobs_of(files, path)

    steps = {}
    outlines = []
    for job in jobs:
        if says_benchmark_or_e2e(f"{job.id} {job.name}"):
            continue
        outline = []
        for step in job.steps_to_run:
            if is_shell(step) and not step.optional:
                steering = [value for name, value in step.env.items() if name.startswith(("TOX", "NOX"))]
                key = (step.command, step.cwd, *steering)
                steps[key] = step
                outline.append(key)
        outlines.append(tuple(outline))

    analyser = ScriptAnalyser(project.snapshot)
    traced = {}
    for key in sorted(steps, key=lambda key: len(steps[key].command))[:MAX_SCRIPTS]:
        step = steps[key]
        traced[key] = _TracedStep(step.command, step.cwd.strip("./"), analyser.analyse(step).trace)
    for keys in dict.fromkeys(outlines):
        yield [traced[key] for key in keys if key in traced]
