"""Runners whose tasks are one plain table of names and commands: composer, deno, pipenv, pixi, rye, taskipy, cargo."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope
from jevdo.tasks.data import render, strings, table, text_of, without
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.shell_text import append_arguments, as_script


class TableFormat(NamedTuple):
    tables: dict[str, str]
    """Each file that may hold the tasks, with the dotted key of their table."""
    verbs: tuple[str, ...] = ()
    """What may stand between the program and the task's name."""
    needs_verb: bool = True


FORMATS = {
    "cargo": TableFormat({".cargo/config.toml": "alias"}, needs_verb=False),
    "composer": TableFormat({"composer.json": "scripts"}, verbs=("run", "run-script"), needs_verb=False),
    "deno": TableFormat({"deno.json": "tasks", "deno.jsonc": "tasks"}, verbs=("task",)),
    "pipenv": TableFormat({"Pipfile": "scripts"}, verbs=("run",)),
    "pixi": TableFormat({"pixi.toml": "tasks", "pyproject.toml": "tool.pixi.tasks"}, verbs=("run",)),
    "rye": TableFormat({"pyproject.toml": "tool.rye.scripts"}, verbs=("run",)),
    "task": TableFormat({"pyproject.toml": "tool.taskipy.tasks"}, needs_verb=False),
}
_VALUED_OPTIONS = "-e --environment"
_HOOK_OR_PRIVATE = re.compile(r"(pre|post)[-_]|_")
_COMPOSER_SCRIPT_REFERENCE = re.compile(r"^@(?!php\b|composer\b)")
_PHP_CALLBACK = re.compile(r"[\w\\]+::\w+")


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    runner = words[0]
    table_format = FORMATS[runner]
    operands = read_arguments(words[1:], _VALUED_OPTIONS, stop=True).operands
    # `cargo +nightly` names a toolchain.
    operands = [word for word in operands if not word.startswith("+")]
    if operands and operands[0] in table_format.verbs:
        operands = read_arguments(operands[1:], _VALUED_OPTIONS, stop=True).operands
    elif table_format.needs_verb:
        return []

    file = _nearest(project, scope.cwd or "", runner)
    if not file or not operands or not file.find(operands[0]):
        return []
    return [TaskCall(file, (operands[0],), tuple(operands[1:]))]


def _nearest(project: Project, directory: str, runner: str) -> TaskFile | None:
    for parent in upwards(directory):
        if file := load(project, parent, runner):
            return file
    return None


def load(project: Project, directory: str, runner: str) -> TaskFile | None:
    return project.shared(_read, directory, runner)


def _read(project: Project, directory: str, runner: str) -> TaskFile | None:
    for file_name, dotted_key in FORMATS[runner].tables.items():
        path = posixpath.join(directory, file_name)
        config = project.data(path)
        *parent_keys, key = dotted_key.split(".")
        definitions = table(config, *parent_keys, key)
        # pixi's features have tasks of their own.
        for feature in table(config, *parent_keys, "feature").values():
            definitions = table(feature, "tasks") | definitions
        if not definitions:
            continue

        file = TaskFile(path)
        for name, definition in definitions.items():
            description = text_of(table(config, "scripts-descriptions").get(name))
            file.add(_task(runner, name, definition, path=path, cwd=directory, description=description))
        return file
    return None


def _task(runner: str, name: str, definition: object, *, path: str, cwd: str, description: str) -> Task:
    options = table(definition)
    if options:
        command = options.get("cmd", options.get("command"))
        content = render(without(options, "description help"))
    else:
        command = definition
        content = render(definition)
    if "cwd" in options:
        cwd = posixpath.normpath(posixpath.join(cwd, text_of(options["cwd"])))

    needs: list[str] = []
    for key in ("depends-on", "dependencies", "chain"):
        needs.extend(strings(options.get(key)))
    needs.extend((f"pre_{name}", f"post_{name}"))
    return Task(
        name=name,
        file=path,
        content=content,
        scripts=tuple(append_arguments(line) for line in _command_lines(runner, strings(command))),
        cwd=cwd,
        needs=tuple(needs),
        description=description or text_of(options.get("description", options.get("help"))),
        listed=not _HOOK_OR_PRIVATE.match(name),
    )


def _command_lines(runner: str, command: Sequence[str]) -> list[str]:
    """Return shell text. A list holds several commands for composer, and the words of one for the others."""
    if runner == "composer":
        lines = [_COMPOSER_SCRIPT_REFERENCE.sub("composer run ", line).removeprefix("@") for line in command]
        return [line for line in lines if not _PHP_CALLBACK.fullmatch(line)]
    if not command:
        return []
    line = command[0] if len(command) == 1 else as_script(command)
    return [f"cargo {line}"] if runner == "cargo" else [line]
