"""Merges fixes of staged files into the user's working files, around their unstaged edits."""

import os
import stat
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.files import read_file, write_atomically
from jevdo.git.file_lists import ABSENT_MODE, EXECUTABLE_MODE, REGULAR_MODES, Difference
from jevdo.git.index import IndexCopy
from jevdo.git.objects import ObjectReader
from jevdo.git.repo import GitError, Repo, split_z


class _Edit(NamedTuple):
    """What one file holds on disk, and what it is to hold. None is no file."""

    change: Difference
    before: bytes | None
    after: bytes | None


class WorkingFiles:
    """Works out every file's new content at once, and writes nothing until `write`."""

    def __init__(self, repo: Repo, changes: Sequence[Difference]) -> None:
        self._repo = repo
        self._changes = changes
        self._objects = ObjectReader(repo, "the fixed files")
        own = [change for change in changes if self._is_plain_file(change)]
        # Read before git does, so that a save in between is noticed by `write`.
        on_disk = {change.path: read_file(repo.path(change.path)) for change in own}
        self._working_ids = self._hash([path for path, content in on_disk.items() if content is not None])
        edits = [self._edit(change, on_disk[change.path]) for change in own]
        self._edits = [edit for edit in edits if edit]

    def write(self) -> list[str]:
        """Write the files that nobody has saved meanwhile. Return the paths that were left as they are."""
        written = {edit.change.path for edit in self._edits if self._apply(edit)}
        return [change.path for change in self._changes if change.path not in written]

    def _is_plain_file(self, change: Difference) -> bool:
        """Return whether it is a regular file or none, in git and on disk, with no link on the way to it."""
        path = self._repo.path(change.path)
        if not {change.old_mode, change.new_mode} <= {ABSENT_MODE, *REGULAR_MODES}:
            return False
        if os.path.realpath(path) != os.path.join(os.path.realpath(self._repo.root), change.path):
            return False
        return os.path.isfile(path) or not os.path.lexists(path)

    def _hash(self, paths: Sequence[str]) -> dict[str, str]:
        """Return the blob that `git add` would make of each file."""
        index = IndexCopy(self._repo, self._repo.objects_dir)
        index.update(paths, "--no-assume-unchanged")
        index.update(paths, "--no-skip-worktree")
        index.update(paths, "--add")
        ids = {}
        for entry in split_z(index.run("ls-files", "-z", "--stage")):
            details, _, path = entry.partition("\t")
            ids[path] = details.split()[1]
        return ids

    def _edit(self, change: Difference, on_disk: bytes | None) -> _Edit | None:
        """Return what to do to a file. None if the fix and the user's edits conflict."""
        if on_disk is None:
            if change.old_mode != ABSENT_MODE:
                return None
            return _Edit(change, None, self._smudged(change.path, self._blob(change.new_id)))

        working_id = self._working_ids[change.path]
        working = self._blob(working_id)
        if not self._can_restore(change.path, on_disk, working):
            return None
        is_edited = working_id != change.old_id
        if change.new_mode == ABSENT_MODE:
            return None if is_edited else _Edit(change, on_disk, None)
        fixed = self._merged(working, change) if is_edited else self._blob(change.new_id)
        if fixed is None:
            return None

        # The file keeps its line ends, whatever a checkout would give it.
        if on_disk == working:
            return _Edit(change, on_disk, fixed)
        if on_disk == _with_crlf(working):
            return _Edit(change, on_disk, _with_crlf(fixed))
        return _Edit(change, on_disk, self._smudged(change.path, fixed))

    def _can_restore(self, path: str, on_disk: bytes, blob: bytes) -> bool:
        """Return whether a file can be made again from its blob. A filter such as nbstripout drops a part for good."""
        return on_disk in (blob, _with_crlf(blob)) or on_disk == self._smudged(path, blob)

    def _merged(self, working: bytes, change: Difference) -> bytes | None:
        versions = {"working": working, "staged": self._blob(change.old_id), "fixed": self._blob(change.new_id)}
        files = []
        for name, content in versions.items():
            files.append(os.path.join(self._repo.temp_dir, name))
            write_atomically(files[-1], content)
        try:
            return self._repo.run("merge-file", "--stdout", "--quiet", *files)
        except GitError:  # a conflict, or a binary file
            return None

    def _smudged(self, path: str, content: bytes) -> bytes:
        blob = self._repo.run("hash-object", "-w", "--no-filters", "--stdin", input=content).decode().strip()
        return self._repo.run("cat-file", "--filters", f"--path={path}", blob, env={"GIT_LFS_SKIP_SMUDGE": "0"})

    def _blob(self, object_id: str) -> bytes:
        return self._objects.read(object_id, b"blob") or b""

    def _apply(self, edit: _Edit) -> bool:
        path = self._repo.path(edit.change.path)
        try:
            if edit.after is None:
                if read_file(path) != edit.before:
                    return False
                os.unlink(path)
                return True
            return self._replace(path, edit, edit.after)
        except OSError:
            return False

    def _replace(self, path: str, edit: _Edit, content: bytes) -> bool:
        """Write beside the file first, so that the last look at it comes just before the rename."""
        new_file = os.path.join(os.path.dirname(path), f".jev-fix-{os.urandom(4).hex()}")
        try:
            write_atomically(new_file, content)
            permissions = stat.S_IMODE(os.stat(new_file if edit.before is None else path).st_mode)
            os.chmod(new_file, _permissions_after(edit.change, permissions))
            if read_file(path) != edit.before:
                return False
            os.replace(new_file, path)
            return True
        finally:
            if os.path.lexists(new_file):
                os.unlink(new_file)


def _permissions_after(change: Difference, permissions: int) -> int:
    if change.new_mode == change.old_mode:
        return permissions
    if change.new_mode == EXECUTABLE_MODE:
        readable = permissions & 0o444
        return permissions | readable >> 2
    return permissions & ~0o111


def _with_crlf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
