"""How arguments get past a task runner to the task's own program. Appended as typed, the runner would take them."""

import re
import shlex
from collections.abc import Sequence

from jevdo.enums import Trait
from jevdo.errors import JevError
from jevdo.files import decode
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.running.arguments import appendable_command
from jevdo.running.command import Delivery
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.parse import commands
from jevdo.shell.scope import Scope
from jevdo.shell.traits import traits
from jevdo.tasks import runners
from jevdo.tasks.model import DEFAULT, Task
from jevdo.tasks.project import Project
from jevdo.tasks.readers.just_recipes import VARIADIC
from jevdo.tasks.trace import Trace, follow_in

_MAX_NESTING = 8
_PROBE = "--jev-probe"
_FOR_MAKE_ITSELF = re.compile(r"\w+=.*|-j\d*", re.DOTALL)
_MAKE_VARIABLE = re.compile(r"\$[({](\w*(?:ARGS?|OPTS|OPTIONS|FLAGS))[)}]", re.IGNORECASE)
_PLACEHOLDERS = {
    "tox": "{posargs}",
    "nox": "*session.posargs",
    "make": "$(ARGS)",
    "just": "a parameter such as *args",
    "task": "{{.CLI_ARGS}}",
}

Arguments = tuple[str, ...]


def forward(action: Action, args: Sequence[str], snapshot: Snapshot) -> Delivery | None:
    """Return how an Action that only calls a task gets the arguments to it; None for any other Action.

    Raises JevError if the task has no place for them.
    """
    command = appendable_command(action)
    if command is None:
        return None
    words = commands(command)[0].words
    runner = program(unwrap(words)[0])
    if runner not in runners.READERS:
        return None

    project = Project(snapshot)
    trace = follow_in(project, command, action.cwd)
    respelled = _Forwarder(project, wants_tests=Trait.TESTS in trace.traits).respell(words, action.cwd, tuple(args))
    if respelled is not None:
        return Delivery((f'{command} "$@"',), respelled)
    if _inherits_pytest_options(trace):
        script = f'PYTEST_ADDOPTS="${{PYTEST_ADDOPTS-}} $1" {command}'
        return Delivery((script,), (shlex.join(args),))

    hint = "end its script with the command that should get them"
    if placeholder := _PLACEHOLDERS.get(runner):
        hint = f"add {placeholder} to the task"
    raise JevError(f"`{command}` would not pass the arguments on", hint)


class _Forwarder:
    def __init__(self, project: Project, *, wants_tests: bool) -> None:
        self._project = project
        self._wants_tests = wants_tests

    def respell(self, command: Sequence[str], cwd: str, args: Arguments, depth: int = 0) -> Arguments | None:
        """Return what to append to a command so that the program behind it gets `args`; None if nothing will do."""
        words = unwrap(command)
        tasks = self._named_tasks(words, cwd)
        if not tasks:
            is_another_tool = self._wants_tests and bool(traits(words)) and Trait.TESTS not in traits(words)
            return None if is_another_tool and depth else args

        match program(words[0]):
            case "tox" | "nox":
                return self._after_separator(words, cwd, args, "posargs")
            case "task":
                return self._after_separator(words, cwd, args, "CLI_ARGS")
            case "turbo":
                return _separated(words, args)
            case "make" | "gmake":
                return self._in_make_variable(words, cwd, args)
            case "just":
                parameters = tasks[-1].parameters
                has_room = VARIADIC in parameters or len(args) <= len(parameters)
                return self._quoted_for_recipe(words, cwd, args) if has_room else None
            case "npm" | "node":
                inner = self._through_scripts(tasks, args, depth)
                if inner is None or "--" in words:
                    return inner
                return inner if args[0] == "--" else ("--", *inner)
            case "pnpm" | "yarn" | "bun":
                return self._through_scripts(tasks, args, depth)
            case "run-s" | "run-p" | "npm-run-all" | "npm-run-all2":
                return args if re.search(r"\{[@*\d]\}", " ".join(words)) else None
        return args

    def _named_tasks(self, words: Sequence[str], cwd: str) -> list[Task]:
        """Return the tasks that a command names. After a bare `make` or `tox`, arguments are the runner's own."""
        tasks = []
        for call in runners.calls(self._project, words, Scope(cwd)):
            for name in call.names:
                if name != DEFAULT and not call.incidental:
                    tasks += call.file.find(name)
        return tasks

    def _after_separator(self, words: Sequence[str], cwd: str, args: Arguments, placeholder: str) -> Arguments | None:
        text = self._text_behind(words, cwd)
        if placeholder in text or "[]" in text.split():  # `[]` is tox's old form of `{posargs}`.
            return _separated(words, args)
        return None

    def _in_make_variable(self, words: Sequence[str], cwd: str, args: Arguments) -> Arguments | None:
        if all(map(_FOR_MAKE_ITSELF.fullmatch, args)):
            return args
        names = dict.fromkeys(_MAKE_VARIABLE.findall(self._text_behind(words, cwd)))
        for name in sorted(names, key=lambda name: "ARG" not in name.upper()):
            trace = follow_in(self._project, shlex.join([*words, f"{name}={_PROBE}"]), cwd)
            receivers = [command for command in trace.commands if _PROBE in command.words]
            if any(Trait.TESTS in traits(command) or not self._wants_tests for command in receivers):
                return (f"{name}={shlex.join(args).replace('$', '$$')}",)
        return None

    def _quoted_for_recipe(self, words: Sequence[str], cwd: str, args: Arguments) -> Arguments:
        """Quote each argument that just would paste bare into a command line, for the shell to split or expand."""
        if "quote(" in self._text_behind(words, cwd):
            return args
        quoted = list(args)
        for position, argument in enumerate(args):
            if shlex.quote(argument) == argument:
                continue
            probing = [*words, *["x"] * position, f"x {_PROBE} x", *["x"] * (len(args) - position - 1)]
            trace = follow_in(self._project, shlex.join(probing), cwd)
            if any(_PROBE in command.words for command in trace.commands):
                quoted[position] = shlex.quote(argument)
        return tuple(quoted)

    def _through_scripts(self, tasks: Sequence[Task], args: Arguments, depth: int) -> Arguments | None:
        """A package manager appends the arguments to a script's text, so its last command gets them."""
        if depth >= _MAX_NESTING:
            return None
        spellings = set()
        for task in tasks:
            script = commands("\n".join(task.scripts).removesuffix(' "$@"'))
            if script:
                spellings.add(self.respell(script[-1].words, task.cwd, args, depth + 1))
        return spellings.pop() if len(spellings) == 1 else None

    def _text_behind(self, words: Sequence[str], cwd: str) -> str:
        trace = follow_in(self._project, shlex.join(words), cwd)
        return "\n".join(decode(part.content) for part in trace.parts)


def _separated(words: Sequence[str], args: Arguments) -> Arguments:
    if "--" in words or args[0] == "--":
        return args
    return ("--", *args)


def _inherits_pytest_options(trace: Trace) -> bool:
    """Return whether pytest runs all of the tests, and sees the caller's variables."""
    if not trace.tools.isdisjoint(("tox", "docker", "podman", "env")):
        return False
    if any(b"PYTEST_ADDOPTS" in part.content for part in trace.parts):
        return False
    testers = {program(unwrap(command.words)[0]) for command in trace.commands if Trait.TESTS in traits(command)}
    return bool(testers) and testers <= {"pytest", "py.test"}
