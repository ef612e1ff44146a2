"""The review inside a git hook, for a person on a terminal."""

import sys
from collections.abc import Callable, Sequence

from jevdo.caller import STDERR
from jevdo.cli.reviewing import NO, ReviewScreen
from jevdo.commands.approving import approve_all
from jevdo.commands.hook_review import Waiting
from jevdo.commands.verify import Verification
from jevdo.commands.workspace import Workspace
from jevdo.process.prompting import is_in_foreground, shares_terminal_with_git, single_keys

Verifications = Sequence[Verification]

_REFUSING_KEYS = ("", "\n", "\r", "q", "\x04", "\x1b")
"""No key at all, Enter, q, Ctrl-D and Escape."""


def reviewed(workspace: Workspace, verifications: Verifications, again: Callable[[], Verifications]) -> Verifications:
    """Ask a person on a terminal for the reviews that are missing. After each yes, verify `again`."""
    if not (workspace.caller.is_attended and is_in_foreground(STDERR) and shares_terminal_with_git()):
        return verifications
    while waiting := next((one.waiting for one in verifications if one.waiting), None):
        if not (waiting.pending and _review(workspace, waiting)):
            return [one._replace(waiting=None) if one.waiting is waiting else one for one in verifications]
        verifications = again()
    return verifications


def _review(workspace: Workspace, waiting: Waiting) -> bool:
    """Show what the hook waits for, and ask. Return whether all of it was approved."""
    screen = ReviewScreen(workspace, sys.stderr)
    with single_keys() as read_key:
        screen.show(waiting.pending)
        chosen = screen.choose(waiting.pending, lambda question, keys: _ask(question, keys, read_key))
    approve_all(workspace, waiting.library, [one.action.name for one in chosen])
    return len(chosen) == len(waiting.pending)


def _ask(question: str, keys: Sequence[str], read_key: Callable[[], str]) -> str:
    print(f"{question} [{NO}]: ", end="", file=sys.stderr, flush=True)
    key = read_key().lower()
    while key not in keys and key not in _REFUSING_KEYS:
        key = read_key().lower()
    answer = key if key in keys else NO
    print(answer, file=sys.stderr, flush=True)
    return answer
