"""The Snapshot of a commit or of the index."""

import builtins
import os
import subprocess
import threading
import weakref

from jevdo.git.index import IndexCopy
from jevdo.git.repo import GitError, Repo, split_z
from jevdo.git.snapshot import Snapshot, inside, widen


class Tree(Snapshot):
    def __init__(self, repo: Repo, tree: str, commit: str | None, label: str, staged: bool = False) -> None:
        self.repo, self.label, self.staged = repo, label, staged
        self._tree, self._commit = tree, commit
        self._reader: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    @classmethod
    def of_commit(cls, repo: Repo, commit: str) -> "Tree":
        """`commit` is a full id, as `Repo.commit` gives."""
        return cls(repo, repo.tree_of(commit), commit, commit[:10])

    @classmethod
    def of_index(cls, repo: Repo) -> "Tree":
        """What is about to be committed, also under `commit -a` and `commit PATH`."""
        try:
            tree = IndexCopy(repo, repo.objects_dir).write_tree()
        except GitError:
            if unmerged := split_z(repo.run("diff-files", "--name-only", "--diff-filter=U", "-z")):
                raise GitError(f"{unmerged[0]} has a merge conflict", "resolve it, and `git add` it") from None
            raise
        return cls(repo, tree, repo.commit("HEAD"), "the index", staged=True)

    @property
    def commit(self) -> str | None:
        return self._commit

    @property
    def tree(self) -> str:
        return self._tree

    def read(self, path: str, limit: int = -1) -> bytes | None:
        return self._object(path, b"blob", limit)

    def children(self, directory: str) -> builtins.list[str]:
        data = self._object(directory, b"tree") or b""
        names, start = [], 0
        while start < len(data):
            end = data.index(b"\0", start)
            names.append(os.fsdecode(data[start:end].split(b" ", 1)[1]))
            start = end + 1 + len(self._tree) // 2
        return sorted(names)

    def list(self, *pathspecs: str) -> builtins.list[str]:
        diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        return sorted(split_z(self.repo.run(*diff, self.repo.empty_tree, self._tree, "--", *widen(pathspecs))))

    def _object(self, path: str, kind: bytes, limit: int = -1) -> bytes | None:
        normal = inside(path)
        if normal is None or "\n" in normal:
            return None
        with self._lock:
            if self._reader is None:
                self._reader = self.repo.open("cat-file", "--batch", "--follow-symlinks")
                weakref.finalize(self, self._reader.communicate)
            requests, answers = self._reader.stdin, self._reader.stdout
            assert requests and answers
            requests.write(os.fsencode(f"{self._tree}:{normal}\n"))
            requests.flush()
            header = answers.readline().split()
            if not header:
                raise GitError(f"git cannot read {normal} in {self.label}", "fetch the commit, or run `git fsck`")
            if not header[-1].isdigit():
                return None
            size = int(header[-1])
            data = answers.read(size if limit < 0 else min(size, limit))
            unread = size - len(data) + 1
            while unread and (skipped := answers.read(min(unread, 1 << 20))):
                unread -= len(skipped)
        return data if header[-2] == kind else None
