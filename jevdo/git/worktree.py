"""The Snapshot of the working tree: what committing everything that is not ignored would give."""

import builtins
import functools
import os
import time
from collections.abc import Mapping, Sequence

from jevdo.errors import JevError
from jevdo.files import digest_of, is_within, read_file, signature, write_atomically
from jevdo.git.index import private_objects
from jevdo.git.repo import Repo, split_z
from jevdo.git.snapshot import Snapshot, inside, widen
from jevdo.git.status import Flags, Status, read_status, unflagged_index
from jevdo.git.tree import Tree

_ADD = ("--add", "--remove", "--replace")


class WorkTree(Snapshot):
    """Files are read as they are now. `status` and `tree` are fixed when first asked for; `later` looks again."""

    label = "the working tree"

    def __init__(self, repo: Repo, earlier: "WorkTree | None" = None) -> None:
        self.repo = repo
        self.taken_ns = 0
        self._earlier = earlier
        self._status: Status | None = None
        self._tree: str | None = None
        self._signatures: list[tuple[int, ...]] = []
        self._index_signature: tuple[int, ...] = ()
        self._real_dirs: dict[str, str] = {}

    @classmethod
    def just_checked_out(cls, repo: Repo, commit: str | None, tree: str, staged: Sequence[str]) -> "WorkTree":
        """Return a checkout that is known to hold exactly `tree`, without asking git. `staged` differ from HEAD."""
        worktree = cls(repo)
        worktree._status = Status(commit, Flags((), sparse=False), tuple(staged), (), (), (), (), (), ())
        worktree._tree = tree
        return worktree

    def later(self) -> "WorkTree":
        """The working tree as it is now. What has not changed since this one is not hashed again."""
        return WorkTree(self.repo, self if self._status else self._earlier)

    def read(self, path: str, limit: int = -1) -> bytes | None:
        real = self._real(path)
        return None if real is None else read_file(real, limit)

    def children(self, directory: str) -> builtins.list[str]:
        real = self._real(directory)
        return sorted(set(os.listdir(real)) - {".git"}) if real and os.path.isdir(real) else []

    def list(self, *pathspecs: str) -> builtins.list[str]:
        specs = widen(pathspecs)
        deleted = self.repo.start("ls-files", "-z", "--deleted", "--", *specs)
        found = split_z(self.repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *specs))
        return sorted({path.removesuffix("/") for path in found} - set(split_z(deleted())))

    def stamp(self, directory: str) -> str:
        paths = (self.repo.path(f"{directory}/{name}") for name in self.children(directory))
        stats = ((path, os.stat(path)) for path in paths if os.access(path, os.F_OK))
        return digest_of([f"{path} {stat.st_ctime_ns} {stat.st_size} {stat.st_ino}" for path, stat in stats])

    def _real(self, path: str) -> str | None:
        normal = inside(path)
        if normal is None:
            return None
        parent, name = os.path.split(normal)
        if parent not in self._real_dirs:
            self._real_dirs[parent] = os.path.realpath(self.repo.path(parent))
        real = os.path.join(self._real_dirs[parent], name)
        real = os.path.realpath(real) if os.path.islink(real) else real
        return real if is_within(real, self.repo.root) else None

    @property
    def status(self) -> Status:
        if self._status is None:
            self._status = self._look()
        return self._status

    def _look(self) -> Status:
        """Read the status. If no file has changed since the earlier look, take over its tree."""
        self.taken_ns = time.time_ns()
        self._index_signature = signature(self.repo.index_file)
        earlier = self._earlier
        self._earlier = None
        if earlier and earlier._index_signature != self._index_signature:
            earlier = None

        status = read_status(self.repo, earlier.status.flags if earlier else None)
        differing = [self.repo.path(path) for path in status.unstaged + status.untracked]
        self._signatures = [signature(path) for path in differing]
        # A submodule's directory keeps its signature when its HEAD moves.
        has_submodule = any(os.path.isdir(path) for path in differing)
        if earlier and not has_submodule and earlier.status == status and earlier._signatures == self._signatures:
            self._tree = earlier._tree
        return status

    def is_untracked(self, path: str) -> bool:
        return path in self.status.untracked

    def is_ignored(self, path: str) -> bool:
        while path and path not in self._ignored:
            path = os.path.dirname(path)
        return bool(path)

    @functools.cached_property
    def _ignored(self) -> frozenset[str]:
        return frozenset(path.removesuffix("/") for path in self.status.ignored)

    @property
    def commit(self) -> str | None:
        return self.status.commit

    @property
    def clean(self) -> bool:
        return not (self.status.changed or self.status.untracked)

    @property
    def tree(self) -> str:
        if self.clean:
            return self.base_tree
        if self._tree is None:
            self._tree = self._write_tree(private_objects(self.repo), store_untracked=False)
        return self._tree

    @property
    def object_env(self) -> Mapping[str, str]:
        return {} if self.clean else {"GIT_OBJECT_DIRECTORY": private_objects(self.repo)}

    def store_tree(self, objects_dir: str) -> str:
        return self.base_tree if self.clean else self._write_tree(objects_dir, store_untracked=True)

    def frozen(self) -> Tree:
        """Return what `git add -A` would commit now, out of reach of later edits. It writes only git objects."""
        return Tree(self.repo, self.store_tree(self.repo.objects_dir), self.commit, self.label)

    def _write_tree(self, objects_dir: str, *, store_untracked: bool) -> str:
        index = unflagged_index(self.repo, self.status.flags, objects_dir)
        index.update(self.status.deleted, "--force-remove")
        index.update(self.status.unstaged, *_ADD)
        if store_untracked:
            index.update(self.status.untracked, *_ADD)
        else:
            index.update(self.status.untracked, *_ADD, "--info-only")
        return index.write_tree()


def write_file(snapshot: Snapshot, path: str, data: bytes) -> None:
    """Write in the checkout. A committed link cannot lead the write out of it, or into the git directory."""
    write_atomically(_own_path(snapshot.repo, path, os.path.realpath(snapshot.repo.path(path))), data)


def remove_file(snapshot: Snapshot, path: str) -> None:
    parent, name = os.path.split(snapshot.repo.path(path))
    own = _own_path(snapshot.repo, path, os.path.join(os.path.realpath(parent), name))
    if os.path.lexists(own):
        os.unlink(own)


def _own_path(repo: Repo, path: str, real: str) -> str:
    relative = inside(os.path.relpath(real, repo.root))
    if relative is None or ".git" in relative.split("/"):
        raise JevError(f"{path} leads outside the repository's files", "replace the link with a real file or directory")
    return real
