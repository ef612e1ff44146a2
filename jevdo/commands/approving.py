"""A person's decisions: approving an Action or its removal, and taking an approval back."""

import contextlib
from collections.abc import Sequence

from jevdo.commands.workspace import Workspace
from jevdo.enums import ReviewStatus
from jevdo.errors import Invalid, Refused
from jevdo.git.stage import stage
from jevdo.git.worktree import WorkTree, remove_file, write_file
from jevdo.library import clone_approvals, departures
from jevdo.library.library import Library
from jevdo.library.record_writing import record_text
from jevdo.library.review import Approval, record_file, recorded_definition, recorded_status


def require_person(workspace: Workspace) -> None:
    if workspace.caller.by_agent:
        raise Refused("an agent cannot review", "use `jev try NAME` for a new draft, or ask the person to review it")


def approve_all(workspace: Workspace, library: Library, names: Sequence[str]) -> None:
    """Approve these Actions. The records of staged content are staged with it."""
    unreviewed = departures.unreviewed(library)
    checkout = workspace.library()
    records = {record_file(name): _approve(workspace, library, checkout, name, unreviewed) for name in names}
    if records and library.snapshot.staged:
        stage(workspace.repo, records)


def _approve(
    workspace: Workspace, library: Library, checkout: Library, name: str, unreviewed: Sequence[departures.Departure]
) -> bytes | None:
    """Approve an Action as `library` has it, or its removal if it has none. Return the record; a removal has none.

    The working tree gets the record too, unless it is about other content than the working tree's.
    """
    require_person(workspace)
    left = [one for one in unreviewed if one.name == name]
    if not library.has(name):
        for departure in left:
            departures.approve_removal(library, departure)
        if not checkout.has(name):
            remove_file(library.snapshot, record_file(name))
        return None

    record = record_text(library, name, Approval.REVIEWED)
    replaced = _recorded_definitions(library, name) | {one.definition for one in left}
    clone_approvals.remember(library, library.get(name), replaced)
    if isinstance(library.snapshot, WorkTree) or _suits_working_tree(checkout, library, name):
        write_file(library.snapshot, record_file(name), record)
    return record


def revoke(workspace: Workspace, names: Sequence[str]) -> None:
    """Make Actions drafts again: remove their records, and every approval of them in this clone."""
    require_person(workspace)
    library = workspace.library()
    for name in names:
        library.require(name)
    for name in names:
        clone_approvals.revoke(library, name)
        remove_file(library.snapshot, record_file(name))


def _recorded_definitions(library: Library, name: str) -> set[str]:
    """Return the digests of the definitions in two records: the library's, and the last commit's."""
    snapshots = [library.snapshot]
    if library.committed:
        snapshots.append(library.committed.snapshot)
    found = set()
    for snapshot in snapshots:
        with contextlib.suppress(Invalid):  # A later jev wrote it.
            if definition := recorded_definition(snapshot, name):
                found.add(definition)
    return found


def _suits_working_tree(checkout: Library, library: Library, name: str) -> bool:
    """Return whether the record of staged or committed content belongs in the working tree too."""
    action = checkout.find(name)
    if action is None:
        return False
    if checkout.implementation(action).fingerprint == library.implementation_of(name).fingerprint:
        return True
    # The working tree builds on what is staged, so its next review should start from this one.
    return library.snapshot.staged and recorded_status(checkout, action).status != ReviewStatus.ACTIVE
