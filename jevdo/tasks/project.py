"""A snapshot as the readers see it: each file read and parsed once, installed packages left out."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Hashable, Iterator
from fnmatch import fnmatchcase
from typing import Any, TypeVar, cast

from jevdo.errors import Invalid, Problem
from jevdo.files import decode
from jevdo.git.snapshot import Snapshot
from jevdo.shell.scope import relative
from jevdo.tasks.model import as_glob

MAX_PARSED_BYTES = 1024 * 1024
MAX_GLOB_DEPTH = 6
INSTALLED = frozenset({".git", "node_modules", ".venv", "venv", ".tox", ".nox", "__pycache__", "site-packages"})
T = TypeVar("T")


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._memo: dict[Hashable, object] = {}

    def once(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """`make(project, *arguments)`, remembered, as is its refusal of a malformed file."""
        key = (make, arguments)
        if key not in self._memo:
            try:
                self._memo[key] = make(self, *arguments)
            except Invalid as error:
                self._memo[key] = error
        if isinstance(found := self._memo[key], Invalid):
            raise found
        return cast(T, found)

    def children(self, directory: str) -> Collection[str]:
        return self.once(_children, directory)

    def exists(self, path: str) -> bool:
        """Asks the directory, so that the answer is the same where file names ignore case."""
        directory, name = posixpath.split(path)
        return not path or name in self.children(directory)

    def read(self, path: str) -> bytes | None:
        return self.once(_read, path) if path and self.exists(path) else None

    def is_file(self, path: str) -> bool:
        return self.exists(path) and self.snapshot.read(path, 1) is not None

    def text(self, path: str) -> str:
        """Empty when the file is absent."""
        data = self.read(path) or b""
        if len(data) > MAX_PARSED_BYTES:
            raise malformed(path, f"larger than {MAX_PARSED_BYTES // 1024} KiB")
        return decode(data)

    def data(self, path: str) -> dict[str, Any]:
        """A JSON, YAML or TOML file's top-level table; empty when the file is absent."""
        return self.once(_data, path)

    def first(self, directory: str, *names: str) -> str | None:
        return next((path for name in names if self.is_file(path := posixpath.join(directory, name))), None)

    def nearest(self, directory: str, *names: str) -> str | None:
        return next(filter(None, (self.first(parent, *names) for parent in upwards(directory))), None)

    def paths(self, word: str, cwd: str | None, directories_too: bool = False) -> list[str]:
        """The files that a word may name, with its wildcards and unknown parts."""
        path = relative(as_glob(word), cwd or "")
        found = [] if path is None else self.glob(path) if "*" in path else [path]
        return [path for path in found if (self.exists(path) if directories_too else self.is_file(path))]

    def directories(self, word: str | None, cwd: str | None) -> list[str]:
        """The directories that a runner's `-C word` may name; `cwd` itself without one."""
        return [path for path in self.paths(word or ".", cwd, directories_too=True) if self.children(path)]

    def glob(self, pattern: str) -> list[str]:
        return self.once(Project._glob, pattern)

    def _glob(self, pattern: str) -> list[str]:
        return sorted(set(self._matches("", pattern.split("/"), 0)))

    def _matches(self, path: str, pattern: list[str], depth: int) -> Iterator[str]:
        if not pattern:
            yield path
            return
        if pattern[0] == "**":
            yield from self._matches(path, pattern[1:], depth)
        elif not re.search(r"[*?[]", pattern[0]):
            if pattern[0] in self.children(path):
                yield from self._matches(posixpath.join(path, pattern[0]), pattern[1:], depth)
            return
        for name in self.children(path):
            child = posixpath.join(path, name)
            if name.startswith(".") and not pattern[0].startswith("."):
                continue
            if pattern[0] == "**" and depth < MAX_GLOB_DEPTH:
                yield from self._matches(child, pattern, depth + 1)
            elif pattern[0] != "**" and fnmatchcase(name, pattern[0]):
                yield from self._matches(child, pattern[1:], depth)


def upwards(directory: str) -> Iterator[str]:
    while directory:
        yield directory
        directory = posixpath.dirname(directory)
    yield ""


def malformed(path: str, message: str, line: int | None = None) -> Invalid:
    return Invalid([Problem(path, line, message)])


def _children(project: Project, directory: str) -> Collection[str]:
    if INSTALLED.intersection(directory.split("/")) or "\0" in directory:
        return ()
    return dict.fromkeys(name for name in project.snapshot.children(directory) if name not in INSTALLED)


def _read(project: Project, path: str) -> bytes | None:
    return project.snapshot.read(path)


def _data(project: Project, path: str) -> dict[str, Any]:
    text = project.text(path)
    try:
        data = _parse(text, path) if text.strip() else None
    except (ValueError, RecursionError) as error:
        raise malformed(path, f"cannot be parsed: {error}", getattr(error, "lineno", None)) from None
    if not isinstance(data, dict | None):
        raise malformed(path, "its top level must be a table of keys")
    return data or {}


def _parse(text: str, path: str) -> object:
    if path.endswith((".json", ".jsonc")):
        return json.loads(text)
    if path.endswith((".yml", ".yaml")):
        from jevdo import yamlfile

        return yamlfile.load(text, path).data
    import tomllib

    return tomllib.loads(text)
