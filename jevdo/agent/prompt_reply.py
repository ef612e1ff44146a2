"""A prompt on its way to an agent: answer it with receipts if Actions cover it, or say what the agent should know."""

import functools
from typing import NamedTuple

from jevdo.agent.context import actions_text, receipts_text, sections
from jevdo.commands.do import Request, run_selection, select, stop_if_asked
from jevdo.commands.result import Result
from jevdo.commands.run import skippable_setups
from jevdo.commands.workspace import Workspace
from jevdo.config import settings
from jevdo.enums import Outcome
from jevdo.errors import JevError, Refused
from jevdo.library.library import Library
from jevdo.running.plan import Plan, Step
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.clauses import split_clauses
from jevdo.selection.language.lexicon import WordRole
from jevdo.selection.language.moods import Mood
from jevdo.selection.language.tokenizer import read_words, tokenize
from jevdo.selection.language.words import content_words
from jevdo.selection.ranking import related_actions
from jevdo.selection.selection import MAX_REQUEST_CHARACTERS

RELEVANT_ACTIONS = 5
OUTPUT_CHARACTERS = 5000

_HOST_SYNTAX = ("/", "!", "#", "<", "$", "@")
"""Commands, shell escapes, pastes and the host's own messages begin so."""
_BESIDES = {"also", "too", "as well", "next", "也"}
_RUNS_SEARCHED = 10
_PLANNED_SHARE = 0.8
"""Of the time that steps have. The rest is for runs that are slower than usual."""


class Limits(NamedTuple):
    services: bool = False
    """Also start and stop services."""
    changes: bool = False
    """Also run `change` Actions."""
    jev: bool = False
    """Send prompts to Jev."""
    seconds: float = 0
    """The time that steps have; none, and nothing is run."""
    context: bool = True
    """The host can hand the agent what jev ran. If not, the agent would run it again."""


class PromptReply(NamedTuple):
    answered: bool
    """The text is for the person, in the agent's place. Otherwise it is context for the agent."""
    text: str


def reply_to(workspace: Workspace, prompt: str, limits: Limits) -> PromptReply:
    """Run the prompt's Actions if they cover it, and return the answer or the context for the agent."""
    library = workspace.library()
    prompt = prompt.strip()
    if not library.names() or prompt.startswith(_HOST_SYNTAX):
        return PromptReply(answered=False, text="")
    result = None
    if limits.seconds and _stands_alone(prompt) and (limits.context or not _is_meant_for_agent(prompt)):
        result = _run(workspace, library, prompt, limits)
    if result and result.outcome == Outcome.PASSED and not _is_meant_for_agent(prompt):
        receipts = receipts_text(workspace, result.receipts, OUTPUT_CHARACTERS)
        text = f"jev ran this from the repository's Actions; the agent was not called.\n{receipts or result.reason}"
        return PromptReply(answered=True, text=text)
    return PromptReply(answered=False, text=_context(workspace, library, prompt, result))


def _stands_alone(prompt: str) -> bool:
    """Return whether it is a whole request. "test" or "the tests, please" may answer the agent's question."""
    if len(prompt) > MAX_REQUEST_CHARACTERS or "\n" in prompt:
        return False
    words = [word for word in tokenize(prompt) if word.role in (WordRole.CONTENT, WordRole.DETERMINER)]
    meant = content_words(words)
    # A name such as test-unit is one word. Chinese has no spaces to count.
    if len(meant) < 2 or not words[0].is_content or (prompt.isascii() and " " not in prompt):
        return False
    if len(words) > 2:
        return True
    content = content_words(read_words(prompt))
    return bool(content) and content[0].is_verb


def _is_meant_for_agent(prompt: str) -> bool:
    """Return whether it has a remark, a "don't" or a "first". The agent never sees a prompt that jev answers."""
    clauses = split_clauses(prompt)
    words = tokenize(prompt)
    goes_on_from_other_work = words[0].role in (WordRole.THEN, WordRole.AND, WordRole.BUT)
    if goes_on_from_other_work or any(clause.mood is not Mood.COMMAND for clause in clauses):
        return True
    return len(clauses) == 1 and any(word.role is WordRole.FIRST or word.text in _BESIDES for word in words)


def _run(workspace: Workspace, library: Library, prompt: str, limits: Limits) -> Result | None:
    request = Request([prompt])
    try:
        selection = select(workspace, library, request, use_jev=limits.jev)
        if not selection.picks:
            if not limits.services or _is_meant_for_agent(prompt):
                return None
            # A server that jev did not start may be the agent's to stop.
            return stop_if_asked(workspace, library, request, only_running=True)
        if not limits.jev and settings(workspace.caller.env).gate:
            # The gate may be Jev too.
            request = Request([pick.action for pick in selection.picks])
        return run_selection(
            workspace, library, request, selection, functools.partial(_require_within_limits, workspace, limits)
        )
    except JevError:
        return None


def _require_within_limits(workspace: Workspace, limits: Limits, library: Library, plan: Plan) -> Plan:
    """Return the plan, or raise Refused if the hook may not run it, or might not finish it."""
    if plan.irreversible:
        name = plan.irreversible[0].action.name
        raise Refused(f"`{name}` is irreversible: only the person can confirm it, in their own terminal")
    skipped = skippable_setups(workspace, library, plan)
    total = 0.0
    for step in plan.steps:
        if step not in skipped:
            total += _allowed_seconds(workspace, limits, step)
        if total > limits.seconds * _PLANNED_SHARE:
            raise Refused(f"`{step.action.name}` takes longer than the prompt hook may")
    return plan


def _allowed_seconds(workspace: Workspace, limits: Limits, step: Step) -> float:
    """Return how long a step is likely to take. Raises Refused if the hook may not run it."""
    action = step.action
    if action.service and not limits.services:
        raise Refused(f"`{action.name}` is a service, and the prompt hook starts none where this may be plan mode")
    if step.is_check or action.service or not action.run:
        return _usual_seconds(workspace, step) or 0
    if not limits.changes:
        allowed = "checks and services" if limits.services else "checks"
        raise Refused(f"`{action.name}` makes changes, and the prompt hook runs only {allowed}")
    # A check can be stopped at the deadline. A change would be left half made.
    seconds = _usual_seconds(workspace, step)
    if seconds is None:
        seconds = action.timeout
    if seconds is None:
        raise Refused(f"`{action.name}` has not run here and has no `timeout`, so it might outlast the hook")
    return seconds


def _usual_seconds(workspace: Workspace, step: Step) -> float | None:
    """Return the time of its last pass, or of a longer run since. A run that failed at once says nothing."""
    longest = 0.0
    for receipt in workspace.receipt_store.recent(_RUNS_SEARCHED, step.action.name):
        if receipt.label == step.label and not (receipt.reused or receipt.args):
            longest = max(longest, receipt.seconds)
            if receipt.outcome == Outcome.PASSED and receipt.exit_code is not None:
                return longest
    return longest if step.action.is_check or step.action.service else None


def _context(workspace: Workspace, library: Library, prompt: str, result: Result | None) -> str:
    """Return what the agent is told beside the prompt: what jev ran for it, and the Actions that may fit."""
    result = result or Result(Outcome.DECLINED)
    planned = [step.action.name for step in result.plan.goals]
    relevant = related_actions(
        read_words(prompt[:MAX_REQUEST_CHARACTERS]), ActionIndex.of_library(library, workspace.store)
    )
    names = list(dict.fromkeys([*planned, *relevant]))[:RELEVANT_ACTIONS]
    just_ran = {receipt.action for receipt in result.receipts}
    earlier = []
    for name in names:
        if name not in just_ran:
            earlier += workspace.receipt_store.recent(1, name)
    body = {
        "jev has just run these for this prompt": receipts_text(workspace, result.receipts, OUTPUT_CHARACTERS),
        "jev ran nothing for this prompt": "" if just_ran else workspace.masker.for_model(result.reason),
        "This repository's Actions that may fit; run one with `jev do NAME`": actions_text(workspace, library, names),
        "Their latest receipts, each about the files as they were then": receipts_text(workspace, earlier, 0),
    }
    return sections(body)
