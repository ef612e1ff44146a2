"""The pool of scratch checkouts: a bounded number of directories, each used by one jev at a time."""

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jevdo.caller import Caller
from jevdo.errors import Unverifiable
from jevdo.files import digest_of, is_within, names_in, write_atomically
from jevdo.git.repo import Repo
from jevdo.process.locks import locked
from jevdo.scratch import location, shared_files
from jevdo.scratch.copies import remove
from jevdo.tools import version_files

MARK = "JEV_SCRATCH"
"""Names the slot, for every process that runs in it."""
FORMAT = 2
MOST_AT_ONCE = 4
MOST_IN_ALL = 12
UNUSED_DAYS = 14
SPARE_UNUSED_DAYS = 1
LIFETIME_DAYS = 30
"""Build caches only ever grow, so even a slot in daily use starts again."""
_DAY = 24 * 3600
_LOCK = ".lock"
_SET_ASIDE = ".set-aside"


class Slot:
    """A directory that this process has locked. `state` is what the last user left on record."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.state = _read_state(path)

    @property
    def root(self) -> str:
        """The checkout. Each directory between it and the slot stands in for one above the user's checkout."""
        parents = ["parent" for _ in range(self.state.get("depth", 0))]
        # A name of its own: Docker Compose would take a namesake of the user's checkout for their project.
        return os.path.join(self.path, *parents, os.path.basename(self.path))

    def save(self, **changes: Any) -> None:
        self.state |= changes
        write_atomically(os.path.join(self.path, "state.json"), json.dumps(self.state).encode())

    def start_afresh(self) -> None:
        """Empty the slot, and keep it for the same repository."""
        owner = {key: self.state[key] for key in ("repository", "spare", "depth")}
        self.empty()
        now = time.time()
        self.save(format=FORMAT, created=now, used=now, released=0, busy=True, **owner)

    def empty(self) -> None:
        """Remove the directory. What cannot be removed, such as a container's root-owned files, is set aside."""
        if self.state.get("busy"):
            self.end_processes()
        try:
            remove(self.path)
        except OSError:
            os.rename(self.path, f"{self.path}-{os.urandom(4).hex()}{_SET_ASIDE}")
        self.state = {}
        shared_files.remove_unused(os.path.dirname(self.path))

    def end_processes(self) -> None:
        """End whatever a killed jev left running here."""
        from jevdo.process.process_tree import kill_abandoned  # Slow to import.

        kill_abandoned(self.path, MARK)


@contextlib.contextmanager
def claim(repo: Repo, purpose: str, caller: Caller, *, least_depth: int) -> Iterator[Slot]:
    """Lock a free slot of this repository. It is emptied unless its last user finished with it properly.

    `least_depth` is how many directories of its own the checkout needs above it.
    """
    stem = os.path.join(location.make_directory(caller.env, repo.root), _slot_name(repo, purpose))
    announced = False
    while not caller.interrupt.count:
        for number in range(MOST_AT_ONCE):
            path = f"{stem}_{number}"
            with locked(path + _LOCK, timeout=0) as held:
                if held:
                    slot = _take(path, repo, least_depth, spare=number > 0)
                    _evict(caller)
                    yield slot
                    return
        if not announced:
            caller.events.note(f"waiting for one of this repository's {MOST_AT_ONCE} scratch checkouts")
            announced = True
        time.sleep(0.1)
    raise Unverifiable("interrupted while waiting for a scratch checkout")


def release(slot: Slot) -> None:
    """Record that the slot is in the state that its record describes, and that nothing runs there."""
    slot.save(busy=False, released=time.time())


class Cleaned(NamedTuple):
    removed: list[str]
    in_use: list[str]
    set_aside: list[str]
    """Directories with files that this user cannot remove."""


def clean(env: Mapping[str, str], repo: Repo | None) -> Cleaned:
    """Remove one repository's scratch checkouts and any that are abandoned; without a repository, all of them."""
    removed = []
    in_use = []
    for path, state in sorted(_states(env).items()):
        if repo is None or state.get("repository") == repo.common_dir or _is_abandoned(state):
            if _discard(path):
                removed.append(path)
            else:
                in_use.append(path)
    return Cleaned(removed, in_use, _remove_set_aside(env))


def parents_to_stand_in_for(repo: Repo, slot_path: str) -> list[str]:
    """Return the directories, nearest first, that choose tools for the user's checkout and are not above the slot."""
    return [parent for parent in version_files.parents_with_any(repo.root) if not is_within(slot_path, parent)]


def _slot_name(repo: Repo, purpose: str) -> str:
    project = os.path.basename(repo.common_dir.removesuffix("/.git"))
    plain = re.sub(r"[^a-z0-9]+", "_", project.lower())[:20].strip("_")
    return f"{plain or 'repo'}_{digest_of([repo.common_dir, purpose])[:10]}"


def _take(path: str, repo: Repo, least_depth: int, *, spare: bool) -> Slot:
    slot = Slot(path)
    depth = max(least_depth, len(parents_to_stand_in_for(repo, path)))
    same_layout = slot.state.get("format") == FORMAT and slot.state.get("depth") == depth
    slot.state |= {"repository": repo.common_dir, "spare": spare, "depth": depth}
    expired = time.time() - slot.state.get("created", 0) > LIFETIME_DAYS * _DAY
    if not same_layout or slot.state.get("busy") or expired:
        slot.start_afresh()
    else:
        slot.save(busy=True, used=time.time())
    return slot


def _read_state(path: str) -> dict[str, Any]:
    try:
        with open(os.path.join(path, "state.json"), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _paths_ending_in(suffix: str, env: Mapping[str, str]) -> Iterator[str]:
    for directory in location.existing_directories(env):
        for name in names_in(directory):
            if name.endswith(suffix):
                yield os.path.join(directory, name)


def _states(env: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Return the record of every slot, by its path."""
    paths = [lock.removesuffix(_LOCK) for lock in _paths_ending_in(_LOCK, env)]
    return {path: _read_state(path) for path in paths}


def _is_abandoned(state: Mapping[str, Any]) -> bool:
    days_allowed = SPARE_UNUSED_DAYS if state.get("spare") else UNUSED_DAYS
    days_unused = (time.time() - state.get("used", 0)) / _DAY
    return days_unused > days_allowed or not os.path.isdir(state.get("repository", ""))


def _evict(caller: Caller) -> None:
    """Remove the slots that are abandoned, and the least recently used beyond the limit."""
    states = _states(caller.env)
    newest_first = sorted(states, key=lambda path: states[path].get("used", 0), reverse=True)
    for rank, path in enumerate(newest_first):
        if rank >= MOST_IN_ALL or _is_abandoned(states[path]):
            if os.path.isdir(path) and not states[path].get("busy"):
                caller.events.note(f"removing the old scratch checkout {path}")  # A large one takes a while.
            with contextlib.suppress(OSError):
                _discard(path)


def _discard(path: str) -> bool:
    """Remove a slot. Return False if it is in use."""
    with locked(path + _LOCK, timeout=0) as held:
        if held:
            Slot(path).empty()
            os.unlink(path + _LOCK)
        return held


def _remove_set_aside(env: Mapping[str, str]) -> list[str]:
    """Try again to remove what was set aside, and return what stays."""
    staying = []
    for path in _paths_ending_in(_SET_ASIDE, env):
        try:
            remove(path)
        except OSError:
            staying.append(path)
    return staying
