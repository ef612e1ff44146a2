"""The files that a proof of one workspace package is about: the whole tree, less the packages that it cannot reach."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jevdo.files import code_stamp, digest_of
from jevdo.git.entries import TreeEntry, TreeListing
from jevdo.git.snapshot import Snapshot
from jevdo.store.database import CACHE_SECONDS, Store

if TYPE_CHECKING:
    from jevdo.monorepo.reach import Reach


class PackageInputs:
    """Answers for one workspace in one Snapshot."""

    def __init__(self, snapshot: Snapshot, store: Store, ecosystem: str, root: str) -> None:
        self._snapshot = snapshot
        self._store = store
        self._ecosystem = ecosystem
        self._root = root

    def digest(self, directory: str) -> str:
        """Return the digest of `files`."""
        return self._digests.get(directory, self._snapshot.tree)

    def owners(self, paths: Iterable[str]) -> set[str]:
        """Return the directories of the packages that hold these files."""
        found = set()
        for path in paths:
            while path and path not in self._digests:
                path = path.rpartition("/")[0]
            found.add(path)
        return found - {""}

    def files(self, directory: str) -> list[TreeEntry]:
        entries = list(self.reach.shared)
        for place in self.reach.from_package(directory):
            entries += self.reach.files.get(place, [])
        return entries

    def reaches(self, directory: str, path: str) -> bool:
        """Return False for a path in a package that the one in `directory` cannot reach."""
        from jevdo.monorepo.members import owner_of

        owner = owner_of(path, self.reach.files)
        return owner is None or owner in self.reach.from_package(directory)

    @functools.cached_property
    def reach(self) -> "Reach":
        from jevdo.monorepo.reach import Reach  # A proven hook reads no manifest.

        return Reach(self._snapshot, TreeListing(self._snapshot), self._store, self._ecosystem, self._root)

    @functools.cached_property
    def _digests(self) -> dict[str, str]:
        """They are stored by tree, so that a proven hook lists nothing."""
        key = digest_of([code_stamp(), self._snapshot.tree, self._ecosystem, self._root])
        digests: dict[str, str] | None = self._store.get("package-inputs", key)
        if digests is None:
            shared = digest_of(self.reach.shared)
            own = {directory: digest_of(entries) for directory, entries in self.reach.files.items()}
            digests = {}
            for directory in own:
                reached = sorted(self.reach.from_package(directory).intersection(own))
                digests[directory] = digest_of([shared, [own[place] for place in reached]])
            self._store.put("package-inputs", key, digests, CACHE_SECONDS)
        return digests
