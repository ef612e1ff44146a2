"""What the hooks remember of a session between calls: how its checkouts were when the turn began."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.agent.stop_gate import Baseline, baseline_of_commit, take_baseline
from jevdo.commands.workspace import Workspace
from jevdo.integrations.agent_hooks.session import Session
from jevdo.integrations.agent_hooks.worktrees import worktree_roots
from jevdo.store.database import CACHE_SECONDS

GATE_MARK = "jev's stop gate:"
"""Begins every message that the gate sends to an agent."""

_TURNS = "agent-turn"
_CHECKOUTS = "agent-checkout"


class SessionTurn(NamedTuple):
    """A session's latest turn."""

    baselines: Mapping[str, Baseline] = {}
    """By the root of each checkout that the agent has been in."""
    worktrees: Sequence[str] | None = None
    """The roots of all that existed when it began, if that was seen."""
    is_open: bool = False
    """The gate has not let it end. A prompt that is queued, or that follows an interrupt, finds it so."""
    blocks: int = 0
    """How many times in a row the gate has sent the agent back."""
    blocked_trees: Sequence[str] = ()
    """The content on which it last did."""


def load_turn(session: Session) -> SessionTurn:
    fields = session.workspace.store.get(_TURNS, session.key)
    if fields is None:
        return SessionTurn()
    turn = SessionTurn(*fields)
    return turn._replace(baselines={root: Baseline(*baseline) for root, baseline in turn.baselines.items()})


def save_turn(session: Session, turn: SessionTurn) -> None:
    session.workspace.store.put(_TURNS, session.key, turn, CACHE_SECONDS)


def begin_turn(session: Session) -> None:
    """Note how the checkout is. Changes of a turn that never reached the gate stay the agent's."""
    repo = session.workspace.repo
    earlier = load_turn(session)
    if not earlier.is_open:
        earlier = SessionTurn(worktrees=worktree_roots(repo.common_dir))
    baseline = take_baseline(session.workspace)
    if repo.root in earlier.baselines:
        baseline = baseline._replace(tree=earlier.baselines[repo.root].tree)
    note_checkout(session.workspace, baseline.tree, session.key)
    save_turn(session, SessionTurn({**earlier.baselines, repo.root: baseline}, earlier.worktrees, is_open=True))


def add_checkout(session: Session, root: str) -> None:
    """Note how another worktree is, before the agent first touches it in this turn."""
    turn = load_turn(session)
    is_from_this_turn = turn.worktrees is not None and root not in turn.worktrees
    if root in turn.baselines or is_from_this_turn:
        return
    with workspace_at(session, root) as workspace:
        save_turn(session, turn._replace(baselines={**turn.baselines, root: take_baseline(workspace)}))


def note_checkout(workspace: Workspace, tree: str, session_key: str = "") -> None:
    """Remember a checkout's content as nothing that an agent has to answer for, and which session is at work in it."""
    seen = {"tree": tree, "session": session_key}
    workspace.store.put(_CHECKOUTS, workspace.repo.root, seen, CACHE_SECONDS)


def baselines_to_check(session: Session, turn: SessionTurn) -> dict[str, Baseline]:
    """Return a baseline for each checkout that the agent was in, is in, or has made during the turn."""
    workspace = session.workspace
    baselines = {root: baseline for root, baseline in turn.baselines.items() if os.path.isdir(root)}
    for root in dict.fromkeys([workspace.repo.root, *worktree_roots(workspace.repo.common_dir)]):
        if root in baselines:
            continue
        last_seen = workspace.store.get(_CHECKOUTS, root) or {"tree": "", "session": session.key}
        is_new = turn.worktrees is not None and root not in turn.worktrees
        if is_new and last_seen["session"] == session.key:
            baselines[root] = _as_it_was_made(session, root)
        elif root == workspace.repo.root:
            # No hook saw this turn begin here. A commit may hide changes, so whatever is not known is proven.
            baselines[root] = baseline_of_commit(workspace, "HEAD")._replace(tree=last_seen["tree"])
    return baselines


def _as_it_was_made(session: Session, root: str) -> Baseline:
    with workspace_at(session, root) as workspace:
        has_commit = workspace.repo.commit("HEAD")
        commits = workspace.repo.text("reflog", "show", "--format=%H", "HEAD").split() if has_commit else []
        if commits:
            return baseline_of_commit(workspace, commits[-1])
        return baseline_of_commit(workspace, "HEAD")._replace(tree="")


def workspace_at(session: Session, root: str) -> Workspace:
    return Workspace(session.workspace.caller._replace(cwd=root))
