"""The scripts of Hatch's environments, named `env:script`."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope, absolute
from jevdo.tasks.data import render, strings, table, text_of, variables
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project
from jevdo.tasks.shell_text import append_arguments

_INSTALL_HOOKS = ("pre-install-commands", "post-install-commands")
# The settings of an environment that run commands or change what they see. The rest says what is installed.
_REVIEWED_SETTINGS = ("env-vars", *_INSTALL_HOOKS, "overrides")
# Hatch's own commands, and the scripts by which a project may redefine them.
_BUILT_IN_SCRIPTS = {"test": "hatch-test:*", "fmt": "hatch-static-analysis:*"}
_FIELD = re.compile(r"(?<![${])\{([^{}]+)\}")


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], "-e --env", stop=True)
    path = project.nearest(scope.cwd or "", "hatch.toml", "pyproject.toml")
    file = load(project, posixpath.dirname(path)) if path else None
    if not file or not arguments.operands:
        return []
    command = arguments.operands[0]
    if command in _BUILT_IN_SCRIPTS:
        return [TaskCall(file, (_BUILT_IN_SCRIPTS[command],), incidental=True)]
    if "run" not in arguments.operands[:2]:
        return []

    # `hatch run ...` or `hatch env run ...`
    after_run = arguments.operands[2:] if command == "env" else arguments.operands[1:]
    run_arguments = read_arguments(after_run, "-e --env -i --include -x", stop=True)
    # `+py=3.12` selects from a matrix.
    operands = [word for word in run_arguments.operands if not word.startswith("+")]
    if not operands:
        return []
    environment, _, script = operands[0].rpartition(":")
    if not environment:
        from_variable = scope.lookup("HATCH_ENV") or [""]
        environment = run_arguments.last("-e --env") or arguments.last("-e --env") or from_variable[0]
    # `test.py3.12` is a variant of `test`.
    name = _qualified(environment.partition(".")[0], script)
    if not file.find(name):
        return []
    return [TaskCall(file, (name,), tuple(operands[1:]))]


def load(project: Project, directory: str) -> TaskFile | None:
    return project.shared(_read, directory)


def _read(project: Project, directory: str) -> TaskFile | None:
    hatch_toml = posixpath.join(directory, "hatch.toml")
    pyproject = posixpath.join(directory, "pyproject.toml")
    path = hatch_toml if "envs" in project.data(hatch_toml) else pyproject
    config = table(project.data(pyproject), "tool", "hatch") | project.data(hatch_toml)
    environments: dict[str, Any] = {"default": {}} | table(config, "envs")

    tasks = []
    for environment in environments:
        settings = _inherited_settings(environment, environments)
        settings["scripts"] = table(config, "scripts") | settings["scripts"]
        # An inherited script is listed only where it is defined.
        own_scripts = table(environments, environment, "scripts")
        if not own_scripts and environment == "default":
            own_scripts = settings["scripts"]
        for script in settings["scripts"]:
            is_private = script.startswith("_") or environment.startswith("hatch-")
            tasks.append(_task(environment, script, settings, path, listed=script in own_scripts and not is_private))
    return TaskFile(path, tasks) if tasks else None


def _inherited_settings(name: str, environments: dict[str, Any]) -> dict[str, Any]:
    """Return an environment's settings over those of its templates. Scripts are merged one by one."""
    settings: dict[str, Any] = {}
    scripts: dict[str, Any] = {}
    for environment in reversed(_template_chain(name, environments)):
        own = table(environments, environment)
        settings |= own
        scripts |= table(own, "scripts") | table(own, "extra-scripts")
    settings["scripts"] = scripts
    return settings


def _template_chain(name: str, environments: dict[str, Any]) -> list[str]:
    """Return an environment and those that it inherits from, the nearest first."""
    chain = [name]
    while True:
        own = table(environments, chain[-1])
        stands_alone = own.get("detached") or name.startswith("hatch-")
        template = text_of(own.get("template", "" if stands_alone else "default"))
        if not template or template in chain:
            return chain
        chain.append(template)


def _qualified(environment: str, script: str) -> str:
    return script if environment in ("", "default") else f"{environment}:{script}"


def _task(environment: str, script: str, settings: dict[str, Any], path: str, *, listed: bool) -> Task:
    scripts = settings["scripts"]
    directory = posixpath.dirname(path)
    commands = []
    for line in strings(scripts[script]):
        command = line.removeprefix("- ")  # The dash ignores the exit code.
        first_word = command.partition(" ")[0]
        if first_word in scripts and first_word != script:
            command = f"hatch run {_qualified(environment, command)}"
        commands.append(command)
    for key in _INSTALL_HOOKS:
        commands.extend(strings(settings.get(key)))

    reviewed = {key: settings[key] for key in _REVIEWED_SETTINGS if key in settings}
    content = {"script": scripts[script], **reviewed} if reviewed else scripts[script]
    return Task(
        name=_qualified(environment, script),
        file=path,
        content=render(content),
        scripts=tuple(_fill_fields(command, directory) for command in commands),
        cwd=directory,
        env=variables(settings.get("env-vars")),
        listed=listed,
    )


def _fill_fields(command: str, directory: str) -> str:
    """Return shell text for a command with fields such as `{args}` and `{root}`."""
    if "{args" not in command:
        command = append_arguments(command)
    for _ in range(2):  # Fields nest.
        command = _FIELD.sub(lambda match: _field_value(match[1], directory), command)
    return command


def _field_value(field: str, directory: str) -> str:
    name, _, modifier = field.partition(":")
    match name:
        case "args":
            return f"{modifier} $@"
        case "root":
            return absolute(directory)
        case "env":
            default = modifier.partition(":")[2]
            return default or f"${modifier}"
        case "/":
            return "/"
    return "$_"
