"""Copies a directory of dependencies so that nothing in the copy leads back to the user's files."""

import contextlib
import os
import shutil
import stat

from jevdo.errors import Unverifiable
from jevdo.files import is_real_directory, is_within
from jevdo.packages.inventory import Inventory, caches_in, walk
from jevdo.process import spawn
from jevdo.scratch.paths import PathMap


def is_larger_than(directory: str, limit: int) -> bool:
    size = 0
    for entry in walk(directory):
        size += entry.stat(follow_symlinks=False).st_size
        if size > limit:
            return True
    return False


def copy_tree(source: str, target: str, paths: PathMap) -> None:
    """Copy `source` (a real path), and aim each link that leaves it at the counterpart of its target."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    copied = spawn.copy_directory(source, target)
    if copied.code:
        cause = os.fsdecode(copied.stderr).partition("\n")[0] or "interrupted"
        raise Unverifiable(f"could not copy {source}: {cause}", "if the disk is full, `jev clean --all` frees space")
    for cache in caches_in(target):
        remove(cache)

    links = [entry.path for entry in walk(target) if entry.is_symlink()]
    for link in links:
        _aim_link(link, source, target, paths)


def update_copy(source: str, target: str, paths: PathMap, copied: Inventory, present: Inventory) -> None:
    """Bring a copy up to date. `copied` has the files of `source` as they were when it was made."""
    for file in copied.keys() - present.keys():
        copy = target + file.removeprefix(source)
        remove(copy)
        with contextlib.suppress(OSError):
            os.removedirs(os.path.dirname(copy))
    for file, stamp in present.items():
        if copied.get(file) != stamp:
            copy = target + file.removeprefix(source)
            remove(copy)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            shutil.copy2(file, copy, follow_symlinks=False)
            if os.path.islink(copy):
                _aim_link(copy, source, target, paths)


def _aim_link(link: str, source: str, target: str, paths: PathMap) -> None:
    leads_to = os.readlink(link)
    original_link = source + link.removeprefix(target)
    original = os.path.normpath(os.path.join(os.path.dirname(original_link), leads_to))
    if os.path.isabs(leads_to) or not is_within(original, source):
        os.unlink(link)
        os.symlink(_new_target(link, original, paths), link)


def _new_target(link: str, original: str, paths: PathMap) -> str:
    if os.path.basename(link).startswith("python") and os.path.isfile(original):
        return original  # an interpreter stays where it is, even one that was unpacked inside the checkout
    # `npm link` reaches the checkout by way of a global directory, so the end of the chain counts too.
    for candidate in (original, os.path.realpath(original)):
        if (mapped := paths.path(candidate)) != candidate:
            return mapped
    return original


def remove(path: str) -> None:
    """Remove a file, link or directory, including the read-only directories that Go and Bazel leave."""
    if not is_real_directory(path):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        os.chmod(path, stat.S_IRWXU)
        for parent, directories, _ in os.walk(path):
            for directory in (os.path.join(parent, name) for name in directories):
                if not os.path.islink(directory):
                    os.chmod(directory, stat.S_IRWXU)
        shutil.rmtree(path)
