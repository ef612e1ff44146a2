"""Where scratch checkouts live: a bounded number of directories in the user's cache, each used by one jev at a time."""

import contextlib
import fcntl
import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.caller import Caller
from jevdo.config import cache_dir
from jevdo.errors import Unverifiable
from jevdo.files import digest_of, write_atomically
from jevdo.git.repo import Repo
from jevdo.scratch.copies import remove
from jevdo.scratch.paths import is_within

MARK = "JEV_SCRATCH"
"""Names the slot, for every process that runs in it."""
FORMAT = 1
MOST_AT_ONCE = 4
MOST_IN_ALL = 12
_DAY = 24 * 3600
UNUSED_DAYS = 14
LIFETIME_DAYS = 30
"""Build caches only ever grow, so even a slot in daily use starts again."""


class Slot:
    """A directory that this process has locked. `state` is what the last user left on record."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.state = _read_state(path)
        # A name of its own: Docker Compose would take a namesake of the user's checkout for their project.
        self.root = os.path.join(path, os.path.basename(path))

    def save(self, **changes: Any) -> None:
        self.state |= changes
        write_atomically(os.path.join(self.path, "state.json"), json.dumps(self.state).encode())

    def empty(self) -> None:
        if self.state.get("busy"):
            self.end_processes()
        remove(self.path)
        self.state = {}

    def end_processes(self) -> None:
        """End whatever a killed jev left running here."""
        import psutil

        left = [process for process in psutil.process_iter(["environ", "cmdline"]) if self._started(**process.info)]
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=0.5)

    def _started(self, environ: Mapping[str, str] | None, cmdline: Sequence[str] | None) -> bool:
        """A step's process, or one that was still laying out or copying."""
        program, *args = cmdline or [""]
        filling = program in ("git", "cp") and any(is_within(arg, self.path) for arg in args)
        return filling or (environ or {}).get(MARK) == self.path


def _read_state(path: str) -> dict[str, Any]:
    try:
        with open(os.path.join(path, "state.json"), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _home(env: Mapping[str, str]) -> str:
    return os.path.realpath(os.path.join(cache_dir(env), "scratch"))


@contextlib.contextmanager
def _locked(path: str) -> Iterator[Slot | None]:
    """None while another process holds it. The kernel releases the lock however that process ends."""
    with open(f"{path}.lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = os.path.samestat(os.fstat(lock.fileno()), os.stat(lock.name))
        except (BlockingIOError, FileNotFoundError):
            held = False
        yield Slot(path) if held else None


@contextlib.contextmanager
def claim(repo: Repo, purpose: str, caller: Caller) -> Iterator[Slot]:
    """A free slot of this repository, emptied unless its last user finished with it properly."""
    home = _home(caller.env)
    os.makedirs(home, mode=0o700, exist_ok=True)
    name = re.sub(r"[^a-z0-9]+", "_", os.path.basename(repo.common_dir.removesuffix("/.git")).lower())[:20].strip("_")
    stem = os.path.join(home, f"{name or 'repo'}_{digest_of([repo.common_dir, purpose])[:10]}")
    announced = False
    while not caller.interrupt.count:
        for number in range(MOST_AT_ONCE):
            with _locked(f"{stem}_{number}") as slot:
                if slot:
                    yield from _use(slot, repo, spare=number > 0)
                    return
        if not announced:
            caller.events.note(f"waiting for one of this repository's {MOST_AT_ONCE} scratch checkouts")
            announced = True
        time.sleep(0.1)
    raise Unverifiable("interrupted while waiting for a scratch checkout")


def _use(slot: Slot, repo: Repo, spare: bool) -> Iterator[Slot]:
    last = slot.state
    if last.get("format") != FORMAT or last["busy"] or time.time() - last["created"] > LIFETIME_DAYS * _DAY:
        slot.empty()
        slot.save(format=FORMAT, repository=repo.common_dir, created=time.time(), released=0, spare=spare, busy=True)
    slot.save(busy=True, used=time.time())
    _evict(os.path.dirname(slot.path))
    yield slot


def release(slot: Slot) -> None:
    """Record that the slot is in the state that its record describes, and that nothing runs there."""
    slot.save(busy=False, released=time.time())


def _slots(home: str) -> dict[str, dict[str, Any]]:
    locks = [name for name in os.listdir(home) if name.endswith(".lock")] if os.path.isdir(home) else []
    paths = [os.path.join(home, name.removesuffix(".lock")) for name in locks]
    return {path: _read_state(path) for path in paths}


def _abandoned(state: Mapping[str, Any]) -> bool:
    days_unused = (time.time() - state.get("used", 0)) / _DAY
    return days_unused > (1 if state.get("spare") else UNUSED_DAYS) or not os.path.isdir(state.get("repository", ""))


def _evict(home: str) -> None:
    slots = _slots(home)
    for rank, path in enumerate(sorted(slots, key=lambda path: -slots[path].get("used", 0))):
        if rank >= MOST_IN_ALL or _abandoned(slots[path]):
            with contextlib.suppress(OSError):
                _discard(path)


def _discard(path: str) -> bool:
    with _locked(path) as slot:
        if slot:
            slot.empty()
            os.unlink(f"{path}.lock")
        return slot is not None


class Cleaned(NamedTuple):
    removed: list[str]
    in_use: list[str]


def clean(env: Mapping[str, str], repo: Repo | None) -> Cleaned:
    """Remove one repository's scratch checkouts and any that are abandoned; without a repository, all of them."""
    cleaned = Cleaned([], [])
    for path, state in sorted(_slots(_home(env)).items()):
        if repo is None or state.get("repository") == repo.common_dir or _abandoned(state):
            (cleaned.removed if _discard(path) else cleaned.in_use).append(path)
    return cleaned
