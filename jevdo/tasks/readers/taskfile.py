"""Taskfiles, with their includes."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from jevdo.shell.launchers import ASSIGNMENT
from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.tasks.data import items, render, strings, table, text_of, variables, without
from jevdo.tasks.model import Task, TaskCall, TaskFile, startup_task
from jevdo.tasks.project import Project
from jevdo.tasks.readers import tables
from jevdo.tasks.settings import EVERY_NAME, Setting, Settings
from jevdo.tasks.shell_text import as_script

NAMES = (
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "taskfile.dist.yml",
    "Taskfile.dist.yaml",
    "taskfile.dist.yaml",
)
MAX_INCLUDE_DEPTH = 6
MAX_VALUE_LENGTH = 4096
_VALUED_OPTIONS = "-d --dir -t --taskfile -o --output -C --concurrency -I --interval"
_OPTIONS_THAT_RUN_NOTHING = "-l --list -a --list-all --summary --version"
_ALL_VARIABLES = re.compile(r"\{\{[^{}]*(?<![\w)])[.$](?=[\s)}|])")
_CONTROL_OR_COMMENT = re.compile(r"(if|else|end|range|with)\b|/\*")

# The shell text that each template variable stands for.
TemplateValues = Mapping[str, str]


class Taskfile(TaskFile):
    def find(self, name: str) -> list[Task]:
        """Return the tasks of this name or, failing that, those whose own name has a `*` that matches it."""
        return super().find(name) or [task for task in self.tasks.values() if fnmatchcase(name, task.name)]


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], _VALUED_OPTIONS)
    if arguments.has(_OPTIONS_THAT_RUN_NOTHING):
        return []
    names = []
    for word in arguments.operands:
        if assignment := ASSIGNMENT.fullmatch(word):
            scope.variables[assignment[1]] = [assignment[2]]
        else:
            names.append(word)

    paths = []
    for directory in project.directories(arguments.last("-d --dir"), scope.cwd):
        if named := project.paths(arguments.last("-t --taskfile") or "", directory):
            paths.extend(named)
        elif nearest := project.nearest(directory, *NAMES):
            paths.append(nearest)
    if not paths and words[0] == "task":
        # taskipy's command has the same name.
        return tables.calls(project, words, scope)

    files = [project.shared(_read, path, posixpath.dirname(path), 0) for path in paths]
    return [TaskCall(file, tuple(names) or ("default",), tuple(arguments.rest)) for file in files]


def load(project: Project, directory: str) -> TaskFile | None:
    path = project.first(directory, *NAMES)
    return project.shared(_read, path, directory, 0) if path else None


def _read(project: Project, path: str, cwd: str, include_depth: int) -> TaskFile:
    config = project.data(path)
    root_taskfile = path
    if include_depth:
        root_taskfile = project.first("", *NAMES) or path
    special_variables = {
        "ROOT_DIR": absolute(posixpath.dirname(root_taskfile)),
        "TASKFILE_DIR": absolute(posixpath.dirname(path)),
        "USER_WORKING_DIR": absolute(cwd),
        "CLI_ARGS": "$@",
        "TASK_EXE": "task",
        "exeExt": "",
    }
    values = _with_variables(special_variables, config)

    file = Taskfile(path)
    file.settings[path] = _settings(config)
    file.startup.append(startup_task(path, _variable_commands(config, values), cwd=cwd))
    for name, definition in table(config, "tasks").items():
        file.add(_task(name, definition, path, cwd, values))
        for alias in strings(table(definition).get("aliases")):
            file.aliases[alias] = name

    if include_depth >= MAX_INCLUDE_DEPTH:
        return file
    for namespace, include in table(config, "includes").items():
        options = include if isinstance(include, dict) else {"taskfile": include}
        included_cwd = cwd
        if "dir" in options:
            included_cwd = relative(_fill(text_of(options["dir"]), values), posixpath.dirname(path)) or ""
        for included in _included_paths(project, _fill(text_of(options.get("taskfile")), values), path):
            _merge(file, project.shared(_read, included, included_cwd, include_depth + 1), namespace, options)
    return file


def _settings(config: Mapping[str, Any]) -> Settings:
    """Return what stands beside the tasks. `env` is exported, and `sh:` runs whichever task is called."""
    entries = []
    for key, value in without(config, "tasks version vars includes").items():
        entries.append(Setting(render({key: value}), uses=_computed_names(value)))
    for name, value in table(config, "vars").items():
        names = () if "sh" in table(value) else (name,)
        entries.append(Setting(render({"vars": {name: value}}), names, _computed_names(value)))
    for namespace, include in table(config, "includes").items():
        # An included file's variables are seen by all tasks.
        names = () if "vars" in table(include) else (f"{namespace}:",)
        entries.append(Setting(render({"includes": {namespace: include}}), names))
    return Settings(render(without(config, "tasks")), entries)


def _computed_names(value: object) -> tuple[str, ...]:
    """Return a wildcard if a template takes all of the variables, as `{{index . .NAME}}` does."""
    return (EVERY_NAME,) if _ALL_VARIABLES.search(render(value)) else ()


def _included_paths(project: Project, word: str, includer: str) -> list[str]:
    """Return the Taskfiles that an include names, by their own paths or by their directories."""
    paths = []
    for place in project.paths(word, posixpath.dirname(includer), directories_too=True):
        path = place if project.is_file(place) else project.first(place, *NAMES)
        if path and path != includer:
            paths.append(path)
    return paths


def _merge(file: TaskFile, included: TaskFile, namespace: str, options: Mapping[str, Any]) -> None:
    """Add the tasks of an included file, under its namespace."""
    prefix = "" if options.get("flatten") == "true" else f"{namespace}:"
    is_internal = options.get("internal") == "true"
    file.settings |= included.settings
    file.startup += included.startup
    for task in included.tasks.values():
        name = prefix + task.name
        needs = tuple(_qualified(need, prefix) for need in task.needs)
        uses = (*task.uses, f"{namespace}:")
        listed = task.listed and not is_internal
        file.tasks.setdefault(name, task._replace(name=name, needs=needs, listed=listed, uses=uses))

    names = {name: name for name in included.tasks} | included.aliases
    for spelling in (namespace, *strings(options.get("aliases"))):
        for alias, name in names.items():
            file.aliases[f"{spelling}:{alias}"] = prefix + name
        file.aliases[spelling] = f"{prefix}default"


def _qualified(name: str, prefix: str) -> str:
    """A name that starts with a colon is a task of the including file."""
    return name[1:] if name.startswith(":") else prefix + name


def _task(name: str, definition: object, path: str, cwd: str, file_values: TemplateValues) -> Task:
    options = definition if isinstance(definition, dict) else {"cmds": definition}
    values = _with_variables({**file_values, "TASK": name}, options)

    scripts = _variable_commands(options, values)
    needs = []
    for step in _steps(options):
        if called := text_of(step.get("task")):
            called = _fill(called, values)
            needs.append(called)
            # With variables, it is also followed as a command, which gives them their values.
            assignments = [f"{key}={_fill(value, values)}" for key, value in variables(step.get("vars"))]
            if assignments and not called.startswith(":"):
                scripts.append(as_script(["task", "-t", absolute(path), called, *assignments]))
        elif command := text_of(step.get("cmd")):
            scripts.extend(_loop_commands(command, strings(step.get("for")), values))
    scripts.extend(_fill(command, values) for command in _guard_commands(options))

    required = items(table(options, "requires").get("vars"))
    return Task(
        name=name,
        file=path,
        content=render(without(options, "desc summary")),
        scripts=tuple(scripts),
        cwd=relative(_fill(text_of(options.get("dir")), values), cwd) or "",
        needs=tuple(needs),
        description=text_of(options.get("desc")) or text_of(options.get("summary")),
        listed=options.get("internal") != "true" and "*" not in name,
        required=tuple(text_of(table(variable).get("name", variable)) for variable in required),
        uses=_computed_names(options),
    )


def _steps(options: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a task's dependencies and commands, each in its long form: a table with `task` or `cmd`."""
    written = []
    for dependency in items(options.get("deps")):
        written.append({"task": dependency} if isinstance(dependency, str) else dependency)
    written.extend(items(options.get("cmds")))
    written.extend(items(options.get("cmd")))

    steps = []
    for step in written:
        step = table(step).get("defer", step)
        steps.append(step if isinstance(step, dict) else {"cmd": step})
    return steps


def _loop_commands(command: str, loop_items: Sequence[str], values: TemplateValues) -> list[str]:
    if not loop_items:
        return [_fill(command, values)]
    return [_fill(command, {**values, "ITEM": item}) for item in loop_items]


def _guard_commands(options: dict[str, Any]) -> tuple[str, ...]:
    """Return the commands that decide whether a task runs."""
    guards = []
    for key in ("preconditions", "status", "if"):
        guards.extend(items(options.get(key)))
    return strings([table(guard).get("sh", guard) for guard in guards])


def _declared_variables(section: Mapping[str, Any]) -> dict[str, Any]:
    return table(section, "env") | table(section, "vars")


def _with_variables(outer: TemplateValues, section: Mapping[str, Any]) -> dict[str, str]:
    """Return the outer values, with those that a file or a task declares."""
    values = dict(outer)
    for name, value in _declared_variables(section).items():
        if isinstance(value, str):
            values[name] = _fill(value, values)[:MAX_VALUE_LENGTH]
        elif command := text_of(table(value).get("sh")):
            values[name] = f"$({_fill(command, values)[:MAX_VALUE_LENGTH]})"
    return values


def _variable_commands(section: Mapping[str, Any], values: TemplateValues) -> list[str]:
    """Return the commands behind `sh:` variables."""
    commands = [text_of(table(value).get("sh")) for value in _declared_variables(section).values()]
    return [_fill(command, values) for command in commands if command]


def _fill(template: str, values: TemplateValues) -> str:
    """Return shell text for a Go template. Its control actions are dropped, so that every branch is read."""
    return re.sub(r"\{\{(.*?)\}\}", lambda match: _action_value(match[1].strip("- "), values), template)


def _action_value(action: str, values: TemplateValues) -> str:
    """Return the value of the first variable that `{{action}}` names, or else the shell's variable of that name."""
    if _CONTROL_OR_COMMENT.match(action):
        return " "
    if action == "exeExt":
        name = action
    elif variable := re.search(r"\.(\w+)", re.sub(r'"[^"]*"', "", action)):
        name = variable[1]
    else:
        name = "_"

    if name in values:
        return values[name]
    if default := re.search(r'default\s+"(.*?)"', action):
        return f"${{{name}:-{default[1]}}}"
    return f"${{{name}}}"
