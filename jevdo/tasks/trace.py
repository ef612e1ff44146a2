"""Finds an Action's implementation, and what it would do, by reading alone."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from jevdo.enums import Trait
from jevdo.errors import JevError
from jevdo.git.snapshot import Snapshot
from jevdo.shell.interpreters import SHELL, interpreted
from jevdo.shell.parse import ShellCommand
from jevdo.shell.scope import Scope, relative
from jevdo.shell.traits import HARMLESS, traits
from jevdo.tasks.collector import Collector, ImplementationPart, Leads
from jevdo.tasks.project import Project
from jevdo.tasks.tracer import Tracer


class Trace(NamedTuple):
    parts: tuple[ImplementationPart, ...]
    """The implementation, in a stable order."""
    commands: tuple[ShellCommand, ...]
    """Every command reached."""
    traits: frozenset[Trait]
    """What they do together. A task or a script is classified by its body."""
    tools: frozenset[str]
    """Programs executed, also behind launchers, other than the repository's own files."""
    missing: tuple[str, ...]
    """Files that the script itself is sure to execute, and that neither exist nor may have been made by then."""
    unknown: tuple[ShellCommand, ...]
    """The commands of which nothing is known: the traits may not be the whole truth."""
    leads: Leads = Leads()

    @property
    def inputs(self) -> set[str]:
        """The executed files that are tests or the application. So is the one thing that `start` runs, by any name."""
        starts_nothing_else = all(traits(placed.command) == HARMLESS for placed in self.leads.outside_commands)
        if len(self.leads.started) == 1 and starts_nothing_else and not self.leads.inputs:
            return self.leads.started
        return self.leads.inputs


def follow(
    snapshot: Snapshot, script: str, cwd: str = "", shell: str | None = None, env: Mapping[str, str] | None = None
) -> Trace:
    """Trace a script that `shell` runs in `cwd`. `env` holds the variables whose values are known."""
    return follow_in(Project(snapshot), script, cwd, shell, env)


def follow_in(
    project: Project,
    script: str,
    cwd: str = "",
    shell: str | None = None,
    env: Mapping[str, str] | None = None,
    *,
    starts_application: bool = False,
    skipped: Collection[str] = (),
) -> Trace:
    """Like `follow`, for many scripts of one project, whose files are then parsed once."""
    tracer = Tracer(project, skipped=skipped)
    scope = Scope(relative(cwd), env)
    scope.starts_application = starts_application
    with _refusing_deep_nesting():
        tracer.trace_script(script, _language_of_shell(shell), scope, shell=shell)
    return _as_trace(tracer.collector)


def follow_file_in(project: Project, path: str, cwd: str = "") -> Trace:
    """Trace a file as if it were executed in `cwd`. One that is not code counts whole and leads nowhere."""
    tracer = Tracer(project)
    with _refusing_deep_nesting():
        tracer.trace_file(path, cwd)
    return _as_trace(tracer.collector)


def whole_file(project: Project, path: str) -> Trace:
    """Return a trace of one file that leads nowhere."""
    collector = Collector(project.max_commands)
    collector.add_file(path, project.read(path) or b"")
    return _as_trace(collector)


def _language_of_shell(shell: str | None) -> str:
    """Return the language that an Action's `shell`, such as `python -u`, takes its script in."""
    if not shell or not shell.strip():
        return SHELL
    run = interpreted(shell.split())
    return run.language if run else SHELL


@contextmanager
def _refusing_deep_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise JevError("a script or task is nested too deeply to be reviewed", "flatten it") from None


def _as_trace(collector: Collector) -> Trace:
    return Trace(
        parts=collector.joined_parts(),
        commands=tuple(collector.commands),
        traits=collector.overall_traits(),
        tools=frozenset(collector.tools),
        missing=tuple(collector.missing),
        unknown=tuple(collector.unknown),
        leads=collector.leads,
    )
