"""Copies a directory of dependencies so that nothing in the copy leads back to the user's files."""

import contextlib
import os
import shutil
import stat
import subprocess
from collections.abc import Iterator

from jevdo.errors import Unverifiable
from jevdo.files import digest_of
from jevdo.scratch.paths import PathMap, is_within

# Tools write these while they run: they are no change of dependencies.
_CACHES = frozenset({"__pycache__", ".cache", ".vite", ".vite-temp", ".tmp"})


def _walk(directory: str) -> Iterator[os.DirEntry[str]]:
    """Every file and link below a directory, without following links."""
    pending = [directory]
    while pending:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif entry.name not in _CACHES:
                    pending.append(entry.path)


def tree_signature(directory: str, limit: float = float("inf")) -> str | None:
    """A value that changes with any file below the directory; None once they add up to more than `limit` bytes."""
    size, lines = 0, []
    for entry in _walk(directory):
        status = entry.stat(follow_symlinks=False)
        size += status.st_size
        if size > limit:
            return None
        lines.append(f"{entry.path} {status.st_size} {status.st_mtime_ns} {status.st_ino}")
    return digest_of(sorted(lines))


def copy_tree(source: str, target: str, paths: PathMap) -> None:
    """Copy `source` (a real path), and aim each link that leaves it at the counterpart of its target."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    # cp clones instead of copying where the file system can, and is several times faster than copytree elsewhere.
    copied = subprocess.run(["/bin/sh", "-c", 'command -p cp -RPp "$0" "$1"', source, target], capture_output=True)
    if copied.returncode:
        cause = os.fsdecode(copied.stderr).partition("\n")[0] or "interrupted"
        raise Unverifiable(f"could not copy {source}: {cause}", "if the disk is full, `jev clean --all` frees space")
    for name in _CACHES:
        remove(os.path.join(target, name))
    for link in [entry.path for entry in _walk(target) if entry.is_symlink()]:
        leads_to = os.readlink(link)
        original = os.path.normpath(os.path.join(os.path.dirname(source + link[len(target) :]), leads_to))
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
    if os.path.islink(path) or not os.path.isdir(path):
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
