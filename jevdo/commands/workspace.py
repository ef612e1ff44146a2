"""What every use case starts from: the caller's repository, its store and its library."""

import functools
import time
from collections.abc import Sequence
from types import TracebackType

from jevdo.caller import Caller
from jevdo.commands.secret_files import SecretFiles
from jevdo.config import cache_dir
from jevdo.environment import step_env
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import WorkTree
from jevdo.library.action import Action
from jevdo.library.library import Library
from jevdo.masking import Masker
from jevdo.receipts.store import ReceiptStore
from jevdo.running.plan import Plan
from jevdo.sites.checkout import CheckoutSite
from jevdo.store.database import Store

_FRESH_NS = 1_000_000_000


class Workspace:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.repo = Repo.find(caller.cwd, caller.env)
        self.store = Store(self.repo.common_dir, caller.events.note, cache_dir(caller.env))
        self.receipt_store = ReceiptStore(self.store)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.store.close()

    @property
    def env(self) -> dict[str, str]:
        """The variables that steps start with."""
        return step_env(self.caller.env, self.repo.root)

    @functools.cached_property
    def masker(self) -> Masker:
        """For text that belongs to no plan, such as a request or an agent's answer."""
        return self._masker_for([]).read_files()

    def masker_for(self, plan: Plan) -> Masker:
        """One for the whole plan: a need's receipt repeats the request, with the values typed for the goal."""
        masker = self._masker_for([step.action for step in plan.steps])
        for step in plan.steps:
            masker.hide_typed(args=step.args, params=step.typed, scripts=step.action.run)
        return masker

    def library_masker(self, library: Library) -> Masker:
        """For what any of a library's Actions may print."""
        return self._masker_for(library.bindings()).read_files()

    def _masker_for(self, actions: Sequence[Action]) -> Masker:
        directories = [self.caller.cwd, *(self.repo.path(action.cwd) for action in actions)]
        carry = [pattern for action in actions for pattern in action.carry]
        files = SecretFiles(self.repo, directories, carry)
        return Masker(self.caller.env, *(action.env for action in actions), from_files=files.values)

    def library(self, snapshot: Snapshot | None = None) -> Library:
        """By default the working tree's, as it is now."""
        return Library(snapshot or WorkTree(self.repo), self.store, _ci_commands)

    def site(self, seen: Snapshot | None = None, since_ns: int = 0) -> CheckoutSite:
        """The user's checkout. `seen` saves a `git status` if its own was taken since `since_ns`, and just now."""
        if not (isinstance(seen, WorkTree) and seen.taken_ns > max(since_ns, time.time_ns() - _FRESH_NS)):
            seen = WorkTree(self.repo)
        return CheckoutSite(seen, self.caller.env)


def _ci_commands(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    from jevdo.ci.lint.planning import plan_lint
    from jevdo.ci.lint.scripts import scripts

    return scripts(plan_lint(snapshot))
