"""Puts the result of fixes in the user's index and files, from inside a commit hook. Nothing is stashed."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.errors import Refused, Unverifiable, first_few
from jevdo.git.file_lists import ABSENT_MODE, Difference, differences, index_records
from jevdo.git.repo import GitError, Repo, join_z, split_z
from jevdo.git.snapshot import RAW_DIFF, Snapshot
from jevdo.git.stage import indexes_of_commit
from jevdo.git.state import operation_of
from jevdo.git.tree import Tree
from jevdo.git.working_files import WorkingFiles

_AGAIN = "commit again"


class WrittenBack(NamedTuple):
    fixed: list[str]
    left_alone: list[str]
    """Those of them whose fix is in the commit but not in the working file."""


def write_back(staged: Snapshot, fixed: Snapshot) -> WrittenBack:
    """Turn the staged content into the fixed one. Every refusal is raised before the first write.

    Files go first, so that a kill in between leaves an ordinary unstaged edit.
    """
    repo = staged.repo
    changes = differences(fixed, staged.tree)
    indexes = indexes_of_commit(repo)
    _require_something_to_commit(fixed)
    _require_new_files_absent(repo, changes)
    for index in indexes:
        _require_unlocked(index)
    for index in indexes[1:]:
        _require_not_staged_for_later(staged, index, changes)
    files = WorkingFiles(repo, changes)
    _require_index_holds(staged)

    left_alone = files.write()
    for index in indexes:
        _update_index(repo, index, changes)
    _require_index_holds(fixed)
    return WrittenBack([change.path for change in changes], left_alone)


def _require_something_to_commit(fixed: Snapshot) -> None:
    """git has already seen that there is a change, and would now make an empty commit."""
    if fixed.tree == fixed.base_tree and "MERGE_HEAD" not in operation_of(fixed):
        hint = "`git restore --staged .` unstages it; your files are as you left them"
        raise Refused("the fixes undo the whole change, so the commit would be empty", hint)


def _require_new_files_absent(repo: Repo, changes: Sequence[Difference]) -> None:
    new = [change.path for change in changes if change.old_mode == ABSENT_MODE]
    if in_the_way := [path for path in new if os.path.lexists(repo.path(path))]:
        message = f"a fix writes {first_few(in_the_way)}, which you have as an untracked file"
        raise Refused(message, f"`git add` it or move it away, and {_AGAIN}")


def _require_unlocked(index: str) -> None:
    if os.path.lexists(f"{index}.lock"):
        raise Unverifiable(
            f"the fixes cannot be staged while {index}.lock exists", f"let the other git end, and {_AGAIN}"
        )


def _require_not_staged_for_later(staged: Snapshot, index: str, changes: Sequence[Difference]) -> None:
    listing = staged.repo.run("diff-index", "--cached", *RAW_DIFF, staged.tree, env={"GIT_INDEX_FILE": index})
    for_later = set(split_z(listing)[1::2])
    if clashes := [change.path for change in changes if change.path in for_later]:
        message = f"a fix writes {first_few(clashes)}, which is staged for a later commit"
        raise Refused(message, "commit it too, or unstage it")


def _require_index_holds(content: Snapshot) -> None:
    now = Tree.of_index(content.repo)
    if now.tree != content.tree:
        paths = [change.path for change in differences(now, content.tree)]
        message = f"the index changed while the checks ran ({first_few(paths)})"
        raise Unverifiable(message, f"{_AGAIN}, to check what is staged now")


def _update_index(repo: Repo, index: str, changes: Sequence[Difference]) -> None:
    env = {"GIT_INDEX_FILE": index}
    paths = {change.path for change in changes if change.new_mode != ABSENT_MODE}
    # A lowercase tag is assume-unchanged, and `S` is skip-worktree. `--index-info` clears both.
    entries = split_z(repo.run("ls-files", "-v", "-z", env=env))
    tags = {entry[2:]: entry[0] for entry in entries if entry[2:] in paths}
    flagged = {
        "--skip-worktree": [path for path, tag in tags.items() if tag in "Ss"],
        "--assume-unchanged": [path for path, tag in tags.items() if tag.islower()],
    }
    try:
        repo.run("update-index", "-z", "--index-info", input=index_records(changes), env=env)
        for flag, flagged_paths in flagged.items():
            if flagged_paths:
                repo.run("update-index", flag, "-z", "--stdin", input=join_z(flagged_paths), env=env)
        repo.run("update-index", "-q", "--unmerged", "--ignore-missing", "--refresh", env=env, check=False)
    except GitError as error:
        raise Unverifiable(f"the fixes are in your files, but could not be staged: {error.message}", _AGAIN) from None
