"""What has to be in place before a project's tasks can run: its locked dependencies and its generated files."""

import posixpath
from collections.abc import Iterator
from typing import Any

from jevdo.enums import Effect
from jevdo.importers.examples import OF_THE_SETUP
from jevdo.importers.managers import LockFile, lock_files_in, node_manager
from jevdo.importers.model import Draft, key_of
from jevdo.shell.scope import relative
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import workspaces
from jevdo.tools.ecosystems import NODE, package_managers

_INSTALL_TASK = "install"
# The keys under `[tool]` with which build back ends are told where to write a version module.
_VERSION_MODULE_KEYS = (
    "hatch.build.hooks.vcs.version-file",
    "hatch.build.hooks.version.path",
    "hatch.build.targets.wheel.hooks.vcs.version-file",
    "setuptools_scm.version_file",
    "setuptools_scm.write_to",
    "versioningit.write.file",
)


def setup_drafts(project: Project, cwd: str) -> Iterator[Draft]:
    """Yield a draft that installs the dependencies, for each ecosystem that has a lock file here."""
    for ecosystem in dict.fromkeys(manager.ecosystem for manager in package_managers()):
        if lock := _lock_file_in_use(project, cwd, ecosystem):
            yield _setup_draft(project, cwd, lock)


def node_setup(project: Project, cwd: str) -> list[str]:
    """Return the key of the set-up without which a package's scripts cannot run, if there is one."""
    top = workspaces.root(project, cwd)
    home = top if cwd in workspaces.members(project, top) else cwd
    is_needed = _has_dependencies(project, home) or _has_dependencies(project, cwd)
    lock = _lock_file_in_use(project, home, NODE)
    if is_needed and lock:
        return [key_of(lock.path, _INSTALL_TASK)]
    return []


def generated_modules(project: Project, cwd: str) -> list[str]:
    """Return the version modules that installing a Python project writes into its sources, and git does not have."""
    settings = table(project.data(posixpath.join(cwd, "pyproject.toml")), "tool")
    modules = []
    for dotted_key in _VERSION_MODULE_KEYS:
        *sections, key = dotted_key.split(".")
        modules.append(text_of(table(settings, *sections).get(key)))

    # pdm's is relative to the package directory.
    pdm_module = text_of(table(settings, "pdm", "version").get("write_to"))
    if pdm_module and "src" in project.children(cwd):
        pdm_module = f"src/{pdm_module}"
    modules.append(pdm_module)

    paths = [relative(module, cwd) for module in modules if module]
    return [path for path in dict.fromkeys(paths) if path and not project.exists(path)]


def _lock_file_in_use(project: Project, cwd: str, ecosystem: str) -> LockFile | None:
    for lock in lock_files_in(project, cwd, ecosystem):
        if _is_left_out_of_git(project, cwd, lock):
            continue
        if ecosystem != NODE or lock.manager.program == node_manager(project, cwd):
            return lock
    return None


def _is_left_out_of_git(project: Project, cwd: str, lock: LockFile) -> bool:
    """Return whether git has the manifest and not the lock file. An install wrote it, and no commit can use it."""
    manifest = posixpath.join(cwd, lock.manager.manifest)
    return project.snapshot.is_untracked(lock.path) and not project.snapshot.is_untracked(manifest)


def _setup_draft(project: Project, cwd: str, lock: LockFile) -> Draft:
    manager = lock.manager
    dependencies = f"the dependencies of {cwd}" if cwd else "the dependencies"
    keys: dict[str, Any] = {
        "description": f"Install {dependencies} with {manager.name}, as locked",
        "examples": [] if cwd else list(OF_THE_SETUP),
        "effect": Effect.CHANGE.value,
        "run": manager.install,
        "cwd": cwd,
        "inputs": [lock.path],
    }
    if manifest := project.first(cwd, manager.manifest):
        keys["inputs"].append(manifest)
    if manager.name == "yarn" and b"__metadata:" in (project.read(lock.path) or b""):
        keys["run"] = "yarn install --immutable"  # Yarn 2 and later, which may keep no node_modules.
    elif manager.ecosystem == NODE and _has_dependencies(project, cwd):
        keys["accept"] = [{"file": "node_modules"}]
    keys["source"] = {"file": lock.path, "task": _INSTALL_TASK}

    name = f"setup-{cwd}" if cwd else "setup"
    names = (name, f"{name}-{manager.name}")
    return Draft(key_of(lock.path, _INSTALL_TASK), names, {key: value for key, value in keys.items() if value})


def _has_dependencies(project: Project, cwd: str) -> bool:
    package = workspaces.manifest(project, cwd)
    return bool(package.get("dependencies") or package.get("devDependencies"))
