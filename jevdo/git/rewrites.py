"""What commands did to a scratch checkout's tracked files, and carrying that over to the user's."""

import shutil
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.git.mirror import Mirror
from jevdo.git.patch import Patch, make_patch
from jevdo.git.repo import GitError, Repo, split_z
from jevdo.git.tree import Tree


class Rewrite(NamedTuple):
    patches: list[Patch]
    exact: bytes
    """The same for `git apply`, with modes and binary files."""


class Watcher:
    """Has an index of its own, so that a step's `git diff` sees what the steps before it did, as in CI."""

    def __init__(self, mirror: Mirror, scratch: Repo, ignoring: Sequence[str]) -> None:
        self._mirror, self._repo = mirror, scratch
        self._pathspecs = ["--", ".", *(f":(exclude,glob)**/{name}" for name in ignoring)]
        self._index = {"GIT_INDEX_FILE": shutil.copy2(scratch.index_file, scratch.temp_dir)}
        self._tree = self._committed = scratch.text("write-tree")

    def commit(self) -> None:
        """Make the checkout's status clean, as of the last look."""
        if self._tree != self._committed:
            self._repo.run("read-tree", "--reset", self._tree)
            self._mirror.commit(self._tree, self._repo.commit("HEAD"))
            self._committed = self._tree

    def look(self) -> Rewrite | None:
        """What changed since the last look."""
        repo, before = self._repo, self._tree
        repo.run("add", "--update", env=self._index)
        after = self._tree = repo.text("write-tree", env=self._index)
        if after == before:
            return None
        diff = ("diff-tree", "-r", "--no-renames", "--ignore-submodules", before, after)
        paths = split_z(repo.run(*diff, "-z", "--name-only", *self._pathspecs))
        old, new = (Tree(repo, tree, None, "the scratch checkout") for tree in (before, after))
        patches = [make_patch(path, old.read(path), new.read(path)) for path in paths]
        return Rewrite(patches, repo.run(*diff, "--binary", *self._pathspecs)) if paths else None


def apply(repo: Repo, rewrite: Rewrite) -> bool:
    """Change the working tree, and not the index. False, with nothing changed, if the files no longer fit."""
    try:
        repo.run("apply", "--whitespace=nowarn", input=rewrite.exact)
    except GitError:
        return False
    return True
