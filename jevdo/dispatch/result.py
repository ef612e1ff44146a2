"""The one value behind a run's text, JSON and exit code."""

from collections.abc import Sequence
from typing import NamedTuple

from jevdo.receipts.receipt import Receipt
from jevdo.running.plan import Plan

EXIT_CODES = {"passed": 0, "planned": 0, "failed": 1, "invalid": 2, "declined": 3, "refused": 4, "unverified": 5}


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
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome]
