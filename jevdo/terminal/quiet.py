"""A hook's events: a check that passes is one line, and only one that does not shows its output."""

import re
from collections.abc import Mapping

from jevdo.caller import Interrupt
from jevdo.enums import Outcome
from jevdo.report.style import one_line
from jevdo.running.capture import Capture
from jevdo.terminal.console import Console

_SCRATCH_ROOT = r"(?<![^\s\"'(\[])/\S{0,300}?/(\w+_[0-9a-f]{10}_\d)/(?:parent/)*\1/(?=[\w.])"
"""A scratch checkout's root at the start of a path, as `scratch/pool.py` names it."""


def _with_relative_paths(output: str) -> str:
    """Return output whose paths lead to the user's files. An edit to the scratch checkout's copy would be lost."""
    return re.sub(_SCRATCH_ROOT, "", output)


class QuietConsole(Console):
    def __init__(self, env: Mapping[str, str], interrupt: Interrupt) -> None:
        super().__init__(env, interrupt)
        self._captures: dict[str, Capture] = {}

    def started(self, label: str, alone: bool) -> None:
        self.waiting(label)

    def output(self, label: str, data: bytes, stream: int) -> None:
        with self._lock:
            self._captures.setdefault(label, Capture()).add(data)

    def finished(self, label: str, outcome: str, detail: str, seconds: float | None) -> None:
        with self._lock:
            capture = self._captures.pop(label, None)
            if capture and outcome != Outcome.PASSED and (text := capture.text().rstrip()):
                self.say(self.style.paint(f"output of {one_line(label)}:", "dim"))
                self.say(_with_relative_paths(text))
            first_line = detail.partition("\n")[0]  # The hook's verdict has the rest.
            super().finished(label, outcome, first_line, seconds)
