"""Finds the manifests of a Snapshot, and the projects in it that have a lock file."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from jevdo.git.snapshot import Snapshot
from jevdo.tools import ecosystems
from jevdo.tools.ecosystems import NODE, PYTHON, PackageManager

ECOSYSTEMS = (PYTHON, NODE)
"""Those whose installed packages a scratch checkout provides."""
VENV_NAMES = (".venv", "venv")
"""What a virtualenv beside a project's manifest may be called."""
_FOREIGN = re.compile(r"(^|/)(tests?|testdata|_*fixtures?_*|examples?|_?vendor(ed)?|third[_-]party|node_modules)/")


class LockedProject(NamedTuple):
    directory: str
    """Relative to the root, which is ""."""
    manager: PackageManager
    lock_file: str


def is_foreign(path: str) -> bool:
    """Return whether a file lies among samples or other people's code, which nobody installs as the project."""
    return bool(_FOREIGN.search(path))


def contains(directory: str, path: str) -> bool:
    """Return whether a relative path is a directory or lies below it."""
    return not directory or path == directory or path.startswith(f"{directory}/")


def pathspecs(names: Iterable[str]) -> list[str]:
    """Return pathspecs for files with these names, in any directory."""
    return [f":(glob)**/{name}" for name in names]


@lru_cache(maxsize=2)
def _declaring_files(snapshot: Snapshot) -> list[str]:
    names: list[str] = []
    for ecosystem in ECOSYSTEMS:
        names.extend(ecosystems.manifests(ecosystem) + ecosystems.lock_files(ecosystem))
    # git is several times slower at trying this many patterns on every file.
    return [path for path in ecosystems.matching(snapshot.list(), tuple(names)) if "node_modules/" not in path]


def manifests(snapshot: Snapshot, ecosystem: str) -> list[str]:
    """Return the paths of an ecosystem's manifests and lock files."""
    names = ecosystems.manifests(ecosystem) + ecosystems.lock_files(ecosystem)
    return [path for path in _declaring_files(snapshot) if ecosystems.matches(path, names)]


def locked_projects(snapshot: Snapshot, ecosystem: str, tools: Collection[str] = ()) -> list[LockedProject]:
    """Return one project for each directory with a lock file. Of several managers, one among `tools` is preferred."""
    files = manifests(snapshot, ecosystem)
    managers = [manager for manager in ecosystems.package_managers(ecosystem) if manager.isolated_install]
    managers.sort(key=lambda manager: manager.program not in tools)

    by_directory: dict[str, LockedProject] = {}
    for manager in managers:
        for path in files:
            directory, name = posixpath.split(path)
            if name in manager.lock_files and posixpath.join(directory, manager.manifest) in files:
                by_directory.setdefault(directory, LockedProject(directory, manager, path))
    return [by_directory[directory] for directory in sorted(by_directory)]


def nearest(projects: Sequence[LockedProject], directory: str) -> LockedProject | None:
    """Return the innermost project around a directory."""
    around = [project for project in projects if contains(project.directory, directory)]
    return max(around, key=lambda project: len(project.directory), default=None)


@lru_cache(maxsize=4)
def lock_text(snapshot: Snapshot, lock_file: str) -> str:
    return snapshot.text(lock_file) or ""


def owner(snapshot: Snapshot, projects: Sequence[LockedProject], directory: str) -> LockedProject | None:
    """Return the project whose install serves a directory: its own, or that of a workspace that has it as a member."""
    project = nearest(projects, directory)
    if project is None or project.directory == directory:
        return project

    lock = lock_text(snapshot, project.lock_file)
    member = posixpath.relpath(directory, project.directory or ".")
    if re.search(rf"""(?m)(^  |["':]){re.escape(member)}["':]""", lock):
        return project
    # Yarn 1 does not name the members in its lock file, and bun.lockb is not text.
    if "yarn lockfile v1" in lock or project.lock_file.endswith(".lockb"):
        manifest = snapshot.text(posixpath.join(project.directory, project.manager.manifest)) or ""
        if '"workspaces"' in manifest:
            return project
    return None


def package_directories(snapshot: Snapshot, ecosystem: str) -> list[str]:
    """Return where installed packages may lie: the root, and each directory with a manifest."""
    return sorted({"", *map(posixpath.dirname, manifests(snapshot, ecosystem))})
