"""Which package managers a project uses, and how each runs a tool."""

import posixpath
import re
import shutil
from collections.abc import Iterable
from typing import Any, NamedTuple

from jevdo.shell.launchers import program
from jevdo.tasks.data import items, strings, table, text_of
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.readers import workspaces
from jevdo.tasks.trace import Trace
from jevdo.tools.ecosystems import NODE, PYTHON, PackageManager, manager_programs, manifests, package_managers

# Programs that come in a package of another name.
_PACKAGES = {"tsc": "typescript", "py.test": "pytest", "sphinx-build": "sphinx", "lint-imports": "import-linter"}
_NODE_LAUNCHERS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}


class LockFile(NamedTuple):
    path: str
    manager: PackageManager


def lock_files_in(project: Project, directory: str, ecosystem: str) -> list[LockFile]:
    """Return a directory's lock files of one ecosystem, in the managers' order of preference."""
    found = []
    for manager in package_managers(ecosystem):
        if path := project.first(directory, *manager.lock_files):
            found.append(LockFile(path, manager))
    return found


def node_manager(project: Project, cwd: str) -> str:
    """Return the manager that the nearest package names, else the one whose lock file is nearest."""
    for directory in upwards(cwd):
        named = _named_manager(workspaces.manifest(project, directory))
        if named in manager_programs(NODE):
            return named
        if locks := lock_files_in(project, directory, NODE):
            return locks[0].manager.program
        if project.first(directory, "pnpm-workspace.yaml"):
            return "pnpm"
    return "npm"


def _named_manager(package: dict[str, Any]) -> str:
    named = text_of(package.get("packageManager"))
    if not named:
        named = text_of(table(package, "devEngines", "packageManager").get("name"))
    return named.partition("@")[0]


def python_tool(project: Project, cwd: str, tool: str, distribution: str = "") -> str:
    """Return the command for a tool: through the project's manager when that has locked it, else from PATH."""
    distribution = distribution or _PACKAGES.get(tool, tool)
    for directory in upwards(cwd):
        for path, manager in lock_files_in(project, directory, PYTHON):
            if not _is_locked(distribution, project.read(path) or b""):
                continue
            option = _uv_option(project, cwd, distribution) if manager.name == "uv" else ""
            return " ".join(filter(None, [manager.run, option, tool]))

    # Many libraries leave Poetry's lock file out of git.
    settings = table(project.data(posixpath.join(cwd, "pyproject.toml")), "tool")
    if "poetry" in settings and _is_listed(project, cwd, distribution, ["pyproject.toml"]):
        return f"poetry run {tool}"
    return tool


def declares_python_tool(project: Project, cwd: str, tool: str) -> bool:
    """Return whether installing the project's dependencies brings a tool."""
    if python_tool(project, cwd, tool) != tool:
        return True
    return _is_listed(project, cwd, _PACKAGES.get(tool, tool), manifests(PYTHON))


def can_run_python_tool(project: Project, cwd: str, tool: str, search_path: str) -> bool:
    """Return whether the project's manager or the user has it. One that is only declared may be for tox to install."""
    return python_tool(project, cwd, tool) != tool or is_installed(tool, search_path)


def environment_prefix(project: Project, cwd: str, trace: Trace) -> str:
    """Return what goes before a task that calls the project's Python tools as if its environment were active."""
    if not trace.tools.isdisjoint((*manager_programs(PYTHON), "tox", "nox", "hatch", "pip")):
        return ""  # It sees to its environment itself.
    for command in trace.commands:
        name, *arguments = command.words
        if name.startswith("python") and arguments[:1] == ["-m"] and arguments[1:]:
            name = arguments[1]
        if program(name) == name and (prefix := python_tool(project, cwd, name).removesuffix(name)):
            return prefix.strip()
    return ""


def node_tool(project: Project, cwd: str, tool: str) -> str:
    """Return the command for a tool among a package's dependencies."""
    return f"{_NODE_LAUNCHERS[node_manager(project, cwd)]} {tool}"


def declares_node_tool(project: Project, cwd: str, tool: str) -> bool:
    package = workspaces.manifest(project, cwd)
    dependencies = [*table(package, "devDependencies"), *table(package, "dependencies")]
    names = [name.rpartition("/")[2] for name in dependencies if not name.startswith("@types/")]
    return _PACKAGES.get(tool, tool) in names


def is_installed(tool: str, search_path: str) -> bool:
    return shutil.which(tool, path=search_path) is not None


def _is_listed(project: Project, cwd: str, distribution: str, patterns: Iterable[str]) -> bool:
    """Return whether one of these files has a requirement of the distribution, or of a plugin of it."""
    name = re.escape(distribution).encode()
    requirement = re.compile(rb"(?im)(^\s*|[\"'])" + name + rb"(-[\w-]+)? *([<>=~!\[;\"'(#\r]|$)")
    for pattern in patterns:
        if any(requirement.search(project.read(path) or b"") for path in project.paths(pattern, cwd)):
            return True
    return False


def _is_locked(distribution: str, lock_file: bytes) -> bool:
    """Return whether it has an entry of its own. A lock file also names what other packages' extras would bring."""
    entries = (f'\nname = "{distribution}"', f'"{distribution}": {{')
    return any(entry.encode() in b"\n" + lock_file for entry in entries)


def _uv_option(project: Project, cwd: str, distribution: str) -> str:
    """Return the option with which `uv run` installs a distribution that is outside the default groups."""
    config = project.data(posixpath.join(cwd, "pyproject.toml"))
    default_groups = _default_groups(config)
    groups = _lists_with(distribution, table(config, "dependency-groups"))
    if "all" in default_groups or any(group in default_groups for group in groups):
        return ""
    if groups:
        preferred = min(groups, key=lambda group: "dev" not in group)
        return f"--group {preferred}"
    if extras := _lists_with(distribution, table(config, "project", "optional-dependencies")):
        return f"--extra {extras[0]}"
    return ""


def _default_groups(config: dict[str, Any]) -> list[str]:
    """Return the groups that `uv run` installs, with those that they include."""
    groups = list(strings(table(config, "tool", "uv").get("default-groups", "dev")))
    for group in groups:  # The list grows as it is walked.
        for entry in items(table(config, "dependency-groups").get(group)):
            included = text_of(table(entry).get("include-group"))
            if included and included not in groups:
                groups.append(included)
    return groups


def _lists_with(distribution: str, requirement_lists: dict[str, Any]) -> list[str]:
    """Return the names of the groups or extras that require a distribution, or a plugin of it."""
    requirement = re.compile(rf"{re.escape(distribution)}(-[\w-]+)?(?![\w.-])", re.IGNORECASE)
    names = []
    for name, entries in requirement_lists.items():
        if re.fullmatch(r"[\w.-]+", name) and any(map(requirement.match, strings(entries))):
            names.append(name)
    return names
