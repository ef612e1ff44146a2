"""Finding and ending every process of a run, also those that left its process group."""

import contextlib
import os
import time
from collections.abc import Collection

import psutil

from jevdo.files import is_within
from jevdo.process.runs import GRACE_SECONDS, RUN_MARK, Run

_GONE = (psutil.Error, OSError)
_KILL_ROUNDS = 10
_COPYING_PROGRAMS = ("git", "cp")


def start_time(pid: int) -> float | None:
    """Return when a live process started. With its id, that identifies it."""
    with contextlib.suppress(*_GONE):
        process = psutil.Process(pid)
        if _is_alive(process):
            return process.create_time()
    return None


def is_running(pid: int, mark: str, started: float | None) -> bool:
    """Return whether `pid` is still the process that was started with `mark` at the time `started`."""
    with contextlib.suppress(*_GONE):
        if _carries_mark(psutil.Process(pid), {mark}):
            return True
    # The time alone would not do: on Linux it moves when the clock is set.
    return started is not None and start_time(pid) == started


def has_processes(run: Run) -> bool:
    return any(map(_is_alive, _members([run])))


def end_runs(runs: Collection[Run], grace: float = GRACE_SECONDS) -> None:
    """Ask the processes of these runs to stop, wait up to `grace` seconds, then kill them."""
    members = _members(runs)
    if grace:
        for process in members:
            with contextlib.suppress(*_GONE):
                process.terminate()
        _wait(members, grace)
    for _ in range(_KILL_ROUNDS):  # One that is being killed may just have forked.
        members = set(filter(_is_alive, members | _members(runs)))
        if not members:
            return
        _kill(members)


def kill_abandoned(directory: str, variable: str) -> None:
    """Kill what a killed jev left at work in `directory`. Its steps had `variable` set to that directory."""
    _kill({process for process in psutil.process_iter() if _works_in(process, directory, variable)})


def _works_in(process: psutil.Process, directory: str, variable: str) -> bool:
    with contextlib.suppress(*_GONE):
        program, *args = process.cmdline() or [""]
        if program in _COPYING_PROGRAMS and any(is_within(argument, directory) for argument in args):
            return True
        if variables := _variables(process):
            return variables.get(variable) == directory
        # One that has a terminal may be the user's own shell, looking around.
        return is_within(process.cwd(), directory) and process.terminal() is None
    return False


def _members(runs: Collection[Run]) -> set[psutil.Process]:
    marks = {run.mark for run in runs}
    leaders = {run.leader for run in runs if run.leader and not _leader_was_replaced(run)}
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(*_GONE):
            if process.pid in leaders or os.getsid(process.pid) in leaders or _carries_mark(process, marks):
                found.add(process)
                found.update(process.children(recursive=True))
    return found


def _leader_was_replaced(run: Run) -> bool:
    """Return whether another process has the leader's id. None gets it while the session has members."""
    return run.leader_ended and run.leader is not None and psutil.pid_exists(run.leader)


def _carries_mark(process: psutil.Process, marks: set[str]) -> bool:
    return not marks.isdisjoint(_variables(process).get(RUN_MARK, "").split())


def _variables(process: psutil.Process) -> dict[str, str]:
    """Return its environment, which is empty where the system hides it, as macOS does for /bin/sh and its like."""
    with contextlib.suppress(*_GONE):
        return process.environ()
    return {}


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(*_GONE):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _kill(processes: set[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(*_GONE):
            process.kill()
    _wait(processes, 0.5)


def _wait(processes: set[psutil.Process], seconds: float) -> None:
    """Wait for their end without reaping them, which would take the exit code from whoever started them."""
    until = time.monotonic() + seconds
    while any(map(_is_alive, processes)) and time.monotonic() < until:
        time.sleep(0.01)
