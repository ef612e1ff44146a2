"""Chooses the extras and dependency groups to install: those that the user has. Their versions are the lock file's."""

import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any

from jevdo.dist_info import normal_name
from jevdo.git.snapshot import Snapshot
from jevdo.packages import projects
from jevdo.packages.install_inputs import parse_toml
from jevdo.packages.projects import LockedProject
from jevdo.tasks.data import items, table
from jevdo.tools.ecosystems import PYTHON

_NAME = re.compile(r"[\w.-]+")


def options_like_the_users(snapshot: Snapshot, project: LockedProject, installed: Collection[str]) -> list[str]:
    """Return the manager's options for each extra and group whose packages are all among `installed`."""
    manager = project.manager
    if not manager.extra_option:
        return []

    options = []
    root = parse_toml(snapshot.text(posixpath.join(project.directory, "pyproject.toml")))
    documents = [root]
    if manager.name == "uv" and table(root, "tool", "uv", "workspace"):
        members = [parse_toml(snapshot.text(path)) for path in _pyprojects(snapshot, project)]
        names = {normal_name(str(table(member, "project").get("name", ""))) for member in members if member != root}
        if not installed or names.intersection(installed):
            options.append("--all-packages")
            documents = members

    chosen: dict[str, str] = {}
    for document in documents:
        for name in _installed_lists(_extras(document), installed):
            chosen[f"extra {name}"] = f"{manager.extra_option}={name}"
        for name in _installed_lists(_groups(document), installed):
            chosen[f"group {name}"] = f"{manager.group_option}={name}"
    for rivals in _conflicts(root):
        for rival in [name for name in rivals if name in chosen][1:]:
            del chosen[rival]
    return options + sorted(set(chosen.values()))


def _pyprojects(snapshot: Snapshot, project: LockedProject) -> list[str]:
    """Return the manifests of a project and of its workspace's members."""
    locked = projects.locked_projects(snapshot, PYTHON, [project.manager.program])
    paths = [path for path in projects.manifests(snapshot, PYTHON) if posixpath.basename(path) == "pyproject.toml"]
    return [path for path in paths if projects.owner(snapshot, locked, posixpath.dirname(path)) == project]


def _extras(document: Mapping[str, Any]) -> dict[str, Any]:
    return table(document, "tool", "poetry", "extras") | table(document, "project", "optional-dependencies")


def _groups(document: Mapping[str, Any]) -> dict[str, Any]:
    groups = table(document, "tool", "pdm", "dev-dependencies") | table(document, "dependency-groups")
    for name, group in table(document, "tool", "poetry", "group").items():
        if dependencies := table(group, "dependencies"):
            groups[name] = list(dependencies)
    return groups


def _installed_lists(lists: Mapping[str, Any], installed: Collection[str]) -> list[str]:
    """Return the names of the lists of requirements that the user has. One under a marker may not apply to them."""
    chosen = []
    for list_name, requirements in lists.items():
        if not isinstance(requirements, list):
            continue
        present = []
        missing = []
        for requirement in requirements:
            if not isinstance(requirement, str) or not (name := _NAME.match(requirement)):
                continue
            if normal_name(name[0]) in installed:
                present.append(requirement)
            elif ";" not in requirement:
                missing.append(requirement)
        if present and not missing:
            chosen.append(list_name)
    return chosen


def _conflicts(document: Mapping[str, Any]) -> list[list[str]]:
    """Return each set of extras and groups that uv refuses to install together."""
    sets = []
    for conflict in items(table(document, "tool", "uv").get("conflicts")):
        rivals: list[str] = []
        for item in items(conflict):
            rivals.extend(f"{kind} {name}" for kind, name in table(item).items() if kind != "package")
        sets.append(rivals)
    return sets
