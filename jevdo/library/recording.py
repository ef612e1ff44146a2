"""A view of a Snapshot that is the same in every clone, and that notes what was read through it."""

import builtins
import functools
import json
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from jevdo.environment import without_git_variables
from jevdo.files import digest_of, sha256
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Digest, Snapshot, inside
from jevdo.git.worktree import WorkTree

Reads = list[tuple[str, Sequence[Any], str | None]]
"""Each call made, its arguments, and a digest of its answer."""


def _is_ignored(snapshot: Snapshot, path: str) -> bool:
    return isinstance(snapshot, WorkTree) and snapshot.is_ignored(inside(path) or "")


def _visible_content(snapshot: Snapshot, path: str, limit: int) -> bytes | None:
    present = snapshot.read(path, 0) is not None and not _is_ignored(snapshot, path)
    return snapshot.read(path, limit) if present else None


def _visible_children(snapshot: Snapshot, directory: str) -> list[str]:
    return [name for name in snapshot.children(directory) if not _is_ignored(snapshot, os.path.join(directory, name))]


def _submodule_edits(snapshot: Snapshot, module: str) -> str:
    if isinstance(snapshot, WorkTree) and module in snapshot.status.edited_submodules:
        return WorkTree(Repo.find(snapshot.repo.path(module), without_git_variables(snapshot.repo.env))).tree
    return ""


_QUESTIONS: dict[str, Callable[..., object]] = {
    "read": _visible_content,
    "children": _visible_children,
    "list": lambda snapshot, *pathspecs: snapshot.list(*pathspecs),
    "digest": lambda snapshot, pathspecs: snapshot.digest(pathspecs),
    "edits": _submodule_edits,
    "untracked": lambda snapshot, path: snapshot.is_untracked(path),
    "ignores": lambda snapshot, path: snapshot.repo.ignores(path),
}


class _Answer(NamedTuple):
    value: Any
    digest: str | None


class SnapshotAnswers:
    """A Snapshot's answers to the questions. Each is asked once, however many Actions depend on it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._known: dict[str, _Answer] = {}

    def to(self, call: str, args: Sequence[Any]) -> _Answer:
        question = json.dumps([call, args])
        if question not in self._known:
            value = _QUESTIONS[call](self.snapshot, *args)
            self._known[question] = _Answer(value, _digest(value))
        return self._known[question]

    def confirm(self, reads: Reads) -> bool:
        """Return whether every recorded read gives the same answer here."""
        return all(self.to(call, args).digest == digest for call, args, digest in reads)


def _digest(value: object) -> str | None:
    if value is None:
        return None
    return sha256(value) if isinstance(value, bytes) else digest_of(value)


class Recording(Snapshot):
    """Ignored files and the insides of submodules are absent, as they are in a commit."""

    def __init__(self, base: Snapshot, answers: SnapshotAnswers | None = None) -> None:
        """`answers` are those of `base`, where several recordings share them."""
        self.repo = base.repo
        self.label = base.label
        self.reads: Reads = []
        self.submodules_used: set[str] = set()
        self._base = base
        self._answers = answers or SnapshotAnswers(base)
        self._asked: dict[tuple[Any, ...], Any] = {}

    def read(self, path: str, limit: int = -1) -> bytes | None:
        if self._in_submodule(path):
            return None
        data: bytes | None = self._call("read", path, limit)
        return data

    def children(self, directory: str) -> builtins.list[str]:
        if self._in_submodule(os.path.join(directory, "_")):
            return []
        return builtins.list(self._call("children", directory))

    def list(self, *pathspecs: str) -> builtins.list[str]:
        return builtins.list(self._call("list", *pathspecs))

    def digest(self, pathspecs: Sequence[str] = ()) -> Digest:
        return Digest(*self._call("digest", tuple(pathspecs)))

    def is_elsewhere(self, path: str) -> bool:
        """Return whether a path that is absent here may exist when the Action runs."""
        return self._in_submodule(path) or bool(self._call("ignores", path))

    def is_untracked(self, path: str) -> bool:
        return bool(self._call("untracked", path))

    def is_tracked(self, path: str) -> bool:
        """Return whether a file is in git, or staged to be."""
        return self.read(path, 1) is not None and not self.is_untracked(path)

    def submodule_state(self, module: str) -> str:
        """Return a text that changes with the commit that a submodule is at, and with uncommitted edits inside it."""
        return f"{self.digest([module]).id} {self._call('edits', module)}".strip()

    @property
    def commit(self) -> str | None:
        return self._base.commit

    @property
    def tree(self) -> str:
        return self.digest().id

    def _call(self, call: str, *args: Any) -> Any:
        question = (call, *args)
        if question not in self._asked:
            answer = self._answers.to(call, args)
            self._asked[question] = answer.value
            self.reads.append((call, args, answer.digest))
        return self._asked[question]

    def _in_submodule(self, path: str) -> bool:
        normal = inside(path) or ""
        found = {module for module in self._submodules if normal.startswith(f"{module}/")}
        self.submodules_used |= found
        return bool(found)

    @functools.cached_property
    def _submodules(self) -> builtins.list[str]:
        modules = self._call("read", ".gitmodules", -1) or b""
        return re.findall(r'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$', os.fsdecode(modules))
