"""A Snapshot is the working tree, the index or a commit. Everything in a repository is read through one."""

import builtins
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.files import decode, digest_of, sha256
from jevdo.git.repo import Repo

RAW_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_GIT_CALLS_AT_ONCE = 16
_EXCLUSION_MARKS = ("!", ":!", ":^")


class Digest(NamedTuple):
    id: str
    """git's tree id for the whole tree; otherwise a hash of the matching entries."""
    unmatched: tuple[str, ...] = ()


class Snapshot(ABC):
    """Paths are POSIX and relative to the root. Links are followed while they stay inside the repository."""

    repo: Repo
    label: str
    is_commit = False
    """It is a commit's content, and not the user's work in progress."""
    staged = False
    """It is the index."""

    @abstractmethod
    def read(self, path: str, limit: int = -1) -> bytes | None:
        """A file's content, or its first `limit` bytes. None if there is no such file."""

    @abstractmethod
    def children(self, directory: str) -> builtins.list[str]:
        """The sorted names in a directory; none if it is absent."""

    @abstractmethod
    def list(self, *pathspecs: str) -> builtins.list[str]:
        """The sorted tracked and unignored files that match."""

    @property
    @abstractmethod
    def commit(self) -> str | None:
        """The commit itself, or the one that the index or the working tree stands on."""

    @property
    @abstractmethod
    def tree(self) -> str:
        """The id of the tree that committing this content would give."""

    @property
    def base_tree(self) -> str:
        """The tree of `commit`; the empty one before the first commit."""
        return self.repo.tree_of(self.commit) if self.commit else self.repo.empty_tree

    @property
    def object_env(self) -> Mapping[str, str]:
        """The variables under which git can read `tree`."""
        return {}

    def store_tree(self, objects_dir: str) -> str:
        """`tree`, such that an object directory with this repository's as an alternate can check it out."""
        return self.tree

    def stamp(self, directory: str) -> str:
        """Differs whenever the files in a directory do, and is quicker than reading them."""
        return self.tree

    def is_untracked(self, path: str) -> bool:
        """Return whether `git status` lists a file as untracked. Only a working tree has such files."""
        return False

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else decode(data)

    def digest(self, pathspecs: Sequence[str] = ()) -> Digest:
        """Equal for equal content, whichever kind of Snapshot holds it."""
        if not pathspecs:
            return Digest(self.tree)
        excluded = [spec for spec in pathspecs if _excludes(spec)]
        included = [spec for spec in pathspecs if not _excludes(spec)] or ["."]
        entries = self._entries([tuple(widen([spec, *excluded])) for spec in included])
        unmatched = tuple(spec for spec, found in zip(included, entries, strict=True) if not found)
        return Digest(digest_of(entries), unmatched)

    def digest_files(self, paths: Sequence[str]) -> str:
        """Of the modes and contents of those of these files that exist."""
        return self._entries([tuple(f":(literal){path}" for path in paths)])[0]

    def digest_matching(self, pathspecs: Sequence[str]) -> str:
        """Return a digest of the modes and contents of the files that match any of these pathspecs."""
        return self._entries([tuple(pathspecs)])[0]

    def _entries(self, queries: Sequence[tuple[str, ...]]) -> builtins.list[str]:
        """For each set of pathspecs, a digest of what matches; empty where nothing does."""
        diff = ("diff-tree", "-r", *RAW_DIFF)
        trees = (self.repo.empty_tree, self.tree, "--")
        known = self.repo.entry_digests.setdefault(self.tree, {})
        new = [query for query in queries if query not in known]
        for start in range(0, len(new), _GIT_CALLS_AT_ONCE):
            batch = new[start : start + _GIT_CALLS_AT_ONCE]
            waiting = {query: self.repo.start(*diff, *trees, *query, env=self.object_env) for query in batch}
            for query, wait in waiting.items():
                found = wait()
                known[query] = sha256(found) if found else ""
        return [known[query] for query in queries]


def _excludes(pathspec: str) -> bool:
    if pathspec.startswith(":("):
        magic = pathspec.partition(")")[0]
        return "exclude" in magic
    return pathspec.startswith(_EXCLUSION_MARKS)


def widen(pathspecs: Sequence[str]) -> list[str]:
    """Return pathspecs as people mean them. To git, `src/**/*.py` misses `src/a.py` and `!docs` is a file's name."""
    widened = []
    for spec in pathspecs:
        if spec.startswith(_EXCLUSION_MARKS):
            pattern = spec.removeprefix(":")[1:]
            widened.append(f":!{pattern}")
            if "**" in pattern:
                widened.append(f":(exclude,glob){pattern}")
        else:
            widened.append(spec)
            if "**" in spec and not spec.startswith(":"):
                widened.append(f":(glob){spec}")
    return widened


def inside(path: str) -> str | None:
    """A relative path in normal form ("" for the root), or None if it leads out of the repository."""
    path = os.path.normpath(path)
    if os.path.isabs(path) or path.split("/")[0] == ".." or "\0" in path:
        return None
    return "" if path == "." else path
