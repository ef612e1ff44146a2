"""Watches how the steps in a scratch checkout read git's state: by running git, or by opening its files.

A library such as libgit2 starts no git, but it cannot learn a branch, a tag or a commit without opening HEAD or a ref.
That shows in the file's access time. Where git, cargo or a copy of the whole directory has opened them, or the file
system keeps no such times, the tracked files are searched for signs of such a reader instead.
"""

import contextlib
import copy
import functools
import os
import shutil
import threading
from collections.abc import Iterable, Iterator

from jevdo.files import read_file, write_atomically
from jevdo.git.reading import Reads
from jevdo.git.repo import Repo
from jevdo.git.search import mentions_pattern, mentions_word
from jevdo.git.trace import GitTrace
from jevdo.tools import ecosystems

_DECOY = "jev-decoy"
_NEVER_READ = 0
_NAMES_A_REF_FILE = r"\.git[^[:alnum:]]{1,8}(HEAD|refs|packed-refs)"
_PROSE = ("*.md", "*.rst")


class GitWatch:
    """A file that is opened cannot say by which step, so it counts for all that are running."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._lock = threading.Lock()
        self._decoy = os.path.join(repo.git_dir, _DECOY)
        self._state_files: list[str] = []
        self._running: list[GitTrace] = []
        self._has_other_reader = False
        self.unwatched_repo = _with_own_refs(repo)
        """The same checkout, for jev's own looks at it, which must not count as a step's."""
        write_atomically(self._decoy, b"Only a program that reads every file reads this one.\n")
        _mark_unread(self._decoy)
        read_file(self._decoy)
        self._has_access_times = _was_read(self._decoy)

    @contextlib.contextmanager
    def step(self, tools: Iterable[str]) -> Iterator[GitTrace]:
        """Watch for the length of one step that runs `tools`, and whose git commands the trace will hold."""
        trace = GitTrace(self._repo)
        with self._lock:
            if not self._running:
                self._start_afresh()
            self._running.append(trace)
            if any(ecosystems.matches(tool, ecosystems.git_file_listers()) for tool in tools):
                self._has_other_reader = True
        try:
            yield trace
        finally:
            with self._lock:
                self._running.remove(trace)
                self._has_other_reader = self._has_other_reader or trace.has_commands()

    def traits(self, trace: GitTrace, *, may_search: bool = True) -> list[str]:
        """Return the ways in which a step has read git. Call it as the last thing inside `step`."""
        traits = trace.traits()
        if Reads.EVERYTHING in traits:
            return traits
        if self._has_access_times and not any(map(_was_read, self._state_files)):
            return traits
        if self._tells_nothing() and not (may_search and self._content_has_a_reader):
            return traits
        return [*traits, Reads.EVERYTHING]

    def _start_afresh(self) -> None:
        git_dir = self._repo.git_dir
        self._has_other_reader = False
        self._state_files = [os.path.join(git_dir, "HEAD"), os.path.join(git_dir, "packed-refs")]
        for directory, _, names in os.walk(os.path.join(git_dir, "refs")):
            self._state_files += [os.path.join(directory, name) for name in names]
        for file in (self._decoy, *self._state_files):
            _mark_unread(file)

    def _tells_nothing(self) -> bool:
        """Return whether the access times would be the same without a direct reader."""
        if not self._has_access_times or _was_read(self._decoy):
            return True
        with self._lock:
            return self._has_other_reader or any(trace.has_commands() for trace in self._running)

    @functools.cached_property
    def _content_has_a_reader(self) -> bool:
        """A lock file does not count, since it also lists what the project's tools use for other ends."""
        repo = self.unwatched_repo
        left_out = [f":(exclude,glob)**/{name}" for name in (*_PROSE, *ecosystems.lock_files())]
        if mentions_word(repo, ecosystems.git_libraries(), left_out):
            return True
        return mentions_pattern(repo, _NAMES_A_REF_FILE, left_out)


def _with_own_refs(repo: Repo) -> Repo:
    """Return the checkout with a git directory that has copies of HEAD and its branch, and links to all else."""
    git_dir = os.path.join(repo.temp_dir, "git")
    shutil.copytree(os.path.join(repo.git_dir, "refs"), os.path.join(git_dir, "refs"))
    shutil.copy(os.path.join(repo.git_dir, "HEAD"), git_dir)
    for name in set(os.listdir(repo.git_dir)) - {"HEAD", "refs", "packed-refs"}:
        os.symlink(os.path.join(repo.git_dir, name), os.path.join(git_dir, name))
    twin = copy.copy(repo)
    twin.env = {**repo.env, "GIT_DIR": git_dir}
    return twin


def _mark_unread(file: str) -> None:
    """Even with `relatime`, the next read replaces an access time that is older than the last write."""
    with contextlib.suppress(FileNotFoundError):
        os.utime(file, ns=(_NEVER_READ, os.stat(file).st_mtime_ns))


def _was_read(file: str) -> bool:
    try:
        return os.stat(file).st_atime > _NEVER_READ
    except FileNotFoundError:
        return True
