"""Keeps a needed install from replacing the user's packages while their lock file is the one they were installed for.

`npm ci` and `uv sync` remove whatever the user has linked, patched or added.
"""

import os
import re

from jevdo import dist_info
from jevdo.environment import is_venv
from jevdo.files import digest_of
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.packages import projects
from jevdo.packages.projects import LockedProject
from jevdo.store.database import INSTALL_SECONDS, Store
from jevdo.tools.ecosystems import NODE

_PLAIN_INSTALL = re.compile(r"(\w+)(?: (?:install|i|ci|sync))?(?: --?(?!g\b|global)[\w=-]+)*")
# A manager writes its lock file just after the packages.
_SAME_INSTALL_SECONDS = 0.25


class OwnPackages:
    """The packages that an Action would install in the user's checkout."""

    def __init__(self, project: LockedProject, action: Action, snapshot: Snapshot, store: Store) -> None:
        self.lock_file = project.lock_file
        self._project = project
        self._action = action
        self._repo = snapshot.repo
        self._store = store
        self._lock_digest = digest_of(snapshot.text(project.lock_file))
        self._store_key = digest_of([snapshot.repo.root, project.lock_file, action.name])

    def are_current(self) -> bool:
        """Return whether they are there, and were installed for the lock file as it is now."""
        installed = self._installed_at()
        if installed is None:
            return False
        known = self._store.get("own-packages", self._store_key)
        if isinstance(known, dict) and (known.get("installed") == installed or known.get("unfinished")):
            return known == self._state()
        # The user has installed something themselves.
        if os.path.getmtime(self._repo.path(self.lock_file)) > installed + _SAME_INSTALL_SECONDS:
            return False
        self.note_installed()
        return True

    def note_started(self) -> None:
        self._store.put("own-packages", self._store_key, {"unfinished": True}, INSTALL_SECONDS)

    def note_installed(self) -> None:
        self._store.put("own-packages", self._store_key, self._state(), INSTALL_SECONDS)

    def _state(self) -> dict[str, object]:
        return {"lock": self._lock_digest, "run": list(self._action.run), "installed": self._installed_at()}

    def _installed_at(self) -> float | None:
        """Return when a package was last installed; None if none is."""
        directory = self._repo.path(self._project.directory)
        if self._project.manager.ecosystem == NODE:
            records = [os.path.join(directory, name) for name in self._project.manager.state_files]
            if not records:
                records = [os.path.join(directory, "node_modules")]
        elif is_venv(venv := os.path.join(directory, ".venv")):
            records = dist_info.in_venv(venv)
        else:
            return None
        return max((os.path.getmtime(path) for path in records if os.path.exists(path)), default=None)


def own_packages(action: Action, snapshot: Snapshot, store: Store) -> OwnPackages | None:
    """Return the packages that an Action installs, if all it does is run a locked project's manager."""
    command = _PLAIN_INSTALL.fullmatch(action.run[0].strip()) if len(action.run) == 1 else None
    if command is None or not action.reuse:
        return None
    for ecosystem in projects.ECOSYSTEMS:
        project = projects.nearest(projects.locked_projects(snapshot, ecosystem, [command[1]]), action.cwd)
        if project and project.manager.program == command[1]:
            return OwnPackages(project, action, snapshot, store)
    return None
