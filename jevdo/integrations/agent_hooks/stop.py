"""The stop gate as a host's hook: send a failure back to the agent, a few times, and then tell the person."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.agent.context import receipts_text
from jevdo.agent.stop_gate import Baseline, after_gate, prove_changes, take_baseline
from jevdo.enums import Outcome, worst
from jevdo.errors import JevError
from jevdo.integrations.agent_hooks import replies
from jevdo.integrations.agent_hooks.session import Session
from jevdo.integrations.agent_hooks.settings import JsonObject
from jevdo.integrations.agent_hooks.turns import (
    GATE_MARK,
    SessionTurn,
    baselines_to_check,
    load_turn,
    note_checkout,
    save_turn,
    workspace_at,
)

MAX_BLOCKS = 3

_REASON_CHARACTERS = 1500
_OUTPUT_CHARACTERS = 6000
_TELL_THE_PERSON = "Change nothing more. End by telling the person plainly that the work is not verified, and why."


class _Fault(NamedTuple):
    """Why a checkout is not proven."""

    outcome: Outcome
    reason: str
    output: str = ""


def end_turn(session: Session, timeout: float) -> JsonObject:
    """Return the reply to a host that wants to end a turn. An error of jev's own is no pass, and is told."""
    if not session.consent.stop or session.message.was_cut_short:
        return {}
    try:
        return _end_turn(session, timeout)
    except Exception as error:
        reason = session.workspace.masker.secrets(str(error))
        return replies.tell_person(session, _for_person(Outcome.UNVERIFIED, reason))


def out_of_time(session: Session, timeout: float) -> JsonObject:
    """Return the reply for when the checks cannot even be stopped in time."""
    if not session.consent.stop:
        return {}
    return replies.tell_person(session, _for_person(Outcome.UNVERIFIED, _timeout_reason(session, timeout)))


def _end_turn(session: Session, timeout: float) -> JsonObject:
    turn = load_turn(session)
    if not turn.is_open and not session.message.follows_a_block:
        turn = turn._replace(blocks=0, blocked_trees=())
    baselines = baselines_to_check(session, turn)
    now, faults = _check(session, baselines)
    if not faults:
        save_turn(session, SessionTurn(now))
        return {}

    outcome = worst(fault.outcome for fault in faults)
    reason = "\n".join(fault.reason for fault in faults)[:_REASON_CHARACTERS]
    timed_out = outcome == Outcome.UNVERIFIED and bool(session.workspace.caller.interrupt.count)
    if timed_out:
        reason = _timeout_reason(session, timeout)
    trees = [baseline.tree for baseline in now.values()]
    # What the agent has seen and left as it is, and is no failure, takes the person: a review, a missing tool.
    is_left_to_person = outcome != Outcome.FAILED and trees == list(turn.blocked_trees)

    if turn.blocks < MAX_BLOCKS and not is_left_to_person and not timed_out:
        save_turn(
            session, SessionTurn(baselines, turn.worktrees, is_open=True, blocks=turn.blocks + 1, blocked_trees=trees)
        )
        return replies.continue_turn(session, _for_agent(outcome, reason, faults, turn.blocks + 1))
    if timed_out and turn.blocks < MAX_BLOCKS and not replies.can_tell_person(session):
        save_turn(session, SessionTurn(now, blocks=turn.blocks + 1))
        return replies.continue_turn(session, f"{GATE_MARK} the changes are unverified.\n{reason}\n{_TELL_THE_PERSON}")
    save_turn(session, SessionTurn(now, blocks=turn.blocks))
    return replies.tell_person(session, _for_person(outcome, reason))


def _check(session: Session, baselines: Mapping[str, Baseline]) -> tuple[dict[str, Baseline], list[_Fault]]:
    """Prove each checkout that has changed. Returns how they all are now, and what is wrong."""
    now = {}
    faults = []
    for root, baseline in baselines.items():
        place = "" if root == session.workspace.repo.root else f"in {root}: "
        with workspace_at(session, root) as workspace:
            try:
                now[root] = take_baseline(workspace)
                result = None if now[root].tree == baseline.tree else prove_changes(workspace, baseline)
            except JevError as error:
                faults.append(_Fault(Outcome.UNVERIFIED, f"{place}{error}"))
                continue
            if result and result.outcome != Outcome.PASSED:
                failures = [receipt for receipt in result.receipts if receipt.outcome != Outcome.PASSED]
                output = receipts_text(workspace, failures, _OUTPUT_CHARACTERS // len(baselines))
                faults.append(_Fault(result.outcome, workspace.masker.for_model(place + result.reason), output))
            else:
                note_checkout(workspace, now[root].tree, session.key)
    return now, faults


def _for_agent(outcome: Outcome, reason: str, faults: Sequence[_Fault], attempt: int) -> str:
    """Return the message that continues a turn. What to do comes first, because the end may be cut off."""
    lines = [f"{GATE_MARK} this turn changed files, and they are not proven (try {attempt} of {MAX_BLOCKS})."]
    lines.append(after_gate(outcome))
    if attempt == MAX_BLOCKS:
        lines.append("If it still does not pass when you end, tell the person so plainly.")
    outputs = [fault.output for fault in faults if fault.output]
    return "\n".join([*lines, "", reason, *outputs])


def _for_person(outcome: Outcome, reason: str) -> str:
    if outcome == Outcome.FAILED:
        headline = f"jev: the checks still fail after {MAX_BLOCKS} tries, so the agent's work is not done."
    else:
        headline = "jev: the agent's changes are unverified."
    return f"{headline}\n{reason}\nSee for yourself with `jev verify --worktree`."


def _timeout_reason(session: Session, timeout: float) -> str:
    return f"the checks did not finish within the stop gate's timeout of {timeout:g} s, set in {session.owner.file}"
