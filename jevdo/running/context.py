"""What the executor is given besides the plan."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from jevdo.caller import Caller
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.library.implementation import Implementation
from jevdo.masking import Masker
from jevdo.receipts.receipt import Choice, Receipt, Verdict
from jevdo.receipts.store import ReceiptStore
from jevdo.running.joining import CheckLocks
from jevdo.running.plan import Plan, Step

if TYPE_CHECKING:
    from jevdo.running.command_plan import Expansion

Judge = Callable[[str, str], Verdict]
"""Rates a statement about an output."""


class Context(NamedTuple):
    caller: Caller
    receipt_store: ReceiptStore
    masker: Masker
    choice: Choice
    implementation: Callable[[Action], Implementation]
    expand: Callable[[Step, Snapshot], "Expansion"]
    """Returns the steps that a step stands for, on this content. It runs nothing."""
    recheck_approval: Callable[[Step], None] = lambda step: None
    """Called as each step starts. Raises JevError if it may no longer run."""
    replay: Callable[[Plan, Snapshot], Receipt | None] | None = None
    """Runs a plan out of sight in a scratch checkout, and returns its last step's receipt if that was reached."""
    is_replay: bool = False
    """The run only shows what a step changes, so it neither makes nor spoils a proof."""
    judge: Judge | None = None
    accept_only: bool = False
    """The work was already done: only the goals' acceptance checks run."""
    check_locks: CheckLocks | None = None
    """For a proof, which other processes may be working on too."""
