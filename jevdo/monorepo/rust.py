"""The members of a Cargo workspace."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from jevdo.monorepo.globs import directories_with
from jevdo.monorepo.model import Package
from jevdo.shell.scope import relative
from jevdo.tasks.data import strings, table, text_of
from jevdo.tasks.project import Project, upwards

_MANIFEST = "Cargo.toml"


def packages(project: Project, root: str) -> list[Package]:
    own = _manifest(project, root)
    if "workspace" not in own:
        return []
    workspace = table(own, "workspace")
    excluded = {relative(path, root) for path in strings(workspace.get("exclude"))}
    named = {relative(path, root) for path in strings(workspace.get("members"))}

    # A crate that a member depends on by path is a member too.
    dependencies: dict[str, set[str]] = {}
    waiting = {root, *directories_with(project, root, workspace.get("members"), _MANIFEST)}
    while waiting:
        directory = waiting.pop()
        manifest = _manifest(project, directory)
        above = set(upwards(directory))
        is_left_out = root not in above or (directory not in named and not excluded.isdisjoint(above))
        if directory not in dependencies and "package" in manifest and not is_left_out:
            dependencies[directory] = _dependencies(manifest, directory, table(workspace, "dependencies"), root)
            waiting |= dependencies[directory]

    patched = _paths(table(own, "replace").values(), root)
    for patches in table(own, "patch").values():
        patched |= _paths(table(patches).values(), root)
    found = []
    for directory in sorted(dependencies):
        manifest = _manifest(project, directory)
        name = text_of(table(manifest, "package").get("name"))
        members = sorted(dependencies[directory].intersection(dependencies) - {directory})
        found.append(Package(directory, name, members, _programs(manifest), affects_all=directory in patched))
    return found


def _manifest(project: Project, directory: str) -> dict[str, Any]:
    return project.data(posixpath.join(directory, _MANIFEST))


def _programs(manifest: Mapping[str, Any]) -> list[str]:
    targets = manifest.get("bin")
    return [text_of(table(target).get("name")) for target in targets] if isinstance(targets, list) else []


def _dependencies(manifest: Mapping[str, Any], directory: str, shared: Mapping[str, Any], root: str) -> set[str]:
    """Return the directories of a crate's path dependencies, with those that it inherits from `shared`."""
    found: set[str] = set()
    for section in (manifest, *table(manifest.get("target")).values()):
        for key, entries in table(section).items():
            if key.endswith("dependencies"):
                inherited = [shared.get(name) for name, entry in table(entries).items() if "workspace" in table(entry)]
                found |= _paths(table(entries).values(), directory) | _paths(inherited, root)
    return found


def _paths(entries: Iterable[object], directory: str) -> set[str]:
    paths = [relative(text_of(table(entry)["path"]), directory) for entry in entries if "path" in table(entry)]
    return {path for path in paths if path is not None}
