"""The interfaces of a place where steps run. `jevdo.sites` has the places."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from jevdo.git.changes import TreeState
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import WorkTree
from jevdo.running.plan import Step

if TYPE_CHECKING:
    from jevdo.scratch.git_watch import GitWatch

LeftFiles = Mapping[str, object]
"""Untracked paths, each with a value that changes when it is written."""

_REST_PER_LOOK = 2
_LONGEST_REST_NS = 100_000_000


class Site(ABC):
    """A checkout that steps run in, and the state of its files between them."""

    def __init__(self, first_look: WorkTree | None = None) -> None:
        self._lock = threading.RLock()
        self._first_look = first_look
        self._state: TreeState | None = None
        self._state_began = 0
        self._rested_at = 0
        self._is_current = False

    @abstractmethod
    def prepare(self) -> Repo:
        """Return the checkout that steps run in, making it first if need be."""

    def capture(self) -> TreeState:
        """Return the files as last seen. Steps that start together share one look."""
        with self._lock:
            if self._state and self._is_current:
                return self._state
            return self.recapture()

    def recapture(self, *, beside_others: bool = False) -> TreeState:
        """Return the files as they are now. Steps that end together share one look.

        Beside others, a short rest comes between two looks, or many quick steps would each pay for their own.
        """
        asked = time.monotonic_ns()
        with self._lock:
            if self._state is None or self._state_began <= asked:
                if beside_others:
                    time.sleep(max(0, self._rested_at - time.monotonic_ns()) / 1e9)
                self._state_began = time.monotonic_ns()
                self._state = TreeState(self._next_look())
                ended = time.monotonic_ns()
                self._rested_at = ended + min(_REST_PER_LOOK * (ended - self._state_began), _LONGEST_REST_NS)
                self._is_current = True
            return self._state

    def forget_state(self) -> None:
        """Note that the files may have changed since they were last seen."""
        self._is_current = False

    def _next_look(self) -> WorkTree:
        if self._state:
            return self._state.worktree.later()
        return self._first_look or WorkTree(self.prepare())


class ActionSite(Site):
    """A site for the steps of Actions, which get receipts."""

    proves: bool
    """It holds exactly `content` and nobody else writes there, so a check's pass is a proof."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What receipts record as their place."""

    @property
    @abstractmethod
    def content(self) -> Snapshot:
        """What a step that starts now is about."""

    @property
    @abstractmethod
    def user_env(self) -> Mapping[str, str]:
        """The user's own variables, from which a proof's key is made."""

    @abstractmethod
    def env_for(self, step: Step) -> Mapping[str, str]:
        """Return the variables that a step starts with."""

    def git_watch(self) -> "GitWatch | None":
        """Return what watches the steps' use of git, if their passes are proofs."""
        return None

    def left_files(self) -> LeftFiles:
        """Return what steps have left here for others to find, as last seen, if their passes are proofs."""
        return {}

    def may_have_result_of(self, step: Step) -> bool:
        """Return False if what a set-up step made here earlier is known to be gone or out of date."""
        return True

    def note_setup_passed(self, step: Step) -> None:
        """Take note that a step has just installed packages. Raises Unverifiable if they do not fit the content."""

    @property
    def notes(self) -> Sequence[str]:
        """What a verdict has to say about this place."""
        return ()
