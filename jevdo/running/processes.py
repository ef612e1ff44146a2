"""Running one process: its output, its deadline, and an end that leaves nothing behind."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.caller import Caller

RUN_MARK = "JEV_RUN"
"""Holds a word for each run that a process descends from, so that one that detached can still be found."""
GRACE_SECONDS = 3.0
_TICK_SECONDS = 0.05

Sink = Callable[[bytes, int], None]
"""Takes output and its stream, 1 or 2."""


class Exit(NamedTuple):
    code: int
    """As a shell reports it: 128 plus the signal for a process that was killed."""
    stopped: str = ""
    """timeout or interrupt, when the process did not get to finish by itself."""


def marked(env: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    mark = os.urandom(8).hex()
    return mark, {**env, RUN_MARK: f"{env.get(RUN_MARK, '')} {mark}".strip()}


def run_process(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    caller: Caller,
    sink: Sink,
    deadline: float | None = None,
    *,
    interactive: bool = False,
    stdin: int | None = None,
) -> Exit:
    """`deadline` is on the monotonic clock. `interactive`: it may use the caller's keyboard. Raises OSError."""
    mark, env = marked(env)
    keyboard = caller.keyboard if interactive else None
    with contextlib.ExitStack() as stack:
        streams: dict[int, int] = {}
        options: dict[str, Any] = {"stdin": subprocess.DEVNULL if stdin is None else stdin}
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A process that reads the user's terminal directly has to stay in its foreground group.
        shares_terminal = keyboard is None and stdin is not None and os.isatty(stdin)
        with contextlib.ExitStack() as until_started:
            if keyboard:
                master, slave = keyboard.open_pty()
                stack.callback(os.close, master)
                until_started.callback(os.close, slave)
                streams[master] = 1 if keyboard.stdout_is_terminal else 2
                options |= {"stdin": slave, "stderr": slave, "preexec_fn": _take_terminal}
                options |= {"stdout": slave} if keyboard.stdout_is_terminal else {}
            process = subprocess.Popen(argv, cwd=cwd, env=env, start_new_session=not shares_terminal, **options)
        for pipe, stream in ((process.stdout, 1), (process.stderr, 2)):
            if pipe:
                streams[stack.enter_context(pipe).fileno()] = stream
        if keyboard:
            stack.enter_context(keyboard.attached(master))

        stopped = "error"
        try:
            stopped = _Watch(process, streams, sink, caller, deadline, shares_terminal).until_exit()
        finally:
            if stopped:
                from jevdo.running.leftovers import end_marked

                end_marked([mark], process.pid, GRACE_SECONDS if process.poll() is not None else 0)
            code = process.wait()
    if code == -signal.SIGINT:
        stopped = stopped or "interrupt"
    return Exit(code if code >= 0 else 128 - code, stopped)


def _take_terminal() -> None:
    import termios

    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class _Watch:
    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        streams: dict[int, int],
        sink: Sink,
        caller: Caller,
        deadline: float | None,
        shares_terminal: bool,
    ) -> None:
        self._process, self._streams, self._sink = process, streams, sink
        self._interrupt, self._deadline, self._shares_terminal = caller.interrupt, deadline, shares_terminal
        self._stopped = ""
        self._give_up: float | None = None

    def until_exit(self) -> str:
        """Returns why it was stopped, if it was. It may still be running then."""
        while self._process.poll() is None and not self._must_force():
            if self._streams:
                self._read(_TICK_SECONDS)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_TICK_SECONDS)
        # What it left in the background may hold the pipes open, and write to them, for ever.
        until = time.monotonic() + 1
        while self._streams and self._read(0.01) and time.monotonic() < until:
            pass
        return self._stopped or ("interrupt" if self._interrupt.count else "")

    def _must_force(self) -> bool:
        now = time.monotonic()
        if self._interrupt.count and not self._stopped:
            self._stopped = "interrupt"
            if not (self._interrupt.delivered or (self._shares_terminal and self._interrupt.signal == signal.SIGINT)):
                self._signal(self._interrupt.signal)
            if not self._interrupt.delivered:
                self._give_up = now + GRACE_SECONDS
        if self._deadline is not None and now > self._deadline and self._give_up is None:
            self._stopped, self._give_up = self._stopped or "timeout", now + GRACE_SECONDS
            self._signal(signal.SIGTERM)
        return self._interrupt.count > 1 or (self._give_up is not None and now > self._give_up)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            (os.kill if self._shares_terminal else os.killpg)(self._process.pid, number)

    def _read(self, timeout: float) -> bool:
        ready, _, _ = select.select(self._streams, [], [], timeout)
        for descriptor in ready:
            data = b""
            with contextlib.suppress(OSError):  # A pty reports its end as an error.
                data = os.read(descriptor, 1 << 16)
            if data:
                self._sink(data, self._streams[descriptor])
            else:
                del self._streams[descriptor]
        return bool(ready)
