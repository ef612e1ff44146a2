"""Poe the Poet's tasks."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jevdo.shell.interpreters import PYTHON
from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.tasks.data import items, render, strings, table, text_of, variables, without
from jevdo.tasks.model import Code, Task, TaskCall, TaskFile
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.settings import Settings
from jevdo.tasks.shell_text import append_arguments

NAMES = ("pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json")
_DIRECTORY_OPTIONS = "-C --directory --root"


class _TaskStep(NamedTuple):
    kind: str
    """Poe's type of task, such as `cmd` or `ref`, or PYTHON for Python code."""
    text: str


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], f"{_DIRECTORY_OPTIONS} -e --executor", stop=True)
    file = _nearest(project, project.directories(arguments.last(_DIRECTORY_OPTIONS), scope.cwd))
    if not file or not arguments.operands:
        return []
    name, *task_arguments = arguments.operands
    return [TaskCall(file, (name,), tuple(task_arguments))]


def _nearest(project: Project, starts: list[str]) -> TaskFile | None:
    for start in starts:
        for directory in upwards(start):
            if file := load(project, directory):
                return file
    return None


def load(project: Project, directory: str) -> TaskFile | None:
    return project.shared(_read, directory)


def _config(project: Project, path: str) -> dict[str, Any]:
    data = project.data(path)
    if "tool" in data or path.endswith("pyproject.toml"):
        return table(data, "tool", "poe")
    return data


def _read(project: Project, directory: str) -> TaskFile | None:
    candidates = [posixpath.join(directory, name) for name in NAMES]
    configured = [path for path in candidates if _config(project, path)]
    if not configured:
        return None
    file = TaskFile(configured[0])
    # The list grows by each file's includes. The first definition of a name wins.
    paths = [file.path]
    cwd_by_path = {file.path: directory}
    for path in paths:
        config = _config(project, path)
        file.settings[path] = Settings(render(without(config, "tasks groups")))
        for name, definition in _definitions(config).items():
            file.tasks.setdefault(name, _task(name, definition, path, cwd_by_path[path], config))

        for include in items(config.get("include")):
            options = include if isinstance(include, dict) else {"path": include}
            for included in project.paths(text_of(options.get("path")), posixpath.dirname(path)):
                if included not in paths:
                    paths.append(included)
                    cwd_by_path[included] = relative(text_of(options.get("cwd")), directory) or ""
    return file


def _definitions(config: dict[str, Any]) -> dict[str, Any]:
    """Return the tasks of a file, with those of its groups."""
    tasks = table(config, "tasks")
    for group in table(config, "groups").values():
        tasks = table(group, "tasks") | tasks
    return tasks


def _task(name: str, definition: object, path: str, cwd: str, config: dict[str, Any]) -> Task:
    options = table(definition)
    steps = list(_steps(definition, text_of(config.get("default_task_type")) or "cmd"))

    def texts(kind: str) -> list[str]:
        return [step.text for step in steps if step.kind == kind]

    scripts = [append_arguments(_as_one_line(command)) for command in texts("cmd")]
    scripts.extend(texts("shell"))
    scripts.extend(f"python -m {function.partition(':')[0]}" for function in texts("script"))

    needs = []
    used_for_output = strings(list(table(options, "uses").values()))
    for reference in (*strings(options.get("deps")), *used_for_output, *texts("ref")):
        has_arguments = " " in reference
        if has_arguments:
            scripts.append(f"poe -C {absolute(cwd)} {reference}")
        else:
            needs.append(reference)

    arguments = _declared_arguments(options.get("args"))
    defaults = {text_of(argument["name"]): argument.get("default") for argument in arguments}
    required = [text_of(argument["name"]) for argument in arguments if argument.get("required") in (True, "true")]
    env = variables(config.get("env")) + variables(options.get("env")) + variables(defaults)
    return Task(
        name=name,
        file=path,
        content=render(without(options, "help") if options else definition),
        scripts=tuple(scripts),
        cwd=relative(text_of(options.get("cwd")), cwd) or "",
        needs=tuple(needs),
        env=(("POE_ROOT", absolute(cwd)), *env),
        description=text_of(options.get("help")),
        listed=not name.startswith("_"),
        required=tuple(required),
        code=tuple(Code(PYTHON, text) for text in texts(PYTHON)),
    )


def _declared_arguments(declared: object) -> list[dict[str, Any]]:
    """Return the options of each argument. They are declared in a table by name, or in a list."""
    if isinstance(declared, dict):
        return [{"name": name, **table(options)} for name, options in declared.items()]
    return [options for options in items(declared) if "name" in table(options)]


def _as_one_line(command: str) -> str:
    """Join the lines of a `cmd`, leaving out the comments between them."""
    lines = [line for line in command.splitlines() if not line.lstrip().startswith("#")]
    return " ".join(line.partition(" #")[0].rstrip("\\ ") for line in lines)


def _steps(definition: object, default_kind: str) -> Iterator[_TaskStep]:
    """Yield all that a task may run, through sequences and switches. A bare string is of the default kind."""
    if isinstance(definition, str):
        yield _TaskStep(default_kind, definition)
    elif isinstance(definition, list):
        for item in definition:
            yield from _steps(item, "ref")
    elif isinstance(definition, dict):
        yield from _table_steps(definition)


def _table_steps(options: dict[str, Any]) -> Iterator[_TaskStep]:
    for kind in ("cmd", "shell", "script", "ref", "expr"):
        if text := text_of(options.get(kind)):
            is_python = kind == "expr" or options.get("interpreter") == "python"
            yield _TaskStep(PYTHON if is_python else kind, text)
    item_kind = text_of(options.get("default_item_type")) or "ref"
    for key in ("sequence", "parallel", "switch"):
        for item in items(options.get(key)):
            yield from _steps(item, item_kind)
    for item in items(options.get("control")):
        yield from _steps(item, "cmd")
