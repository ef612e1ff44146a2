"""Keeps what a job installed from one run to the next, and knows when that no longer stands."""

import contextlib
import fnmatch
import glob
import json
import os
import time
from collections.abc import Iterable
from typing import Any

from jevdo.environment import is_venv
from jevdo.files import write_atomically
from jevdo.installed import origin_of
from jevdo.scratch.copies import remove

FRESH_DAYS = 7
"""CI installs anew each time, so what is not pinned must not lag behind for long."""
LOCK_FILES = ("*.lock", "*.lockb", "package-lock.json", "pnpm-lock.yaml", "go.sum")

# What these hold comes from the manifests alone. Anything else that an install leaves may be built from the sources.
_FROM_MANIFESTS = (
    *LOCK_FILES,
    *("node_modules", ".yarn", ".pnp.*", "install-state.gz", "unplugged", "cache", "vendor", ".bundle", "_"),
    *("*.egg-info", ".pdm-python", ".pdm-build", ".nox", ".pixi", "poetry.toml"),
)
_KEPT_BY_SCRATCH = ("__pycache__", ".tox", ".mypy_cache", "target")


class Installs:
    """Lives in `directory`, which is emptied when the recipe changes.

    The scratch checkout is swept before each use, so what a step left in it waits on a shelf until that step's turn.
    """

    def __init__(self, directory: str, root: str, recipe: str) -> None:
        self.directory, self._root = directory, root
        self._file = os.path.join(directory, "installs.json")
        self._state: dict[str, Any] = {}
        with contextlib.suppress(OSError, ValueError), open(self._file, "rb") as file:
            self._state = json.load(file)
        self.fresh = self._state.get("recipe") != recipe or time.time() - self._state["made"] > FRESH_DAYS * 24 * 3600
        if self.fresh:
            remove(directory)
            self._state = {"recipe": recipe, "made": time.time(), "done": {}, "left": {}}
        self.redone = False
        """An install has run, and may have undone those after it."""

    def restore(self, key: str, content: str) -> None:
        """Put back what this step left last time, but for what it built from other content."""
        current = self._state["done"].get(key) == content
        for path in self._state["left"].get(key, ()):
            if current or lasts(os.path.join(self._shelf, path)):
                _move(os.path.join(self._shelf, path), os.path.join(self._root, path))

    def holds(self, key: str, content: str) -> bool:
        """Whether an install can be skipped."""
        if self.redone or self._state["done"].get(key) not in ("any", content):
            self._state["done"].pop(key, None)
        return key in self._state["done"]

    def record(self, key: str, new: Iterable[str], installed: str | None) -> None:
        """`new` are the untracked paths that a step made. `installed` is the content, if an install passed."""
        paths = [path for path in new if os.path.basename(path) not in _KEPT_BY_SCRATCH]
        lasting = [path for path in paths if lasts(os.path.join(self._root, path))]
        earlier = [path for path in self._state["left"].get(key, ()) if lasts(os.path.join(self._root, path))]
        self._state["left"][key] = sorted({*earlier, *(paths if installed else lasting)})
        if installed:
            self._state["done"][key] = installed if lasting != paths or self._holds_a_copy() else "any"

    def discard(self) -> None:
        """The next run starts with nothing."""
        self._state["recipe"] = None

    def shelve(self) -> None:
        for path in {path for paths in self._state["left"].values() for path in paths}:
            if os.path.lexists(source := os.path.join(self._root, path)):
                remove(os.path.join(self._shelf, path))
                _move(source, os.path.join(self._shelf, path))
        write_atomically(self._file, json.dumps(self._state).encode())

    @property
    def _shelf(self) -> str:
        return os.path.join(self.directory, "shelf")

    def _holds_a_copy(self) -> bool:
        """Whether the project itself is installed as a copy, as by `pip install .`."""
        for parent in (self.directory, self._root):
            pattern = f"{glob.escape(parent)}/*/lib/*/site-packages/*.dist-info"
            for origin in map(origin_of, glob.glob(pattern, include_hidden=True)):
                if origin and origin.is_directory and not origin.editable:
                    return True
        return False


def lasts(path: str) -> bool:
    """Whether it holds installed dependencies, which do not change with the sources."""
    return is_venv(path) or any(fnmatch.fnmatch(os.path.basename(path), pattern) for pattern in _FROM_MANIFESTS)


def _move(source: str, target: str) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(source, target)
