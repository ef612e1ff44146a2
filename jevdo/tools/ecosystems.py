"""Lookups into `ecosystems.toml`: package managers, version managers, and the files that they read and leave.

Names of files and directories are shell patterns; `matches` tests a path against them. A lookup that takes an
`ecosystem` covers all of them when it is given none.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from jevdo.tools.loading import frozen, load

PYTHON = "python"
NODE = "node"


class Ecosystem(NamedTuple):
    name: str
    manifests: tuple[str, ...] = ()
    """Files that declare dependencies, besides its managers' own."""
    lock_files: tuple[str, ...] = ()
    """Lock files that belong to no one manager."""
    runners: tuple[str, ...] = ()
    """Programs, besides its managers, that load its installed packages."""
    installed: tuple[str, ...] = ()
    """Where installed packages are kept."""
    caches: tuple[str, ...] = ()
    """What tools write in order to be quicker next time."""
    builders: tuple[str, ...] = ()
    """Programs that keep their builds in its `caches`, and bring those up to date whenever they run."""
    by_products: tuple[str, ...] = ()
    """Reports and other output that nothing reads back."""
    sources: tuple[str, ...] = ()
    """Its source files."""
    loaded_settings: tuple[str, ...] = ()
    """Files that its tools may load from a directory above a package, and that may load other code in turn."""
    idle_settings: tuple[str, ...] = ()
    """Those of them that name packages only to release, document or police them."""
    installers: tuple[str, ...] = ()
    """Programs, besides its managers, that install its packages."""
    self_installing: tuple[str, ...] = ()
    """Programs that install what the manifests declare before they run anything."""
    isolating: tuple[str, ...] = ()
    """Those of them that install into an environment of their own, and not into the user's."""
    foreign: tuple[str, ...] = ()
    """Other ecosystems' programs that never load its packages."""
    install_reads: tuple[str, ...] = ()
    """What an install may read besides manifests, lock files and configuration: patches and local archives."""
    install_variables: tuple[str, ...] = ()
    """How the names of the variables that steer an install begin."""
    install_scripts: tuple[str, ...] = ()
    """The scripts of a manifest that an install runs."""
    keys_unread_by_installs: tuple[str, ...] = ()
    """The keys of a manifest that matter only to what loads or checks that package."""
    self_contained_scripts: tuple[str, ...] = ()
    """Commands in those scripts whose result does not depend on the project's other files."""
    self_contained_packages: tuple[str, ...] = ()
    """Packages whose own install scripts do not read the project."""
    plain_backends: tuple[str, ...] = ()
    """Build backends whose editable install only points at the sources."""


class PackageManager(NamedTuple):
    name: str
    ecosystem: str
    manifest: str
    lock_files: tuple[str, ...]
    install: str
    """The command that installs exactly what is locked."""
    run: str = ""
    """What goes before a command to run it among the installed packages."""
    config_files: tuple[str, ...] = ()
    """Other files that an install reads."""
    installed: tuple[str, ...] = ()
    """What an install leaves, besides its ecosystem's usual directories."""
    state_files: tuple[str, ...] = ()
    """Where it records what it has installed."""
    isolated_install: bool = False
    """jev can run its install in a scratch checkout, apart from the user's packages."""
    install_options: tuple[str, ...] = ()
    """What jev adds to `install` there."""
    check_lock: str = ""
    """A command that fails if the manifest does not fit the lock file, where an install may not."""
    extra_option: str = ""
    group_option: str = ""
    """How to ask an install for an extra, and for a dependency group."""
    find_venv: str = ""
    """A command that prints where it keeps the project's virtualenv."""
    scratch_env: Mapping[str, str] = MappingProxyType({})
    """Variables under which it installs inside the project, and links no file to its cache."""
    cache_variable: str = ""
    """Set if it links files from its cache unchecked, so that a scratch checkout needs a cache of its own."""

    @property
    def program(self) -> str:
        return self.install.split()[0]


class VersionManager(NamedTuple):
    name: str
    version_files: tuple[str, ...] = ()
    """The files, in a directory or above it, that choose a version. Plain names, not patterns."""
    config_files: tuple[str, ...] = ()
    """Every name under which it loads a directory's configuration, as shell patterns."""
    home_variable: str = ""
    """The variable that says where its versions are installed."""
    home: str = ""
    """Where that is by default, under HOME."""
    data_home: str = ""
    """Or under XDG_DATA_HOME."""
    read_only: tuple[str, ...] = ()
    """Its subcommands that install and change nothing, as shell patterns."""


@cache
def ecosystems(ecosystem: str | None = None) -> tuple[Ecosystem, ...]:
    entries = load("ecosystems")["ecosystems"]
    return tuple(Ecosystem(name, **frozen(entry)) for name, entry in entries.items() if ecosystem in (None, name))


def named(ecosystem: str) -> Ecosystem:
    return ecosystems(ecosystem)[0]


@cache
def standalone_programs() -> frozenset[str]:
    return frozenset(load("ecosystems")["standalone_programs"])


@cache
def own_caches() -> tuple[str, ...]:
    return tuple(load("ecosystems")["own_caches"])


def git_file_listers() -> tuple[str, ...]:
    return tuple(load("ecosystems")["git_file_listers"])


def git_libraries() -> tuple[str, ...]:
    return tuple(load("ecosystems")["git_libraries"])


@cache
def package_managers(ecosystem: str | None = None) -> tuple[PackageManager, ...]:
    """Return the package managers in order of preference."""
    managers = [PackageManager(name, **frozen(entry)) for name, entry in load("ecosystems")["managers"].items()]
    return tuple(manager for manager in managers if ecosystem in (None, manager.ecosystem))


@cache
def manager_programs(ecosystem: str | None = None) -> tuple[str, ...]:
    """Return the package managers' commands: for Node, pnpm, yarn, bun and npm."""
    return tuple(manager.program for manager in package_managers(ecosystem))


@cache
def version_managers() -> tuple[VersionManager, ...]:
    entries = load("ecosystems")["version_managers"]
    return tuple(VersionManager(name, **frozen(entry)) for name, entry in entries.items())


def version_manager(name: str) -> VersionManager:
    return next(manager for manager in version_managers() if manager.name == name)


@cache
def version_files() -> tuple[str, ...]:
    return _merged(manager.version_files for manager in version_managers())


@cache
def manifests(ecosystem: str | None = None) -> tuple[str, ...]:
    shared = [entry.manifests for entry in ecosystems(ecosystem)]
    own = [manager.manifest for manager in package_managers(ecosystem)]
    return _merged([*shared, own])


@cache
def lock_files(ecosystem: str | None = None) -> tuple[str, ...]:
    shared = [entry.lock_files for entry in ecosystems(ecosystem)]
    own = [manager.lock_files for manager in package_managers(ecosystem)]
    return _merged([*shared, *own])


@cache
def config_files(ecosystem: str | None = None) -> tuple[str, ...]:
    return _merged(manager.config_files for manager in package_managers(ecosystem))


@cache
def dependency_files(ecosystem: str | None = None) -> tuple[str, ...]:
    """Return all that decides what is installed: manifests, lock files and the managers' configuration."""
    return manifests(ecosystem) + lock_files(ecosystem) + config_files(ecosystem)


@cache
def installed(ecosystem: str | None = None) -> tuple[str, ...]:
    """Return the names of what installs leave. A project may track some of them, such as `vendor`."""
    shared = [entry.installed for entry in ecosystems(ecosystem)]
    own = [manager.installed for manager in package_managers(ecosystem)]
    return _merged([*shared, *own])


@cache
def caches(ecosystem: str | None = None) -> tuple[str, ...]:
    return _merged(entry.caches for entry in ecosystems(ecosystem))


@cache
def by_products(ecosystem: str | None = None) -> tuple[str, ...]:
    return _merged(entry.by_products for entry in ecosystems(ecosystem))


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Return whether a path ends in one of these names. `*` stands for anything but a slash."""
    name = path.rpartition("/")[2]
    plain_names, wildcards = _compiled(patterns)
    return name in plain_names or bool(wildcards.search(f"/{path}"))


def matching(paths: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    """Return the paths that `matches` accepts. Most are ruled out by their ending, so it suits a whole repository."""
    endings = tuple({pattern.rpartition("*")[2] for pattern in patterns})
    return [path for path in paths if path.endswith(endings) and matches(path, patterns)]


@cache
def _compiled(patterns: tuple[str, ...]) -> tuple[frozenset[str], re.Pattern[str]]:
    """Return the plain names apart from the rest: a large expression is slow to compile."""
    plain_names = frozenset(pattern for pattern in patterns if "*" not in pattern and "/" not in pattern)
    others = [re.escape(pattern).replace(r"\*", "[^/]*") for pattern in patterns if pattern not in plain_names]
    return plain_names, re.compile(rf"/(?:{'|'.join(others)})\Z")


def _merged(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Return the names of several lists, in order, each once."""
    merged: list[str] = []
    for names in lists:
        merged.extend(names)
    return tuple(dict.fromkeys(merged))
