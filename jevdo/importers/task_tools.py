"""The programs that do a task's work, as a person would name them: `pytest`, `cargo clippy`."""

import re
from collections.abc import Sequence

from jevdo.enums import Trait
from jevdo.shell.interpreters import interpreted
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.parse import ShellCommand
from jevdo.shell.traits import traits
from jevdo.tasks.runners import READERS
from jevdo.tasks.trace import Trace
from jevdo.tools.programs import Kind, tool

_WORK = frozenset({Trait.LINTS, Trait.TESTS, Trait.REWRITES, Trait.BUILDS, Trait.PUBLISHES, Trait.WATCHES})
_USUAL_NAMES = {"py.test": "pytest", "sphinx-build": "sphinx"}
_PLUMBING = ("touch", "find", "sed", "sh", "bash")


def tools_of(trace: Trace, trait: Trait | None = None) -> list[str]:
    """Return the programs that do the work, each once; with `trait`, only those that have it."""
    wanted = {trait} if trait else _WORK
    own_scripts = {program(part.path) for part in trace.parts}
    found = []
    for command in trace.commands:
        if not traits(command) & wanted:
            continue
        name = _name_of(command, own_scripts)
        if re.fullmatch(r"[\w. -]+", name) and not name.endswith(" clean"):
            found.append(name)
    return list(dict.fromkeys(found))


def usual_name(name: str) -> str:
    """Return what people call a program."""
    return _USUAL_NAMES.get(name, name)


def work_of(trace: Trace) -> set[tuple[str, ...]]:
    """Return the words of the commands that do the work, or that may."""
    working = [command for command in trace.commands if traits(command) & _WORK]
    return {unwrap(command.words) for command in (*working, *trace.unknown)}


def start_of(trace: Trace, commands: Sequence[ShellCommand]) -> int | None:
    """Return the position of the first command that does some of a task's work, perhaps with more arguments."""
    # A file of tests that is run directly is no known tool.
    work = work_of(trace) or {unwrap(command.words) for command in trace.commands[-1:]}
    if trace.unknown and not any(traits(command) & _WORK for command in trace.commands):
        work |= _script_runs(trace)  # `work_of` has the file `build.js`, but the command says `node build`.
    for position, command in enumerate(commands):
        words = unwrap(command.words)
        if any(words[: len(own)] == own for own in work):
            return position
    return None


def comes_after(later: Trace, earlier: Trace, commands: Sequence[ShellCommand]) -> bool:
    """Return whether the commands do the work of both tasks, and begin it in this order."""
    start = start_of(later, commands)
    return start is not None and start_of(earlier, commands[:start]) is not None


def reruns_tests(trace: Trace) -> bool:
    """Return whether it leaves a test runner watching."""
    return any(Trait.TESTS in tool(name).commands.get((), ()) for name in tools_of(trace, Trait.WATCHES))


def rebuilds(trace: Trace) -> bool:
    """Return whether all that it leaves running is a compiler or a bundler in watch mode."""
    watchers = [command for command in trace.commands if Trait.WATCHES in traits(command)]
    if not watchers or trace.unknown:
        return False
    for command in watchers:
        words = unwrap(command.words)
        is_builder = Trait.BUILDS in tool(program(words[0])).commands.get((), ())
        if not is_builder or {"--watch", "-w", "watch"}.isdisjoint(words):
            return False
    return True


def _script_runs(trace: Trace) -> set[tuple[str, ...]]:
    """Return the words of the commands that hand a file to an interpreter."""
    found = set()
    for command in trace.commands:
        words = unwrap(command.words)
        script = interpreted(words)
        if script and script.file:
            found.add(words)
    return found


def _name_of(command: ShellCommand, own_scripts: set[str]) -> str:
    """Return what to call a command's program; empty if it is not worth naming."""
    words = unwrap(command.words)
    if words[0] in ("pnpm", "yarn") and words[1:] and traits(words[1:]) == traits(command):
        if words[1] in ("build", "run"):
            return ""  # A script, which is in the trace.
        words = words[1:]  # `pnpm vitest`
    script = interpreted(words)
    known = tool(script.tool_name if script and script.file else program(words[0]))

    if known.named_with_subcommand:
        subcommand = next((word for word in words[1:] if word.isalpha()), "")
        return f"{known.name} {subcommand}".rstrip()
    if known.name in own_scripts or known.name in _PLUMBING or known.kind == Kind.FILE_TOOL:
        return ""
    if known.name in READERS and known.kind != Kind.HOOK_RUNNER:
        return ""  # A task runner: the tasks that it runs are in the trace.
    return known.name
