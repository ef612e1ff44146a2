"""What a selector made of a request."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.running.plan import Pick

SUGGESTIONS = 3


class Part(NamedTuple):
    """One thing that a request asks for."""

    text: str
    picks: tuple[Pick, ...] = ()
    """Empty when no Action covers it."""
    reason: str = ""
    """Why none does."""
    suggestions: tuple[str, ...] = ()
    fix: bool = False
    """It asks for something to be mended."""
    recheck: bool = False
    """It asks only for the earlier checks to be run again: "confirm"."""

    @property
    def is_open(self) -> bool:
        """It is left for an agent."""
        return not self.picks and not self.recheck


class Selection(NamedTuple):
    selector: str
    """name, remembered, jev or offline."""
    picks: tuple[Pick, ...]
    """In order. Empty when the request is declined."""
    suggestions: tuple[str, ...] = ()
    reason: str = ""
    evidence: Mapping[str, Any] | None = None
    """Probabilities, model, tokens and latency, for the receipts."""
    jev_calls: int = 0
    parts: tuple[Part, ...] = ()
    """The request in order, with what is covered even when the whole is declined. Empty for a name."""


def from_parts(selector: str, parts: Sequence[Part], reason: str) -> Selection:
    """Every part's picks, or none at all if one part is not covered."""
    doubts = [part.reason for part in parts if part.is_open]
    picks = [pick for part in parts for pick in part.picks]
    picks = [pick for at, pick in enumerate(picks) if not at or pick != picks[at - 1]]
    return Selection(
        selector, () if doubts else tuple(picks), _best(parts), next(iter(doubts), reason), parts=(*parts,)
    )


def _best(parts: Iterable[Part]) -> tuple[str, ...]:
    """Each part's first candidate, then each part's second."""
    lists = [[*dict.fromkeys([*(pick.action for pick in part.picks), *part.suggestions])] for part in parts]
    ranked = (names[rank] for rank in range(SUGGESTIONS) for names in lists if rank < len(names))
    return tuple(dict.fromkeys(ranked))[:SUGGESTIONS]
