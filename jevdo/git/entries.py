"""Every file of a Snapshot with its mode and id, for questions that pathspecs cannot put."""

import bisect
import os
from typing import NamedTuple

from jevdo.git.repo import GitError, split_z
from jevdo.git.snapshot import Snapshot, inside
from jevdo.git.worktree import WorkTree

_LINK_MODE = "120000"


class TreeEntry(NamedTuple):
    path: str
    mode: str
    id: str

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK_MODE


class TreeListing:
    """One listing of the whole tree, in which a submodule is a single entry."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.entries: dict[str, TreeEntry] = {}
        self._by_directory: dict[str, list[TreeEntry]] = {}
        for line in split_z(snapshot.repo.run("ls-tree", "-r", "-z", snapshot.tree, env=snapshot.object_env)):
            details, _, path = line.partition("\t")
            mode, _, object_id = details.split()
            entry = TreeEntry(path, mode, object_id)
            self.entries[path] = entry
            self._by_directory.setdefault(path.rpartition("/")[0], []).append(entry)
        self._paths = sorted(self.entries)

    def files_in(self, directory: str) -> list[TreeEntry]:
        """Return the entries that stand directly in a directory."""
        return self._by_directory.get(directory, [])

    def starting_with(self, prefix: str) -> list[TreeEntry]:
        first = bisect.bisect_left(self._paths, prefix)
        last = bisect.bisect_left(self._paths, prefix + chr(0x10FFFF))
        return [self.entries[path] for path in self._paths[first:last]]

    def behind_link(self, link: TreeEntry) -> list[TreeEntry]:
        """Return what a link leads to: a file, all files below a directory, or the next link on the way."""
        path = os.path.dirname(link.path)
        for part in self.link_text(link).split("/"):
            following = inside(os.path.join(path, part))
            if following is None:
                return []
            path = following
            if path in self.entries:
                return [self.entries[path]]
        return self.starting_with(os.path.join(path, ""))

    def link_text(self, link: TreeEntry) -> str:
        repo = self._snapshot.repo
        if isinstance(self._snapshot, WorkTree) and os.path.islink(repo.path(link.path)):
            return os.readlink(repo.path(link.path))  # git may have no copy of it yet.
        return os.fsdecode(repo.run("cat-file", "blob", link.id, env=self._snapshot.object_env))


def differing_paths(snapshot: Snapshot, other_tree: str) -> list[str]:
    """Return the files in which a Snapshot differs from a tree; none if git no longer has that tree."""
    command = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", other_tree, snapshot.tree)
    try:
        return split_z(snapshot.repo.run(*command, env=snapshot.object_env))
    except GitError:
        return []
