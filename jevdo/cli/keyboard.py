"""The user's terminal, lent to a step through a pty, so that it runs as if typed and jev still sees its output."""

import contextlib
import os
import select
import signal
import termios
import threading
import tty
from collections.abc import Iterator

from jevdo.caller import Interrupt
from jevdo.doors.console import STDIN

_LOCAL_MODES, _CONTROL_CHARACTERS = 3, 6


class TerminalKeyboard:
    def __init__(self, interrupt: Interrupt, stdout_is_terminal: bool) -> None:
        self.stdout_is_terminal = stdout_is_terminal
        self._interrupt = interrupt

    def open_pty(self) -> tuple[int, int]:
        master, slave = os.openpty()
        termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(STDIN))
        termios.tcsetwinsize(slave, termios.tcgetwinsize(STDIN))
        return master, slave

    @contextlib.contextmanager
    def attached(self, master: int) -> Iterator[None]:
        modes = termios.tcgetattr(STDIN)

        def resize(*_: object) -> None:
            termios.tcsetwinsize(master, termios.tcgetwinsize(STDIN))

        def suspend(*_: object) -> None:
            # The step leads a session of its own, where the kernel drops Ctrl-Z.
            group = os.tcgetpgrp(master)
            os.killpg(group, signal.SIGSTOP)
            termios.tcsetattr(STDIN, termios.TCSADRAIN, modes)
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            os.killpg(os.getpgrp(), signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, suspend)
            tty.setraw(STDIN, termios.TCSADRAIN)
            resize()
            os.killpg(group, signal.SIGCONT)

        done, tell_done = os.pipe()
        relay = threading.Thread(target=self._relay, args=(master, done), daemon=True)
        handlers = {signal.SIGWINCH: resize, signal.SIGTSTP: suspend}
        earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            tty.setraw(STDIN, termios.TCSADRAIN)
            relay.start()
            yield
        finally:
            os.close(tell_done)
            relay.join(1)
            os.close(done)
            for number, handler in earlier.items():
                signal.signal(number, handler)
            with contextlib.suppress(termios.error):  # The terminal may have hung up.
                termios.tcsetattr(STDIN, termios.TCSADRAIN, modes)

    def _relay(self, master: int, done: int) -> None:
        with contextlib.suppress(OSError, termios.error):
            while done not in select.select([STDIN, done], [], [])[0] and (keys := os.read(STDIN, 4096)):
                modes = termios.tcgetattr(master)
                # A full-screen program turns signal keys off and reads Ctrl-C as a key like any other.
                special = modes[_CONTROL_CHARACTERS] if modes[_LOCAL_MODES] & termios.ISIG else None
                for _ in range(keys.count(special[termios.VINTR]) if special else 0):
                    self._interrupt.request(signal.SIGINT, delivered=True)
                os.write(master, keys)
                if special and special[termios.VSUSP] in keys:
                    os.kill(os.getpid(), signal.SIGTSTP)
