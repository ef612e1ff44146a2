"""How a step's scripts become processes. Values travel as variables and arguments, never as shell text."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence

from jevdo.caller import CHECK_MARK, Caller
from jevdo.errors import JevError, Unverifiable
from jevdo.library.action import DEFAULT_SHELL, Action
from jevdo.library.params import as_variable
from jevdo.receipts.receipt import FAILED, PASSED, UNVERIFIED, Verdict
from jevdo.receipts.toolchain import which
from jevdo.running.capture import Capture
from jevdo.running.plan import Step
from jevdo.running.processes import Exit, run_process

_POSIX_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
_TAKE_DASH_E = ("node", "bun", "ruby", "perl", "lua", "Rscript")
_ALL_ARGUMENTS = ("$@", "${@", "$*", "${*")
_OUTSIDE_KILLS = {129: "SIGHUP", 137: "SIGKILL", 143: "SIGTERM"}


def _shell_words(shell: str | None) -> list[str]:
    if shell is None:
        return DEFAULT_SHELL.split()
    import shlex

    return shlex.split(shell)


def _is_posix(words: Sequence[str]) -> bool:
    return any(os.path.basename(word) in _POSIX_SHELLS for word in words)


def scripts_for(action: Action, args: Sequence[str]) -> tuple[str, ...]:
    """The Action's scripts, arranged so that they receive the arguments."""
    if not args or any(form in script for script in action.run for form in _ALL_ARGUMENTS):
        return action.run
    from jevdo.shell.parse import is_simple

    if len(action.run) == 1 and _is_posix(_shell_words(action.shell)) and is_simple(action.run[0]):
        return (f'{action.run[0].rstrip()} "$@"',)
    raise JevError(f"`{action.name}` has no place for arguments", f'put "$@" where they belong in {action.file}')


class Invocation:
    """One step's directory, variables, deadline and output."""

    def __init__(self, step: Step, root: str, env: Mapping[str, str], caller: Caller, alone: bool) -> None:
        action = self.action = step.action
        self.step, self.caller, self._alone = step, caller, alone
        self.cwd = os.path.realpath(os.path.join(root, action.cwd))
        self.env = {**env, "PWD": self.cwd, **action.env}
        self.env |= {name: as_variable(action, name, value) for name, value in step.params.items()}
        self.env |= {CHECK_MARK: "1"} if action.is_check else {}
        self.deadline = None if action.timeout is None else time.monotonic() + action.timeout
        self.capture = Capture(check.value for check in action.accept if check.kind == "output")
        self.exit_code: int | None = None
        self._root = os.path.realpath(root)

    @contextlib.contextmanager
    def command(self, script: str) -> Iterator[list[str]]:
        if not os.path.isdir(self.cwd) or os.path.commonpath([self.cwd, self._root]) != self._root:
            raise Unverifiable(f"`cwd` {self.action.cwd} is not a directory in the repository")
        words = _shell_words(self.action.shell)
        if not which(words[0], self.env, self.cwd):
            raise Unverifiable(self._not_found(words[0]))
        if "{0}" in words:
            import tempfile

            with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="jev-") as file:
                file.write(script)
                file.flush()
                yield [file.name if word == "{0}" else word for word in words] + [*self.step.args]
            return
        flag = "-e" if os.path.basename(words[0]) in _TAKE_DASH_E else "-c"
        flagged = words[-1] == flag or (_is_posix(words) and words[-1].startswith("-") and words[-1].endswith("c"))
        name = [self.action.name] if _is_posix(words) else []
        yield [*words, *([] if flagged else [flag]), script, *name, *self.step.args]

    def run(self, script: str, quiet: bool = False) -> Exit:
        """`quiet`: a probe, whose output is of no interest."""
        stdin = self.caller.stdin if self._alone and not quiet else None
        # What is piped into a check would decide its result without being part of what it is a pass for.
        if stdin is not None and self.action.is_check and not os.isatty(stdin):
            stdin = None
        sink = (lambda data, stream: None) if quiet else self.show
        with self.command(script) as argv:
            interactive = self._alone and not quiet
            return run_process(
                argv, self.cwd, self.env, self.caller, sink, self.deadline, interactive=interactive, stdin=stdin
            )

    def show(self, data: bytes, stream: int) -> None:
        self.capture.add(data)
        self.caller.events.output(self.step.label, data, stream)

    def run_scripts(self, tools: Sequence[str]) -> Verdict:
        for script in scripts_for(self.action, self.step.args):
            ended = self.run(script)
            self.exit_code = ended.code
            if (verdict := self.verdict(ended, tools)).outcome != PASSED:
                return verdict
        return Verdict(PASSED)

    def verdict(self, ended: Exit, tools: Sequence[str] = ()) -> Verdict:
        """A process that could not do its job has not said no."""
        if ended.stopped == "timeout":
            return Verdict(UNVERIFIED, f"timed out after {self.action.timeout or 0:g} s")
        if ended.stopped:
            return Verdict(UNVERIFIED, "interrupted")
        if ended.code == 0:
            return Verdict(PASSED)
        if ended.code in _OUTSIDE_KILLS:
            return Verdict(UNVERIFIED, f"killed by {_OUTSIDE_KILLS[ended.code]}")
        # A task runner hides the shell's 127 behind its own exit code.
        output = self.capture.text()[-2000:]
        complaints = ("{}: command not found", "{}: not found", "{}: No such file", "No module named {}\n")
        for tool in tools:
            if any(form.format(tool) in output for form in complaints) and not which(tool, self.env, self.cwd):
                return Verdict(UNVERIFIED, self._not_found(tool))
        if ended.code == 127:
            return Verdict(UNVERIFIED, self._not_found("a command"))
        if ended.code == 126:
            return Verdict(UNVERIFIED, "a command could not be executed; check its permissions and its first line")
        return Verdict(FAILED, f"exit code {ended.code}")

    def _not_found(self, tool: str) -> str:
        return f"{tool} was not found; PATH is {self.env.get('PATH', '')}"
