"""What a fix wrote in the scratch checkout, and what follows from that."""

import functools
import os
from collections.abc import Collection

from jevdo.enums import Outcome
from jevdo.errors import first_few
from jevdo.git.changes import TreeState, tracked_changes
from jevdo.git.config_file import as_options
from jevdo.git.file_lists import differences
from jevdo.git.index import NO_HOOKS, private_objects
from jevdo.git.repo import join_z
from jevdo.library.action import Action
from jevdo.receipts.receipt import Receipt
from jevdo.tools import ecosystems


class Rewrites:
    """A fix's work between two looks at the scratch checkout."""

    def __init__(self, action: Action, before: TreeState, after: TreeState) -> None:
        self._action = action
        self._before = before
        self._after = after
        self._repo = after.worktree.repo
        # A new file counts if `writes` names it, or if the fix itself gave it to git.
        self.changes = tracked_changes(before, after, new_files={*self._declared, *after.worktree.status.changed})

    def judge(self, receipt: Receipt, given: Collection[str]) -> Receipt:
        """Return the receipt of a fix whose changes may be kept: passed, if it changed only what it may.

        Many exit with 1 after fixing, so its exit code counts only in a round in which it changes nothing.
        """
        receipt = receipt._replace(patch=self.changes.text)
        allowed = {*given, *self._declared}
        if others := [path for path in self.changes.paths if path not in allowed]:
            reason = f"it changed {first_few(others)}, which it was not given; if that is its job, add that to `writes`"
            return receipt._replace(outcome=Outcome.FAILED, reason=reason)
        return receipt._replace(outcome=Outcome.PASSED, reason=f"fixed {first_few(self.changes.paths)}")

    def refuse(self, receipt: Receipt) -> Receipt:
        """Return the receipt of a fix that was run as a check, and found something to rewrite."""
        reason = f"it would rewrite {first_few(self.changes.paths)}; `jev do {self._action.name}` fixes your files"
        return receipt._replace(outcome=Outcome.FAILED, reason=reason, patch=self.changes.text)

    def stage(self) -> None:
        """Stage the changes in the scratch checkout, so that the next fix finds them as it would at a commit."""
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self._repo.run(*as_options(NO_HOOKS), *update, input=join_z(self.changes.paths))

    def remove_strays(self) -> list[str]:
        """Remove and return the other files that it made. The commit will lack them, so no check may rest on them."""
        known = {*self._before.worktree.status.untracked, *self.changes.paths}
        new = [path for path in self._after.worktree.status.untracked if path not in known]
        strays = [path for path in new if not _is_dispensable(path) and os.path.isfile(self._repo.path(path))]
        for path in strays:
            os.unlink(self._repo.path(path))
        return strays

    @functools.cached_property
    def _declared(self) -> list[str]:
        """The files that changed and that `writes` names."""
        if not self._action.writes or self._before.error or self._after.error or self._before.tree == self._after.tree:
            return []
        objects = {"GIT_OBJECT_DIRECTORY": private_objects(self._repo)}
        found = differences(self._after.worktree, self._before.tree, self._action.writes, objects)
        return [difference.path for difference in found]


def _is_dispensable(path: str) -> bool:
    patterns = (*ecosystems.caches(), *ecosystems.by_products())
    return any(ecosystems.matches(part, patterns) for part in path.split("/"))
