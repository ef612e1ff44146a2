"""A view of a Snapshot that is the same in every clone, and that notes what was read through it."""

import builtins
import functools
import os
import re
from collections.abc import Sequence
from typing import Any

from jevdo.files import digest_of, sha256
from jevdo.git.snapshot import Digest, Snapshot, inside
from jevdo.git.worktree import WorkTree

Reads = list[tuple[str, Sequence[Any], str | None]]
"""Each call made, its arguments, and a digest of its answer."""


def _ask(snapshot: Snapshot, call: str, args: Sequence[Any]) -> tuple[Any, str | None]:
    answer = getattr(snapshot.repo if call == "ignores" else snapshot, call)(*args)
    if answer is None:
        return None, None
    return answer, sha256(answer) if isinstance(answer, bytes) else digest_of(answer)


def still_holds(reads: Reads, snapshot: Snapshot) -> bool:
    return all(call != "hidden" and _ask(snapshot, call, args)[1] == digest for call, args, digest in reads)


class Recording(Snapshot):
    """Ignored files and the insides of submodules are absent, as they are in a commit."""

    def __init__(self, base: Snapshot) -> None:
        self.repo, self.label = base.repo, base.label
        self.reads: Reads = []
        self.submodules_used: set[str] = set()
        self._base = base
        self._answers: dict[tuple[Any, ...], Any] = {}

    def read(self, path: str, limit: int = -1) -> bytes | None:
        if self._in_submodule(path):
            return None
        data: bytes | None = self._call("read", path, limit)
        if data is not None and self._ignored(path):
            # Whether it stays ignored cannot be told from its content, so this answer is not kept.
            self.reads.append(("hidden", (path,), None))
            return None
        return data

    def children(self, directory: str) -> builtins.list[str]:
        if self._in_submodule(os.path.join(directory, "_")):
            return []
        return [name for name in self._call("children", directory) if not self._ignored(os.path.join(directory, name))]

    def list(self, *pathspecs: str) -> builtins.list[str]:
        return builtins.list(self._call("list", *pathspecs))

    def digest(self, pathspecs: Sequence[str] = ()) -> Digest:
        return Digest(*self._call("digest", tuple(pathspecs)))

    def is_elsewhere(self, path: str) -> bool:
        """Whether a path that is absent here may exist when the Action runs."""
        return self._in_submodule(path) or bool(self._call("ignores", path))

    @property
    def commit(self) -> str | None:
        return self._base.commit

    @property
    def tree(self) -> str:
        return self.digest().id

    def _call(self, call: str, *args: Any) -> Any:
        if (call, *args) not in self._answers:
            self._answers[call, *args], digest = _ask(self._base, call, args)
            self.reads.append((call, args, digest))
        return self._answers[call, *args]

    def _ignored(self, path: str) -> bool:
        normal = inside(path) or ""
        return isinstance(self._base, WorkTree) and self._base.is_ignored(normal)

    def _in_submodule(self, path: str) -> bool:
        normal = inside(path) or ""
        found = {module for module in self._submodules if normal.startswith(f"{module}/")}
        self.submodules_used |= found
        return bool(found)

    @functools.cached_property
    def _submodules(self) -> builtins.list[str]:
        modules = self._call("read", ".gitmodules", -1) or b""
        return re.findall(r'(?m)^\s*path\s*=\s*"?(.+?)"?\s*$', os.fsdecode(modules))
