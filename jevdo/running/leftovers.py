"""Finding and ending every process of a run, also those that left its process group."""

import contextlib
import os
import time
from collections.abc import Collection

import psutil

from jevdo.running.processes import RUN_MARK

_GONE = (psutil.Error, OSError)


def carries_mark(pid: int, marks: Collection[str]) -> bool:
    """Unlike a process id, a mark is never given to another process."""
    with contextlib.suppress(*_GONE):
        return any(mark in marks for mark in psutil.Process(pid).environ().get(RUN_MARK, "").split())
    return False


def end_marked(marks: Collection[str], leader: int | None, grace: float) -> None:
    """Ask them to stop, wait up to `grace`, then kill. `leader` must be known to be the run's own first process."""
    members = _members(marks, leader)
    for process in members if grace else ():
        with contextlib.suppress(*_GONE):
            process.terminate()
    _wait(members, grace)
    for _ in range(10):  # One that is being killed may just have forked.
        members = {process for process in members | _members(marks, leader) if _alive(process)}
        if not members:
            return
        for process in members:
            with contextlib.suppress(*_GONE):
                process.kill()
        _wait(members, 0.2)


def _members(marks: Collection[str], leader: int | None) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(*_GONE):
            if process.pid == leader or os.getsid(process.pid) == leader or carries_mark(process.pid, marks):
                found |= {process, *process.children(recursive=True)}
    return found


def _alive(process: psutil.Process) -> bool:
    with contextlib.suppress(*_GONE):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _wait(processes: set[psutil.Process], seconds: float) -> None:
    """Without reaping, which would take the exit code from whoever started them."""
    until = time.monotonic() + seconds
    while any(map(_alive, processes)) and time.monotonic() < until:
        time.sleep(0.01)
