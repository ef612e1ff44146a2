"""Puts a Snapshot's files in the scratch checkout, and takes out what earlier runs left there."""

import fnmatch
import glob
import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from jevdo.errors import Unverifiable
from jevdo.files import read_file, write_atomically
from jevdo.git.mirror import Mirror, submodule
from jevdo.git.repo import Repo, join_z
from jevdo.git.snapshot import Snapshot
from jevdo.git.tree import Tree
from jevdo.scratch.copies import remove
from jevdo.scratch.paths import is_within

# These notice a changed source by its size and its time in whole seconds.
_CACHES_BY_SECOND = ("__pycache__", ".mypy_cache")
# No set-up is run again for the sake of these.
_BY_PRODUCTS = (
    *_CACHES_BY_SECOND,
    *(".pytest_cache", ".ruff_cache", ".hypothesis", ".coverage*", "coverage", "htmlcov", "*.egg-info"),
    *(".eslintcache", ".nyc_output", "*.tsbuildinfo", "_"),
)
_SETTINGS = "jev-settings"


class Layout(NamedTuple):
    mirrors: list[Mirror]
    """The checkout's own, then its submodules'."""
    files: list[str]
    afresh: bool
    """One of them was emptied first."""


def lay_out(snapshot: Snapshot, root: str, staged: bool) -> Layout:
    """Move the checkout at `root` to a Snapshot. Content that is in no commit stays `staged`, or else gets one."""
    mirror = Mirror(snapshot.repo, root)
    record, settings = os.path.join(mirror.git_dir, _SETTINGS), join_z(mirror.settings)
    same_settings = read_file(record) == settings
    _empty(mirror.git_dir, but="index")
    mirror.initialise(snapshot.commit)
    write_atomically(record, settings)
    tree = snapshot.store_tree(mirror.objects_dir)
    if afresh := not same_settings or mirror.converts_differently(tree):
        _empty(root, but=".git")
        remove(os.path.join(mirror.git_dir, "index"))
    listing = mirror.check_out(tree)
    if not staged and not (snapshot.commit and tree == snapshot.repo.tree_of(snapshot.commit)):
        mirror.commit(tree, snapshot.commit)
    mirrors, files = [mirror], listing.files
    for path, commit in listing.submodules.items():
        if inner := _lay_out_submodule(snapshot.repo, root, path, commit):
            mirrors += inner.mirrors
            files += [f"{path}/{file}" for file in inner.files]
            afresh |= inner.afresh
    return Layout(mirrors, files, afresh)


def _lay_out_submodule(parent: Repo, root: str, path: str, commit: str) -> Layout | None:
    repo = submodule(parent, root, path)
    if repo is None:
        _empty(os.path.join(root, path))
        return None
    if not repo.commit(commit):
        raise Unverifiable(f"submodule {path} does not have commit {commit[:10]}", f"run `git -C {path} fetch`")
    return lay_out(Tree.of_commit(repo, commit), os.path.join(root, path), staged=False)


def _empty(directory: str, but: str = "") -> None:
    if os.path.islink(directory) or not os.path.isdir(directory):
        remove(directory)
        return
    for name in set(os.listdir(directory)) - {but}:
        remove(os.path.join(directory, name))


def sweep(mirrors: Sequence[Mirror], keep: Collection[str], caches: bool) -> list[str]:
    """Remove what is untracked, and list whatever of it a set-up Action may have made.

    A cache stays only beside tracked files: a directory left with nothing but `__pycache__` would still import.
    """
    root, removed = mirrors[0].root, []
    pending = [f"{mirror.root}/{path}"[len(root) + 1 :] for mirror in mirrors for path in mirror.untracked()]
    while pending:
        path = pending.pop()
        name, full = os.path.basename(path), os.path.join(root, path)
        if path in keep or name == ".tox" or (caches and name in _CACHES_BY_SECOND):
            continue
        if name == "target" and os.path.isfile(os.path.join(full, ".rustc_info.json")):
            removed += _remove_cargo_products(full)
        elif os.path.isdir(full) and not os.path.islink(full) and any(is_within(kept, path) for kept in keep):
            pending += [f"{path}/{child}" for child in os.listdir(full)]
        else:
            remove(full)
            if not any(fnmatch.fnmatch(name, pattern) for pattern in _BY_PRODUCTS):
                removed.append(path)
    return removed


def _remove_cargo_products(target: str) -> list[str]:
    """cargo links these again from its cache, but only those that the content still builds."""
    found = [path for pattern in ("*/*", "*/examples/*") for path in glob.glob(f"{glob.escape(target)}/{pattern}")]
    products = list(filter(os.path.isfile, found))
    for product in products:
        remove(product)
    return products


def carry(repo: Repo, paths: Iterable[str], root: str) -> None:
    for path in paths:
        target = os.path.join(root, path)
        if not os.path.lexists(target) and is_within(os.path.realpath(target), root):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(repo.path(path), target)
