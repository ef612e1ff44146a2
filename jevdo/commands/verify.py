"""Judging commits and staged content, each by its own library: what the git hooks and `jev verify` do."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.caller import SKIP_VARIABLE, Interface
from jevdo.commands.hook_review import Unreviewed, Waiting, hooked_actions
from jevdo.commands.prove import prove_plan
from jevdo.commands.result import Result
from jevdo.commands.takeover import ManagerCall, NotReplaced, is_replaced
from jevdo.commands.workspace import Workspace
from jevdo.enums import FileScope, GitHook, Outcome, worst
from jevdo.errors import JevError, Unverifiable
from jevdo.git.pushes import Update, previous_commit, remote_has
from jevdo.git.tree import Tree
from jevdo.git.worktree import WorkTree
from jevdo.library.library import Library
from jevdo.receipts.receipt import INTERRUPTED, Choice, Receipt
from jevdo.running import fix_plans
from jevdo.running.plan import Pick, Plan
from jevdo.running.planning import make_plan
from jevdo.running.skipping import without_skipped
from jevdo.running.unattended import for_background

SELECTOR = "hook"
STAGED = "the staged content"
MESSAGE = "the commit message"
WORKTREE = "the working tree"


class VerifyOptions(NamedTuple):
    hooks: tuple[GitHook, ...] = (GitHook.PRE_PUSH,)
    """The hooks whose Actions are run."""
    fresh: bool = False
    """Earlier proofs are ignored."""
    keeps_fixes: bool = False
    """What fixes rewrite is staged. Otherwise a rewrite fails."""
    message_file: str = ""
    instead_of: ManagerCall | None = None
    """Do nothing but raise NotReplaced, unless the Actions do this manager's job."""


class Verification(NamedTuple):
    name: str
    """A ref, a revision, the staged content or the working tree."""
    commit: str | None
    result: Result
    waiting: Waiting | None = None
    """The reviews for lack of which it was refused."""

    @property
    def title(self) -> str:
        return _title(self.name, self.commit)


def verify_revisions(workspace: Workspace, revisions: Sequence[str], *, fresh: bool = False) -> list[Verification]:
    commits = {revision: workspace.repo.require_commit(revision) for revision in revisions}
    verifier = _Verifier(workspace, VerifyOptions(fresh=fresh))
    return [verifier.commit(revision, commit) for revision, commit in commits.items()]


def verify_staged(workspace: Workspace, *, fresh: bool = False) -> Verification:
    return verify_commit(workspace, VerifyOptions((GitHook.PRE_COMMIT,), fresh=fresh))


def verify_commit(workspace: Workspace, options: VerifyOptions) -> Verification:
    """Judge what is about to be committed, or its message."""
    library = workspace.library(Tree.of_index(workspace.repo))
    return _verify(workspace, library, options, MESSAGE if options.message_file else STAGED)


def verify_worktree(workspace: Workspace, *, fresh: bool = False) -> Verification:
    """Prove what `git add -A` would commit, for that commit and for its push."""
    library = workspace.library(WorkTree(workspace.repo).frozen())
    options = VerifyOptions((GitHook.PRE_COMMIT, GitHook.PRE_PUSH), fresh=fresh)
    return _verify(workspace, library, options, WORKTREE)


def verify_push(workspace: Workspace, remote: str, updates: Sequence[Update]) -> list[Verification]:
    verifier = _Verifier(workspace, VerifyOptions())
    return [verifier.update(remote, update) for update in updates]


def combined(verifications: Sequence[Verification]) -> Result:
    """Return one result for all of them. Refs on the same commit share their receipts."""
    result_by_commit = {one.commit: one.result for one in verifications}
    steps = {}
    receipts: list[Receipt] = []
    for result in result_by_commit.values():
        receipts += result.receipts
        for step in result.plan.steps:
            steps[step.label] = step._replace(needs=())

    outcome = worst(one.result.outcome for one in verifications)
    not_passed = [one for one in verifications if one.result.outcome != Outcome.PASSED]
    reason = "\n".join(f"{one.title}: {one.result.reason}" for one in not_passed or verifications)
    return Result(outcome, SELECTOR, reason, Plan(tuple(steps.values())), receipts=receipts)


class _Verifier:
    """Judges each commit once, however many refs lead to it."""

    def __init__(self, workspace: Workspace, options: VerifyOptions) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        self._options = options
        self._known: dict[str, Verification] = {}
        self._library = functools.cache(lambda commit: workspace.library(Tree.of_commit(self._repo, commit)))

    def commit(self, name: str, commit: str) -> Verification:
        if commit in self._known:
            return self._known[commit]._replace(name=name)
        if self._workspace.caller.interrupt.count:
            verification = Verification(name, commit, Result(Outcome.UNVERIFIED, SELECTOR, INTERRUPTED))
        else:
            verification = _verify(self._workspace, self._library(commit), self._options, name, commit)
        self._library.cache_clear()  # Each holds a git process.
        self._known[commit] = verification
        return verification

    def update(self, remote: str, update: Update) -> Verification:
        """Judge one ref of a push."""
        if not update.new:
            return Verification(update.ref, None, _passed("a deletion has nothing to check"))
        commit = self._repo.commit(update.new)
        if not commit:
            return Verification(update.ref, None, _passed("it is not a commit"))
        if update.ref.startswith("refs/tags/") and remote_has(self._repo, remote, commit):
            return Verification(update.ref, commit, _passed("the remote already has this commit"))
        if self._drops_all_actions(remote, update, commit):
            reason = "the ref had Actions and this commit has none\n  if that is meant, push with --no-verify"
            return Verification(update.ref, commit, Result(Outcome.REFUSED, SELECTOR, reason))
        return self.commit(update.ref, commit)

    def _drops_all_actions(self, remote: str, update: Update, commit: str) -> bool:
        if self._library(commit).names():
            return False
        before = previous_commit(self._repo, remote, update)
        return bool(before and self._library(before).names())


def _title(name: str, commit: str | None) -> str:
    if commit and not commit.startswith(name):
        return f"{name} ({commit[:10]})"
    return name


def _passed(reason: str) -> Result:
    return Result(Outcome.PASSED, SELECTOR, reason)


def _verify(
    workspace: Workspace, library: Library, options: VerifyOptions, name: str, commit: str | None = None
) -> Verification:
    """Run the hooked Actions of `library` on the content that it was read from."""
    try:
        picks = _hooked_picks(workspace, library, options.hooks)
        if options.instead_of:
            _require_replaced(library, picks, options.instead_of)
        return Verification(name, commit, _run_checks(workspace, library, picks, options, _title(name, commit)))
    except Unreviewed as unreviewed:
        from jevdo.commands.waiting import waiting_for

        waiting = waiting_for(workspace, library, unreviewed.reasons)
        return Verification(name, commit, Result(Outcome.REFUSED, SELECTOR, waiting.explanation), waiting)
    except JevError as error:
        outcome = Outcome.UNVERIFIED if isinstance(error, Unverifiable) else Outcome.INVALID
        return Verification(name, commit, Result(outcome, SELECTOR, str(error)))


def _hooked_picks(workspace: Workspace, library: Library, hooks: Sequence[GitHook]) -> list[Pick]:
    """Return the Actions that name one of the hooks, the fixes first."""
    picks = [Pick(name, project, {}) for name, project in hooked_actions(workspace, library, hooks)]
    return sorted(picks, key=lambda pick: not library.get(pick.action).is_fix)


def _require_replaced(library: Library, picks: Sequence[Pick], call: ManagerCall) -> None:
    if not is_replaced(library, [library.get(pick.action) for pick in picks], call):
        raise NotReplaced


def _hook_plan(library: Library, picks: Sequence[Pick], options: VerifyOptions) -> Plan:
    plan = fix_plans.with_fixes_as_checks(make_plan(library, picks, reuse=True))
    if library.snapshot.staged:
        plan = fix_plans.with_scope(plan, FileScope.STAGED)
    if options.keeps_fixes:
        plan = fix_plans.with_fixes_kept(plan)
    if options.message_file:
        plan = fix_plans.with_message(plan, options.message_file)
    return plan.without_reuse_of_checks() if options.fresh else plan


def _run_checks(
    workspace: Workspace, library: Library, picks: Sequence[Pick], options: VerifyOptions, title: str
) -> Result:
    if not picks:
        reason = f"no Action has `hooks: [{options.hooks[-1]}]`"
        return _passed(reason if library.names() else "the commit has no Actions in .jev/")

    plan, skipped = without_skipped(_hook_plan(library, picks, options), library, workspace.caller)
    if workspace.caller.interface == Interface.BACKGROUND:
        plan = for_background(plan)
    with_files = fix_plans.without_idle_steps(plan, library.snapshot)
    if plan.steps and not with_files.steps:
        return _passed("no file matches the `paths` of its Actions")

    workspace.caller.events.note(f"verifying {title}")
    success = f"its {options.hooks[0]} checks passed" if len(options.hooks) == 1 else "its checks passed"
    choice = Choice(SELECTOR, success)
    if skipped:
        success = f"{SKIP_VARIABLE} skipped {', '.join(skipped)}"
    if options.keeps_fixes:
        from jevdo.commands.fixes import prove_with_fixes

        return prove_with_fixes(workspace, library, plan, with_files, choice, success)
    return prove_plan(workspace, library, with_files, choice, success)
