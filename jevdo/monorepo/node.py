"""The packages of an npm, pnpm, Yarn or Bun workspace."""

import json
import posixpath
import re
from collections.abc import Mapping
from typing import Any

from jevdo.monorepo.model import Package
from jevdo.shell.scope import relative
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import workspaces

_PROTOCOL = re.compile(r"^(workspace|npm|file|link|portal):")
_NAME = re.compile(r"(?:@[\w.-]+/)?[\w.-]+")


def packages(project: Project, root: str) -> list[Package]:
    if workspaces.root(project, root) != root:
        return []
    directories = [directory for directory in workspaces.members(project, root) if directory != root]
    names = {directory: workspaces.package_name(project, directory) for directory in directories}
    by_name = {name: directory for directory, name in names.items()}

    for_all = _dependencies(project, root, by_name, names)
    for_all.update(by_name[name] for name in _NAME.findall(_overrides(project, root)) if name in by_name)
    found = []
    for directory, name in names.items():
        dependencies = sorted(_dependencies(project, directory, by_name, names) - {directory})
        programs = _programs(workspaces.manifest(project, directory))
        found.append(Package(directory, name, dependencies, programs, affects_all=directory in for_all))
    return found


def _dependencies(project: Project, directory: str, by_name: Mapping[str, str], names: Mapping[str, str]) -> set[str]:
    """Return the packages that a manifest asks for: by name, under another name (`workspace:lib@*`), or by path."""
    found: set[str] = set()
    for key, entries in workspaces.manifest(project, directory).items():
        if not key.lower().endswith("dependencies"):
            continue
        for name, wanted in table(entries).items():
            target = _PROTOCOL.sub("", text_of(wanted))
            aliased = target.rpartition("@")[0] or target
            found.update(by_name[one] for one in (name, aliased) if one and one in by_name)
            path = relative(target, directory)
            if path is not None and path in names:
                found.add(path)
    return found


def _overrides(project: Project, root: str) -> str:
    """Return the text of the settings that can put a package in the place of another."""
    own = workspaces.manifest(project, root)
    pnpm = project.data(posixpath.join(root, "pnpm-workspace.yaml"))
    places = (own, table(own, "pnpm"), pnpm)
    return json.dumps([[place.get("overrides"), place.get("resolutions")] for place in places])


def _programs(package: Mapping[str, Any]) -> list[str]:
    if isinstance(package.get("bin"), str):
        return [text_of(package.get("name")).rpartition("/")[2]]
    return list(table(package.get("bin")))
