"""The files that a step with `paths` is given, and the differences between two trees."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.enums import FileScope
from jevdo.git.repo import split_z
from jevdo.git.snapshot import RAW_DIFF, Snapshot, widen
from jevdo.git.worktree import WorkTree

ABSENT_MODE = "000000"
EXECUTABLE_MODE = "100755"
REGULAR_MODES = ("100644", EXECUTABLE_MODE)


class Difference(NamedTuple):
    """One file in two trees. Where it is absent, its mode is ABSENT_MODE."""

    path: str
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


def differences(
    snapshot: Snapshot, earlier_tree: str, pathspecs: Sequence[str] = (), env: Mapping[str, str] | None = None
) -> list[Difference]:
    """Return how the matching files of a Snapshot differ from an earlier tree. `env` says where both are stored."""
    command = ("diff-tree", "-r", *RAW_DIFF, earlier_tree, snapshot.tree, "--", *widen(pathspecs))
    fields = split_z(snapshot.repo.run(*command, env=env or snapshot.object_env))
    found = []
    for details, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = details.removeprefix(":").split()
        found.append(Difference(path, old_mode, new_mode, old_id, new_id))
    return found


def files_for(snapshot: Snapshot, pathspecs: Sequence[str], scope: FileScope) -> list[str]:
    """Return the regular files in the scope that match: no deleted file, link or submodule."""
    earlier_tree = snapshot.repo.empty_tree if scope is FileScope.ALL else snapshot.base_tree
    found = differences(snapshot, earlier_tree, pathspecs)
    files = [difference.path for difference in found if difference.new_mode in REGULAR_MODES]
    if isinstance(snapshot, WorkTree) and snapshot.status.flags.sparse:
        return [path for path in files if os.path.isfile(snapshot.repo.path(path))]
    return files


def index_records(entries: Sequence[Difference]) -> bytes:
    """Return the input with which `update-index -z --index-info` gives these files their new modes and contents."""
    return os.fsencode("".join(f"{entry.new_mode} {entry.new_id}\t{entry.path}\0" for entry in entries))
