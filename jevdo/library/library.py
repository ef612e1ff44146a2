"""The Actions of one Snapshot. Each is loaded when asked for, and validated once per content."""

import functools
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

from jevdo.errors import Invalid, JevError, Problem, did_you_mean
from jevdo.files import code_stamp, digest_of, sha256
from jevdo.git.snapshot import Snapshot
from jevdo.git.tree import Tree
from jevdo.library.action import ACTIONS_DIR, MAX_ACTION_BYTES, REVIEWS_DIR, Action, build_action
from jevdo.library.implementation import Implementation
from jevdo.library.package_projects import with_packages
from jevdo.library.recording import Reads, Recording, SnapshotAnswers
from jevdo.store.database import CACHE_SECONDS, Store

if TYPE_CHECKING:
    from jevdo.library.discovery import Discovery
    from jevdo.library.implementation_text import ImplementationText

NAME_RULE = "use up to 64 lower-case letters, digits and `-`"
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")

_EXTENSIONS = (".yaml", ".yml")
_IMPLEMENTATIONS_KEPT = 4
"""For each Action, because hooks alternate between the working tree, the index and commits."""

T = TypeVar("T")
CiCommands = Callable[[Snapshot], list[tuple[str, str, str]]]
"""The (label, script, directory) of every step that `ci: lint` would run."""


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


class Library:
    def __init__(self, snapshot: Snapshot, store: Store, ci_commands: CiCommands) -> None:
        self.snapshot = snapshot
        self.store = store
        self._ci_commands = ci_commands
        self._stamp = code_stamp()
        self._answers = SnapshotAnswers(snapshot)
        self._loaded: dict[str, Action] = {}
        self._problems: dict[str, list[Problem]] = {}
        self._implementations: dict[str, Implementation] = {}
        self._latest_discovery: Discovery | None = None
        self._reads: Reads = []
        """What the implementations that were asked for depend on."""

    def at(self, snapshot: Snapshot) -> "Library":
        return Library(snapshot, self.store, self._ci_commands)

    @functools.cached_property
    def committed(self) -> "Library | None":
        """That of the commit which this one's content stands on."""
        commit = self.snapshot.commit
        return self.at(Tree.of_commit(self.snapshot.repo, commit)) if commit else None

    @functools.cached_property
    def _entries(self) -> frozenset[str]:
        return frozenset(self.snapshot.children(ACTIONS_DIR))

    def files(self, name: str) -> list[str]:
        """Return the files that define an Action. More than one is a fault."""
        return [f"{ACTIONS_DIR}/{name}{extension}" for extension in _EXTENSIONS if name + extension in self._entries]

    def has(self, name: str) -> bool:
        return bool(self.files(name))

    def names(self) -> list[str]:
        """Return the name of every Action file, valid or not. Editors' hidden files are not Actions."""
        files = [entry for entry in self._entries if entry.endswith(_EXTENSIONS) and not entry.startswith(".")]
        return sorted({os.path.splitext(file)[0] for file in files})

    def strays(self) -> list[str]:
        """Return what stands among the Actions without being one, other than notes and editors' files."""
        passed_over = (*_EXTENSIONS, ".md", "~", "#")
        entries = (entry for entry in self._entries if not (entry.startswith(".") or entry.endswith(passed_over)))
        return [f"{ACTIONS_DIR}/{entry}" for entry in sorted(entries)]

    def require(self, name: str) -> None:
        if not self.has(name):
            raise JevError(f"no Action is called `{name}`", did_you_mean(name, self.names()) or "see `jev list`")

    def get(self, name: str) -> Action:
        if problems := self.problems(name):
            raise Invalid(problems)
        return self._loaded[name]

    def problems(self, name: str) -> list[Problem]:
        """Return what is wrong with one Action's file."""
        if name not in self._problems:
            self.require(name)
            try:
                self._loaded[name] = self._with_packages(self._load(name))
                self._problems[name] = []
            except Invalid as error:
                self._problems[name] = error.problems
        return self._problems[name]

    def is_valid(self, name: str) -> bool:
        return self.has(name) and not self.problems(name)

    def find(self, name: str) -> Action | None:
        """Return an Action, or None if it is absent or invalid."""
        return self.get(name) if self.is_valid(name) else None

    def actions(self) -> list[Action]:
        """Return the valid Actions, drafts included."""
        return [self._loaded[name] for name in self.names() if not self.problems(name)]

    def bindings(self) -> list[Action]:
        """Return every form in which a valid Action can run."""
        bindings = []
        for action in self.actions():
            bindings += action.bindings()
        return bindings

    @functools.cached_property
    def digest(self) -> str:
        """A digest of every Action file, made without parsing any."""
        stamp = self.snapshot.stamp(ACTIONS_DIR)
        known_stamp, digest = self.store.get("library", self.snapshot.repo.root) or ("", "")
        if stamp != known_stamp:
            contents = [os.fsencode("/".join(self.names()))]
            for name in self.names():
                contents += [self._source(file) or b"" for file in self.files(name)]
            digest = sha256(b"\0".join(contents))
            self.store.put("library", self.snapshot.repo.root, [stamp, digest], CACHE_SECONDS)
        return str(digest)

    @functools.cached_property
    def aliases(self) -> dict[str, list[str]]:
        """The Actions behind each alias. More than one is a fault."""
        key = f"{self._stamp} {self.digest}"
        owners: dict[str, list[str]] | None = self.store.get("aliases", key)
        if owners is None:
            owners = {}
            for action in self.actions():
                for alias in action.aliases:
                    owners.setdefault(alias, []).append(action.name)
            self.store.put("aliases", key, owners, CACHE_SECONDS)
        return owners

    def implementation(self, action: Action) -> Implementation:
        """Return what stands behind an Action."""
        if action.name not in self._implementations:
            reads, implementation = self._cached_or_discovered(action)
            self._reads += reads
            self._implementations[action.name] = implementation
        return self._implementations[action.name]

    def implementation_of(self, name: str) -> Implementation:
        return self.implementation(self.get(name))

    def derived(self, kind: str, compute: Callable[[], T]) -> T:
        """Return JSON-like data from `compute`, cached until an Action, a record or an implementation changes."""
        key = f"{kind} {type(self.snapshot).__name__} {self.snapshot.repo.root}"
        stamps = [self._stamp, *map(self.snapshot.stamp, (ACTIONS_DIR, REVIEWS_DIR))]
        known = self.store.get("derived", key)
        if known and known["stamps"] == stamps and self._answers.confirm(known["reads"]):
            return cast(T, known["value"])
        value = compute()
        reads = list({repr(read): read for read in self._reads}.values())
        self.store.put("derived", key, {"stamps": stamps, "reads": reads, "value": value}, CACHE_SECONDS)
        return value

    def implementation_text(self, action: Action) -> "ImplementationText":
        """Return the implementation with its text, for a reviewer."""
        return self._discover(action).text

    def _cached_or_discovered(self, action: Action) -> tuple[Reads, Implementation]:
        """A cached implementation is trusted for as long as everything that was read to find it is the same."""
        key = digest_of([self._stamp, action.name, action.data, action.lines, action.packages])
        cached = self.store.get("implementation", key) or []
        for reads, fields in cached:
            if self._answers.confirm(reads):
                return reads, Implementation(*fields)

        discovery = self._discover(action)
        implementation = discovery.text.summary(action)
        newest_first = [[discovery.reads, implementation], *cached]
        self.store.put("implementation", key, newest_first[:_IMPLEMENTATIONS_KEPT], CACHE_SECONDS)
        return discovery.reads, implementation

    def _discover(self, action: Action) -> "Discovery":
        """The latest is kept, since a review asks about one Action several times in a row."""
        from jevdo.library.discovery import Discovery, discover

        latest = self._latest_discovery
        if latest is None or latest.action is not action:
            recording = Recording(self.snapshot, self._answers)
            ci_commands = self._ci_commands(recording) if action.ci else []
            text = discover(action.bindings(), recording, ci_commands)
            latest = self._latest_discovery = Discovery(action, text, recording.reads)
        return latest

    def _with_packages(self, action: Action) -> Action:
        if action.workspace is None:
            return action
        reads, action = with_packages(action, action.workspace, self._answers, self.store)
        self._reads += reads
        return action

    def _source(self, file: str) -> bytes | None:
        return self.snapshot.read(file, MAX_ACTION_BYTES + 1)

    def _load(self, name: str) -> Action:
        file, *others = self.files(name)
        if others:
            raise Invalid([Problem(others[0], 1, f"`{name}` is also defined in {file}", "keep one of the two")])
        if not is_name(name):
            raise Invalid([Problem(file, 1, f"`{name}` cannot be an Action's name", f"rename the file: {NAME_RULE}")])
        source = self._source(file)
        if source is None:
            raise Invalid([Problem(file, 1, "not a file inside the repository", "replace it with one")])
        key = f"{self._stamp} {file} {sha256(source)}"
        if cached := self.store.get_sealed("action", key, source):
            return build_action(name, file, *cached)

        from jevdo.library.parsing import parse_action

        action = parse_action(name, file, source)
        self.store.put_sealed("action", key, source, [action.data, action.lines])
        return action
