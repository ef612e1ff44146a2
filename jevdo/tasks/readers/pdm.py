"""PDM's scripts."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import Any

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.tasks.data import render, strings, table, text_of, variables, without
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project
from jevdo.tasks.shell_text import append_arguments, as_script

_BUILT_IN_COMMANDS = "add build cache config export info init install list lock publish remove show sync update use"
# A command that also runs the hooks of another.
_IMPLIED_COMMAND = {"sync": "install", "install": "lock", "publish": "build"}
# The entry of the scripts table that holds the options of all scripts.
_SHARED = "_"
_ARGS_PLACEHOLDER = re.compile(r"'?\{args(?::([^}]*))?\}'?")


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], stop=True)
    command = arguments.operands[0] if arguments.operands else ""
    if command == "run":
        arguments = read_arguments(arguments.operands[1:], "-p --project --venv -k --skip", stop=True)

    files = []
    for directory in project.directories(arguments.last("-p --project"), scope.cwd):
        manifest = project.nearest(directory, "pyproject.toml")
        if manifest and (file := load(project, posixpath.dirname(manifest))):
            files.append(file)

    if command in _BUILT_IN_COMMANDS.split():
        events = [command]
        if command in _IMPLIED_COMMAND:
            events.append(_IMPLIED_COMMAND[command])
        return [TaskCall(file, _hooks(events), incidental=True) for file in files]
    if not arguments.operands:
        return []
    name, *script_arguments = arguments.operands
    return [TaskCall(file, (name,), tuple(script_arguments)) for file in files if file.find(name)]


def load(project: Project, directory: str) -> TaskFile | None:
    return project.shared(_read, posixpath.join(directory, "pyproject.toml"))


def _read(project: Project, path: str) -> TaskFile | None:
    scripts = table(project.data(path), "tool", "pdm", "scripts")
    if not scripts:
        return None
    tasks = [_task(name, scripts, path) for name in scripts if name != _SHARED]
    return TaskFile(path, tasks, settings=render(scripts.get(_SHARED)))


def _hooks(events: Iterable[str]) -> tuple[str, ...]:
    names: list[str] = []
    for event in events:
        names.extend((f"pre_{event}", f"post_{event}"))
    return tuple(names)


def _task(name: str, scripts: dict[str, Any], path: str) -> Task:
    options = table(scripts[name]) or {"cmd": scripts[name]}
    directory = posixpath.dirname(path)

    command = options.get("cmd", options.get("shell"))
    commands = [as_script(strings(command)) if isinstance(command, list) else text_of(command)]
    for function in strings(options.get("call")):
        module = function.partition(":")[0]
        commands.append(f"python -m {module}")
    for step in strings(options.get("composite")):
        first_word = step.partition(" ")[0]
        if first_word in scripts and first_word != name:
            step = f"pdm run -p {absolute(directory)} {step}"
        commands.append(step)

    return Task(
        name=name,
        file=path,
        content=render(without(options, "help")),
        scripts=tuple(_fill_placeholders(command) for command in commands),
        cwd=relative(text_of(options.get("working_dir")), directory) or "",
        needs=_hooks([name, "run", "script"]),
        env=variables(table(scripts, _SHARED, "env")) + variables(options.get("env")),
        description=text_of(options.get("help")),
        listed=not name.startswith(("_", "pre_", "post_")),
    )


def _fill_placeholders(command: str) -> str:
    """Return shell text for a command with `{pdm}`, `{args}` or `{args:default}`."""
    command = command.replace("{pdm}", "pdm")
    if "{args" in command:
        return _ARGS_PLACEHOLDER.sub(r'\1 "$@"', command)
    return append_arguments(command)
