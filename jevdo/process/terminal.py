"""The user's terminal, lent to a step through a pty, so that it runs as if typed and jev still sees its output."""

import contextlib
import fcntl
import os
import select
import signal
import termios
import threading
import tty
from collections.abc import Iterator

from jevdo.caller import STDERR, STDIN, Interrupt

# Positions in what `tcgetattr` returns.
_LOCAL_MODES = 3
_CONTROL_CHARACTERS = 6
_INPUT_QUEUE_BYTES = 4096


def take_terminal() -> None:
    """Make stdin the controlling terminal of the calling process, which leads a new session."""
    fcntl.ioctl(STDIN, termios.TIOCSCTTY, 0)
    # When the leader ends, the kernel hangs up on all that it left in the background. A shell's jobs live on.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


class TerminalKeyboard:
    """The `Keyboard` of a real terminal."""

    def __init__(self, interrupt: Interrupt, stdout_is_terminal: bool) -> None:
        self.stdout_is_terminal = stdout_is_terminal
        self._interrupt = interrupt
        self._slave_name = ""
        self._has_relayed = False

    def open_pty(self) -> tuple[int, int]:
        master, slave = os.openpty()
        termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(STDIN))
        termios.tcsetwinsize(slave, termios.tcgetwinsize(STDIN))
        self._slave_name = os.ttyname(slave)
        self._has_relayed = False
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
                if self._has_relayed:
                    _type_again(_unread_input(self._slave_name))

    def _relay(self, master: int, done: int) -> None:
        """Send the user's keys to the pty until `done` is closed."""
        with contextlib.suppress(OSError, termios.error):
            while True:
                ready, _, _ = select.select([STDIN, done], [], [])
                keys = b"" if done in ready else os.read(STDIN, 4096)
                if not keys:
                    return
                self._has_relayed = True
                self._send(keys, master)

    def _send(self, keys: bytes, master: int) -> None:
        """Write keys to the pty, and let jev share in Ctrl-C and Ctrl-Z."""
        modes = termios.tcgetattr(master)
        if not modes[_LOCAL_MODES] & termios.ISIG:
            # A full-screen program turns signal keys off and reads Ctrl-C as a key like any other.
            os.write(master, keys)
            return
        signal_keys = modes[_CONTROL_CHARACTERS]
        for _ in range(keys.count(signal_keys[termios.VINTR])):
            self._interrupt.request(signal.SIGINT, delivered=True)
        os.write(master, keys)
        if signal_keys[termios.VSUSP] in keys:
            os.kill(os.getpid(), signal.SIGTSTP)


def _unread_input(slave_name: str) -> bytes:
    """Return the keys that were sent to a pty and that no program read."""
    with contextlib.suppress(OSError, termios.error), open(slave_name, "rb", 0, opener=_open_without_waiting) as slave:
        tty.setraw(slave.fileno(), termios.TCSANOW)  # So that an unfinished line can be read too.
        return (slave.read(_INPUT_QUEUE_BYTES) or b"").replace(b"\0", b"")
    return b""


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOCTTY | os.O_NONBLOCK)


def _type_again(keys: bytes) -> None:
    """Put keys back in the user's terminal, for the shell to read. They have been echoed once already."""
    modes = termios.tcgetattr(STDIN)
    without_echo = list(modes)
    without_echo[_LOCAL_MODES] &= ~termios.ECHO
    termios.tcsetattr(STDIN, termios.TCSANOW, without_echo)
    try:
        for key in keys:
            fcntl.ioctl(STDIN, termios.TIOCSTI, bytes([key]))
    except OSError:
        os.write(STDERR, b"jev: what you typed ahead is lost: this system has dev.tty.legacy_tiocsti off\n")
    finally:
        termios.tcsetattr(STDIN, termios.TCSANOW, modes)
