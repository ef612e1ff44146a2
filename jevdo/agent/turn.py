"""One turn of the user's coding agent: a prompt on its stdin, an answer on its stdout."""

import tempfile
import time
from typing import NamedTuple

from jevdo.caller import AGENT_MARK, STDERR, STDOUT
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome, ReceiptKind
from jevdo.process.streaming import Exit, Sink, run_process
from jevdo.receipts.receipt import UNFINISHED, Receipt
from jevdo.running.capture import Capture

LABEL = "agent"
TURN_SECONDS = 3600

_MOST_RECEIPTS = 1000


class Turn(NamedTuple):
    answer: str
    fault: str
    """Why the agent did not get to its end, if it did not."""
    receipts: list[Receipt]
    """Of the Actions that ran in this checkout meanwhile, oldest first."""


def take_turn(workspace: Workspace, command: str, prompt: str, request: str, *, show_answer: bool) -> Turn:
    """Run the agent once, and log the turn. With `show_answer`, its stdout is shown as progress too."""
    caller = workspace.caller
    # What an agent says is no evidence, so its receipt is never a pass.
    receipt = Receipt(
        ReceiptKind.AGENT.log_name,
        Outcome.UNVERIFIED,
        time.time(),
        kind=ReceiptKind.AGENT,
        reason=UNFINISHED,
        door=caller.interface,
        selector=LABEL,
        request=request,
    )
    receipt = workspace.receipt_store.add(receipt, workspace.masker)
    stdout = Capture()

    def on_output(data: bytes, stream: int) -> None:
        if stream == STDOUT:
            stdout.add(data)
        if stream == STDERR or show_answer:
            caller.events.output(LABEL, data, STDERR)

    caller.events.started(LABEL, alone=True)
    began = time.monotonic()
    ended = _run_agent(workspace, command, prompt, on_output)
    seconds = round(time.monotonic() - began, 3)
    fault = _fault(ended)
    caller.events.finished(LABEL, Outcome.UNVERIFIED if fault else "done", fault, seconds)

    answer = stdout.text().strip()
    receipt = receipt._replace(seconds=seconds, exit_code=ended.code, reason=fault or "its own account of its work")
    workspace.receipt_store.complete(receipt, workspace.masker, answer)
    return Turn(answer, fault, _receipts_after(workspace, receipt))


def _run_agent(workspace: Workspace, command: str, prompt: str, on_output: Sink) -> Exit:
    root = workspace.repo.root
    env = {**workspace.caller.env, AGENT_MARK: "1", "PWD": root}
    deadline = time.monotonic() + TURN_SECONDS
    # A file, unlike a pipe, cannot block on an agent that never reads it.
    with tempfile.TemporaryFile(buffering=0) as stdin:
        stdin.write(prompt.encode("utf-8", "backslashreplace"))
        stdin.seek(0)
        argv = ["bash", "-c", command]
        return run_process(argv, root, env, workspace.caller, on_output, deadline, stdin=stdin.fileno())


def _receipts_after(workspace: Workspace, turn: Receipt) -> list[Receipt]:
    oldest_first = reversed(workspace.receipt_store.recent(_MOST_RECEIPTS))
    return [receipt for receipt in oldest_first if receipt.id > turn.id and receipt.place == workspace.repo.root]


def _fault(ended: Exit) -> str:
    if ended.stopped == "timeout":
        return f"the agent timed out after {TURN_SECONDS} s"
    if ended.stopped:
        return "interrupted"
    if ended.code in (126, 127):
        return "the agent's command could not be started; check JEV_AGENT, or `agent` in your config"
    if ended.code:
        return f"the agent ended with exit code {ended.code}"
    return ""
