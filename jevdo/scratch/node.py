"""Copies of the user's `node_modules`. Workspace links in them lead to the scratch checkout's packages."""

import glob
import os
from collections.abc import Sequence

from jevdo.scratch import manifests
from jevdo.scratch.borrowing import Dependencies, Needs, untracked_places
from jevdo.scratch.copies import copy_tree, tree_signature
from jevdo.scratch.paths import PathMap

_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_RUNNERS = _MANAGERS | {"node", "npx", "pnpx", "bunx"}
# pnpm records where it installed, and would otherwise offer to start again.
_FILES_WITH_PATHS = (".bin/*", ".modules.yaml", ".pnpm-workspace-state*.json", ".pnpm/node_modules/.bin/*")


class NodeModules(Dependencies):
    name = "node"

    def __init__(self, user: str, root: str, files: Sequence[str], found: Sequence[str]) -> None:
        packages = [path for path in found if manifests.NODE.search(path) and "node_modules/" not in path]
        relative = untracked_places(files, packages, ["node_modules"])
        self.manifests = manifests.own(packages, manifests.NODE)
        self.places = [os.path.join(root, place) for place in relative]
        sources = {os.path.realpath(os.path.join(user, place)): os.path.join(root, place) for place in relative}
        self.moves = {source: place for source, place in sources.items() if os.path.isdir(source)}
        self.differing = manifests.differing(self.manifests, root, user) if self.moves else []

    def stamp(self) -> object:
        return None if self.differing else list(map(tree_signature, self.moves))

    def copy(self, paths: PathMap) -> None:
        # A set-up starts from nothing rather than from packages that the content does not declare.
        for source, place in () if self.differing else self.moves.items():
            copy_tree(source, place, paths)
            for pattern in _FILES_WITH_PATHS:
                for file in glob.glob(f"{glob.escape(place)}/{pattern}"):
                    paths.rewrite(file)

    def used_by(self, tool: str) -> bool:
        in_bin = any(os.path.lexists(os.path.join(source, ".bin", tool)) for source in self.moves)
        return in_bin or tool in _RUNNERS or tool.endswith((".js", ".mjs", ".cjs", ".ts"))

    def installed_by(self, needs: Needs) -> bool:
        return not _MANAGERS.isdisjoint(needs.installers)
