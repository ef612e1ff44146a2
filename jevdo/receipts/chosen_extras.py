"""The extras and groups that the scratch checkout installs because the user has them, as part of a proof's key."""

import os
from collections.abc import Collection, Mapping
from functools import lru_cache

from jevdo import dist_info
from jevdo.environment import is_venv
from jevdo.files import code_stamp, digest_of, names_in, signature
from jevdo.git.snapshot import Snapshot
from jevdo.packages import projects
from jevdo.packages.managed_venvs import managed_venv
from jevdo.packages.projects import VENV_NAMES, LockedProject
from jevdo.store.database import CACHE_SECONDS, Store
from jevdo.tools.ecosystems import PYTHON


def chosen_extras(snapshot: Snapshot, env: Mapping[str, str], store: Store) -> set[str]:
    """Return the install options that any of the user's virtualenvs would lead to, each after its lock file's name."""
    return _chosen(snapshot, frozenset(env.items()), store)


@lru_cache(maxsize=4)
def _chosen(snapshot: Snapshot, variables: frozenset[tuple[str, str]], store: Store) -> set[str]:
    chosen: set[str] = set()
    for project in projects.locked_projects(snapshot, PYTHON):
        if project.manager.extra_option and not projects.is_foreign(project.lock_file):
            for venv in _user_venvs(snapshot, project, dict(variables), store) or [""]:
                options = _options(snapshot, project, venv, store)
                chosen.update(f"{project.lock_file} {option}" for option in options)
    return chosen


def _user_venvs(snapshot: Snapshot, project: LockedProject, env: Mapping[str, str], store: Store) -> list[str]:
    directory = snapshot.repo.path(project.directory)
    names = filter(None, (env.get("UV_PROJECT_ENVIRONMENT"), *VENV_NAMES))
    venvs = [venv for venv in (os.path.join(directory, name) for name in names) if is_venv(venv)]
    if not venvs and project.manager.find_venv:
        venvs += _managed_venvs(directory, project.manager.program, env, store)
    if active := env.get("VIRTUAL_ENV"):
        venvs.append(active)
    return venvs


def _managed_venvs(directory: str, manager: str, env: Mapping[str, str], store: Store) -> list[str]:
    """Return the virtualenv that the manager keeps for a project, if it has one.

    Asking it is slow, so its answer holds until a virtualenv beside that one is made or chosen.
    """
    venv, stamp = store.get("managed-venv", directory) or ("", "")
    if not venv or stamp != _neighbours_stamp(venv):
        inactive = {name: value for name, value in env.items() if name != "VIRTUAL_ENV"}
        venv = managed_venv([manager], directory, inactive)
        if not venv:
            return []
        store.put("managed-venv", directory, [venv, _neighbours_stamp(venv)], CACHE_SECONDS)
    return [venv]


def _neighbours_stamp(venv: str) -> str:
    home = os.path.dirname(venv)
    return digest_of([names_in(home), signature(os.path.join(home, "envs.toml"))])


def _options(snapshot: Snapshot, project: LockedProject, venv: str, store: Store) -> Collection[str]:
    """Return the install options that a virtualenv leads to. They are stored, so a proven hook parses no TOML."""
    installed = sorted(map(dist_info.name_of, dist_info.in_venv(venv))) if venv else []
    key = digest_of([code_stamp(), snapshot.tree, project.lock_file, installed])
    options: list[str] | None = store.get("extras", key)
    if options is None:
        from jevdo.packages.extras import options_like_the_users

        options = options_like_the_users(snapshot, project, installed)
        store.put("extras", key, options, CACHE_SECONDS)
    return options
