"""Which packages a package's checks may read: what its manifest declares, and whatever its files mention or link to."""

import functools
import posixpath
from collections.abc import Iterable, Iterator, Sequence

from jevdo.files import code_stamp, decode, digest_of
from jevdo.git.entries import TreeEntry, TreeListing
from jevdo.git.snapshot import Snapshot
from jevdo.monorepo.install_terms import install_terms
from jevdo.monorepo.members import owner_of, packages_of
from jevdo.monorepo.mentions import Mentions, Names
from jevdo.monorepo.root_settings import TYPESCRIPT_SETTINGS, settings_in, typescript_aliases
from jevdo.store.database import CACHE_SECONDS, Store
from jevdo.tasks.project import MAX_PARSED_BYTES, Project, upwards
from jevdo.tools import ecosystems
from jevdo.tools.ecosystems import NODE, PYTHON

_REVIEW_RECORDS = ".jev/reviews/"
_ROOT_SOURCES = (".py", ".rs", ".go")


class Reach:
    """One workspace in one content. What belongs to no package, or to the root's own, is `shared`."""

    def __init__(self, snapshot: Snapshot, listing: TreeListing, store: Store, ecosystem: str, root: str) -> None:
        self._snapshot = snapshot
        self._listing = listing
        self._store = store
        self._ecosystem = ecosystem
        self._root = root
        self._packages = {package.directory: package for package in packages_of(Project(snapshot), ecosystem, root)}
        self._edges: dict[str, set[str]] = {}

        self.files: dict[str, list[TreeEntry]] = {directory: [] for directory in self._packages if directory != root}
        """The files of each package, without those of packages inside it."""
        self._outside: list[TreeEntry] = []
        self._manifests: list[TreeEntry] = []
        for entry in listing.entries.values():
            owner = owner_of(entry.path, self.files)
            if owner is None:
                self._outside.append(entry)
                continue
            self.files[owner].append(entry)
            if ecosystems.matches(entry.path, ecosystems.dependency_files(ecosystem)):
                self._manifests.append(entry)

    @functools.cached_property
    def shared(self) -> list[TreeEntry]:
        """What counts for every package. One's manifest bears on the versions and features that the others get."""
        entries = [entry for entry in self._outside if not entry.path.startswith(_REVIEW_RECORDS)]
        for entry in self._manifests:
            terms = install_terms(entry.path, self._snapshot.text(entry.path) or entry.id)
            entries.append(entry._replace(id=digest_of(terms)))
        return entries

    @property
    def names(self) -> dict[str, str]:
        """The name of the package in each directory."""
        return {directory: package.name for directory, package in self._packages.items()}

    def from_package(self, directory: str) -> set[str]:
        """Return the packages and the shared files that a package leads to, itself included."""
        found = {directory, *self._for_everyone}
        waiting = list(found)
        while waiting:
            place = waiting.pop()
            if place not in self._edges:
                self._edges[place] = self._next_from(place)
            waiting.extend(self._edges[place] - found)
            found |= self._edges[place]
        return found

    def _next_from(self, place: str) -> set[str]:
        if place == self._root:
            sources = [entry for entry in self._outside if entry.path.endswith(_ROOT_SOURCES)]
            return {*self._packages[place].dependencies, *self._referred_to_by(sources, place)}
        if place not in self.files:
            shared_file = self._listing.entries[place]
            return self._referred_to_by([shared_file], self._root)
        # A package's tools descend into the packages inside it, and theirs look for settings in the one around them.
        nested = [other for other in self.files if other.startswith(f"{place}/") or place.startswith(f"{other}/")]
        return {*self._packages[place].dependencies, *nested, *self._referred_to_by(self.files[place], place)}

    def _referred_to_by(self, entries: Sequence[TreeEntry], home: str) -> set[str]:
        """Return the packages and the shared files that these files mention or link to."""
        mentions = self._mentions(entries, home)
        return mentions.packages | self._places_of(mentions) | self._link_targets(entries)

    @functools.cached_property
    def _for_everyone(self) -> set[str]:
        """What the workspace brings in for all, and what the settings above the packages load."""
        found = {directory for directory, package in self._packages.items() if package.affects_all}
        above: set[str] = set()
        for directory in self.files:
            above.update(upwards(posixpath.dirname(directory)))

        facts = ecosystems.named(self._ecosystem)
        for directory in above.difference(self.files):
            for entry in self._listing.files_in(directory):
                found |= self._link_targets([entry])
                is_loaded = ecosystems.matches(entry.path, facts.loaded_settings + facts.manifests)
                if not is_loaded or ecosystems.matches(entry.path, facts.idle_settings):
                    continue
                mentions = self._mentions([entry], self._root)
                paths = mentions.paths
                if not (ecosystems.matches(entry.path, facts.sources) or self._lists_every_package(entry.path)):
                    # Data that names a directory only lists it, to be ignored or released.
                    paths = paths.intersection(self._listing.entries)
                found |= mentions.packages | self._places_of(Mentions(set(), paths, trees=set()))
        return found

    def _lists_every_package(self, path: str) -> bool:
        if ecosystems.matches(path, TYPESCRIPT_SETTINGS):
            return True
        at_root = posixpath.dirname(path) == self._root
        return at_root and ecosystems.matches(path, ecosystems.dependency_files())

    def _places_of(self, mentions: Mentions) -> set[str]:
        entries: list[TreeEntry] = []
        found = set()
        for path in mentions.paths | mentions.trees:
            if (owner := owner_of(path, self.files)) is not None:
                found.add(owner)
            elif path in self._listing.entries:
                entries.append(self._listing.entries[path])
            elif path in mentions.trees:
                entries += self._listing.starting_with(posixpath.join(path, ""))
            if owner is None and path in mentions.paths and path:
                # An import may leave out the extension, or the name of a directory's index.
                entries += self._listing.starting_with(f"{path}.") + self._listing.starting_with(f"{path}/index.")
        return found | self._places(entries)

    def _link_targets(self, entries: Iterable[TreeEntry]) -> set[str]:
        found: set[str] = set()
        for entry in entries:
            if entry.is_link:
                found |= self._places(self._listing.behind_link(entry))
        return found

    def _places(self, entries: Iterable[TreeEntry]) -> set[str]:
        return {owner_of(entry.path, self.files) or entry.path for entry in entries}

    def _mentions(self, entries: Sequence[TreeEntry], home: str) -> Mentions:
        """Return what these files mention. It is stored by their content, so only a changed package is read again."""
        key = digest_of([code_stamp(), self._names_digest, entries, home])
        if stored := self._store.get("mentions", key):
            return Mentions(*map(set, stored))
        found = Mentions(set(), set(), set())
        for path, text in self._texts(entries):
            is_a_list = home == self._root and self._lists_every_package(path)
            in_file = self._names.in_text(settings_in(text, path) if is_a_list else text, path, home)
            for collected, new in zip(found, in_file, strict=True):
                collected.update(new)
        if home in self.files:
            for paths in (found.paths, found.trees):
                paths.difference_update([path for path in paths if path.startswith(f"{home}/")])
        self._store.put("mentions", key, [sorted(part) for part in found], CACHE_SECONDS)
        return found

    def _texts(self, entries: Iterable[TreeEntry]) -> Iterator[tuple[str, str]]:
        for entry in entries:
            if entry.is_link:
                yield entry.path, self._listing.link_text(entry)  # It may lead through `node_modules`.
            if entry.is_link or ecosystems.matches(entry.path, ecosystems.lock_files()):
                continue
            data = self._snapshot.read(entry.path, MAX_PARSED_BYTES)
            if data and b"\0" not in data:
                yield entry.path, decode(data)

    @functools.cached_property
    def _names(self) -> Names:
        names = Names(list(self._packages.values()), self._ecosystem)
        if self._ecosystem == PYTHON:
            for directory, entries in self.files.items():
                names.add_python_modules(directory, {entry.path: directory for entry in entries})
            names.add_python_modules(self._root, {entry.path: entry.path for entry in self._outside})
        if self._ecosystem == NODE:
            settings = [entry for entry in self._outside if ecosystems.matches(entry.path, TYPESCRIPT_SETTINGS)]
            for alias in typescript_aliases(dict(self._texts(settings))):
                names.add_alias(alias)
        return names

    @functools.cached_property
    def _names_digest(self) -> str:
        by_name = {name: sorted(directories) for name, directories in self._names.directories.items()}
        aliases = {start: sorted(aliases) for start, aliases in self._names.aliases.items()}
        return digest_of([by_name, aliases, sorted(self._packages), self._ecosystem])
