"""How the working tree differs from HEAD, including edits that index flags hide from `git status`."""

import os
import re
from typing import NamedTuple

from jevdo.git.index import IndexCopy, private_objects
from jevdo.git.repo import Repo, split_z

_STATUS = (
    *("--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"),
)


class Flags(NamedTuple):
    hidden: tuple[str, ...]
    """Files on disk that git was told not to look at: assume-unchanged or skip-worktree."""
    sparse: bool
    """Some tracked files are not checked out."""


class Status(NamedTuple):
    commit: str | None
    flags: Flags
    changed: tuple[str, ...]
    """Tracked paths that differ from HEAD, in the index or on disk."""
    unstaged: tuple[str, ...]
    """Tracked paths that differ from the index."""
    deleted: tuple[str, ...]
    untracked: tuple[str, ...]
    ignored: tuple[str, ...]
    """Directories end with a slash."""
    dirty_submodules: tuple[str, ...]
    edited_submodules: tuple[str, ...]
    """The dirty ones in which tracked files differ."""


def read_status(repo: Repo, flags: Flags | None = None) -> Status:
    """`flags` may come from an earlier status if the index has not changed since."""
    wait = repo.start(*_STATUS)
    flags = flags or _read_flags(repo)
    output = wait()
    if flags.hidden:
        output = unflagged_index(repo, flags, private_objects(repo)).run(*_STATUS)
    return _parse(split_z(output), flags)


def unflagged_index(repo: Repo, flags: Flags, objects_dir: str) -> IndexCopy:
    index = IndexCopy(repo, objects_dir)
    index.update(flags.hidden, "--no-assume-unchanged")
    index.update(flags.hidden, "--no-skip-worktree")
    return index


def _read_flags(repo: Repo) -> Flags:
    hidden, sparse = [], False
    for tag, name in re.findall(rb"\0([hsS]) ([^\0]+)", b"\0" + repo.run("ls-files", "-v", "-z", "--sparse")):
        path = os.fsdecode(name)
        if tag == b"h" or (not path.endswith("/") and os.path.lexists(repo.path(path))):
            hidden.append(path)
        else:
            sparse = True
    return Flags(tuple(hidden), sparse)


def _parse(entries: list[str], flags: Flags) -> Status:
    commit = None
    changed, unstaged, deleted, untracked, ignored, dirty, edited = [], [], [], [], [], [], []
    for entry in entries:
        kind, rest = entry[0], entry[2:]
        if kind == "?":
            untracked.append(rest.removesuffix("/"))
        elif kind == "!":
            ignored.append(rest)
        elif kind in "1u":
            state, submodule, *_, path = rest.split(" ", 7 if kind == "1" else 9)
            changed.append(path)
            if kind == "1" and state[1] == "D":
                deleted.append(path)
            elif state[1] != ".":
                unstaged.append(path)
            if submodule[2:] != "..":
                dirty.append(path)
            if submodule[2] == "M":
                edited.append(path)
        elif rest.startswith("branch.oid ") and not rest.endswith("(initial)"):
            commit = rest.split()[1]
    return Status(commit, flags, *map(tuple, (changed, unstaged, deleted, untracked, ignored, dirty, edited)))
