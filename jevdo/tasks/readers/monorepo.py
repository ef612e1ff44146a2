"""turbo, nx and lerna: the named scripts of each package, and those that the pipeline runs before them."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.shell.options import Arguments, read_arguments
from jevdo.shell.scope import Scope
from jevdo.tasks.data import render, strings, table, without
from jevdo.tasks.model import Task, TaskCall, TaskFile
from jevdo.tasks.project import Project
from jevdo.tasks.readers import package, workspaces

_FILTER_OPTIONS = "--filter -F --scope"
_TARGET_OPTIONS = "-t --target --targets"
_OTHER_VALUED_OPTIONS = "--concurrency --ignore --cache-dir --log-order --output-logs --base --head --exclude -p"
_RUN_COMMANDS = ("run", "run-many", "affected")
_OTHER_COMMANDS = ("watch", "prune", "login", "release")
_ONLY_FOR_THE_CACHE_OR_LOG = "inputs outputs outputLogs outputMode"
# In `//#lint`, the workspace's root.
_ROOT_PACKAGE = "//"


class _PackageScript(NamedTuple):
    directory: str
    name: str


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    tool = words[0]
    arguments = read_arguments(words[1:], f"{_FILTER_OPTIONS} {_TARGET_OPTIONS} {_OTHER_VALUED_OPTIONS}")
    names = _script_names(tool, arguments)
    if not names or names[0] in _OTHER_COMMANDS:
        return []
    cwd = scope.cwd or ""
    root = workspaces.root(project, cwd)
    pipeline = project.cached(_read_pipeline, tool, root)
    directories = workspaces.members(project, cwd, arguments.all(_FILTER_OPTIONS)) or [root]

    scripts: list[_PackageScript] = []
    for name in names:
        scripts.extend(_PackageScript(directory, name.rpartition("#")[2]) for directory in directories)
    scripts.extend(_PackageScript(root, name) for name in names if f"{_ROOT_PACKAGE}#{name}" in pipeline.tasks)

    found = []
    for script in scripts:  # The list grows by what each script depends on.
        entries = [entry for entry in pipeline.tasks.values() if _configures(project, entry, script, root)]
        found.append(TaskCall(pipeline, tuple(entry.name for entry in entries), incidental=True))
        if tool == "turbo" and script.directory != root:
            # A package's own configuration adds to the root's entry, or replaces parts of it.
            own = project.cached(_read_pipeline, tool, script.directory)
            entries.extend(own.find(script.name))
            found.append(TaskCall(own, (script.name,), incidental=True))
        for earlier in _run_before(project, entries, script, root):
            if earlier not in scripts:
                scripts.append(earlier)
        file = package.load(project, script.directory)
        if file and file.find(script.name):
            found.append(TaskCall(file, (script.name,), tuple(arguments.rest)))
    return found


def _script_names(tool: str, arguments: Arguments) -> list[str]:
    names = [word for word in arguments.operands if word not in _RUN_COMMANDS]
    if tool == "lerna":
        return names[:1] if arguments.operands[:1] == ["run"] else []
    if tool == "nx":
        # `nx run web:build`
        after_project = [name.partition(":")[2] for name in names if ":" in name]
        for targets in arguments.all(_TARGET_OPTIONS):
            names.extend(targets.split(","))
        names.extend(after_project)
    return names


def _read_pipeline(project: Project, tool: str, directory: str) -> TaskFile:
    """Return the entries of turbo.json or nx.json, as tasks that have no commands."""
    path = project.first(directory, f"{tool}.json", f"{tool}.jsonc") or posixpath.join(directory, f"{tool}.json")
    config = project.data(path)
    entries = table(config, "tasks") or table(config, "pipeline") or table(config, "targetDefaults")
    tasks = []
    for name, entry in entries.items():
        options = table(entry)
        content = render(without(options, "description"))
        reviewed = render(without(options, f"description {_ONLY_FOR_THE_CACHE_OR_LOG}"))
        needs = strings(options.get("dependsOn")) + strings(options.get("with"))
        tasks.append(Task(name=name, file=path, content=content, needs=needs, reviewed=reviewed))
    return TaskFile(path, tasks)


def _configures(project: Project, entry: Task, script: _PackageScript, root: str) -> bool:
    """Whether a pipeline's entry, `build` or `web#build`, applies to a package's script."""
    owner, _, name = entry.name.rpartition("#")
    if name != script.name:
        return False
    package_name = _ROOT_PACKAGE if script.directory == root else workspaces.package_name(project, script.directory)
    return owner in ("", package_name)


def _run_before(project: Project, entries: list[Task], script: _PackageScript, root: str) -> list[_PackageScript]:
    """Return the scripts that the entries' `dependsOn` names."""
    earlier: list[_PackageScript] = []
    for entry in entries:
        for need in entry.needs:
            owner, _, name = need.lstrip("^").rpartition("#")
            if owner == _ROOT_PACKAGE:
                directories = [root]
            elif owner:
                directories = workspaces.members(project, root, [owner])
            elif need.startswith("^"):
                directories = project.cached(workspaces.dependencies, root, script.directory)
            else:
                directories = [script.directory]
            earlier.extend(_PackageScript(directory, name) for directory in directories)
    return earlier
