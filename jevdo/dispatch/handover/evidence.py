"""The outcome of a request that an agent shared. It comes from receipts; what the agent says plays no part."""

from collections.abc import Sequence
from typing import NamedTuple

from jevdo.dispatch.handover.journal import Entry
from jevdo.library.library import Library
from jevdo.receipts.receipt import PASSED, UNVERIFIED, Verdict, overall
from jevdo.selection.selection import Part
from jevdo.selection.words import content, read

_AUTHORING = {"write", "add", "create", "update", "bump", "move", "delete", "commit", "show", "list", "diff"}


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
            shown = bool(receipts) and (bool(positions) or not _asks_to_run(part.text))
        if not shown:
            return Verdict(UNVERIFIED, f'no Action checked the agent\'s work on "{part.text}"')
    if not receipts:
        return Verdict(UNVERIFIED, "no Action checked the agent's work")
    return Verdict(PASSED, f"by the receipts of {', '.join(receipt.label for receipt in receipts)}")


def _asks_to_run(text: str) -> bool:
    """Testing or deploying needs a receipt of its own. Writing the notes has nothing that one could show."""
    verbs = [word for word in content(read(text))[:1] if word.is_operation or "run" in word.senses]
    return any(_AUTHORING.isdisjoint(verb.senses) for verb in verbs)
