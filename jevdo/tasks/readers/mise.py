"""mise's tasks: those in its configuration files, and the executable files in its task directories."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from jevdo.shell.interpreters import SHELL, language_of
from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, absolute, relative
from jevdo.tasks.data import items, render, strings, table, text_of, variables, without
from jevdo.tasks.model import Code, Task, TaskCall, TaskFile, startup_task
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.settings import Setting, Settings
from jevdo.tasks.shell_text import UNKNOWN, append_arguments, as_script

# Later ones override earlier ones.
NAMES = (
    ".config/mise/config.toml",
    ".config/mise.toml",
    ".mise/config.toml",
    "mise/config.toml",
    ".mise.toml",
    "mise.toml",
)
# Fragments, local overrides, and the files of an environment, which `MISE_ENV` may select on any machine.
_FURTHER_NAMES = (
    ".config/mise/conf.d/*.toml",
    ".mise/conf.d/*.toml",
    "mise/conf.d/*.toml",
    ".config/mise/mise.toml",
    ".config/mise/mise.*.toml",
    ".config/mise/config.*.toml",
    ".config/mise.*.toml",
    ".mise/config.*.toml",
    "mise/config.*.toml",
    ".rtx.toml",
    ".rtx.*.toml",
    ".mise.*.toml",
    "mise.*.toml",
)
_TASK_DIRECTORIES = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_VALUED_OPTIONS = "-C --cd -j --jobs -E --env -o --output -t --tool -s --shell"
# Any other may decide which tasks run, or in which shell.
_SETTINGS_FOR_INSTALLS_OR_OUTPUT = """
    auto_install exec_auto_install not_found_auto_install idiomatic_version_file_enable_tools legacy_version_file
    lockfile locked pin jobs http_timeout experimental color quiet verbose log_level status task_output task_timings
    cargo go node npm pipx python ruby rust
"""
_BUILT_IN_COMMANDS = "install i exec x use u trust env ls tasks settings fmt watch generate doctor up upgrade lock"
_HEADER_COMMENT = re.compile(r"^(?:#|//) ?\[?(?:MISE|mise)\]? +(?P<key>\w+) *= *(?P<value>.*)", re.MULTILINE)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_REQUIRED_ARGUMENT = re.compile(r"""arg ["']<(\w+)>["'](?!.*default)""")


class _TaskDefinition(NamedTuple):
    name: str
    options: dict[str, Any]
    path: str


class _SharedSettings(NamedTuple):
    """What the configuration files of one directory set for all of its tasks."""

    root: str
    env: dict[str, Any]
    vars: dict[str, Any]
    task_config: dict[str, Any]


class _MiseFile(TaskFile):
    """Which of a task's definitions applies depends on the machine, so each one counts."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        # By their paths, the tasks of the files that `_FURTHER_NAMES` finds.
        self.further: dict[str, TaskFile] = {}

    def find(self, name: str) -> list[Task]:
        tasks = super().find(name)
        for file in self.further.values():
            tasks.extend(task for task in file.find(name) if task not in tasks)
        return tasks


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], _VALUED_OPTIONS, stop=True)
    if not arguments.operands or arguments.operands[0] in _BUILT_IN_COMMANDS.split():
        return []
    directory_word = arguments.last("-C --cd")
    if arguments.operands[0] in ("run", "r"):
        arguments = read_arguments(arguments.operands[1:], _VALUED_OPTIONS, stop=True)
        directory_word = arguments.last("-C --cd") or directory_word

    files = []
    for start in project.directories(directory_word, scope.cwd):
        for directory in upwards(start):
            files.append(project.shared(_read, directory))

    found = []
    for name, *task_arguments in _split_calls(arguments.operands or ["default"]):
        nearest = next((file for file in files if file.find(name)), None)
        if nearest:
            found.append(TaskCall(nearest, (name,), tuple(task_arguments)))
    if found:
        # The variables of every directory on the way up reach the task.
        found.extend(TaskCall(file, ()) for file in files)
    return found


def _split_calls(words: list[str]) -> list[list[str]]:
    """Split `build --release ::: test` into one list of words for each task."""
    groups: list[list[str]] = [[]]
    for word in words:
        if word == ":::":
            groups.append([])
        else:
            groups[-1].append(word)
    return [group for group in groups if group]


def load(project: Project, directory: str) -> TaskFile | None:
    file = project.shared(_read, directory)
    return file if file.tasks else None


def _read(project: Project, directory: str) -> TaskFile:
    candidates = [posixpath.join(directory, name) for name in NAMES]
    paths = [path for path in candidates if project.is_file(path)]
    file = _MiseFile(paths[-1] if paths else candidates[-1])
    shared = _SharedSettings(directory, env={}, vars={}, task_config={})
    configured = []
    for path in paths:
        config = project.data(path)
        shared.env.update(table(config, "env"))
        shared.vars.update(table(config, "vars"))
        shared.task_config.update(table(config, "task_config"))
        _add_settings(file, path, config, directory)
        configured.extend(_table_definitions(table(config, "tasks"), path))

    for definition in _included_definitions(project, shared) + configured:
        file.add(_task(definition, shared))
        for alias in strings(definition.options.get("alias")):
            file.aliases[alias] = definition.name
    for pattern in _FURTHER_NAMES:
        for path in project.paths(pattern, directory):
            _add_further_file(project, file, path, shared)
    return file


def _add_further_file(project: Project, file: _MiseFile, path: str, shared: _SharedSettings) -> None:
    config = project.data(path)
    _add_settings(file, path, config, shared.root)
    own = _SharedSettings(
        shared.root,
        env=shared.env | table(config, "env"),
        vars=shared.vars | table(config, "vars"),
        task_config=shared.task_config | table(config, "task_config"),
    )
    definitions = _table_definitions(table(config, "tasks"), path)
    if "includes" in table(config, "task_config"):
        definitions.extend(_included_definitions(project, own))

    further = TaskFile(path, [_task(definition, own) for definition in definitions])
    for definition in definitions:
        further.aliases |= dict.fromkeys(strings(definition.options.get("alias")), definition.name)
    file.further[path] = further
    for task in further.tasks.values():
        file.tasks.setdefault(task.name, task)


def _add_settings(file: TaskFile, path: str, config: dict[str, Any], root: str) -> None:
    """`env` is exported to every task, while `vars` reach only the templates that name them."""
    settings = without(config, "tasks tools min_version plugins")
    general = without(settings, "vars alias tool_alias settings")
    if own_settings := without(table(config, "settings"), _SETTINGS_FOR_INSTALLS_OR_OUTPUT):
        general["settings"] = own_settings
    entries = [Setting(render({key: value})) for key, value in general.items()]
    for name, value in table(config, "vars").items():
        is_directive = name == "_"
        entries.append(Setting(render({"vars": {name: value}}), () if is_directive else (name,)))
    file.settings[path] = Settings(render(settings), entries)

    sourced = [table(entry).get("path", entry) for entry in items(table(config, "env", "_").get("source"))]
    scripts = [as_script(["source", _fill_template(word, root, {})]) for word in strings(sourced)]
    if scripts:
        file.startup.append(startup_task(path, scripts, cwd=root))


def _table_definitions(tasks: dict[str, Any], path: str) -> list[_TaskDefinition]:
    definitions = []
    for name, value in tasks.items():
        options = value if isinstance(value, dict) else {"run": value}
        definitions.append(_TaskDefinition(name, options, path))
    return definitions


def _included_definitions(project: Project, shared: _SharedSettings) -> list[_TaskDefinition]:
    """Return the tasks of the task directories, or of the files and directories that `includes` names instead."""
    definitions = []
    for include in strings(shared.task_config.get("includes")) or _TASK_DIRECTORIES:
        for place in project.paths(include, shared.root, directories_too=True):
            if place.endswith(".toml"):
                definitions.extend(_table_definitions(project.data(place), place))
            for path in project.glob(f"{place}/**/*"):
                if not path.endswith(".ps1") and project.has_shebang(path):
                    definitions.append(_file_definition(project, path, place))
    return definitions


def _file_definition(project: Project, path: str, task_directory: str) -> _TaskDefinition:
    """Read a file task, which is named by its path and configured by `#MISE key=value` comments."""
    stem = posixpath.splitext(posixpath.relpath(path, task_directory))[0]
    name = stem.replace("/", ":").removesuffix(":_default")
    options: dict[str, Any] = {"file": absolute(path)}
    for comment in _HEADER_COMMENT.finditer(project.text(path)):
        options[comment["key"]] = _header_value(comment["value"])
    return _TaskDefinition(name, options, path)


def _header_value(text: str) -> str | list[str]:
    quoted: list[str] = [string[1:-1] for string in _QUOTED.findall(text)]
    if text.startswith("["):
        return quoted
    if quoted and quoted[0]:
        return quoted[0]
    return text


def _task(definition: _TaskDefinition, shared: _SharedSettings) -> Task:
    options = definition.options
    root = shared.root
    template_variables = shared.vars | table(options, "vars")

    def fill(text: str) -> str:
        return _fill_template(text, root, template_variables)

    scripts = []
    code = []
    for body in strings(options.get("run")):
        language = language_of("", body)
        if language == SHELL:
            scripts.append(fill(body))
        else:
            code.append(Code(language, fill(body)))
    for word in strings(options.get("file")):
        scripts.append(as_script([absolute(relative(fill(word), root) or "")]))

    env = [("MISE_PROJECT_ROOT", absolute(root)), ("MISE_CONFIG_ROOT", absolute(root))]
    env.extend((name, fill(value)) for name, value in variables(shared.env) + variables(options.get("env")))

    directory = fill(text_of(options.get("dir", shared.task_config.get("dir"))))
    cwd = root if "$" in directory else relative(directory, root)
    is_hidden = options.get("hide") in (True, "true") or definition.name.startswith("_")
    return Task(
        name=definition.name,
        file=definition.path,
        content=render(without(options, "description tools hide")),
        scripts=tuple(append_arguments(script) for script in scripts),
        cwd=cwd or "",
        needs=_needs(options),
        env=tuple(env),
        description=text_of(options.get("description")),
        listed=not is_hidden,
        required=tuple(_REQUIRED_ARGUMENT.findall(text_of(options.get("usage")))),
        code=tuple(code),
    )


def _needs(options: dict[str, Any]) -> tuple[str, ...]:
    """Return the tasks that run before a task, after it, or as its steps."""
    references = []
    for dependency in items(options.get("depends")) + items(options.get("depends_post")):
        references.append(table(dependency).get("task", dependency))
    for step in items(options.get("run")):
        references.extend(items(table(step).get("task")))
        references.extend(items(table(step).get("tasks")))
    return tuple(_referenced_task(reference) for reference in references)


def _referenced_task(reference: object) -> str:
    """Return the name in `"DEBUG=1 build --fast"` or `["build", "--fast"]`."""
    texts = strings(reference)
    words = texts[0].split() if texts else []
    return next((word for word in words if "=" not in word), "")


def _fill_template(text: str, root: str, values: dict[str, Any]) -> str:
    """Return shell text for a Tera template. Its control statements are dropped, so that every branch is read."""

    def value_of(expression: re.Match[str]) -> str:
        kind, _, name = expression[1].strip().partition(".")
        match kind:
            case "config_root":
                return absolute(root)
            case "vars":
                return text_of(values.get(name)) or UNKNOWN
            case "env":
                return f"${{{name}}}"
        return UNKNOWN

    without_statements = re.sub(r"\{%.*?%\}", "", text)
    return re.sub(r"\{\{(.*?)\}\}", value_of, without_statements)
