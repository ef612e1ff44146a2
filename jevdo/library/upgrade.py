"""Carries an approval over from the first reading of implementations to today's.

The first reading digested each part exactly: every setting of a task file, versions, the application behind `start`.
Today's takes its texts from those same parts, so `Implementation.exact_parts` still has the first reading's digests.
Where one equals the record's, all that today's reading takes from that part was approved.
"""

import os
from collections.abc import Mapping

from jevdo.files import code_stamp, decode, digest_of, normalized, read_file, sha256
from jevdo.git.repo import Repo
from jevdo.library.action import Action
from jevdo.library.implementation import Implementation
from jevdo.library.library import Library
from jevdo.store.database import CACHE_SECONDS

Parts = Mapping[str, str]
_CI_JOBS = ".github/workflows/"


def translated(library: Library, action: Action, recorded: Parts) -> dict[str, str]:
    """Return a record's parts with today's digests for those that are unchanged, and its own for the others."""
    implementation = library.implementation(action)
    unchanged = {label for label, digest in recorded.items() if implementation.exact_parts.get(label) == digest}
    # A task file that was approved whole, because it could not be read then, vouches for each of its tasks.
    for label in recorded.keys() - implementation.exact_parts.keys():
        data = None if "#" in label else library.snapshot.read(label)
        if data is not None and sha256(normalized(data)) == recorded[label]:
            unchanged.add(label)
    unreviewed = set(implementation.files) - implementation.parts.keys()
    changed = {
        label: digest for label, digest in recorded.items() if label not in unchanged and label not in unreviewed
    }
    return changed | _todays_digests(implementation, unchanged)


def translated_from_history(library: Library, action: Action, recorded: Parts, record_file: str) -> Parts | None:
    """Return today's digests of the approved content, if the commit that brought the record still has that content.

    With them, an edit that no longer counts is no change even before the record is written anew.
    """
    key = digest_of([code_stamp(), action.name, recorded])
    parts: Parts | None = library.store.get("upgrade", key)
    if parts is None:
        parts = _read_from_history(library, action, recorded, record_file)
        if parts is not None:
            library.store.put("upgrade", key, parts, CACHE_SECONDS)
    return parts


def _read_from_history(library: Library, action: Action, recorded: Parts, record_file: str) -> Parts | None:
    from jevdo.git.history import history
    from jevdo.git.tree import Tree

    repo = library.snapshot.repo
    for entry in history(repo, [record_file], 1, library.snapshot.commit or "HEAD"):
        past = library.at(Tree.of_commit(repo, entry.commit))
        action_then = past.find(action.name)
        if action_then is None or past.snapshot.text(record_file) != library.snapshot.text(record_file):
            return None
        implementation = past.implementation(action_then)
        differing = {label for label, digest in recorded.items() if implementation.exact_parts.get(label) != digest}
        # A job's text is its plan, and the first planner is gone. Its workflow was committed together with the record,
        # which cannot be said of the commit at which a shallow clone begins.
        if action_then.ci and not _is_shallow_boundary(repo, entry.commit):
            still_reached = differing & implementation.exact_parts.keys()
            differing = {label for label in still_reached if not label.startswith(_CI_JOBS)}
        if not differing:
            return _todays_digests(implementation, set(recorded))
    return None


def _todays_digests(implementation: Implementation, approved: set[str]) -> dict[str, str]:
    from jevdo.tasks.versions import label_without_version

    approved = approved.union(map(label_without_version, approved))
    parts = implementation.parts.items()
    return {label: digest for label, digest in parts if label in approved or label.partition("#")[0] in approved}


def _is_shallow_boundary(repo: Repo, commit: str) -> bool:
    return commit in decode(read_file(os.path.join(repo.common_dir, "shallow")) or b"")
