"""A snapshot as the readers see it: each file is read and parsed once, and installed packages are left out."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from jevdo.errors import Invalid, Problem
from jevdo.files import decode, up_to
from jevdo.git.snapshot import Snapshot
from jevdo.shell.scope import relative
from jevdo.tasks.caching import CachingReader
from jevdo.tasks.shell_text import as_glob
from jevdo.tools.ecosystems import NODE, PYTHON, ecosystems

MAX_PARSED_BYTES = 1024 * 1024
MAX_COMMANDS = 50_000
_JSON_STRING = r'("(?:\\.|[^"\\])*")'
_ALLOWS_COMMENTS = (".jsonc", "turbo.json", "nx.json", "deno.json")


class Project(CachingReader):
    """Paths are relative to the repository's root, which is the empty string."""

    def __init__(self, snapshot: Snapshot, max_commands: int = MAX_COMMANDS) -> None:
        super().__init__(snapshot)
        # A trace that reaches more commands is refused.
        self.max_commands = max_commands

    def children(self, directory: str) -> Collection[str]:
        """Return the names in a directory."""
        return self.cached(_children, directory)

    def exists(self, path: str) -> bool:
        if not path:
            return True
        # Looked up in the directory's listing, so that the answer is the same where file names ignore case.
        directory, name = posixpath.split(path)
        return name in self.children(directory)

    def is_file(self, path: str) -> bool:
        return self.exists(path) and self.head(path, 1) is not None

    def is_directory(self, path: str) -> bool:
        """Whether the path is a directory with something in it. git has no empty ones."""
        return self.exists(path) and bool(self.children(path))

    def has_shebang(self, path: str) -> bool:
        return self.head(path, 2) == b"#!"

    def head(self, path: str, size: int) -> bytes | None:
        """Return a file's first bytes, or None when it is absent."""
        head: bytes | None = self.ask("read", path, size)
        return head

    def read(self, path: str) -> bytes | None:
        """Return a file's bytes, or None when it is absent."""
        if not path or not self.exists(path):
            return None
        return self.cached(_read, path)

    def text(self, path: str) -> str:
        """Return a file's text, which is empty when it is absent. Raises Invalid when it is too large to parse."""
        data = self.read(path)
        if data is None:
            return ""
        self.opened.add(path)
        if len(data) > MAX_PARSED_BYTES:
            raise malformed(path, f"larger than {MAX_PARSED_BYTES // 1024} KiB")
        return decode(data)

    def data(self, path: str) -> dict[str, Any]:
        """Return the top-level table of a JSON, YAML or TOML file, which is empty when the file is absent."""
        return self.shared(_data, path)

    def first(self, directory: str, *names: str) -> str | None:
        """Return the path of the first of these names that is a file in the directory."""
        for name in names:
            path = posixpath.join(directory, name)
            if self.is_file(path):
                return path
        return None

    def nearest(self, directory: str, *names: str) -> str | None:
        """Like `first`, but go on to the directories above."""
        for parent in upwards(directory):
            if path := self.first(parent, *names):
                return path
        return None

    def paths(self, word: str, cwd: str | None, *, directories_too: bool = False) -> list[str]:
        """Return the files that a word may name, given its wildcards and unknown parts."""
        pattern = relative(as_glob(word), cwd or "")
        if pattern is None:
            return []
        candidates = self.glob(pattern) if "*" in pattern else [pattern]
        if directories_too:
            return [path for path in candidates if self.exists(path)]
        return [path for path in candidates if self.is_file(path)]

    def directories(self, word: str | None, cwd: str | None) -> list[str]:
        """Return the directories that a runner's `-C word` may name, or `cwd` itself when there is no word."""
        candidates = self.paths(word or ".", cwd, directories_too=True)
        return [path for path in candidates if self.children(path)]

    def glob(self, pattern: str) -> list[str]:
        return self.cached(_glob, pattern)

    def glob_below(self, *patterns: str) -> list[str]:
        """Return the files that match any of these patterns with `**`."""
        # One question to git is quicker than a walk, both here and when a cached trace is confirmed.
        found = self.ask("list", *(f":(glob){pattern}" for pattern in patterns))
        return [path for path in found if not is_installed(path)]


def upwards(directory: str) -> Iterator[str]:
    """Yield the directory and each one above it, ending with the root."""
    return up_to("", directory)


def malformed(path: str, message: str, line: int | None = None) -> Invalid:
    """Return the error for a task file that cannot be understood."""
    return Invalid([Problem(path, line, message)])


def is_installed(path: str) -> bool:
    """Whether the path is, or is inside, a directory of installed packages."""
    return not _installed_names().isdisjoint(path.split("/"))


@cache
def _installed_names() -> frozenset[str]:
    """Return the directories that are never the project's own. Those that some track, such as `vendor`, are read."""
    names = {".git", "__pycache__"}
    for ecosystem in ecosystems(PYTHON) + ecosystems(NODE):
        names.update(ecosystem.installed)
    return frozenset(names)


def _children(project: Project, directory: str) -> Collection[str]:
    if is_installed(directory) or "\0" in directory:
        return ()
    return dict.fromkeys(name for name in project.ask("children", directory) if name not in _installed_names())


def _read(project: Project, path: str) -> bytes | None:
    return project.head(path, -1)


def _glob(project: Project, pattern: str) -> list[str]:
    if "**" in pattern:
        return project.glob_below(pattern)
    paths = [""]
    for component in pattern.split("/"):
        directories = paths
        paths = []
        for directory in directories:
            names = [name for name in project.children(directory) if _name_matches(name, component)]
            paths.extend(posixpath.join(directory, name) for name in names)
    return sorted(paths)


def _name_matches(name: str, pattern: str) -> bool:
    """As in a shell, a wildcard does not match the dot of a hidden file."""
    if name.startswith(".") and not pattern.startswith("."):
        return False
    return fnmatchcase(name, pattern)


def _data(project: Project, path: str) -> dict[str, Any]:
    text = project.text(path)
    if not text.strip():
        return {}
    try:
        data = _parse(text, path)
    except (ValueError, RecursionError) as error:
        raise malformed(path, f"cannot be parsed: {error}", getattr(error, "lineno", None)) from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise malformed(path, "its top level must be a table of keys")
    return data


def _parse(text: str, path: str) -> object:
    # The YAML and TOML parsers are slow to import, and many traces need neither.
    if path.endswith(_ALLOWS_COMMENTS):
        text = re.sub(rf"{_JSON_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", r"\1", text, flags=re.DOTALL)
        text = re.sub(rf"{_JSON_STRING}|,(?=\s*[]}}])", r"\1", text)
    if path.endswith((".json", ".jsonc")):
        return json.loads(text)
    if path.endswith((".yml", ".yaml")):
        from jevdo import yamlfile

        return yamlfile.load(text, path).data
    import tomllib

    return tomllib.loads(text)
