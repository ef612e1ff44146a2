"""How a step's scripts become processes. Values travel as variables and arguments, never as shell text."""

import contextlib
import itertools
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence

from jevdo.caller import CHECK_MARK, Caller, Interrupt
from jevdo.config import cache_dir
from jevdo.enums import Outcome
from jevdo.environment import which
from jevdo.errors import Unverifiable
from jevdo.files import is_within
from jevdo.library.action import AcceptKind
from jevdo.process.runs import Run
from jevdo.process.streaming import Exit, Stop, run_process
from jevdo.receipts.receipt import INTERRUPTED, Verdict
from jevdo.running.capture import Capture
from jevdo.running.command import Command, is_posix, shell_words
from jevdo.running.diagnose import NOT_EXECUTABLE, NOT_FOUND, MissingTool, ToolWatch
from jevdo.running.file_arguments import batches

_TAKE_DASH_E = ("node", "bun", "ruby", "perl", "lua", "Rscript")
_OUTSIDE_KILLS = {129: "SIGHUP", 137: "SIGKILL", 143: "SIGTERM"}
_KILLED_BY_SIGPIPE = 141
_BROKEN_PIPE = " (a pipe's reader, such as `head`, left early; `pipefail` counts that)"


def _inline_flag(words: Sequence[str]) -> list[str]:
    """Return the option that makes this shell take a script as an argument, unless its words end in that already."""
    flag = "-e" if os.path.basename(words[0]) in _TAKE_DASH_E else "-c"
    last = words[-1]
    ends_in_c = is_posix(words) and last.startswith("-") and last.endswith("c")
    return [] if last == flag or ends_in_c else [flag]


def _discard(data: bytes, stream: int) -> None:
    pass


class Invocation:
    """One step's directory, variables, deadline and output."""

    def __init__(self, command: Command, root: str, env: Mapping[str, str], caller: Caller, *, alone: bool) -> None:
        self.command = command
        self.caller = caller
        self.root = os.path.realpath(root)
        self.cwd = os.path.realpath(os.path.join(root, command.cwd))
        if command.env_files:
            from jevdo.running.env_files import with_env_files

            env = with_env_files(env, root, command.env_files)
        self.env = {**env, "PWD": self.cwd, **command.env}
        if command.is_check:
            self.env[CHECK_MARK] = "1"
        self.deadline = None if command.timeout is None else time.monotonic() + command.timeout
        self.capture = Capture(check.value for check in command.accept if check.kind == AcceptKind.OUTPUT)
        self.exit_code: int | None = None
        self.runs: list[Run] = []
        """A run for each script so far, by which to find what it left in the background."""
        self.timed_out = False
        self._alone = alone
        self._tools = ToolWatch(self.env, self.cwd)

    @contextlib.contextmanager
    def command_line(self, script: str, files: Sequence[str] = ()) -> Iterator[list[str]]:
        """Yield the command line that runs a script. Raises Unverifiable if the directory or the shell is missing."""
        if not os.path.isdir(self.cwd) or not is_within(self.cwd, self.root):
            raise Unverifiable(f"`cwd` {self.command.cwd} is not a directory in the repository")
        words = shell_words(self.command.shell)
        if not which(words[0], self.env, self.cwd):
            raise Unverifiable(self._not_found(words[0]))
        if "{0}" in words:
            import tempfile

            with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="jev-") as file:
                file.write(script)
                file.flush()
                yield [file.name if word == "{0}" else word for word in words] + [*self.command.args, *files]
            return
        argv = [*words, *_inline_flag(words), script]
        if is_posix(words):
            argv.append(self.command.name)  # $0
        yield [*argv, *self.command.args, *files]

    def run(self, script: str, *, quiet: bool = False, files: Sequence[str] = ()) -> Exit:
        """Run one script. A `quiet` one is a probe, whose output is of no interest."""
        attended = self._alone and not quiet
        stdin = self.caller.stdin if attended else None
        # What is piped into a check would decide its result without being part of what it is a pass for.
        if stdin is not None and self.command.is_check and not os.isatty(stdin):
            stdin = None
        sink = _discard if quiet else self.show
        env = self._tools.watched(self.env)
        run = Run()
        self.runs.append(run)
        with self.command_line(script, files) as argv:
            ended = run_process(
                argv, self.cwd, env, self.caller, sink, self.deadline, interactive=attended, stdin=stdin, run=run
            )
        self._tools.collect(argv)
        if ended.stopped == Stop.TIMEOUT:
            self.timed_out = True
        return ended

    def show(self, data: bytes, stream: int) -> None:
        """Keep some output for the receipt, and pass it on to the caller."""
        self.capture.add(data)
        self.caller.events.output(self.command.label, data, stream)

    def run_scripts(self, tools: Sequence[str], *, silenced: Sequence[str] = ()) -> Verdict:
        """Run the scripts until one does not pass. The implementation gives both lists of tools."""
        self._tools.add_stand_ins(silenced, cache_dir(self.caller.env))
        for script in self.command.scripts:
            verdict = self._run_on_files(script, tools)
            if verdict.outcome != Outcome.PASSED:
                return verdict
        return Verdict(Outcome.PASSED)

    def _run_on_files(self, script: str, tools: Sequence[str]) -> Verdict:
        """Run a script on each batch of files, and return the first failure. The later batches still run."""
        so_far = Verdict(Outcome.PASSED)
        for batch in batches(self.command.files):
            ended = self.run(script, files=batch)
            verdict = self.verdict(ended, tools)
            if so_far.outcome == Outcome.PASSED or verdict.outcome == Outcome.UNVERIFIED:
                so_far = verdict
                self.exit_code = ended.code
            if verdict.outcome == Outcome.UNVERIFIED:
                break
        return so_far

    def missing_tool(self, ended: Exit, tools: Collection[str]) -> MissingTool | None:
        """Return the tool that the latest script lacked. `tools` are those that the step is known to run."""
        return self._tools.missing_tool(ended.code, self.capture.text(), tools)

    def verdict(self, ended: Exit, tools: Sequence[str] = (), *, shows_path: bool = True) -> Verdict:
        """Return the verdict on the latest script. One that could not do its job has said neither yes nor no."""
        if obstacle := self._obstacle(ended, tools, shows_path=shows_path):
            return Verdict(Outcome.UNVERIFIED, obstacle)
        if ended.code == 0:
            return Verdict(Outcome.PASSED)
        hint = _BROKEN_PIPE if ended.code == _KILLED_BY_SIGPIPE else ""
        return Verdict(Outcome.FAILED, f"exit code {ended.code}{hint}")

    def _obstacle(self, ended: Exit, tools: Sequence[str], *, shows_path: bool) -> str | None:
        """Return what kept the script from doing its job, if anything did."""
        if ended.stopped == Stop.TIMEOUT:
            return f"timed out after {self.command.timeout or 0:g} s"
        if ended.stopped:
            return INTERRUPTED
        if ended.code in _OUTSIDE_KILLS:
            return f"killed by {_OUTSIDE_KILLS[ended.code]}"

        missing = self.missing_tool(ended, tools)
        if missing and missing.is_module:
            return f"the module {missing.name} was not found; install it, or activate the environment that has it"
        if missing:
            return self._not_found(missing.name, shows_path=shows_path)
        lacks_interpreter = ended.code == NOT_FOUND and "required file not found" in self.capture.text()
        if ended.code == NOT_EXECUTABLE or lacks_interpreter:
            return "a command could not be executed; check its permissions, its first line and its line ends"
        if ended.code == NOT_FOUND:
            return self._not_found("a command", shows_path=shows_path)
        return None

    def _not_found(self, tool: str, *, shows_path: bool = True) -> str:
        from jevdo.tools.hook_managers import manager_of  # Only a failure needs it.

        reason = f"{tool} was not found"
        manager = manager_of(tool)
        if manager and manager.interchangeable:
            reason += f"; install {' or '.join(manager.interchangeable)}, as with `uv tool install {tool}`"
        return f"{reason}; PATH is {self._users_path()}" if shows_path else reason

    def _users_path(self) -> str:
        """Return PATH without the directories of a scratch checkout, in which the user cannot install anything."""
        from jevdo.scratch.pool import MARK  # Only a failure needs it.

        slot = self.env.get(MARK)
        directories = self.env.get("PATH", "").split(os.pathsep)
        return os.pathsep.join(one for one in directories if not (slot and is_within(one, slot)))


def end_leftovers(invocations: Sequence[Invocation], interrupt: Interrupt) -> None:
    """After a timeout or an interrupt, also end what finished scripts left in the background."""
    timed_out = any(invocation.timed_out for invocation in invocations)
    if invocations and (timed_out or interrupt.count):
        from jevdo.process.process_tree import end_runs

        end_runs(list(itertools.chain.from_iterable(invocation.runs for invocation in invocations)))
