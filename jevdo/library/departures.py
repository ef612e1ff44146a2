"""Actions that were approved for a hook and have left it: switched off, broken, renamed or removed.

Only Actions that name a hook themselves are looked for. What they need cannot leave their plan unless one of them, or
a need on the way, is stale, and that stops the hook anyway.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jevdo.errors import Invalid
from jevdo.files import digest_of
from jevdo.git.history import Deletion, history, next_parents, unpushed_deletions
from jevdo.git.snapshot import Snapshot
from jevdo.git.tree import Tree
from jevdo.library import clone_approvals
from jevdo.library.action import ACTIONS_DIR, REVIEWS_DIR, Action
from jevdo.library.implementation import DEFINITION
from jevdo.library.library import Library
from jevdo.library.review import DAMAGED, ReviewRecord, read_record, record_file
from jevdo.store.database import CACHE_SECONDS

_COMMITS_SEARCHED = 30
_DIRECTORIES = (ACTIONS_DIR, REVIEWS_DIR)


class Departure(NamedTuple):
    """A hooked Action that has lost its file or its record."""

    action: Action
    """As it was approved."""

    @property
    def name(self) -> str:
        return self.action.name

    @property
    def hooks(self) -> list[str]:
        return sorted(set(self.action.hooks))

    @property
    def definition(self) -> str:
        return digest_of(self.action.data)


def approved_hooks(library: Library, name: str) -> set[str] | None:
    """Return the hooks that an Action named when it was approved; None if that cannot be told."""
    if action := approved_action(library, name):
        return set(action.hooks)
    record = _last_whole_record(library, name)
    if record and record.hooks is not None:
        return set(record.hooks)
    has_record = library.snapshot.read(record_file(name)) is not None
    return None if has_record else set()


def approved_action(library: Library, name: str) -> Action | None:
    """Return the definition that the record names or, without one, the latest that was approved in this clone."""
    if record := _last_whole_record(library, name):
        digests = {record.parts.get(DEFINITION, "")}
    else:
        digests = clone_approvals.approved_definitions(library, name)
    if not digests:
        return None
    files = [f"{ACTIONS_DIR}/{name}.yaml", f"{ACTIONS_DIR}/{name}.yml"]
    for snapshot in _now_and_earlier(library.snapshot, files):
        action = library.at(snapshot).find(name)
        if action and digest_of(action.data) in digests:
            return action
    return None


def departure_of(library: Library, name: str) -> Departure | None:
    """Return what it would be to lose an Action of this library; None if that takes no review, or has had it."""
    action = approved_action(library, name)
    if action is None or not action.hooks:
        return None
    departure = Departure(action)
    return None if clone_approvals.removal_approved(library, name, departure.definition) else departure


def orphans(library: Library) -> list[Departure]:
    """Return the hooked Actions whose record is there and whose file is not."""
    found = []
    for entry in library.snapshot.children(REVIEWS_DIR):
        name = entry.removesuffix(".json")
        if not library.has(name) and (departure := departure_of(library, name)):
            found.append(departure)
    return found


def deletions(library: Library) -> list[Departure]:
    """Return the hooked Actions that have no record since a deletion, here or in a commit that no remote has yet."""
    snapshot = library.snapshot
    if not snapshot.commit:
        return []
    found = _in_unpushed_commits(library, snapshot.commit)
    if not snapshot.is_commit:
        found += _departures_by(library, _uncommitted_deletions(snapshot, snapshot.commit))
    by_name_and_definition = {(one.name, one.definition): one for one in found}
    return [one for one in by_name_and_definition.values() if not _is_back(library, one)]


def unreviewed(library: Library) -> list[Departure]:
    return [*orphans(library), *deletions(library)]


def approve_removal(library: Library, departure: Departure) -> None:
    clone_approvals.remember_removal(library, departure.name, departure.definition)


def _is_back(library: Library, departure: Departure) -> bool:
    """Return whether the library has a record or an Action of that name which can answer for the one that left."""
    if library.snapshot.read(record_file(departure.name)) is not None:
        return True
    action = library.find(departure.name)
    if action is None:
        return False
    if set(action.hooks).issuperset(departure.hooks):
        return True
    return clone_approvals.approved_here(library, action, departure.definition)


def _in_unpushed_commits(library: Library, commit: str) -> list[Departure]:
    """Return the departures in commits that no remote has.

    The last commit that was found free of them is cached, and the next search stops there.
    """
    repo = library.snapshot.repo
    settled = library.store.get("no-departures", repo.root)
    if commit == settled:
        return []
    found = _departures_by(library, unpushed_deletions(repo, commit, _DIRECTORIES, [settled] if settled else []))
    if not found:
        library.store.put("no-departures", repo.root, commit, CACHE_SECONDS)
    return found


def _uncommitted_deletions(snapshot: Snapshot, head: str) -> list[Deletion]:
    parents = next_parents(snapshot.repo, head)
    gone: set[str] = set()
    for parent in parents:
        tree = Tree.of_commit(snapshot.repo, parent)
        for directory in _DIRECTORIES:
            entries = set(tree.children(directory)) - set(snapshot.children(directory))
            gone.update(f"{directory}/{entry}" for entry in entries)
    return [Deletion(path, parents) for path in sorted(gone)]


def _departures_by(library: Library, deleted: Sequence[Deletion]) -> list[Departure]:
    found = []
    for deletion in deleted:
        name, _ = os.path.splitext(os.path.basename(deletion.path))
        for before in _trees_that_lost(library, deletion):
            if departure := departure_of(library.at(before), name):
                found.append(departure)
    return found


def _trees_that_lost(library: Library, deletion: Deletion) -> list[Tree]:
    """Return the parents that have the file; none if a merge only takes over its deletion from one side."""
    repo = library.snapshot.repo
    trees = [Tree.of_commit(repo, parent) for parent in deletion.parents]
    holders = [tree for tree in trees if tree.read(deletion.path) is not None]
    if len(holders) < len(trees):
        base = repo.text("merge-base", "--octopus", *deletion.parents, check=False)
        at_base = Tree.of_commit(repo, base).read(deletion.path) if base else None
        return [tree for tree in holders if tree.read(deletion.path) != at_base]
    return holders


def _last_whole_record(library: Library, name: str) -> ReviewRecord | None:
    """Return the Action's record or, in place of one that is unreadable or another Action's, the last committed one."""
    renamed = None
    for snapshot in _now_and_earlier(library.snapshot, [record_file(name)]):
        try:
            record = read_record(snapshot, name)
        except Invalid:  # A later jev wrote it.
            continue
        if record is None:
            break
        if record.fingerprint == digest_of([name, record.parts]):
            return record
        if record is not DAMAGED:
            renamed = renamed or record
    return renamed


def _now_and_earlier(snapshot: Snapshot, files: Sequence[str]) -> Iterator[Snapshot]:
    """Yield the snapshot, then the commits behind it that touched these files."""
    yield snapshot
    if snapshot.commit:
        for entry in history(snapshot.repo, files, _COMMITS_SEARCHED, snapshot.commit):
            yield Tree.of_commit(snapshot.repo, entry.commit)
