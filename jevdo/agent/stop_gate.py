"""The stop gate: whether what an agent changed in a turn is proven, by the checks that were approved before it."""

from collections.abc import Mapping
from typing import NamedTuple

from jevdo.commands.check import entry
from jevdo.commands.result import Result
from jevdo.commands.verify import verify_worktree
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome, ReviewStatus
from jevdo.git.tree import Tree
from jevdo.git.worktree import WorkTree
from jevdo.library.graph import run_by_hooks
from jevdo.library.library import Library


class Baseline(NamedTuple):
    """A checkout before an agent's turn."""

    tree: str
    checks: Mapping[str, str]
    """The approved fingerprint of each Action that hooks run; empty for one that has none."""


def take_baseline(workspace: Workspace) -> Baseline:
    worktree = WorkTree(workspace.repo)
    checks = _hooked_fingerprints(workspace.library(worktree))
    if not all(checks.values()):
        # Undoing an edit that waits for review brings the committed version back, and that one is approved.
        committed = baseline_of_commit(workspace, "HEAD").checks
        checks = {name: fingerprint or committed.get(name, "") for name, fingerprint in checks.items()}
    return Baseline(worktree.tree, checks)


def baseline_of_commit(workspace: Workspace, revision: str) -> Baseline:
    """Return the baseline of a clean checkout of a commit; an empty one if there is no such commit."""
    commit = workspace.repo.commit(revision)
    if commit is None:
        return Baseline(tree="", checks={})
    library = workspace.library(Tree.of_commit(workspace.repo, commit))
    return Baseline(workspace.repo.tree_of(commit), _hooked_fingerprints(library))


def prove_changes(workspace: Workspace, baseline: Baseline) -> Result:
    """Prove a working tree that has changed since `baseline`."""
    result = verify_worktree(workspace).result
    if result.outcome != Outcome.PASSED:
        return result

    # An agent with a shell can approve its own edit, or remove a check together with its record.
    checks = _hooked_fingerprints(workspace.library(WorkTree(workspace.repo).frozen()))
    altered = [f"`{name}`" for name, before in baseline.checks.items() if checks.get(name) != before]
    if altered:
        reason = f"{', '.join(altered)} changed during the turn, so the checks that were approved before it did not run"
        return Result(Outcome.REFUSED, result.selector, f"{reason}\n  the person should read the changes in .jev/")
    return result


def after_gate(outcome: Outcome) -> str:
    """Return what to do about a working tree that the stop gate could not prove."""
    if outcome == Outcome.FAILED:
        return "Fix the cause, then end your turn; jev checks again. Do not weaken, skip or remove a check."
    if outcome == Outcome.UNVERIFIED:
        return "The checks could not give a verdict. Fix that if your changes caused it; if not, tell the person."
    return (
        "An edit to a check, its script or its review record gives no pass. Undo it; or, if the task needs it, "
        "tell the person that the work is unverified until they have reviewed it."
    )


def _hooked_fingerprints(library: Library) -> dict[str, str]:
    names = library.derived("run by hooks", lambda: list(run_by_hooks(library)))
    return {name: active_fingerprint(library, name) for name in names}


def active_fingerprint(library: Library, name: str) -> str:
    """Return an Action's fingerprint, or "" unless it exists and is active."""
    if library.has(name) and entry(library, name).status == ReviewStatus.ACTIVE:
        return library.implementation_of(name).fingerprint
    return ""
