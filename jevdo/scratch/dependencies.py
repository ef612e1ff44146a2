"""Gives a scratch checkout its installed packages, and keeps them between uses while they are provably the same.

Between uses the packages wait outside the checkout, with an inventory of their files. They come back only for the same
recipe. Whatever a step added to them is removed then, and if a step changed one of their files they are made again.
"""

import bisect
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from jevdo.caller import Caller, Interrupt
from jevdo.errors import Unverifiable
from jevdo.files import digest_of, read_file, write_atomically
from jevdo.git.mirror import Mirror
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.packages.inventory import BYTECODE, Inventory, take_inventory
from jevdo.packages.usage import PackageUser
from jevdo.receipts.variables import variable_state
from jevdo.scratch import shared_files
from jevdo.scratch.copies import remove
from jevdo.scratch.install_steps import InstallStep, step_name
from jevdo.scratch.paths import PathMap
from jevdo.scratch.pool import Slot
from jevdo.scratch.sweep import prune_bytecode


class Situation(NamedTuple):
    """What one use of a scratch checkout is about."""

    snapshot: Snapshot
    slot: Slot
    mirror: Mirror
    files: Sequence[str]
    """The tracked files, sorted, with those of submodules."""
    steps: Sequence[PackageUser]
    installs: Sequence[InstallStep]
    carried: Sequence[str]
    user_env: Mapping[str, str]
    worktrees: PathMap
    caller: Caller

    @property
    def user_root(self) -> str:
        return self.snapshot.repo.root

    @property
    def root(self) -> str:
        return self.slot.root

    def untracked(self, directories: Collection[str], names: Sequence[str]) -> list[str]:
        """Return these names in each of these directories, but for the paths that the content itself has."""
        paths = []
        for directory in directories:
            for name in names:
                path = os.path.join(directory, name)
                if not self._content_has(path):
                    paths.append(path)
        return paths

    def _content_has(self, path: str) -> bool:
        """Return whether it is one of the files, or a directory with one."""
        if self._first_file_from(path) == path:
            return True
        return self._first_file_from(f"{path}/").startswith(f"{path}/")

    def _first_file_from(self, text: str) -> str:
        position = bisect.bisect_left(self.files, text)
        return self.files[position] if position < len(self.files) else ""

    def whole_tree(self) -> str:
        """Return a digest of everything that a script which runs here could read."""
        carried = [take_inventory(os.path.join(self.user_root, path)) for path in self.carried]
        variables = variable_state(self.user_env, (), self.user_root)
        return digest_of([self.snapshot.tree, self.snapshot.commit, carried, variables])


class Packages(ABC):
    """One set of installed packages: a locked project's, or the copies of the user's in one ecosystem."""

    name: str
    places: list[str]
    """The absolute paths that they take up."""
    moves: dict[str, str]
    """The place that stands for each of the user's directories."""
    installers: list[InstallStep]
    """The steps whose work is part of them."""
    notes: list[str]
    """What the verdict should say about them."""
    may_be_linked = False
    """Their manager cannot be kept from making hard links to its store."""

    @abstractmethod
    def recipe(self, env: Mapping[str, str]) -> object:
        """Return a value that changes whenever making them again could give other packages."""

    @abstractmethod
    def provide(self, env: dict[str, str], paths: PathMap) -> None:
        """Make them, as far as that is not left to `installers`. May add to `env`. Raises Unverifiable."""

    def is_required(self) -> bool:
        """Return False if the steps may run without them when they cannot be had."""
        return True

    def build_recipe(self) -> str:
        """Return a value that changes whenever what an install builds from the project's own files could differ."""
        return ""

    def runs_project_code(self) -> bool:
        """Return whether installing them may write anywhere in the checkout."""
        return any(not installer.only_installs for installer in self.installers)

    def remove_builds(self) -> bool:
        """Take out what was built from the project's own files. Return False if that cannot be told from the rest."""
        return False

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        """Return `env`, whose paths are already translated, with whatever else points tools at these packages."""
        return env

    def adapt(self, env: dict[str, str], paths: PathMap) -> bool:
        """Hold them against the content, whether they are new or kept. Return whether that changed them."""
        return False

    def after_installers(self, env: dict[str, str]) -> None:  # noqa: B027
        """Finish what the last of `installers` left. Raises Unverifiable."""


class _Record(NamedTuple):
    recipe: str
    build_recipe: str | None
    """None if the install also left files elsewhere in the checkout, which do not outlast a move."""
    done: list[str]
    """The installers that have passed."""
    inventory: Inventory


class Dependencies:
    """All the sets of packages in one use of a scratch checkout. `strays` lists untracked files that steps made."""

    def __init__(
        self, slot: Slot, sets: Sequence[Packages], env: dict[str, str], strays: Callable[[], list[str]]
    ) -> None:
        self._slot = slot
        self._sets = list(sets)
        self._env = env
        self.strays = strays
        self._recipes = {packages.name: digest_of([packages.recipe(env), packages.places]) for packages in sets}
        self._done: dict[str, list[str]] = {}
        self._newly_recorded: dict[str, _Record] = {}
        self.has_made_any = False
        self.notes: list[str] = []

    def prepare(self, paths: PathMap) -> None:
        for packages in list(self._sets):
            try:
                self._prepare(packages, paths)
            except Unverifiable as error:
                if packages.is_required():
                    raise
                self._discard(packages)
                self._sets.remove(packages)
                self.notes.append(f"it ran without some packages: {error.message}")
            else:
                self.notes.extend(packages.notes)

    def discard_all(self) -> None:
        for packages in self._sets:
            self._discard(packages)

    def has_result_of(self, action: Action) -> bool:
        """Return whether all that an install step made is here, from the same inputs and unaltered."""
        step = step_name(action)
        affected = self._installed_by(step)
        return bool(affected) and all(step in self._done[packages.name] for packages in affected)

    def record_install(self, action: Action) -> None:
        """Take the inventory of what an install step has just left. Raises Unverifiable."""
        step = step_name(action)
        for packages in self._installed_by(step):
            remove(self._record_file(packages))
            if packages.installers[-1].name == step:
                packages.after_installers(self._env)
            self._done[packages.name].append(step)
            _cut_links(packages)
            self._record(packages)

    def put_away(self, interrupt: Interrupt) -> None:
        for packages in self._sets:
            self._share_new_files(packages, interrupt)
            for place in packages.places:
                if os.path.lexists(place):
                    os.makedirs(self._shelf(packages), exist_ok=True)
                    os.rename(place, self._shelved(packages, place))

    def _share_new_files(self, packages: Packages, interrupt: Interrupt) -> None:
        """Link what was installed in this use to other checkouts' files. It is done last, since installs edit files."""
        record = self._newly_recorded.get(packages.name)
        if record is None or not os.path.exists(self._record_file(packages)):
            return
        if not _is_unchanged(record.inventory, _inventory_of(packages)):
            return
        pool_directory = os.path.dirname(self._slot.path)
        for path in record.inventory:
            if interrupt.count:
                break  # It only saves space, and somebody is waiting.
            shared_files.share(path, pool_directory)
        shared_files.remove_unused(pool_directory)
        linked = _inventory_of(packages)
        self._write_record(packages, record._replace(inventory={path: linked[path] for path in record.inventory}))

    def _installed_by(self, step: str) -> list[Packages]:
        return [packages for packages in self._sets if any(one.name == step for one in packages.installers)]

    def _prepare(self, packages: Packages, paths: PathMap) -> None:
        record = self._bring_back(packages)
        if record and record.build_recipe == packages.build_recipe():
            self._done[packages.name] = record.done
            if packages.adapt(self._env, paths):
                self._record(packages)
            return

        if not (record and packages.remove_builds()):
            self._discard(packages)
        self._done[packages.name] = []
        self.has_made_any = True
        packages.provide(self._env, paths)
        _cut_links(packages)
        packages.adapt(self._env, paths)
        self._record(packages)

    def _bring_back(self, packages: Packages) -> _Record | None:
        """Put the packages in place as they were recorded. Return None if they cannot be."""
        record = self._read_record(packages)
        if record is None or record.recipe != self._recipes[packages.name]:
            return None
        for place in packages.places:
            remove(place)
            if os.path.lexists(self._shelved(packages, place)):
                os.makedirs(os.path.dirname(place), exist_ok=True)
                os.rename(self._shelved(packages, place), place)

        found = _inventory_of(packages)
        if not _is_unchanged(record.inventory, found):
            return None
        for path in found:
            if path.endswith(f"/{BYTECODE}"):
                prune_bytecode(path, sources=record.inventory)
            elif path not in record.inventory:
                remove(path)
        return record

    def _record(self, packages: Packages) -> None:
        inventory = _inventory_of(packages)
        inventory = {path: stamp for path, stamp in inventory.items() if not path.endswith(f"/{BYTECODE}")}
        is_whole = not (packages.runs_project_code() and self.strays())
        record = _Record(
            recipe=self._recipes[packages.name],
            build_recipe=packages.build_recipe() if is_whole else None,
            done=self._done[packages.name],
            inventory=inventory,
        )
        self._newly_recorded[packages.name] = record
        self._write_record(packages, record)

    def _write_record(self, packages: Packages, record: _Record) -> None:
        write_atomically(self._record_file(packages), json.dumps(record._asdict()).encode())

    def _read_record(self, packages: Packages) -> _Record | None:
        try:
            return _Record(**json.loads(read_file(self._record_file(packages)) or b""))
        except (ValueError, TypeError):
            return None

    def _discard(self, packages: Packages) -> None:
        for path in [self._shelf(packages), *packages.places]:
            remove(path)

    def _shelf(self, packages: Packages) -> str:
        return os.path.join(self._slot.path, "shelf", digest_of(packages.name)[:16])

    def _shelved(self, packages: Packages, place: str) -> str:
        return os.path.join(self._shelf(packages), digest_of(place)[:16])

    def _record_file(self, packages: Packages) -> str:
        return os.path.join(self._shelf(packages), "record.json")


def _inventory_of(packages: Packages) -> Inventory:
    inventory: Inventory = {}
    for place in packages.places:
        inventory |= take_inventory(place)
    return inventory


def _cut_links(packages: Packages) -> None:
    """A project's settings can have its manager link files to the store that the user's packages are linked to."""
    if packages.may_be_linked:
        for path in _inventory_of(packages):
            shared_files.unshare(path)


def _is_unchanged(recorded: Inventory, found: Inventory) -> bool:
    """Return whether every recorded file is as it was. Others may have been added."""
    return all(found.get(path) == stamp for path, stamp in recorded.items())
