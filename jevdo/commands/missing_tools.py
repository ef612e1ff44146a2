"""The programs that an Action would start and that this machine lacks, as far as that shows without running it."""

import os
from collections.abc import Iterable, Mapping

from jevdo.enums import Trait
from jevdo.environment import which
from jevdo.files import decode, up_to
from jevdo.library.action import Action
from jevdo.library.graph import with_needs
from jevdo.library.library import Library
from jevdo.library.silenced_tools import unprobed_tools
from jevdo.tasks.project import Project
from jevdo.tasks.trace import follow_in
from jevdo.tools import ecosystems
from jevdo.tools.programs import Kind, tool

_BUILT_INTO_THE_SHELL = frozenset(
    """
    . : [ alias bg break builtin caller cd command continue declare dirs disown echo enable eval exec exit export false
    fg getopts hash jobs kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt
    source test time times trap true type typeset ulimit umask unalias unset wait
    """.split()  # noqa: SIM905
)


def missing_tools(library: Library, project: Project, action: Action, env: Mapping[str, str]) -> list[str]:
    """Return the programs that are not on PATH or in `node_modules/.bin`, for one project's form of an Action."""
    absent = _absent(library.implementation(action).tools, library, action, env)
    if not absent:
        return []

    started: set[str] = set()
    texts = list(action.run)
    for script in action.run:
        trace = follow_in(project, script, action.cwd, action.shell, action.env)
        programs = [command.words[0] for command in trace.commands if command.words]
        started.update(_expected_on_path(programs, library, action))
        texts += [decode(part.content) for part in trace.parts]
    return unprobed_tools(started & absent, "\n".join(texts))


def _absent(tools: Iterable[str], library: Library, action: Action, env: Mapping[str, str]) -> set[str]:
    """Return those of the tools that the Action's shell would not find."""
    programs = [name for name in tools if name not in _BUILT_INTO_THE_SHELL and "$" not in name]
    root = library.snapshot.repo.root
    cwd = library.snapshot.repo.path(action.cwd)
    bins = [os.path.join(directory, "node_modules", ".bin") for directory in up_to(root, cwd)]
    env = {**env, **action.env}
    env["PATH"] = os.pathsep.join([env.get("PATH", ""), *bins])
    return {program for program in programs if not which(program, env, cwd)}


def _expected_on_path(programs: list[str], library: Library, action: Action) -> set[str]:
    """Return the programs. Where an install or a runner such as tox may bring the rest, only the first launcher."""
    installs = any(Trait.INSTALLS in library.implementation(one).traits for one in with_needs(library, [action]))
    if installs or any(map(_brings_its_tools, programs)):
        launchers = [program for program in programs if _is_launcher(program)]
        return set(launchers[:1])
    return set(programs)


def _brings_its_tools(program: str) -> bool:
    python = ecosystems.named(ecosystems.PYTHON)
    has_environment = program in python.self_installing or program in ecosystems.manager_programs(ecosystems.PYTHON)
    return has_environment or tool(program).kind == Kind.HOOK_RUNNER


def _is_launcher(program: str) -> bool:
    return _brings_its_tools(program) or program in ecosystems.manager_programs()
