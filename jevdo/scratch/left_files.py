"""The untracked files of a scratch checkout that one step may have left and another may read."""

import os
from collections.abc import Collection

from jevdo.files import names_in
from jevdo.git.repo import Repo
from jevdo.git.worktree import WorkTree
from jevdo.packages.inventory import BYTECODE, take_inventory
from jevdo.tools import ecosystems


def left_files(worktree: WorkTree, provided: Collection[str]) -> dict[str, object]:
    """Return each untracked file or directory, with a value that changes when anything in it is written.

    `provided` is what jev put there. Of installed packages only the names at the top count, for the sake of speed.
    """
    repo = worktree.repo
    left: dict[str, object] = {}
    packages = set(provided)
    for entry in (*worktree.status.untracked, *worktree.status.ignored):
        path = entry.removesuffix("/")
        if path in packages or _is_in_own_cache(path) or _is_build_cache(repo.path(path)):
            continue
        if ecosystems.matches(path, ecosystems.installed()):
            packages.add(path)
        elif stamps := _stamps(repo.path(path)):
            left[path] = stamps
    for path in packages:
        names = [name for name in names_in(repo.path(path)) if not ecosystems.matches(name, ecosystems.caches())]
        if names and not _is_in_own_cache(path):
            left[path] = names
    return left


def empty_directories(repo: Repo) -> dict[str, object]:
    """Return the directories without any file, in the form of `left_files`. `git status` does not list them."""
    entries = [entry for entry in repo.untracked_entries() if not _is_in_own_cache(entry)]
    directories = [entry.removesuffix("/") for entry in entries if entry.endswith("/")]
    return {path: "empty" for path in directories if not any(files for _, _, files in os.walk(repo.path(path)))}


def _stamps(place: str) -> dict[str, str]:
    """Importing a built module writes bytecode beside it, which is no change to the build."""
    inventory = take_inventory(place)
    return {path: stamp for path, stamp in inventory.items() if os.path.basename(path) != BYTECODE}


def _is_build_cache(path: str) -> bool:
    """Return whether it is a directory such as cargo's `target`. That is too large to list, and its writer is known."""
    for ecosystem in ecosystems.ecosystems():
        if ecosystem.builders and ecosystems.matches(path, ecosystem.caches):
            return os.path.isfile(os.path.join(path, "CACHEDIR.TAG"))
    return False


def _is_in_own_cache(path: str) -> bool:
    return any(ecosystems.matches(part, ecosystems.own_caches()) for part in path.split("/"))
