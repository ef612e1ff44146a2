"""A background run: proving a new commit while the user carries on."""

import math
import os
import signal
import threading
import time
from collections.abc import Mapping

from jevdo.caller import Caller, Events, Interface, Interrupt
from jevdo.commands.verify import verify_revisions
from jevdo.commands.workspace import Workspace
from jevdo.enums import Outcome
from jevdo.process.locks import locked
from jevdo.process.power import is_on_battery
from jevdo.process.process_tree import end_runs, has_processes
from jevdo.process.runs import GRACE_SECONDS, Run
from jevdo.process.watchdog import ending
from jevdo.store.background import BackgroundState

_POLL_SECONDS = 0.1
_RECEIPTS_SEARCHED = 200


def prove_in_background(commit: str, cwd: str, env: Mapping[str, str], interrupt: Interrupt) -> None:
    """Run a commit's pre-push checks, once the run before has ended, and for as long as its content is wanted."""
    if is_on_battery():
        return
    run = Run()
    failures = _FailureNotes(commit)
    with Workspace(Caller(Interface.BACKGROUND, cwd, run.marked(env), failures, interrupt)) as workspace:
        failures.workspace = workspace
        state = BackgroundState(workspace.repo.git_dir)
        tree = workspace.repo.tree_of(commit)
        if not state.is_wanted(tree):
            return
        threading.Thread(target=_cancel_once_unwanted, args=(state, tree, interrupt), daemon=True).start()
        with locked(state.lock, timeout=math.inf, interrupt=interrupt) as is_held:
            if is_held:
                with ending(run, env):  # A check may start a daemon.
                    verify_revisions(workspace, [commit])


def _cancel_once_unwanted(state: BackgroundState, tree: str, interrupt: Interrupt) -> None:
    while state.is_wanted(tree):
        time.sleep(_POLL_SECONDS)
    if not interrupt.count:
        interrupt.request(signal.SIGTERM)


class _FailureNotes(Events):
    """Leaves word of each step that does not pass as soon as it ends, since the run may be cancelled later."""

    workspace: Workspace

    def __init__(self, commit: str) -> None:
        self._commit = commit

    def finished(self, label: str, outcome: str, detail: str, seconds: float | None) -> None:
        has_run = seconds is not None
        if outcome == Outcome.PASSED or not has_run:
            return
        for receipt in self.workspace.receipt_store.recent(_RECEIPTS_SEARCHED, commit=self._commit):
            if receipt.label == label and receipt.door == Interface.BACKGROUND:
                if not receipt.was_cut_short:
                    what = f"{label} {outcome} in the background on {self._commit[:10]}: {receipt.reason}"
                    state = BackgroundState(self.workspace.repo.git_dir)
                    state.add_failure(receipt.id, f"{what}\n  `jev log {receipt.id}` has its output")
                return


def stop_background_run(git_dir: str) -> bool:
    """End a checkout's background run, or what a killed one left. Return whether there was any."""
    state = BackgroundState(git_dir)
    if not os.path.isdir(state.directory):
        return False
    run = Run(state.mark)
    was_running = has_processes(run)
    state.want_nothing()
    # The run ends its own checks first. One that somebody else ended might exit with 0, which would be a pass.
    with locked(state.lock, timeout=2 * GRACE_SECONDS):
        end_runs([run], grace=0)
    return was_running
