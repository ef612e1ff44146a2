"""Merges drafts into a library that may have Actions already, and remembers which ones were offered."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import write_file
from jevdo.importers.model import Draft, action_name, key_of
from jevdo.library.action import UPSTREAM, Action
from jevdo.library.library import Library

OFFERED = ".jev/imported.txt"

_HEADER = "# The tasks that `jev init` has drafted. It offers none of them again; delete a line to get one back.\n"
# Two branches may each have added lines: both sides of a conflict hold.
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_FIRST_KEYS = ("description", "aliases", "examples", "effect", "hooks", "needs")


class NewAction(NamedTuple):
    draft: Draft
    name: str
    keys: dict[str, Any]


def offered(snapshot: Snapshot) -> set[str]:
    """Return the keys of the drafts that earlier runs have made."""
    lines = map(str.strip, (snapshot.text(OFFERED) or "").splitlines())
    return {line for line in lines if line and not line.startswith(("# ", *_CONFLICT_MARKERS))}


def remember(snapshot: Snapshot, keys: set[str]) -> None:
    """Add drafts' keys to those that are not offered again."""
    earlier = offered(snapshot)
    if not keys <= earlier:
        text = _HEADER + "".join(f"{key}\n" for key in sorted(earlier | keys))
        write_file(snapshot, OFFERED, text.encode(errors="backslashreplace"))


def new_actions(drafts: Sequence[Draft], library: Library) -> Iterator[NewAction]:
    """Yield the drafts that are new, each with a free name and its Action's keys."""
    existing = counterparts(drafts, library)
    known = offered(library.snapshot).union(existing)
    new = [draft for draft in drafts if draft.key not in known and not library.has(draft.key)]

    taken = set(library.names())
    for action in library.actions():
        taken.update(action.aliases)
    names = {}
    for draft in new:
        names[draft.key] = _free_name(draft, taken)
        taken.add(names[draft.key])

    for draft in new:
        if _is_empty_gate(draft, names, existing):
            del names[draft.key]

    for draft in new:
        if draft.key not in names:
            continue
        needs = _needs(draft, names, existing)
        aliases = [alias for alias in dict.fromkeys(draft.aliases) if alias not in taken]
        taken.update(aliases)
        keys = {**draft.keys, "aliases": aliases, "needs": needs}
        ordered = {key: keys[key] for key in (*_FIRST_KEYS, *keys) if keys.get(key)}
        yield NewAction(draft, names[draft.key], ordered)


def counterparts(drafts: Sequence[Draft], library: Library) -> dict[str, Action]:
    """Return the Actions that already stand for drafts, by the draft's key."""
    actions = library.actions()
    found = {}
    for draft in drafts:
        for action in actions:
            if _stands_for(action, draft):
                found[draft.key] = action
                break
    return found


def _stands_for(action: Action, draft: Draft) -> bool:
    """Return whether an Action was drafted from the same task, or someone wrote it to run the same thing."""
    if action.source and key_of(action.source["file"], action.source["task"]) == draft.key:
        return True
    if action.name == draft.key:  # A draft that has no task behind it has its name for a key.
        return True
    if action.ci and action.ci == draft.keys.get("ci"):
        return True
    return action.run == (draft.keys.get("run"),) and action.cwd == draft.keys.get("cwd", "")


def _free_name(draft: Draft, taken: set[str]) -> str:
    for name in map(action_name, draft.names):
        if name and name not in taken:
            return name
    stem = action_name(draft.names[-1]) or "task"
    number = 2
    while f"{stem}-{number}" in taken:
        number += 1
    return f"{stem}-{number}"


def _needs(draft: Draft, new_names: dict[str, str], existing: dict[str, Action]) -> list[str]:
    """Return the names of the Actions that a draft needs, less those that were removed or that a hook cannot run."""
    needs = []
    for need in draft.needs:
        key = need.removeprefix(UPSTREAM)
        if need.startswith(UPSTREAM):
            if key in new_names or (key in existing and existing[key].workspace):
                needs.append(UPSTREAM + (new_names.get(key) or existing[key].name))
        elif key in new_names:
            needs.append(new_names[key])
        elif key in existing and (not _is_hook(draft) or _can_run_in_a_hook(existing[key])):
            needs.append(existing[key].name)
    return needs


def _is_empty_gate(draft: Draft, new_names: dict[str, str], existing: dict[str, Action]) -> bool:
    return _is_hook(draft) and "run" not in draft.keys and not _needs(draft, new_names, existing)


def _is_hook(draft: Draft) -> bool:
    return "hooks" in draft.keys


def _can_run_in_a_hook(action: Action) -> bool:
    return action.is_check and all(param.default is not None for param in action.params.values())
