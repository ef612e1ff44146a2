"""Finds an Action's implementation, and what it would do, by reading alone."""

import posixpath
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from jevdo.errors import JevError
from jevdo.git.snapshot import Snapshot
from jevdo.shell.interpreters import SHELL, interpreted
from jevdo.shell.parse import Command
from jevdo.shell.scope import Scope
from jevdo.tasks.model import Part
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.tracer import Tracer

__all__ = ["Part", "Trace", "follow", "follow_file", "follow_in"]


class Trace(NamedTuple):
    parts: tuple[Part, ...]
    """The implementation, in a stable order."""
    commands: tuple[Command, ...]
    """Every command reached."""
    traits: frozenset[str]
    """What they do together. A task or a script is judged by its body."""
    tools: frozenset[str]
    """Programs executed, also behind launchers, other than the repository's own files."""
    missing: tuple[str, ...]
    """Files that the script itself is sure to execute, and that neither exist nor may have been made by then."""
    unknown: tuple[Command, ...]
    """The commands of which nothing is known: the traits may not be the whole truth."""


def follow(
    snapshot: Snapshot, script: str, cwd: str = "", shell: str | None = None, env: Mapping[str, str] | None = None
) -> Trace:
    """Trace a script that `shell` runs in `cwd`. `env` holds the variables whose values are known."""
    return _as_cloned(snapshot, lambda project: follow_in(project, script, cwd, shell, env))


def follow_file(snapshot: Snapshot, path: str) -> Trace:
    """Trace a file as if it were executed from the root. One that is not code counts whole and leads nowhere."""
    return _as_cloned(snapshot, lambda project: _trace(project, lambda tracer: tracer.start_file(path)))


def follow_in(
    project: Project, script: str, cwd: str = "", shell: str | None = None, env: Mapping[str, str] | None = None
) -> Trace:
    """`follow` for many scripts of one project: files are parsed once, and git is not asked what it ignores."""
    runner = interpreted(shell.split()) if shell and shell.strip() else None
    scope = Scope(posixpath.normpath(cwd).removeprefix(".") if cwd in (".", "./") else cwd.strip("/"), env)
    return _trace(project, lambda tracer: tracer.start(script, scope, runner.language if runner else SHELL, shell))


def _trace(project: Project, begin: Callable[[Tracer], None]) -> Trace:
    tracer = Tracer(project)
    try:
        begin(tracer)
    except RecursionError:
        raise JevError("a script or task is nested too deeply to be reviewed", "flatten it") from None
    found = tracer.findings
    parts = sorted(found.parts, key=lambda part: (part.path, part.task or "", part.content))
    return Trace(
        tuple(parts),
        tuple(found.commands),
        found.all_traits(),
        frozenset(found.tools),
        tuple(found.missing),
        tuple(found.unknown),
    )


def _as_cloned(snapshot: Snapshot, trace: Callable[[Project], Trace]) -> Trace:
    """An ignored file differs between checkouts, so it is no part of what is approved: trace again without it."""
    ignored: set[str] = set()
    while True:
        found = trace(Project(snapshot, ignored))
        absent = _absent_from_clone(snapshot, {part.path for part in found.parts}) - ignored
        if not absent:
            return found._replace(missing=tuple(path for path in found.missing if path not in ignored))
        ignored |= absent


def _absent_from_clone(snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    unlisted = set(paths) - _listed(snapshot, paths)
    if not unlisted:
        return unlisted
    # git lists a linked directory, and a submodule, as one entry. Only the link's files are in every checkout.
    links = _listed(snapshot, {parent for path in unlisted for parent in upwards(posixpath.dirname(path)) if parent})
    links -= set((snapshot.text(".gitmodules") or "").split())
    return {path for path in unlisted if links.isdisjoint(upwards(path))}


def _listed(snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    return set(snapshot.list(*(f":(literal){path}" for path in sorted(paths)))) if paths else set()
