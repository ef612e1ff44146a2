"""The scratch checkout as a Site. It is laid out only when a step has to run, so a proven hook never waits for it."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from jevdo.caller import Caller
from jevdo.environment import step_env
from jevdo.git.file_lists import differences
from jevdo.git.repo import Repo
from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import WorkTree
from jevdo.library.library import Library
from jevdo.receipts.carried import carried_files
from jevdo.receipts.receipt import SCRATCH
from jevdo.receipts.variables import passed_on
from jevdo.running.plan import Plan, Step
from jevdo.running.site import ActionSite, LeftFiles

if TYPE_CHECKING:
    from jevdo.scratch.checkout import Scratch
    from jevdo.scratch.git_watch import GitWatch


class ScratchSite(ActionSite):
    """Holds `library`'s content for the steps of `plan`. `cleanup` releases the checkout."""

    proves = True

    def __init__(self, library: Library, plan: Plan, caller: Caller, cleanup: contextlib.ExitStack) -> None:
        super().__init__()
        self._library = library
        self._plan = plan
        self._caller = caller
        self._cleanup = cleanup
        self._user_env = step_env(caller.env, library.snapshot.repo.root)
        self._scratch: Scratch | None = None
        self._git_watch: GitWatch | None = None
        self._failure: Exception | None = None
        self._left_in = functools.lru_cache(maxsize=1)(self._find_left_files)

    @property
    def name(self) -> str:
        return SCRATCH

    @property
    def content(self) -> Snapshot:
        return self._library.snapshot

    @property
    def user_env(self) -> Mapping[str, str]:
        return self._user_env

    @property
    def notes(self) -> Sequence[str]:
        return self._scratch.dependencies.notes if self._scratch else ()

    def hints(self, output: str) -> list[str]:
        """Return what this checkout lacked, as far as the output of failed steps points to it."""
        if not (output and self._scratch):
            return []
        from jevdo.sites.hints import hints_for

        return hints_for(output, self.content.repo, self._scratch.repo)

    def prepare(self) -> Repo:
        return self._laid_out().repo

    def env_for(self, step: Step) -> Mapping[str, str]:
        scratch = self._laid_out()
        env = passed_on(scratch.current_env(), step.action.env_inputs)
        for cache in scratch.task_caches:
            env = cache.env_for(step.action, step.command.env, env)
        return env

    def git_watch(self) -> "GitWatch":
        from jevdo.scratch.git_watch import GitWatch

        with self._lock:
            if self._git_watch is None:
                self._git_watch = GitWatch(self.prepare())
            return self._git_watch

    def left_files(self) -> LeftFiles:
        """Steps that end together share one answer, as they share one look."""
        with self._lock:
            return self._left_in(self.capture().worktree)

    def _find_left_files(self, worktree: WorkTree) -> LeftFiles:
        from jevdo.scratch.left_files import empty_directories, left_files

        left = left_files(worktree, self._laid_out().provided)
        # That takes another walk over the checkout, which a commit is spared.
        return left if self.content.staged else empty_directories(worktree.repo) | left

    def may_have_result_of(self, step: Step) -> bool:
        """Of what a step makes here, only installed packages outlast a move."""
        return self._laid_out().dependencies.has_result_of(step.action)

    def note_setup_passed(self, step: Step) -> None:
        self._laid_out().dependencies.record_install(step.action)

    def _next_look(self) -> WorkTree:
        """A commit's first look is the staged content itself, which spares a walk over every file."""
        scratch = self._laid_out()
        content = self.content
        if self._state:
            return super()._next_look()
        repo = self.git_watch().unwatched_repo
        if not content.staged or scratch.dependencies.has_made_any:
            return WorkTree(repo)
        staged = [difference.path for difference in differences(content, content.base_tree)]
        return WorkTree.just_checked_out(repo, content.commit, content.tree, staged)

    def _laid_out(self) -> "Scratch":
        """Return the checkout. A failure to make it is every step's, and is not tried again."""
        with self._lock:
            if self._failure:
                raise self._failure
            if self._scratch is None:
                try:
                    self._scratch = self._lay_out()
                except Exception as error:
                    self._failure = error
                    raise
            return self._scratch

    def _lay_out(self) -> "Scratch":
        from jevdo.scratch.checkout import scratch_checkout
        from jevdo.scratch.options import options_for

        # `ci: lint` installs what the workflows say, in checkouts of its own.
        actions = [step.action for step in self._plan.steps if not step.expands]
        patterns: list[str] = []
        for action in actions:
            patterns += action.carry
        carried = carried_files(self.content.repo.root, patterns)
        checks = [step for step in self._plan.steps if step.action.is_check and step.action.run]
        fresh = not all(step.reusable and step.action.reuse for step in checks)
        options = options_for(self._library, actions, carried, fresh=fresh)
        return self._cleanup.enter_context(scratch_checkout(self.content, self._caller, options))
