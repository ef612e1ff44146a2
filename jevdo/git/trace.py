"""Watches what one step asks git about the scratch checkout, through git's Trace2 events."""

import itertools
import json
import os
import shlex
import shutil
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from jevdo.files import read_file, write_atomically
from jevdo.git.reading import Reads, what_it_reads
from jevdo.git.repo import Repo

_START = b'{"event":"start"'
_FOUND_REPOSITORY = b'{"event":"def_repo"'
_WRAPPER = """\
#!/bin/sh
# Traces a git that is started with its variables removed, as tox, turbo and setuptools-scm start it.
[ -n "$GIT_TRACE2_EVENT" ] || export GIT_TRACE2_EVENT={events} GIT_TRACE2_EVENT_BRIEF=1
exec {git} "$@"
"""
_setup_lock = threading.Lock()


class GitTrace:
    """A git without the step's variables cannot say which step started it, so it counts for all that are running."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        with _setup_lock:
            self._own_file = os.path.join(repo.temp_dir, f"trace-{os.urandom(6).hex()}")
            self._shared_file = os.path.join(repo.temp_dir, "trace")
        self._shared_start = os.path.getsize(self._shared_file) if os.path.exists(self._shared_file) else 0

    def applied_to(self, env: Mapping[str, str]) -> dict[str, str]:
        """Return the step's environment, with git made to report."""
        traced = {**env, "GIT_TRACE2_EVENT": self._own_file, "GIT_TRACE2_EVENT_BRIEF": "1"}
        path = env.get("PATH", os.defpath).split(os.pathsep)
        for position, directory in enumerate(path):
            if os.path.isabs(directory) and (git := shutil.which("git", path=directory)):
                path.insert(position, self._write_wrapper(git))
                return traced | {"PATH": os.pathsep.join(path)}
        return traced

    def _write_wrapper(self, git: str) -> str:
        """Return the wrapper's directory. It is always the same, since some builds start anew when PATH changes."""
        wrapper = os.path.join(self._repo.git_dir, "jev-bin", "git")
        script = os.fsencode(_WRAPPER.format(events=shlex.quote(self._shared_file), git=shlex.quote(git)))
        with _setup_lock:
            if read_file(wrapper) != script:
                write_atomically(wrapper, script, 0o777)
        return os.path.dirname(wrapper)

    def traits(self) -> list[str]:
        """Return the ways in which the step was seen to read git, once it has ended."""
        try:
            seen = {what_it_reads(arguments, self._is_path) for arguments in self._commands()}
        except (OSError, ValueError, KeyError):
            seen = {Reads.EVERYTHING}
        return sorted(seen - {Reads.FILES})

    def has_commands(self) -> bool:
        """Return whether git has run in this repository so far."""
        try:
            return next(self._commands(), None) is not None
        except (OSError, ValueError, KeyError):
            return True

    def _commands(self) -> Iterator[list[str]]:
        """Yield the arguments of each git command that ran in this repository, and not in one that a test made."""
        started = {}
        for event in itertools.chain(_events(self._own_file, 0), _events(self._shared_file, self._shared_start)):
            if event["event"] == "start":
                program, *arguments = event["argv"]
                if os.path.basename(program).startswith("git-"):
                    arguments.insert(0, os.path.basename(program).removeprefix("git-"))
                started[event["sid"]] = arguments
                if self._names_git_directory(arguments):
                    yield arguments
            elif event["worktree"] == self._repo.root:
                yield started[event["sid"]]

    def _names_git_directory(self, arguments: list[str]) -> bool:
        """Return whether a command reaches the repository from outside, as a clone or `--git-dir` does."""
        naming = [word for word in arguments if self._repo.root in word]
        return any(word.endswith(".git") or "upload-pack" in arguments for word in naming)

    def _is_path(self, operand: str) -> bool:
        """The trace does not say where a command ran, so a path from another directory is taken for a revision."""
        is_pattern = "*" in operand or operand.startswith((":!", ":^", ":("))
        return is_pattern or os.path.lexists(self._repo.path(operand))


def _events(path: str, offset: int) -> Iterator[dict[str, Any]]:
    if not os.path.exists(path):
        return
    with open(path, "rb") as file:
        file.seek(offset)
        for line in file:
            if line.startswith((_START, _FOUND_REPOSITORY)):
                yield json.loads(os.fsdecode(line))
