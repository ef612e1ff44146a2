"""The one value behind a run's text, JSON and exit code."""

from collections.abc import Sequence
from typing import NamedTuple

from jevdo.receipts.receipt import FAILED, PASSED, UNVERIFIED, Receipt
from jevdo.running.plan import Plan

PLANNED, INVALID, DECLINED, REFUSED = "planned", "invalid", "declined", "refused"
"""The outcomes that a request can have and a receipt cannot."""
EXIT_CODES = {PASSED: 0, PLANNED: 0, FAILED: 1, INVALID: 2, DECLINED: 3, REFUSED: 4, UNVERIFIED: 5}


class Result(NamedTuple):
    outcome: str
    selector: str | None = None
    reason: str = ""
    plan: Plan = Plan(())
    suggestions: Sequence[str] = ()
    receipts: Sequence[Receipt] = ()
    jev_calls: int = 0
    agent_calls: int = 0
    answer: str = ""
    """An agent's final answer."""
    veto: str = ""
    """`modify` or `stop`, when the gate refused."""

    @property
    def explanation(self) -> str:
        """The reason, with the suggestions."""
        return self.reason + (f"\n  closest: {', '.join(self.suggestions)}" if self.suggestions else "")

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome]
