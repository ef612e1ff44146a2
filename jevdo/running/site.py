"""Where a plan runs: in the user's checkout, or in a scratch checkout that is laid out only if a step has to run."""

import threading
from collections.abc import Callable, Mapping
from typing import NamedTuple

from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import WorkTree
from jevdo.running.sighting import Sighting


class Ground(NamedTuple):
    repo: Repo
    current_env: Callable[[], Mapping[str, str]]
    generation: str = ""
    """Changes whenever installed dependencies may have been removed or replaced."""

    @property
    def env(self) -> Mapping[str, str]:
        return self.current_env()


class Site:
    """The user's checkout. `repo` and `env` are the user's, also where the steps run elsewhere."""

    scratch = False

    def __init__(self, worktree: WorkTree, current_env: Callable[[], Mapping[str, str]]) -> None:
        self.repo, self._current_env = worktree.repo, current_env
        self._lock = threading.RLock()
        self._first: WorkTree | None = worktree
        self._last: WorkTree | None = None
        self._sighting: Sighting | None = None

    @property
    def env(self) -> Mapping[str, str]:
        """As of now: an earlier step may have made the project's virtualenv."""
        return self._current_env()

    @property
    def ground(self) -> Ground:
        return Ground(self.repo, self._current_env)

    @property
    def content(self) -> Snapshot:
        """What a step that starts now is about."""
        return self.look().tree

    def look(self, again: bool = False) -> Sighting:
        """The checkout as last seen. Steps that start together share one look."""
        with self._lock:
            if again or self._sighting is None:
                tree = self._first or (self._last.later() if self._last else WorkTree(self.ground.repo))
                self._first, self._last, self._sighting = None, tree, Sighting(tree)
            return self._sighting

    def look_back(self, before: Sighting) -> tuple[Sighting, list[str]]:
        """A new look, and the files that were written since `before`."""
        written = before.tree.start_write_check()
        return self.look(again=True), written()

    def forget(self) -> None:
        """Something may have changed since the last look."""
        self._sighting = None


class ScratchSite(Site):
    """`enter` lays out `snapshot`."""

    scratch = True

    def __init__(self, snapshot: Snapshot, env: Mapping[str, str], enter: Callable[[], Ground]) -> None:
        super().__init__(WorkTree(snapshot.repo), lambda: env)
        self._snapshot, self._enter = snapshot, enter
        self._first = None
        self._ground: Ground | None = None
        self._failure: Exception | None = None

    @property
    def ground(self) -> Ground:
        with self._lock:
            if self._failure:
                raise self._failure
            try:
                self._ground = self._ground or self._enter()
            except Exception as error:
                self._failure = error
                raise
            return self._ground

    @property
    def content(self) -> Snapshot:
        return self._snapshot

    def look_back(self, before: Sighting) -> tuple[Sighting, list[str]]:
        """Nobody but the steps writes here."""
        return self.look(again=True), []
