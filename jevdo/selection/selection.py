"""What a selector made of a request."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from jevdo.running.plan import Pick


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
