"""Fits drafts into a library that may have Actions already, and remembers which ones were offered."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

from jevdo.git.snapshot import Snapshot
from jevdo.git.worktree import write_file
from jevdo.importers.model import Draft, action_name, key_of
from jevdo.library.action import Action
from jevdo.library.library import Library

OFFERED = ".jev/imported.txt"
_HEADER = "# The tasks that `jev init` has drafted. It offers none of them again; delete a line to get one back.\n"
_KEY_ORDER = ("description", "aliases", "examples", "effect", "hooks", "needs")


def offered(snapshot: Snapshot) -> set[str]:
    lines = (snapshot.text(OFFERED) or "").splitlines()
    # Two branches may each have added lines: both sides of a conflict hold.
    return {
        line
        for line in map(str.strip, lines)
        if line and not line.startswith(("# ", "<<<<<<<", "=======", ">>>>>>>", "|||||||"))
    }


def remember(snapshot: Snapshot, keys: set[str]) -> None:
    earlier = offered(snapshot)
    if not keys <= earlier:
        text = _HEADER + "".join(f"{key}\n" for key in sorted(earlier | keys))
        write_file(snapshot, OFFERED, text.encode(errors="backslashreplace"))


def place(drafts: Sequence[Draft], library: Library) -> Iterator[tuple[Draft, str, dict[str, Any]]]:
    """The drafts that are new, each with a free name and its Action's keys."""
    actions, earlier = library.actions(), offered(library.snapshot)
    existing = counterparts(drafts, library)
    taken = {*library.names(), *(alias for action in actions for alias in action.aliases)}
    new = [draft for draft in drafts if draft.key not in earlier and draft.key not in existing]
    new = [draft for draft in new if not library.has(draft.key)]
    names: dict[str, str] = {}
    for draft in new:
        numbered = (f"{action_name(draft.names[-1]) or 'task'}-{number}" for number in count(2))
        names[draft.key] = next(
            name for name in chain(map(action_name, draft.names), numbered) if name and name not in taken
        )
        taken.add(names[draft.key])
    for draft in new:
        is_hook = "hooks" in draft.keys
        usable = names | {key: action.name for key, action in existing.items() if not is_hook or _is_hookable(action)}
        needs = [usable[key] for key in draft.needs if key in usable]
        if needs or not is_hook:
            aliases = [alias for alias in dict.fromkeys(draft.aliases) if alias not in taken]
            taken.update(aliases)
            keys = {**draft.keys, "aliases": aliases, "needs": needs}
            yield draft, names[draft.key], {key: keys[key] for key in (*_KEY_ORDER, *keys) if keys.get(key)}


def counterparts(drafts: Sequence[Draft], library: Library) -> dict[str, Action]:
    """The Actions that already stand for drafts, by the draft's key."""
    actions = library.actions()
    return {draft.key: action for draft in drafts if (action := _counterpart(draft, actions))}


def _counterpart(draft: Draft, actions: Sequence[Action]) -> Action | None:
    """The Action that was drafted from the same task, or that someone wrote to run the same thing."""
    runs = ((draft.keys["run"],), draft.keys.get("cwd", "")) if "run" in draft.keys else None
    for action in actions:
        same_source = action.source and key_of(action.source["file"], action.source["task"]) == draft.key
        # An Action that has no task behind it is known by its name, or by what it does.
        same_job = action.name == draft.key or (action.ci and action.ci == draft.keys.get("ci"))
        if same_source or same_job or (action.run, action.cwd) == runs:
            return action
    return None


def _is_hookable(action: Action) -> bool:
    return action.is_check and all(param.default is not None for param in action.params.values())
