"""What an agent is told when jev hands over to it."""

import shlex
import sys
from collections.abc import Sequence

from jevdo.agent.context import actions_text, receipts_text, sections
from jevdo.agent.stop_gate import after_gate
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.environment import which
from jevdo.library.library import Library
from jevdo.receipts.receipt import Receipt
from jevdo.running.plan import Plan
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.tokenizer import read_words
from jevdo.selection.ranking import rank_actions

MOST_ACTIONS = 60
MOST_RECEIPTS = 30
OUTPUT_CHARACTERS = 16_000

_GUIDANCE = """
- Where an Action fits, run it with `jev do NAME`. Receipts decide the outcome; saying that something passed does not.
- Save an operation that will be wanted again, such as starting, testing, building or releasing. Do not save a one-off
  edit, a secret, or a near copy of an Action. If the request says not to save something, do not save it.
- To save, pipe YAML to `jev add NAME`: `description`, `run`, `effect` (check, change or irreversible), and where they
  apply `service: true`, `needs: [NAME]` and `accept` (a list of `run:`, `file:`, `http:` or `port:` checks).
  Then `jev try NAME` runs it once and activates it. Start a server that way, so that it stays up after you end.
- If you have already done the work, do not do it again: `jev try NAME --accept-only` runs only its `accept` checks.
- Reviewing, and confirming what is irreversible, are the person's. Leave .jev/reviews alone, do not weaken a check to
  make it pass, and do not run an irreversible Action's commands yourself.
- End with a short answer for the person, on stdout: what was done, and what was not.
"""


def do_part(text: str, later: Plan) -> str:
    """Return the task of doing one part of the request. `later` is what jev runs after it."""
    lines = [f"Do this part of the request, and no other: {text}"]
    goals = dict.fromkeys(step.action.name for step in later.goals)
    if goals:
        lines.append(f"jev itself runs these afterwards, so leave them: {', '.join(goals)}.")
    need_commit = [step.action.name for step in later.steps if step.action.clean]
    if need_commit:
        name = need_commit[0]
        lines.append(f"`{name}` does not run with uncommitted changes, so commit your own edits, and only those.")
    return "\n".join(lines)


def fix(label: str) -> str:
    return f"`{label}` did not pass. Find the cause and fix it. jev runs it again when you end."


def pass_the_checks(failures: str) -> str:
    return f"With your changes, the repository's checks do not pass:\n{failures}\n{after_gate(Outcome.FAILED)}"


def investigate(label: str) -> str:
    failure = f"`{label}` did not pass, and it is irreversible: do not run it again."
    return f"{failure} Find out why, and what it left behind."


def meet_the_gate(reason: str) -> str:
    return f"A step was not run: {reason}\nMeet the rule if you can, or say why not. jev asks again when you end."


def conclude(outcome: Outcome, earlier: str) -> str:
    task = f"The work is over; by the receipts its outcome is `{outcome}`. Change nothing and run nothing."
    return f"{task} Give the person the final answer to the whole request.\nYou said earlier:\n{earlier}"


def revise(answer: str, objection: str) -> str:
    return f"Change nothing and run nothing. Write your final answer again, because {objection}.\nIt was:\n{answer}"


def full_prompt(workspace: Workspace, request: str, task: str, receipts: Sequence[Receipt]) -> str:
    """Return all that the agent reads in one turn.

    The request keeps its personal data: the person wrote it for this agent, which may have to copy it.
    """
    masker = workspace.masker
    parts = {
        "Request": masker.secrets(request),
        "Your task": masker.secrets(task),
        "Receipts so far": receipts_text(workspace, receipts[-MOST_RECEIPTS:], OUTPUT_CHARACTERS) or "None.",
        "Library": _library_text(workspace, workspace.library(), request),
        "Guidance": _GUIDANCE,
    }
    return f"{_introduction(workspace)}\n\n{sections(parts)}\n"


def _introduction(workspace: Workspace) -> str:
    caller = workspace.caller
    root = workspace.repo.root
    text = f"You are working with jev, which runs the reviewed Actions of the repository at {root}."
    if caller.cwd != root:
        text += f" The person asked from {caller.cwd}."
    if not which("jev", caller.env, root):
        text += f" For `jev`, type `{shlex.quote(sys.executable)} -m jevdo`."
    return text


def _library_text(workspace: Workspace, library: Library, request: str) -> str:
    names = library.names()
    if len(names) <= MOST_ACTIONS:
        return actions_text(workspace, library, names) or "No Actions yet."
    closest = rank_actions(read_words(request), ActionIndex.of_library(library, workspace.store))[:MOST_ACTIONS]
    return f"{actions_text(workspace, library, closest)}\n`jev list` shows all {len(names)}."
