"""Finds what stands behind an Action: what its scripts reach, adjusted by `watch`."""

import contextlib
import fnmatch
import itertools
import math
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from jevdo.errors import JevError, Problem
from jevdo.library.action import REVIEWS_DIR, Action, Param
from jevdo.library.coverage import Coverage, label_of
from jevdo.library.git_reading import git_traits, script_traits
from jevdo.library.implementation_text import ImplementationText
from jevdo.library.params import as_variable
from jevdo.library.recording import Reads, Recording
from jevdo.shell.launchers import program
from jevdo.tasks import named_files
from jevdo.tasks.data import table
from jevdo.tasks.project import Project
from jevdo.tasks.runners import READERS
from jevdo.tasks.sources import is_source, is_test, starts_application
from jevdo.tasks.trace import Trace, follow_file_in, follow_in, whole_file

_MAX_COMBINATIONS = 64
_VARIABLE = re.compile(rb"\$[{(]?([A-Z][A-Z0-9_]*)")


class Discovery(NamedTuple):
    action: Action
    text: ImplementationText
    reads: Reads


def discover(
    bindings: Sequence[Action], view: Recording, ci_commands: Sequence[tuple[str, str, str]]
) -> ImplementationText:
    """Return the implementation of one Action in all its projects. `ci_commands` are those of a `ci: lint` Action."""
    project = Project(view)
    found = ImplementationText(
        contents={},
        exact_contents={},
        commands={},
        traits=set(),
        tools=set(),
        variables=set(),
        problems=[],
        labels_by_package={},
    )
    coverage = Coverage()
    scripts = []
    for action in bindings:
        tracer = _ProjectTracer(action, project, view, found, coverage)
        tracer.add(ci_commands)
        if action.project and action.package:
            found.labels_by_package[action.project] = tracer.labels
        scripts.extend(action.scripts)

    covered = coverage.contents([*scripts, *(script for _, script, _ in ci_commands)])
    # What `watch` drops is in neither.
    found.contents.update({label: text for label, text in covered.items() if label in found.exact_contents})
    for text in [*map(os.fsencode, scripts), *found.texts_that_run()]:
        found.variables.update(name.decode() for name in _VARIABLE.findall(text))
        found.traits.update(script_traits(text))

    others = _split_root_scripts(bindings[0], project)
    for label, script, _ in ci_commands:
        others[label] = others.get(label, b"") + script.encode() + b"\n"
    for module in sorted(view.submodules_used):
        others[module] = f"a submodule whose content has the digest {view.submodule_state(module)}\n".encode()
    found.contents.update(others)
    found.exact_contents.update(others)
    return found


def _split_root_scripts(action: Action, project: Project) -> dict[str, bytes]:
    """Return the root's script that a per-package Action stands for. What is added there later would run nowhere."""
    if not (action.workspace and action.workspace.script and action.source):
        return {}
    manifest = os.path.join(action.workspace.root, "package.json")
    if action.source["file"] != manifest:
        return {}
    scripts = table(project.data(manifest), "scripts")
    task = action.source["task"]
    names = [name for name in (f"pre{task}", task, f"post{task}") if name in scripts]
    return {f"{manifest}#{name} (not run: jev runs each package's)": f"{scripts[name]}\n".encode() for name in names}


class _ProjectTracer:
    """Adds what one project's form of an Action reaches to `found`."""

    def __init__(
        self, action: Action, project: Project, view: Recording, found: ImplementationText, coverage: Coverage
    ) -> None:
        self._action = action
        self._project = project
        self._view = view
        self._found = found
        self._coverage = coverage
        self.labels: set[str] = set()
        """Of the parts that it has added."""
        self._dropped = [os.path.normpath(entry[1:]) for entry in action.watch if entry.startswith("!")]

    def add(self, ci_commands: Sequence[tuple[str, str, str]]) -> None:
        action = self._action
        traces_by_script = [self._traces_of(script) for script in action.scripts]
        self._found.problems.extend(self._missing_files([traces[0] for traces in traces_by_script]))
        own = list(itertools.chain(*traces_by_script))
        watched = list(self._watched())
        # Their variables may decide what runs. One that git does not have is the user's own.
        env_files = [path for path in map(os.path.normpath, action.env_files) if self._view.is_tracked(path)]
        watched.extend(whole_file(self._project, path) for path in env_files)
        # A workflow's steps run in a checkout of their own, where everything is tracked.
        ci = self._ci_traces(ci_commands)

        for trace in [*own, *watched]:
            for command in trace.commands:
                self._found.traits.update(git_traits(command.words))
        for trace in [*own, *ci]:
            self._found.commands.update(dict.fromkeys(trace.commands))
        for trace in [*own, *watched, *ci]:
            self._found.traits.update(trace.traits)
            self._found.tools.update(trace.tools)
            self._add_exact_contents(trace)

        inputs = {path for trace in [*own, *ci] for path in trace.inputs}
        if inputs and not action.is_irreversible:
            # Traced again, since a file that the application loads may also be one that a script loads.
            own = [trace for script in action.scripts for trace in self._traces_of(script, inputs)]
            ci = self._ci_traces(ci_commands, inputs)
        self._cover([*own, *watched, *ci])

    def _cover(self, traces: list[Trace]) -> None:
        """Add traces to the fingerprint, with the files that their commands name and all that those lead to."""
        followed: set[str] = set()
        for trace in traces:  # The list grows.
            self._coverage.add(trace)
            followed.update(part.path for part in trace.parts if part.task is None)
            for path, cwd in self._named_files(trace):
                if path in followed or self._is_dropped(path):
                    continue
                if named_files.may_hold_secrets(path) and not self._view.is_tracked(path):
                    continue
                followed.add(path)
                named = self._follow_named_file(path, cwd)
                self._add_exact_contents(named)
                traces.append(named)

    def _named_files(self, trace: Trace) -> Iterator[tuple[str, str]]:
        """Yield each file that counts only because a command names it, with that command's directory."""
        project = self._project
        named = [(placed, named_files.given_as_code(project, placed)) for placed in trace.leads.outside_commands]
        if self._action.is_irreversible:
            named.extend((placed, named_files.all_named(project, placed)) for placed in trace.leads.commands)
            for placed in trace.leads.outside_commands:
                named.append((placed, named_files.code_in_named_directories(project, placed)))

        task_files = {part.path for part in trace.parts if part.task is not None}
        for placed, paths in named:
            for path in paths:
                # In `make -f ship.mk`, the tasks have been read. And approving an Action changes its record.
                is_read = path in task_files and program(placed.command.words[0]) in READERS
                if not is_read and not path.startswith(REVIEWS_DIR):
                    yield path, placed.cwd

    def _follow_named_file(self, path: str, cwd: str) -> Trace:
        # That the file is executed is a guess, which must not make the Action invalid.
        if not is_source(self._project, path) or path.endswith((".sh", ".bash")):
            with contextlib.suppress(JevError):
                return follow_file_in(self._project, path, cwd)
        return whole_file(self._project, path)

    def _add_exact_contents(self, trace: Trace) -> None:
        for part in trace.parts:
            label = label_of(part)
            if not self._is_dropped(part.path) and label not in self._dropped:
                self._found.exact_contents[label] = part.content
                self.labels.add(label)

    def _ci_traces(self, ci_commands: Sequence[tuple[str, str, str]], skipped: Collection[str] = ()) -> list[Trace]:
        return [follow_in(self._project, script, cwd, skipped=skipped) for _, script, cwd in ci_commands]

    def _traces_of(self, script: str, skipped: Collection[str] = ()) -> list[Trace]:
        """Return a trace for each value that the script's parameters may have, since one may name a script or task."""
        action = self._action
        is_start = action.service or starts_application(action.name)

        def follow(values: Mapping[str, str]) -> Trace:
            env = {**action.env, **values}
            return follow_in(
                self._project, script, action.cwd, action.shell, env, starts_application=is_start, skipped=skipped
            )

        params = {name: param for name, param in action.params.items() if re.search(rf"\b{name}\b", script)}
        combinations = _combinations_of_choices(params)
        traces = [follow(values) for values in combinations]
        for name, param in params.items():
            if param.files:
                for paths in _grouped_by_kind(self._view.list(param.files)):
                    traces += self._traces_for_files(follow, combinations[0], name, paths)
        return traces

    def _traces_for_files(
        self, follow: Callable[[Mapping[str, str]], Trace], values: Mapping[str, str], name: str, paths: list[str]
    ) -> list[Trace]:
        """Return a trace for each file if the script runs them. Usually it only reads them, as the first one shows."""

        def follow_with(path: str) -> Trace:
            return follow({**values, name: as_variable(self._action, name, path)})

        first = follow_with(paths[0])
        counted = {part.path for part in first.parts} | {path for path, _ in self._named_files(first)}
        if paths[0] not in counted:
            return []
        return [first, *map(follow_with, paths[1:])]

    def _watched(self) -> Iterator[Trace]:
        for entry in self._action.watch:
            if entry.startswith("!"):
                continue
            is_file = self._view.read(entry) is not None
            paths = [os.path.normpath(entry)] if is_file else self._view.list(entry)
            if not paths:
                hint = "give a path from the repository's root, to files that git does not ignore"
                self._found.problems.append(self._action.problem("watch", f"`watch` {entry} matches no file", hint))
            for path in paths:
                yield follow_file_in(self._project, path)

    def _missing_files(self, traces: Sequence[Trace]) -> Iterator[Problem]:
        """Yield each script or directory that the Action itself names, and that nothing before it could have made."""
        action = self._action
        view = self._view
        if action.cwd and not view.children(action.cwd) and not view.is_elsewhere(f"{action.cwd}/"):
            if not action.needs and not os.path.isdir(view.repo.path(action.cwd)):
                hint = "give a path from the repository's root"
                yield action.problem("cwd", f"there is no directory {action.cwd}", hint)
            return

        for index, script in enumerate(action.run):
            for path in traces[index].missing:
                name = os.path.basename(path)
                made_earlier = any(name in earlier for earlier in action.run[:index])
                if name not in script or made_earlier or self._is_dropped(path) or view.is_elsewhere(path):
                    continue
                hint = "add it, or correct the path; if it is generated, list it in .gitignore"
                yield action.problem("run", f"{path} is not in {view.label}", hint)

    def _is_dropped(self, path: str) -> bool:
        """Return whether a `!` entry of `watch` names the file or a directory above it."""
        return any(
            f"{path}/".startswith(f"{pattern}/") or fnmatch.fnmatchcase(path, pattern) for pattern in self._dropped
        )


def _combinations_of_choices(params: Mapping[str, Param]) -> list[dict[str, str]]:
    """Return every setting of the parameters that have choices; one empty setting if there are too many."""
    choices = {name: param.choices for name, param in params.items() if param.choices}
    if math.prod(map(len, choices.values())) > _MAX_COMBINATIONS:
        return [{}]
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]


def _grouped_by_kind(paths: Sequence[str]) -> list[list[str]]:
    kinds: dict[tuple[str, bool], list[str]] = {}
    for path in paths:
        kinds.setdefault((os.path.splitext(path)[1], is_test(path)), []).append(path)
    return list(kinds.values())
