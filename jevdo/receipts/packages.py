"""The installed packages that a check would use, as part of a proof's key.

What the content locks is installed from the content, so the user's own packages count only where no lock file does.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from jevdo.environment import is_venv, which
from jevdo.files import digest_of, names_in, signature
from jevdo.git.snapshot import Snapshot
from jevdo.packages import projects, siblings
from jevdo.packages.inventory import BYTECODE, signature_of
from jevdo.packages.managed_venvs import managed_venv
from jevdo.packages.projects import VENV_NAMES
from jevdo.packages.usage import PackageUser
from jevdo.receipts.chosen_extras import chosen_extras
from jevdo.store.database import Store
from jevdo.tools.ecosystems import NODE, PYTHON


def package_state(
    snapshot: Snapshot, steps: Sequence[PackageUser], env: Mapping[str, str], store: Store, *, narrowed: bool
) -> dict[str, str]:
    """Return digests under the names that `--explain` shows. `narrowed`: the key does not have the whole tree."""
    used = [ecosystem for ecosystem in projects.ECOSYSTEMS if any(step.may_use(ecosystem) for step in steps)]
    stamps: dict[str, str] = {}
    if PYTHON in used:
        stamps |= _python_stamps(snapshot, steps, env)
    if NODE in used:
        for directory in _unlocked_places(snapshot, NODE, ["node_modules"]):
            stamps[directory] = _every_file(snapshot, directory)

    state = {"the installed packages": digest_of(stamps)[:16]}
    if PYTHON in used and (extras := chosen_extras(snapshot, env, store)):
        state["the extras that you have installed"] = digest_of(sorted(extras))[:16]
    if used and siblings.sibling_paths(snapshot):
        state["a dependency outside the repository"] = siblings.siblings_digest(snapshot)[:16]
    if narrowed:
        state["what the install reads"] = digest_of([_install_inputs(snapshot, ecosystem) for ecosystem in used])[:16]
    return state


@lru_cache(maxsize=4)
def _install_inputs(snapshot: Snapshot, ecosystem: str) -> str:
    from jevdo.packages.install_inputs import declared_digest, reads_whole_tree

    if not projects.manifests(snapshot, ecosystem):
        return ""
    # What a Python project builds is its own code, and which of that a check reads is for its `inputs` to say.
    locked = projects.locked_projects(snapshot, NODE) if ecosystem == NODE else []
    own = [project for project in locked if not projects.is_foreign(project.lock_file)]
    if any(reads_whole_tree(snapshot, NODE, project.directory) for project in own):
        return snapshot.tree
    return declared_digest(snapshot, ecosystem)


def _unlocked_places(snapshot: Snapshot, ecosystem: str, names: Sequence[str]) -> list[str]:
    """Return the user's directories with these names that the scratch checkout would copy."""
    locked = projects.locked_projects(snapshot, ecosystem)
    places = []
    for directory in projects.package_directories(snapshot, ecosystem):
        for name in names:
            place = snapshot.repo.path(os.path.join(directory, name))
            if os.path.isdir(place) and not projects.owner(snapshot, locked, directory):
                places.append(os.path.realpath(place))
    return places


def _python_stamps(snapshot: Snapshot, steps: Sequence[PackageUser], env: Mapping[str, str]) -> dict[str, str]:
    root = snapshot.repo.root
    tools: set[str] = set()
    for step in steps:
        tools.update(step.tools)
    root_is_locked = projects.nearest(projects.locked_projects(snapshot, PYTHON), "") is not None
    if not root_is_locked:
        tools.add("python3")

    prefixes = _prefixes_of(tools, env, snapshot.repo.path(steps[0].action.cwd))
    own = set(filter(is_venv, _unlocked_places(snapshot, PYTHON, VENV_NAMES)))
    if root_is_locked:
        replaced = {os.path.realpath(os.path.join(root, name)) for name in VENV_NAMES}
        prefixes -= replaced
    else:
        if "VIRTUAL_ENV" not in env:
            prefixes.add(os.path.join(env.get("HOME", ""), ".local"))
        others = [env.get("VIRTUAL_ENV") or managed_venv(tools, root, env), env.get("CONDA_PREFIX")]
        others.append(os.path.join(root, env.get("UV_PROJECT_ENVIRONMENT", ".venv")))
        prefixes.update(os.path.realpath(prefix) for prefix in others if prefix)

    # Reading every file takes time, so a Python that is merely on PATH counts by which packages it has.
    runs_python = any(step.names(PYTHON) for step in steps) or bool(projects.manifests(snapshot, PYTHON))
    stamps = {}
    for prefix in own | prefixes:
        may_be_edited = prefix in own or (runs_python and not root_is_locked)
        for site in _site_packages(prefix):
            if may_be_edited and os.access(site, os.W_OK):
                stamps[site] = _every_file(snapshot, site)
            else:
                stamps[site] = _package_list(site)
    return stamps


def _prefixes_of(tools: Collection[str], env: Mapping[str, str], cwd: str) -> set[str]:
    """Return the installation prefixes from which these programs would import Python packages."""
    prefixes: set[str] = set()
    for tool in tools:
        path = which(tool, env, cwd)
        if path is None:
            continue
        is_python = os.path.basename(tool).startswith("python")
        if os.path.dirname(path).endswith("pyenv/shims"):
            versions = os.path.join(_prefix(path), "versions")
            prefixes.update(os.path.join(versions, name) for name in names_in(versions))
        elif _prefix(path) in ("/", "/usr"):
            if is_python:
                prefixes.update(("/usr", "/usr/local"))
        else:
            # A tool from pipx or uv is a link into its own environment; a venv's python is a link out of it.
            prefixes.add(os.path.realpath(_prefix(path if is_python else os.path.realpath(path))))
    return prefixes


def _prefix(program: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.normpath(program)))


def _site_packages(prefix: str) -> list[str]:
    lib = os.path.join(prefix, "lib")
    sites = []
    for name in names_in(lib):
        if name.startswith(("python", "pypy")):
            sites += [os.path.join(lib, name, "site-packages"), os.path.join(lib, name, "dist-packages")]
    return [site for site in sites if os.path.isdir(site)]


@lru_cache(maxsize=64)
def _every_file(snapshot: Snapshot, directory: str) -> str:
    """`snapshot` only makes the checks of one run share the answer."""
    return signature_of(directory)


def _package_list(site: str) -> str:
    # A package's directory is touched when Python writes bytecode into it; its dist-info is not.
    names = [name for name in names_in(site) if name != BYTECODE]
    records = [signature(os.path.join(site, name))[1:] for name in names if name.endswith(("-info", ".pth", ".py"))]
    return digest_of([names, records])
