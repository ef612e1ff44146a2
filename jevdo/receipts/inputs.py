"""The files that a proof is about when its Action narrows them with `inputs`.

Tools look for manifests, lock files and settings in every directory above the files that they work on, and no list of
those names is complete. So all that stands there counts, except what is known to be for people only.
"""

import functools
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jevdo.files import code_stamp, digest_of
from jevdo.git.entries import TreeEntry, TreeListing
from jevdo.git.snapshot import Snapshot
from jevdo.store.database import CACHE_SECONDS, Store
from jevdo.tools import ecosystems

_PROSE_ENDINGS = (".md", ".mdx", ".rst", ".adoc", ".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf")
_PROSE_NAMES = ("README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGES", "CODEOWNERS")
_HIDDEN_WITHOUT_SETTINGS = (".jev/", ".github/", ".changeset/", ".vscode/", ".idea/", ".devcontainer/", ".claude/")


class InputsDigest(NamedTuple):
    id: str
    unmatched: Sequence[str]
    """The pathspecs that match no file."""


class Inputs:
    """Answers for one Snapshot, from one listing of it."""

    def __init__(self, snapshot: Snapshot, store: Store) -> None:
        self._snapshot = snapshot
        self._store = store

    def digest(self, pathspecs: Sequence[str], cwd: str) -> InputsDigest:
        """Return the digest of `files`. It is stored by tree, so that a proven hook lists nothing."""
        key = digest_of([code_stamp(), self._snapshot.tree, pathspecs, cwd])
        if stored := self._store.get("inputs", key):
            return InputsDigest(*stored)
        found = InputsDigest(digest_of(self.files(pathspecs, cwd)), self._snapshot.digest(pathspecs).unmatched)
        self._store.put("inputs", key, found, CACHE_SECONDS)
        return found

    def files(self, pathspecs: Sequence[str], cwd: str) -> list[TreeEntry]:
        """Return the files that match, the settings above them and above `cwd`, and what links among those lead to."""
        entries = self._listing.entries
        matching = [entries[path] for path in self._snapshot.list(*pathspecs) if path in entries]
        directories = {cwd, *(os.path.dirname(entry.path) for entry in matching)}

        found = set(matching)
        for directory in _with_parents(directories):
            found.update(self._settings_in(directory))
        return sorted(self._with_link_targets(found))

    def directories(self, pathspecs: Sequence[str], cwd: str) -> set[str]:
        """Return `cwd`, the directories of `files`, and all above them."""
        return _with_parents([cwd, *(os.path.dirname(entry.path) for entry in self.files(pathspecs, cwd))])

    def tracked_parent(self, path: str) -> str:
        """Return the nearest directory above a path that has a tracked file somewhere in it."""
        directory = os.path.dirname(path)
        while directory and not self._listing.starting_with(f"{directory}/"):
            directory = os.path.dirname(directory)
        return directory

    @functools.cached_property
    def _listing(self) -> TreeListing:
        return TreeListing(self._snapshot)

    def _settings_in(self, directory: str) -> list[TreeEntry]:
        """Return the directory's own files, and those in hidden directories there, such as `.cargo/config.toml`."""
        prefix = os.path.join(directory, "")
        candidates = self._listing.files_in(directory) + self._listing.starting_with(f"{prefix}.")
        return [entry for entry in candidates if may_be_setting(entry.path.removeprefix(prefix))]

    def _with_link_targets(self, entries: set[TreeEntry]) -> set[TreeEntry]:
        found = set(entries)
        links = [entry for entry in entries if entry.is_link]
        while links:
            targets = set(self._listing.behind_link(links.pop())) - found
            found |= targets
            links += [target for target in targets if target.is_link]
        return found


def _with_parents(directories: Iterable[str]) -> set[str]:
    found = {""}
    for directory in directories:
        while directory not in found:
            found.add(directory)
            directory = os.path.dirname(directory)
    return found


def may_be_setting(name: str) -> bool:
    """Return False for a file that is known to be for people only."""
    if name.startswith(_HIDDEN_WITHOUT_SETTINGS) or name in _PROSE_NAMES:
        return False
    if name.lower().endswith(_PROSE_ENDINGS):
        return name == "CMakeLists.txt" or ecosystems.matches(name, ecosystems.dependency_files())
    return True
