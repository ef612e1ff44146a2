"""Copies of the user's `node_modules`. Workspace links in them lead to the scratch checkout's packages."""

import glob
import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property

from jevdo.files import digest_of, read_text, write_atomically
from jevdo.packages import projects
from jevdo.packages.inventory import Inventory, package_files
from jevdo.packages.projects import LockedProject
from jevdo.scratch import manifests
from jevdo.scratch.borrowed import BorrowedPackages
from jevdo.scratch.copies import copy_tree, update_copy
from jevdo.scratch.dependencies import Situation
from jevdo.scratch.paths import PathMap
from jevdo.tools.ecosystems import NODE

# pnpm records where it installed, and would otherwise offer to start again.
_FILES_WITH_PATHS = (".bin/*", ".modules.yaml", ".pnpm-workspace-state*.json", ".pnpm/node_modules/.bin/*")


class BorrowedNodeModules(BorrowedPackages):
    """For the packages that none of the `locked` projects installs."""

    def __init__(self, situation: Situation, locked: Sequence[LockedProject]) -> None:
        installs = [one for one in situation.installs if not any(one.installs(lock, locked) for lock in locked)]
        super().__init__(situation, NODE, installs)
        found = manifests.unlocked(situation.snapshot, situation.files, NODE, locked)
        directories = {os.path.dirname(path) for path in found if "node_modules/" not in path}
        if not projects.nearest(locked, ""):
            directories.add("")
        self._directories = sorted(directories)

        self._copied_list = os.path.join(situation.slot.path, "copied-node-modules.json")
        self.places = [self._copied_list]
        self.moves = {}
        for path in situation.untracked(self._directories, ["node_modules"]):
            self.places.append(os.path.join(situation.root, path))
            if os.path.isdir(source := os.path.realpath(os.path.join(situation.user_root, path))):
                self.moves[source] = os.path.join(situation.root, path)
        if self.moves:
            own = [path for path in found if not projects.is_foreign(path)]
            self._differing = manifests.differing(own, situation.root, situation.user_root)

    def provide(self, env: dict[str, str], paths: PathMap) -> None:
        if self._differing:
            # A set-up starts from nothing rather than from packages that the content does not declare.
            return
        for source, place in self.moves.items():
            copy_tree(source, place, paths)
            _rewrite_paths(place, paths)
        write_atomically(self._copied_list, json.dumps(self._users_files).encode())

    def adapt(self, env: dict[str, str], paths: PathMap) -> bool:
        copied = json.loads(read_text(self._copied_list) or "{}")
        is_behind = bool(copied) and copied != self._users_files
        if is_behind:
            for source, place in self.moves.items():
                update_copy(source, place, paths, copied[source], self._users_files[source])
                _rewrite_paths(place, paths)
            write_atomically(self._copied_list, json.dumps(self._users_files).encode())
        self._require_usable(env)
        return is_behind

    def _stamp(self) -> object:
        if self._differing:
            return None
        # A copy that no install has worked on is kept, and `adapt` brings it up to date.
        return digest_of(self._users_files) if self._installing else "kept"

    @cached_property
    def _users_files(self) -> dict[str, Inventory]:
        return {source: package_files(source) for source in self.moves}

    def _sources(self) -> list[str]:
        return list(self.moves)

    def _provides(self, program: str) -> bool:
        return any(os.path.lexists(os.path.join(source, ".bin", program)) for source in self.moves)

    def _misfit(self, env: Mapping[str, str], *, missing_counts: bool) -> str | None:
        from jevdo.scratch import node_versions

        root = self._situation.root
        installed = []
        for directory in self._directories:
            package = os.path.normpath(os.path.join(root, directory))
            name = str(node_versions.read_package(package).get("name", ""))
            is_workspace = os.path.realpath(os.path.join(root, "node_modules", name)) == package
            has_its_own = os.path.isdir(os.path.join(package, "node_modules"))
            if is_workspace or (has_its_own and not projects.is_foreign(f"{directory}/")):
                installed.append(directory)
        return node_versions.misfit(root, installed, env, missing_counts=missing_counts)


def _rewrite_paths(node_modules: str, paths: PathMap) -> None:
    for pattern in _FILES_WITH_PATHS:
        for file in glob.glob(f"{glob.escape(node_modules)}/{pattern}"):
            paths.rewrite(file)
