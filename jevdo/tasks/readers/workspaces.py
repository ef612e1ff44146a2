"""The packages of a JavaScript workspace."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from jevdo.shell.scope import relative
from jevdo.tasks.data import strings, table, text_of
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.shell_text import as_glob


def root(project: Project, directory: str) -> str:
    """Return the root of the workspace that a directory is in, or the directory itself when it is in none."""
    for parent in upwards(directory):
        if _member_patterns(project, parent):
            return parent
    return directory


def members(project: Project, directory: str, filters: Sequence[str] = ()) -> list[str]:
    """Return the directories of the packages that the filters select, or all of them where one cannot be told."""
    workspace = root(project, directory)
    everyone = project.cached(_all_members, workspace)
    selected: set[str] = set()
    for selector in filters:
        if selector.startswith("!"):
            continue  # Ignoring an exclusion only takes in more.
        matches = [member for member in (workspace, *everyone) if _selects(project, selector, member, directory)]
        if not matches:
            return everyone
        selected.update(matches)
    return sorted(selected) or everyone


def manifest(project: Project, directory: str) -> dict[str, Any]:
    return project.data(posixpath.join(directory, "package.json"))


def package_name(project: Project, directory: str) -> str:
    return text_of(manifest(project, directory).get("name"))


def dependencies(project: Project, workspace: str, directory: str) -> list[str]:
    """Return the directories of the workspace's packages that one package depends on directly."""
    names: set[str] = set()
    for key, entries in manifest(project, directory).items():
        if key.lower().endswith("dependencies"):
            names.update(table(entries))
    return [member for member in project.cached(_all_members, workspace) if package_name(project, member) in names]


def _member_patterns(project: Project, directory: str) -> tuple[str, ...]:
    declared = manifest(project, directory).get("workspaces")
    # Either a list, or a table with the list under `packages`.
    patterns = strings(table(declared).get("packages", declared))
    for name in ("pnpm-workspace.yaml", "lerna.json"):
        patterns += strings(project.data(posixpath.join(directory, name)).get("packages"))
    return patterns


def _all_members(project: Project, workspace: str) -> list[str]:
    manifests: set[str] = set()
    for pattern in _member_patterns(project, workspace):
        matches: list[str] = []
        for alternative in _without_braces(pattern.lstrip("!")):
            if path := relative(posixpath.join(alternative, "package.json"), workspace):
                matches += filter(project.is_file, project.glob(path))
        if pattern.startswith("!"):
            manifests.difference_update(matches)
        else:
            manifests.update(matches)
    return sorted(posixpath.dirname(path) for path in manifests)


def _without_braces(pattern: str) -> list[str]:
    """Return the patterns that `{apps,libs}/*` stands for."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if not braces:
        return [pattern]
    patterns = []
    for choice in braces[1].split(","):
        patterns += _without_braces(pattern[: braces.start()] + choice + pattern[braces.end() :])
    return patterns


def _selects(project: Project, selector: str, member: str, cwd: str) -> bool:
    """Whether a filter matches a package by its directory, its name, or its name without the scope."""
    if "..." in selector:
        return False  # It follows the graph of dependencies.
    pattern = as_glob(selector).strip("{}")
    name = package_name(project, member)
    path = relative(pattern, cwd)
    if path is not None and (fnmatchcase(member, path) or member.startswith(f"{path}/")):
        return True
    unscoped_name = name.rpartition("/")[2]
    return fnmatchcase(name, pattern) or fnmatchcase(unscoped_name, pattern)
