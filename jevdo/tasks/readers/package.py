"""The scripts of a package.json. The commands that call them are read in `npm.py` and `monorepo.py`."""

import posixpath
import re
from typing import Any

from jevdo.shell.scope import absolute
from jevdo.tasks.data import items, render, table, text_of, variables
from jevdo.tasks.model import Task, TaskFile, startup_task
from jevdo.tasks.project import Project, malformed
from jevdo.tasks.settings import Setting, Settings
from jevdo.tasks.shell_text import append_arguments

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepublish", "prepare")
_PACK_SCRIPTS = ("prepack", "prepare", "postpack")
_VERSION_SCRIPTS = ("preversion", "version", "postversion")
# The scripts that a package manager runs along with each of its own commands.
LIFECYCLE_SCRIPTS = {
    "install": _INSTALL_SCRIPTS,
    "i": _INSTALL_SCRIPTS,
    "ci": _INSTALL_SCRIPTS,
    "clean-install": _INSTALL_SCRIPTS,
    "pack": _PACK_SCRIPTS,
    "publish": ("prepublishOnly", "prepublish", *_PACK_SCRIPTS, "publish", "postpublish"),
    "version": _VERSION_SCRIPTS,
}
# `publish` is not among these: people do call it by name.
_HOOKS = frozenset(
    {*_INSTALL_SCRIPTS, *_PACK_SCRIPTS, *_VERSION_SCRIPTS, "prepublishOnly", "postpublish", "dependencies", "uninstall"}
)
_SETTINGS_FILES = (".npmrc", "pnpm-workspace.yaml")
# The lines in those files that change how scripts run.
_RUN_SETTING = re.compile(
    r"^\s*(script-?shell|ignore-?scripts|enable-?pre-?post-?scripts|node-?options)\b.*", re.IGNORECASE | re.MULTILINE
)
_SCRIPT_SHELL = re.compile(r"shell\s*[=:]\s*(\S+)", re.IGNORECASE)
_DESCRIPTION_KEYS = ("scripts-info", "scriptsComments", "scripts-description")


def load(project: Project, directory: str) -> TaskFile | None:
    path = project.first(directory, "package.json")
    return load_manifest(project, path) if path else None


def load_manifest(project: Project, path: str) -> TaskFile:
    return project.shared(_read, path)


def _read(project: Project, path: str) -> TaskFile:
    manifest = project.data(path)
    scripts = manifest.get("scripts") or {}
    if not isinstance(scripts, dict):
        raise malformed(path, "`scripts` must map names to commands")
    tasks = [_task(name, manifest, path) for name, body in scripts.items() if isinstance(body, str)]
    file = TaskFile(path, tasks)
    if "config" in manifest:
        file.settings[path] = _config_settings(manifest["config"])
    _add_run_settings(project, file)
    return file


def _config_settings(config: object) -> Settings:
    """A plain value is exported to every script. A table is some tool's settings, unless a script names it."""
    entries = []
    for key, value in table(config).items():
        names = (f"npm_package_config_{key}_{inner}" for inner in table(value))
        entries.append(Setting(render({"config": {key: value}}), tuple(names)))
    return Settings(render({"config": config}), entries)


def _add_run_settings(project: Project, file: TaskFile) -> None:
    directory = posixpath.dirname(file.path)
    for name in _SETTINGS_FILES:
        path = project.nearest(directory, name)
        if path is None:
            continue
        settings = "\n".join(match[0].strip() for match in _RUN_SETTING.finditer(project.text(path)))
        file.settings[path] = Settings(settings)
        # The shell that runs the scripts may be a file of the repository.
        file.startup.append(startup_task(path, _SCRIPT_SHELL.findall(settings), cwd=directory))


def _task(name: str, manifest: dict[str, Any], path: str) -> Task:
    scripts = table(manifest, "scripts")
    directory = posixpath.dirname(path)
    command = scripts[name]
    content = command
    needs = [f"pre{name}", f"post{name}"]
    if command.strip() == "wireit":
        wireit = table(manifest, "wireit", name)
        command = text_of(wireit.get("command"))
        content = render({"wireit": wireit})
        for dependency in items(wireit.get("dependencies")):
            needs.append(text_of(table(dependency).get("script", dependency)))

    env = [(f"npm_package_config_{key}", value) for key, value in variables(manifest.get("config"))]
    env.append(("npm_execpath", "npm"))
    env.append(("INIT_CWD", absolute(directory)))
    return Task(
        name=name,
        file=path,
        content=content,
        scripts=(append_arguments(command),),
        cwd=directory,
        needs=tuple(need for need in needs if need in scripts),
        env=tuple(env),
        description=_description(name, manifest),
        listed=_is_called_by_name(name, scripts),
    )


def _description(name: str, manifest: dict[str, Any]) -> str:
    for key in _DESCRIPTION_KEYS:
        if description := text_of(table(manifest, key).get(name)):
            return description
    return ""


def _is_called_by_name(name: str, scripts: dict[str, Any]) -> bool:
    """Whether a script is a task, rather than a hook, a comment such as `"//"`, or empty."""
    if name in _HOOKS:
        return False
    for prefix in ("pre", "post"):
        if name.startswith(prefix) and name.removeprefix(prefix) in scripts:
            return False
    return name[:1].isalnum() and bool(scripts[name].strip())
