"""Review records, and the status that follows from one: draft, active or stale."""

import json
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from jevdo.enums import ReviewStatus
from jevdo.errors import Invalid, Problem
from jevdo.files import digest_of
from jevdo.git.snapshot import Snapshot
from jevdo.library import upgrade
from jevdo.library.action import REVIEWS_DIR, Action
from jevdo.library.clone_approvals import approved_here
from jevdo.library.implementation import DEFINITION, READING, Implementation
from jevdo.library.library import Library

FORMAT = 1
_NAMED_IN_REASON = 4


class Approval(StrEnum):
    """How an Action became active."""

    REVIEWED = "reviewed"
    TRIED = "tried"


class ReviewRecord(NamedTuple):
    how: Approval
    fingerprint: str
    parts: Mapping[str, str]
    hooks: Sequence[str] | None = None
    """Those that the Action named. The first release did not record them."""
    reading: int = 1
    """The rules by which its digests were made."""


DAMAGED = ReviewRecord(Approval.REVIEWED, fingerprint="", parts={})
"""Stands for a record that is conflicted or cut short."""


class ReviewState(NamedTuple):
    status: ReviewStatus
    reason: str = ""
    """For an active Action, how it was approved."""
    is_unrecorded: bool = False
    """It is active by an approval in this clone alone."""


def record_file(name: str) -> str:
    return f"{REVIEWS_DIR}/{name}.json"


def read_record(snapshot: Snapshot, name: str) -> ReviewRecord | None:
    """Return an Action's record, `DAMAGED` if it cannot be read, or None if it has none."""
    text = snapshot.text(record_file(name))
    if text is None:
        return None
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            message = f"format {fields['format']} is newer than this jev reads ({FORMAT})"
            raise Invalid([Problem(record_file(name), 1, message, "upgrade jev")])
        hooks = str(fields["hooks"]).split() if "hooks" in fields else None
        reading = int(fields.get("reading", 1))
        return ReviewRecord(Approval(fields["how"]), fields["fingerprint"], dict(fields["parts"]), hooks, reading)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return DAMAGED


def complete_implementation(library: Library, action: Action) -> Implementation:
    """Return the implementation. Raises Invalid if a part of it is missing."""
    implementation = library.implementation(action)
    if implementation.problems:
        raise Invalid(implementation.problems)
    return implementation


def review_status(library: Library, action: Action) -> ReviewState:
    """Return the status by the Action's record, or by an approval that the user made in this clone."""
    state = recorded_status(library, action)
    if state.status == ReviewStatus.ACTIVE:
        return state
    if approved_here(library, action, recorded_definition(library.snapshot, action.name)):
        return ReviewState(ReviewStatus.ACTIVE, Approval.REVIEWED, is_unrecorded=True)
    return state


def recorded_definition(snapshot: Snapshot, name: str) -> str | None:
    """Return the digest of the definition that an Action's record names, if it has a whole one."""
    record = read_record(snapshot, name)
    return record.parts.get(DEFINITION) if record else None


def recorded_status(library: Library, action: Action) -> ReviewState:
    """Return the status that any other clone would find."""
    record = read_record(library.snapshot, action.name)
    if record is None:
        return ReviewState(ReviewStatus.DRAFT, "it has not been reviewed")
    if record is DAMAGED:
        return ReviewState(ReviewStatus.STALE, "its review record is conflicted or damaged")

    implementation = library.implementation(action)
    if record.fingerprint == implementation.fingerprint:
        return ReviewState(ReviewStatus.ACTIVE, record.how)
    if record.reading > READING:
        return ReviewState(ReviewStatus.STALE, "a newer jev approved it, by rules that this one does not know")
    if record.fingerprint != digest_of([action.name, record.parts]):
        return ReviewState(ReviewStatus.STALE, "its name changed since it was approved")
    approved = approved_parts(library, action, record)
    if approved == implementation.parts:
        return ReviewState(ReviewStatus.ACTIVE, record.how)
    return ReviewState(ReviewStatus.STALE, _what_changed(approved, implementation.parts, record))


def approved_parts(library: Library, action: Action, record: ReviewRecord) -> Mapping[str, str]:
    """Return a record's digests, as today's reading gives them wherever that can be told."""
    if record.reading >= READING:
        return record.parts
    parts = upgrade.translated(library, action, record.parts)
    if parts.items() <= library.implementation(action).parts.items():
        return parts
    return upgrade.translated_from_history(library, action, record.parts, record_file(action.name)) or parts


def rests_on_history(library: Library, action: Action) -> bool:
    """Return whether an active Action's record, from an earlier release, would not hold in a shallow clone."""
    record = read_record(library.snapshot, action.name)
    implementation = library.implementation(action)
    if record is None or record.reading >= READING or record.fingerprint == implementation.fingerprint:
        return False
    return upgrade.translated(library, action, record.parts) != implementation.parts


def _what_changed(approved: Mapping[str, str], now: Mapping[str, str], record: ReviewRecord) -> str:
    """Name the parts that were edited. Others come, go or use other settings because of such an edit."""
    labels = differing(approved, now)
    edited = [label for label in labels if label in approved and label in now]
    edited_code = [label for label in edited if not label.endswith("#(settings)")]
    named = ["its definition" if label == DEFINITION else label for label in edited_code or edited or labels]
    if len(named) > _NAMED_IN_REASON + 1:
        named = [*named[:_NAMED_IN_REASON], f"{len(named) - _NAMED_IN_REASON} more"]
    if record.reading < READING and approved.keys().isdisjoint(labels):
        return f"its approval does not cover {', '.join(named)}"
    return f"{', '.join(named)} changed since it was approved"


def differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Return the labels of the parts whose digests differ, or that only one side has."""
    return [label for label in sorted({*then, *now}) if then.get(label) != now.get(label)]
