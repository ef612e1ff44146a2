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
from jevdo.library.implementation import DEFINITION
from jevdo.library.library import Library
from jevdo.library.review import DAMAGED, Record, differing, read_record, record_file

COMMITS_SEARCHED = 30

Texts = Mapping[str, tuple[str, bytes]]
"""The digest and text of each part."""


class Change(NamedTuple):
    patch: Patch
    lost: bool = False
    """git no longer has the approved text, so the patch shows the current text whole."""


def since_approval(library: Library, action: Action) -> list[Change]:
    """For a draft, every part whole."""
    record = read_record(library.snapshot, action.name) or Record("", "", {})
    if record is DAMAGED:
        committed = (read_record(tree, action.name) for tree in _past(library, [record_file(action.name)]))
        record = next((found for found in committed if found and found is not DAMAGED), record)
    current = _texts(library, action)
    labels = differing(record, {label: digest for label, (digest, _) in current.items()})
    approved = _recover(library, action, {label: record.parts[label] for label in labels if label in record.parts})
    return [
        Change(_patch(action, label, approved, current), lost=label in record.parts and label not in approved)
        for label in labels
    ]


def between(before: Library, after: Library, name: str) -> list[Change]:
    """How one Action differs between two libraries. It is valid in at least one of them."""
    sides = [_valid(library, name) for library in (before, after)]
    old, new = (_texts(library, side) if side else {} for library, side in zip((before, after), sides, strict=True))
    labels = [label for label in sorted({*old, *new}) if old.get(label, "?")[0] != new.get(label, "?")[0]]
    action = sides[1] or sides[0]
    return [Change(_patch(action, label, old, new)) for label in labels] if action else []


def _valid(library: Library, name: str) -> Action | None:
    return library.get(name) if library.is_valid(name) else None


def _patch(action: Action, label: str, old: Texts, new: Texts) -> Patch:
    before, after = (texts[label][1] if label in texts else None for texts in (old, new))
    return make_patch(action.file if label == DEFINITION else label, before, after)


def _texts(library: Library, action: Action) -> Texts:
    pieces = library.pieces(action)
    contents = {DEFINITION: decode(library.snapshot.read(action.file) or b"").encode(), **pieces.contents}
    return {label: (digest, contents[label]) for label, digest in pieces.summary(action).parts.items()}


def _recover(library: Library, action: Action, wanted: Mapping[str, str]) -> Texts:
    """Only a text with the approved digest counts, wherever it is found."""
    found: dict[str, tuple[str, bytes]] = {}
    files = [action.file if label == DEFINITION else label.partition("#")[0] for label in wanted]
    for tree in _past(library, [record_file(action.name), *files]) if wanted else ():
        past = library.at(tree)
        # A script may have been committed before the Action that runs it was.
        then = _valid(past, action.name)
        for label, (digest, text) in _texts(past, then or action).items():
            if wanted.get(label) == digest and (then or label != DEFINITION):
                found[label] = digest, text
        if len(found) == len(wanted):
            break
    return found


def _past(library: Library, files: list[str]) -> Iterator[Tree]:
    """HEAD, the index, then the commits that touched each file."""
    repo = library.snapshot.repo
    start = library.snapshot.commit
    if start:
        yield Tree.of_commit(repo, start)
    with contextlib.suppress(GitError):  # An index with conflicts has no tree.
        yield Tree.of_index(repo)
    seen = {start}
    for file in dict.fromkeys(files):
        for entry in history(repo, [file], COMMITS_SEARCHED, start or "HEAD"):
            if entry.commit not in seen:
                seen.add(entry.commit)
                yield Tree.of_commit(repo, entry.commit)
