"""`jev add`, `jev remove` and `jev example`. None of them runs anything."""

from jevdo.commands.workspace import Workspace
from jevdo.enums import ReviewStatus
from jevdo.errors import JevError
from jevdo.library import clone_approvals, departures, editing
from jevdo.library.action import Action
from jevdo.library.graph import needed_by
from jevdo.library.library import Library
from jevdo.library.record_writing import approve
from jevdo.library.review import Approval, review_status


def add(workspace: Workspace, name: str, source: bytes) -> Action:
    """Save a draft. `source` is a whole Action file; `editing.render` makes one from keys."""
    return editing.add_draft(workspace.library(), name, source)


def remove(workspace: Workspace, names: list[str]) -> None:
    """Remove Actions. Where a person does it, that approves taking them out of the hooks."""
    library = workspace.library()
    already_gone = {one.name for one in departures.unreviewed(library)}
    for name in names:
        if name not in already_gone:
            library.require(name)
    for action in library.actions():
        for needed in needed_by(library, action):
            if needed.name in names and action.name not in names:
                hint = f"take it out of {action.file} first, or remove both"
                raise JevError(f"`{action.name}` needs `{needed.name}`", hint)
    hooked = [departure for name in names if (departure := departures.departure_of(library, name))]
    for name in names:
        editing.remove(library, name)
    if not workspace.caller.by_agent:
        _approve_removals(workspace.library(), set(names), hooked)


def _approve_removals(library: Library, names: set[str], hooked: list[departures.Departure]) -> None:
    """Approve the removal of the forms that were there, and of any that a commit has. Their own approvals end."""
    committed = [one for one in departures.unreviewed(library) if one.name in names]
    for name in names:
        clone_approvals.revoke(library, name)
    for departure in [*committed, *hooked]:
        departures.approve_removal(library, departure)


def add_example(workspace: Workspace, name: str, request: str) -> None:
    """Add a request to an Action's examples. One that was active stays so: the person who asks approves it."""
    library = workspace.library()
    action = library.get(name)
    if request in action.examples:
        return
    state = review_status(library, action)
    editing.add_example(library, action, request)
    if state.status == ReviewStatus.ACTIVE and not workspace.caller.by_agent:
        approve(workspace.library(), name, Approval(state.reason))
