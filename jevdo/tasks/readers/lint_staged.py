"""The commands of a lint-staged configuration."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from jevdo.shell.options import read_arguments
from jevdo.shell.scope import Scope
from jevdo.tasks.data import render, table
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project
from jevdo.tools.hook_managers import LINT_STAGED, manager

_PATTERNS = (".lintstagedrc", ".lintstagedrc.*", "lint-staged.config.*")
_MANIFESTS = ("package.json", "package.yaml")


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    arguments = read_arguments(words[1:], manager(LINT_STAGED).value_options)
    if arguments.has("--version --help"):
        return []
    named = arguments.last("-c --config")
    paths = project.paths(named, scope.cwd) if named else configurations(project, scope.cwd or "")
    return [TaskCall(project.cached(_read, path), (LINT_STAGED,), incidental=True, muted=True) for path in paths]


def configurations(project: Project, directory: str) -> list[str]:
    """Return the configuration files in and below a directory. lint-staged gives each file to the nearest one."""
    patterns = [posixpath.join(directory, "**", name) for name in (*_PATTERNS, *_MANIFESTS)]
    found = []
    for path in project.glob_below(*patterns):
        if posixpath.basename(path) not in _MANIFESTS or _has_key(project, path):
            found.append(path)
    return found


def _has_key(project: Project, manifest: str) -> bool:
    """A manifest that does not name lint-staged is not parsed: it may be a test's malformed sample."""
    return LINT_STAGED.encode() in (project.read(manifest) or b"") and LINT_STAGED in project.data(manifest)


def _read(project: Project, path: str) -> TaskFile:
    config: dict[str, Any] = {}
    if posixpath.basename(path) in _MANIFESTS:
        config = table(project.data(path), LINT_STAGED)
    elif path.endswith((".json", ".yaml", ".yml")):
        config = project.data(path)
    # One in JavaScript is reviewed as it stands.
    content = render(config) if config else project.text(path)
    scripts = tuple(_commands(list(config.values())))
    return TaskFile(path, [Task(LINT_STAGED, path, content, scripts, cwd=posixpath.dirname(path), listed=False)])


def _commands(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _commands(item)
