"""One look at a checkout, and what happened to it since."""

import os
from collections.abc import Sequence

from jevdo.git.index import private_objects
from jevdo.git.repo import GitError, split_z
from jevdo.git.tree import Tree
from jevdo.git.worktree import WorkTree

_HELD_FILE_BYTES = 512 * 1024
_HELD_FILES = 100
_PATCHED_FILES = 20
_PATCH_CHARACTERS = 32 * 1024


class Sighting:
    def __init__(self, tree: WorkTree) -> None:
        self.tree = tree
        self.fault = ""
        """Why the content has no digest."""
        # git has no copy of uncommitted edits, and a patch needs them.
        self._held = {path: tree.read(path, _HELD_FILE_BYTES) for path in tree.status.changed[:_HELD_FILES]}
        try:
            self.id = tree.tree
        except (GitError, OSError) as error:
            self.id, self.fault = "", f"the content has no digest ({error})"

    def tracked_changes(self, later: "Sighting") -> list[str]:
        """The files that git tracked then and that differ now."""
        then, now, repo = self.tree.status, later.tree.status, self.tree.repo
        submodules = [path for path in now.edited_submodules if path not in then.edited_submodules]
        if self.fault or later.fault:
            paths = {*then.changed, *now.changed}
            return sorted(path for path in paths if self._held.get(path) != later._held.get(path)) + submodules
        if self.id == later.id:
            return submodules
        diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=MDT", self.id, later.id)
        paths = set(split_z(repo.run(*diff, env={"GIT_OBJECT_DIRECTORY": private_objects(repo)})))
        return sorted(paths - set(then.untracked)) + submodules

    def patch(self, later: "Sighting", paths: Sequence[str]) -> str:
        from jevdo.git.patch import make_patch

        base = Tree(self.tree.repo, self.tree.base_tree, self.tree.commit, "HEAD")
        patches = []
        for path in paths[:_PATCHED_FILES]:
            old = self._held[path] if path in self._held else base.read(path, _HELD_FILE_BYTES)
            patches.append(make_patch(path, old, later.tree.read(path, _HELD_FILE_BYTES)).text)
        whole = "".join(patches)
        if len(whole) <= _PATCH_CHARACTERS and len(paths) <= _PATCHED_FILES:
            return whole
        return whole[:_PATCH_CHARACTERS].rpartition("\n")[0] + f"\n[cut; {len(paths)} files changed]\n"

    def written_since(self, suspects: Sequence[str]) -> list[str]:
        """Of these files and the untracked ones, those written after this look, even if put back as they were."""
        paths = [*suspects, *self.tree.status.untracked]
        stats = ((path, os.lstat(file)) for path in paths if os.path.lexists(file := self.tree.repo.path(path)))
        return [path for path, stat in stats if stat.st_ctime_ns >= self.tree.taken_ns]
