"""What a reviewer is shown: each part's difference from its approved text, which comes from git."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jevdo.files import decode
from jevdo.git.history import history
from jevdo.git.patch import Patch, make_patch
from jevdo.git.repo import GitError
from jevdo.git.tree import Tree
from jevdo.library.action import Action
from jevdo.library.as_written import as_written
from jevdo.library.implementation import DEFINITION
from jevdo.library.library import Library
from jevdo.library.review import DAMAGED, approved_parts, differing, read_record, record_file

COMMITS_SEARCHED = 30


class PartText(NamedTuple):
    digest: str
    text: bytes
    exact_digest: str
    """The digest of the part as it stands, which is what a record with `reading` 1 holds."""


class Change(NamedTuple):
    patch: Patch
    lost: bool = False
    """git no longer has the approved text, so the patch shows the current text whole."""


def since_approval(library: Library, action: Action) -> list[Change]:
    """Return what changed in each part since the Action was approved; for a draft, every part whole."""
    approved_digests = _approved_digests(library, action)
    current = _part_texts(library, action)
    labels = differing(approved_digests, _digests(current))
    wanted = {label: approved_digests[label] for label in labels if label in approved_digests}
    approved = _recover(library, action, wanted)

    changes = []
    for label in labels:
        lost = label in wanted and label not in approved
        changes.append(Change(_patch(action, label, approved, current), lost))
    return changes


def as_new(library: Library, action: Action) -> list[Change]:
    """Return every part of an Action as an addition."""
    parts = _part_texts(library, action)
    return [Change(_patch(action, label, {}, parts)) for label in sorted(parts)]


def between(before: Library, after: Library, name: str) -> list[Change]:
    """Return how one Action differs between two libraries."""
    old_action = before.find(name)
    new_action = after.find(name)
    action = new_action or old_action
    if action is None:
        return []
    old = _part_texts(before, old_action) if old_action else {}
    new = _part_texts(after, new_action) if new_action else {}
    return [Change(_patch(action, label, old, new)) for label in differing(_digests(old), _digests(new))]


def _approved_digests(library: Library, action: Action) -> Mapping[str, str]:
    """Return the record's parts. In place of a damaged record, the last whole one that was committed counts."""
    record = read_record(library.snapshot, action.name)
    if record is not DAMAGED:
        return approved_parts(library, action, record) if record else {}
    for past in _earlier_libraries(library, [record_file(action.name)]):
        committed = read_record(past.snapshot, action.name)
        if committed and committed is not DAMAGED:
            return approved_parts(library, action, committed)
    return {}


def _patch(action: Action, label: str, old: Mapping[str, PartText], new: Mapping[str, PartText]) -> Patch:
    before = old[label].text if label in old else None
    after = new[label].text if label in new else None
    shown_before = before and as_written(label, before)
    shown_after = after and as_written(label, after)
    # A change that only the digested form has must still be seen.
    if shown_before == shown_after:
        shown_before = before
        shown_after = after
    return make_patch(action.file if label == DEFINITION else label, shown_before, shown_after)


def _part_texts(library: Library, action: Action) -> dict[str, PartText]:
    implementation = library.implementation_text(action)
    definition = decode(library.snapshot.read(action.file) or b"").encode()
    texts = {DEFINITION: definition, **implementation.contents}
    labels = {DEFINITION: DEFINITION, **implementation.reviewed_labels(action)}
    summary = implementation.summary(action)
    return {
        label: PartText(summary.parts[label], texts[exact], summary.exact_parts[exact])
        for exact, label in labels.items()
    }


def _digests(parts: Mapping[str, PartText]) -> dict[str, str]:
    return {label: part.digest for label, part in parts.items()}


def _recover(library: Library, action: Action, wanted: Mapping[str, str]) -> dict[str, PartText]:
    """Return the texts that have the wanted digests, wherever in history they are found."""
    if not wanted:
        return {}
    files = [action.file if label == DEFINITION else label.partition("#")[0] for label in wanted]

    found: dict[str, PartText] = {}
    for past in _earlier_libraries(library, [record_file(action.name), *files]):
        action_then = past.find(action.name)
        # A script may have been committed before the Action that runs it was.
        parts = _part_texts(past, action_then or action)
        if action_then is None:
            del parts[DEFINITION]
        found |= {label: part for label, part in parts.items() if wanted.get(label) in (part.digest, part.exact_digest)}
        if len(found) == len(wanted):
            break
    return found


def _earlier_libraries(library: Library, files: list[str]) -> Iterator[Library]:
    """Yield those of HEAD, of the index, then of the commits that touched each file."""
    repo = library.snapshot.repo
    head = library.snapshot.commit
    if library.committed:
        yield library.committed
    with contextlib.suppress(GitError):  # An index with conflicts has no tree.
        yield library.at(Tree.of_index(repo))

    seen = {head}
    for file in dict.fromkeys(files):
        for entry in history(repo, [file], COMMITS_SEARCHED, head or "HEAD"):
            if entry.commit not in seen:
                seen.add(entry.commit)
                yield library.at(Tree.of_commit(repo, entry.commit))
