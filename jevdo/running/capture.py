"""A step's output, kept within bounds however much there is."""

import re
from collections.abc import Iterable

from jevdo.files import decode
from jevdo.masking import registrations

HEAD_BYTES = 16 * 1024
TAIL_BYTES = 48 * 1024
_SCAN_BYTES = 1024 * 1024


def plain(data: bytes) -> str:
    """Without colours and cursor movements."""
    text = decode(data)
    return re.sub(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B)", "", text) if "\x1b" in text else text


class Capture:
    """Keeps the start and the end, and looks for `patterns` in all of it as it goes by."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._head, self._tail, self._unscanned = bytearray(), bytearray(), bytearray()
        self._total = 0
        self._unseen = set(patterns)
        self._open_line = b""
        self._registered: set[str] = set()

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = HEAD_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[:-TAIL_BYTES]
        lines, _, rest = (self._open_line + data).rpartition(b"\n")
        self._open_line = rest[-TAIL_BYTES:]
        if b"::add-mask::" in lines:
            self._registered.update(registrations(plain(lines)))
        if self._unseen:
            self._unscanned += data
            if len(self._unscanned) > _SCAN_BYTES:
                # Cut between lines where there are any, so that `^` and `$` keep their meaning.
                self._scan(self._unscanned[: self._unscanned.rfind(b"\n", -TAIL_BYTES) + 1 or None])
                overlap = len(self._unscanned) - 2 * TAIL_BYTES
                del self._unscanned[: self._unscanned.find(b"\n", overlap, -TAIL_BYTES) + 1 or overlap]

    @property
    def secrets(self) -> set[str]:
        """What it registered for masking, also in the part that is not kept."""
        return {*self._registered, *registrations(plain(self._open_line))}

    def saw(self, pattern: str) -> bool:
        self._scan(self._unscanned)
        return pattern not in self._unseen

    def _scan(self, data: bytearray) -> None:
        text = plain(bytes(data))
        self._unseen = {pattern for pattern in self._unseen if not re.search(pattern, text, re.MULTILINE)}

    def text(self) -> str:
        if self._total <= HEAD_BYTES + TAIL_BYTES:
            return plain(bytes(self._head + self._tail))
        # Whole lines or words only: half of a secret would escape masking.
        head = self._head.rpartition(b"\n" if b"\n" in self._head else b" ")[0]
        tail = self._tail.partition(b"\n" if b"\n" in self._tail[:-1] else b" ")[2]
        left_out = self._total - len(head) - len(tail)
        return f"{plain(bytes(head))}\n[{left_out} bytes left out]\n{plain(bytes(tail))}"
