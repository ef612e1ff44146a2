"""The outcome of a request that an agent shared. It comes from receipts; what the agent says plays no part."""

from collections.abc import Sequence
from typing import NamedTuple

from jevdo.dispatch.handover.journal import Entry
from jevdo.dispatch.handover.wording import asks_to_run
from jevdo.library.library import Library
from jevdo.receipts.receipt import PASSED, UNVERIFIED, Verdict, overall
from jevdo.selection.selection import Part


class Job(NamedTuple):
    """A part of the request that the agent was given."""

    part: Part
    receipts: range
    """The positions of those from its turn."""


def weigh(library: Library, standing: Sequence[Entry], jobs: Sequence[Job]) -> Verdict:
    receipts = [entry.receipt for entry in standing]
    if faults := [f"{r.label} {r.outcome}: {r.reason}" for r in receipts if r.outcome != PASSED]:
        return Verdict(overall([receipt.outcome for receipt in receipts]), "\n".join(faults))
    checked = any(library.is_valid(r.action) and library.get(r.action).is_check for r in receipts)
    for part, positions in jobs:
        if part.fix:
            shown = checked or any(entry.position >= positions.start for entry in standing)
        else:
            shown = bool(receipts) and (bool(positions) or not asks_to_run(part.text))
        if not shown:
            return Verdict(UNVERIFIED, f'no Action checked the agent\'s work on "{part.text}"')
    if not receipts:
        return Verdict(UNVERIFIED, "no Action checked the agent's work")
    return Verdict(PASSED, f"by the receipts of {', '.join(receipt.label for receipt in receipts)}")
