"""What the user has approved in this clone. It counts in every worktree and commit, with or without a record.

Only a person's review is kept here, never a trial. Losing the store costs a review, and nothing else.
"""

from collections.abc import Iterable
from typing import NamedTuple

from jevdo.files import digest_of
from jevdo.library.action import Action
from jevdo.library.implementation import DEFINITION
from jevdo.library.library import Library

_SPACE = "approvals"
_KEPT_PER_ACTION = 50
_REMOVAL = "removal"
"""Stands in the place of a fingerprint, for the approval of an Action's removal."""


class _Approval(NamedTuple):
    """Every field holds digests."""

    fingerprint: str
    definition: str
    safeguards: str
    """Of the hooks, needs and effect in the definition."""
    replaces: list[str]
    """The definitions in whose place it was approved."""


def approved_here(library: Library, action: Action, recorded_definition: str | None) -> bool:
    """Return whether the user approved the Action as it is.

    Going back to a definition that was approved earlier must not switch a check or a confirmation off. So it counts
    only in the place of one that has the same hooks, needs and effect, or that it was approved to replace.
    """
    approvals = [one for one in _load(library, action.name) if one.fingerprint != _REMOVAL]
    if not approvals:
        return False
    standing = recorded_definition or approvals[-1].definition
    for approval in approvals:
        if approval.fingerprint == library.implementation(action).fingerprint:
            alike = [one.definition for one in approvals if one.safeguards == approval.safeguards]
            return standing in alike or standing in approval.replaces
    return False


def removal_approved(library: Library, name: str, definition: str) -> bool:
    return any(one.fingerprint == _REMOVAL and definition in one.replaces for one in _load(library, name))


def approved_definitions(library: Library, name: str) -> set[str]:
    return {one.definition for one in _load(library, name) if one.fingerprint != _REMOVAL}


def remember(library: Library, action: Action, replaces: Iterable[str]) -> None:
    """Keep an approval of the Action as it is. This cancels an approval to replace or remove this definition."""
    implementation = library.implementation(action)
    definition = implementation.parts[DEFINITION]
    earlier = []
    for one in _load(library, action.name):
        earlier.append(one._replace(replaces=[other for other in one.replaces if other != definition]))
    approval = _Approval(
        implementation.fingerprint, definition, _safeguards(action), sorted(set(replaces) - {definition})
    )
    _save(library, action.name, _with(earlier, approval))


def remember_removal(library: Library, name: str, definition: str) -> None:
    _save(library, name, _with(_load(library, name), _Approval(_REMOVAL, "", "", [definition])))


def revoke(library: Library, name: str) -> None:
    """Forget every approval of an Action, other than of its removal."""
    _save(library, name, [one for one in _load(library, name) if one.fingerprint == _REMOVAL])


def _safeguards(action: Action) -> str:
    return digest_of([[bound.project, bound.hooks, bound.needs, bound.effect] for bound in action.bindings()])


def _with(approvals: list[_Approval], new: _Approval) -> list[_Approval]:
    """Return the approvals with a new one at the end, which takes in any of the same fingerprint."""
    replaces = set(new.replaces)
    others = []
    for one in approvals:
        if one.fingerprint == new.fingerprint:
            replaces.update(one.replaces)
        else:
            others.append(one)
    return [*others, new._replace(replaces=sorted(replaces))][-_KEPT_PER_ACTION:]


def _load(library: Library, name: str) -> list[_Approval]:
    return [_Approval(*fields) for fields in library.store.get(_SPACE, name) or []]


def _save(library: Library, name: str, approvals: list[_Approval]) -> None:
    if approvals == _load(library, name):
        return
    library.store.put(_SPACE, name, approvals)
    library.store.drop("derived")  # What `Library.derived` holds rests on statuses.
