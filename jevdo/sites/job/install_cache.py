"""Keeps what a job installed from one run to the next, and knows when that no longer stands."""

import glob
import json
import os
import time
from collections.abc import Collection, Iterable

from jevdo.dist_info import origin_of
from jevdo.environment import is_venv
from jevdo.files import read_text, write_atomically
from jevdo.scratch.copies import remove
from jevdo.tasks.data import json_object
from jevdo.tools import ecosystems

_LONGEST_KEPT_SECONDS = 7 * 24 * 3600
"""CI installs anew each time, so what is not pinned must not lag behind for long."""
_ANY_CONTENT = "any"
# Parts of `.yarn` and `.husky`, which are tracked in part, and what an install of the project itself leaves.
_ALSO_FROM_MANIFESTS = ("install-state.gz", "unplugged", "cache", "_", "*.egg-info", "poetry.toml")


class InstallCache:
    """Lives in `directory`, which is emptied when `recipe`, a digest of what the installs read, changes.

    The scratch checkout is swept before each use, so what a step left in it waits in the cache until that step's turn.
    """

    def __init__(self, directory: str, root: str, recipe: str, content: str) -> None:
        self._directory = directory
        self._root = root
        self._content = content
        self._file = os.path.join(directory, "installs.json")
        self._an_install_ran = False

        state = json_object(read_text(self._file))
        self.is_new = state.get("recipe") != recipe or time.time() - state["made"] > _LONGEST_KEPT_SECONDS
        if self.is_new:
            remove(directory)
            state = {"made": time.time(), "done": {}, "left": {}}
        self._recipe: str | None = recipe
        self._made: float = state["made"]
        self._valid_for: dict[str, str] = state["done"]
        """For each install that passed: the content that it was built from, or _ANY_CONTENT."""
        self._paths_left: dict[str, list[str]] = state["left"]

    def restore(self, key: str) -> None:
        """Put back what a step left last time, except what it built from other content."""
        same_content = self._valid_for.get(key) == self._content
        for path in self._paths_left.get(key, ()):
            if same_content or is_dependency(self._saved(path)):
                _move(self._saved(path), self._in_checkout(path))

    def can_skip(self, key: str) -> bool:
        """Whether an install's result is still there. One that ran before it may have undone it."""
        return not self._an_install_ran and self._valid_for.get(key) in (_ANY_CONTENT, self._content)

    def forget(self, key: str) -> None:
        """Note that a step is about to run, so that its earlier pass no longer counts."""
        self._valid_for.pop(key, None)

    def record_step(self, key: str, new_paths: Collection[str]) -> None:
        """Keep the dependencies among the untracked paths that a step made."""
        paths = {*self._paths_left.get(key, ()), *_without_caches(new_paths)}
        self._paths_left[key] = sorted(path for path in paths if is_dependency(self._in_checkout(path)))

    def record_install(
        self, key: str, new_paths: Collection[str], *, edited_tracked_files: bool, reads_whole_tree: bool
    ) -> None:
        """Keep all that an install made, now that it has passed."""
        self._an_install_ran = True
        self.record_step(key, new_paths)
        if edited_tracked_files:  # those edits are not kept, so it has to run again
            return
        built = [path for path in _without_caches(new_paths) if path not in self._paths_left[key]]
        self._paths_left[key] += built
        depends_on_content = reads_whole_tree or built or self._has_a_copy_of_the_project()
        self._valid_for[key] = self._content if depends_on_content else _ANY_CONTENT

    def discard(self) -> None:
        """Make the next run start with nothing."""
        self._recipe = None

    def save(self) -> None:
        """Move what the steps left out of the checkout, and write the record."""
        for paths in self._paths_left.values():
            for path in paths:
                if os.path.lexists(self._in_checkout(path)):
                    remove(self._saved(path))
                    _move(self._in_checkout(path), self._saved(path))
        state = {"recipe": self._recipe, "made": self._made, "done": self._valid_for, "left": self._paths_left}
        write_atomically(self._file, json.dumps(state).encode())

    def _saved(self, path: str) -> str:
        return os.path.join(self._directory, "shelf", path)

    def _in_checkout(self, path: str) -> str:
        return os.path.join(self._root, path)

    def _has_a_copy_of_the_project(self) -> bool:
        """Whether the project itself is installed as a copy, as by `pip install .`."""
        for parent in (self._directory, self._root):
            pattern = f"{glob.escape(parent)}/*/lib/*/site-packages/*.dist-info"
            for origin in map(origin_of, glob.glob(pattern, include_hidden=True)):
                if origin and origin.is_directory and not origin.editable:
                    return True
        return False


def lock_files() -> tuple[str, ...]:
    """Return the names of lock files, those of package managers that jev does not know included."""
    return (*ecosystems.lock_files(), "*.lock")


def is_dependency(path: str) -> bool:
    """Whether it comes from the manifests alone. Anything else that an install leaves may be built from the sources."""
    return is_venv(path) or ecosystems.matches(path, lock_files() + ecosystems.installed() + _ALSO_FROM_MANIFESTS)


def _without_caches(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not ecosystems.matches(path, ecosystems.caches())]


def _move(source: str, target: str) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(source, target)
