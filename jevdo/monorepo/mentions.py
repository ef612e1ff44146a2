"""What a file's text says about other packages. Manifests are not enough: a workspace lets any package load any other.

A word that is wrongly taken for a mention only makes a check run more often.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from jevdo.git.snapshot import inside
from jevdo.monorepo.model import Package
from jevdo.monorepo.root_settings import Alias, python_plugins
from jevdo.tasks.data import json_object, without
from jevdo.tasks.project import upwards
from jevdo.tools.ecosystems import PYTHON

_WORD = re.compile(r"""(["'`]?)([\w@~#.*/-]+)( ?)""")
# Compilers read some comments: `@import`, `<reference path>`, `//go:embed`, and the examples in documentation.
_IDLE_COMMENT = re.compile(r"(?m)^[ \t]*(//|/\*\*|\* |# )(?!.*(import|require|reference|include|go:|\*/ *\S)).*")
_STRING = re.compile(r"""["'`]((?:[^\s"'`$]|\$(?!\{)){1,200})(?=["'`$])""")
_FILES_TO_LINT = re.compile(r"""\b(files|ignores|ignorePatterns|globalIgnores)["']?\s*[:(]\s*\[[^\[\]()]*\]""")
_IN_EVERY_PACKAGE = ("tests", "test", "conftest")
_FOR_PEOPLE = "name description keywords homepage repository bugs author funding"
_NAMES_IN_PARENTHESES = r"\((?:[^()#]++|#.*+)*+\)"
_PYTHON_IMPORT = re.compile(rf"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+({_NAMES_IN_PARENTHESES}|[^\n;]*)")
_CONTINUED_LINE = re.compile(r"\\\r?\n")
# The last four may hold doctests or examples that a test runs.
_FILES_WITH_PYTHON = (".py", ".pyi", ".md", ".rst", ".txt", ".ipynb")
# Markdown names other packages all the time, but loads one only in such a line.
_LOADING_LINE = re.compile(
    rf"""(?m)^.*(?:\bimport {_NAMES_IN_PARENTHESES}|\b(?:import|require|include)\b|from ["']|<<<).*"""
)
_JOINS_PATHS = re.compile(r"""__file__|__dirname|import\.meta|CARGO_MANIFEST_DIR|["']\.\.["']""")
_AFTER_LAUNCHER = re.compile(r"(?:\b(?:npx|pnpm|yarn|bunx|exec|uv run)|\s-[mp]) +([\w@.][\w@./-]*)")
_RUNS_CARGO = re.compile(r"""["'](cargo|CARGO)["' ]|\bcargo (run|build|test)|cargo_bin|escargot""")


class Mentions(NamedTuple):
    packages: set[str]
    """The directories of those that it names, and the shared modules that it does."""
    paths: set[str]
    """Where its paths may lead, from the repository's root."""
    trees: set[str]
    """Directories that it points at as a whole, or searches with a wildcard."""


class Names:
    """The words by which code refers to a workspace's packages."""

    def __init__(self, packages: Sequence[Package], ecosystem: str) -> None:
        self._ecosystem = ecosystem
        self._separator = "." if ecosystem == PYTHON else "/"
        self._programs: set[str] = set()
        self.directories: dict[str, set[str]] = defaultdict(set)
        self.aliases: dict[str, list[Alias]] = defaultdict(list)
        """By what a string has to start with."""
        self._by_last_name: dict[str, set[str]] = defaultdict(set)
        for package in packages:
            self._by_last_name[posixpath.basename(package.directory)].add(package.directory)
            self._programs.update(package.programs)
            for name in filter(None, (package.name, *package.programs)):
                self.directories[name].add(package.directory)

    def add_python_modules(self, directory: str, places: Mapping[str, str]) -> None:
        """Add every name under which the modules in a directory may be imported, whatever is on the path.

        `places` has, for each file, what an import of it leads to: its package, or the shared file itself.
        """
        modules = {}
        for file, place in places.items():
            if file.endswith(".py"):
                modules[file.removeprefix(f"{directory}/").removesuffix(".py")] = place
        for module, place in modules.items():
            parts = module.split("/")
            depths = [depth for depth in range(1, len(parts)) if "/".join([*parts[:depth], "__init__"]) in modules]
            top = parts[: min(depths, default=len(parts))]
            for start in range(len(top)):
                self.directories[".".join(top[start:])].add(place)

    def add_alias(self, alias: Alias) -> None:
        start = alias.name.partition("*")[0]
        self.aliases[start].append(alias)

    def in_text(self, text: str, file: str, home: str) -> Mentions:
        """Return what a file mentions. `home` is the directory in which its package's commands run."""
        found = Mentions(set(), set(), set())
        text = _without_prose(text, file)
        words = set(_WORD.findall(text))
        words.update(("'", name, "") for name in _bare_names(text, file))
        joins_paths = bool(_JOINS_PATHS.search(text))
        # A crate can use only the crates that it declares, but it can have cargo run any.
        goes_by_names = self._ecosystem != "rust" or (not file.endswith(".toml") and _RUNS_CARGO.search(text))
        for quote, word, space in words:
            is_string = bool(quote) and not space
            if goes_by_names and (is_string or "/" in word or (quote and word in self._programs)):
                found.packages.update(self._named(word, home))
            if is_string and joins_paths:
                found.packages.update(self._by_last_name.get(word.partition("/")[0], ()))
            if "/" in word or (is_string and word == ".."):
                _add_path(found, word.lstrip("/"), posixpath.dirname(file), home)
        if self.aliases:
            for string in set(_STRING.findall(text)):
                self._add_alias_targets(found, string)
        if posixpath.basename(file) in ("Cargo.toml", "go.mod"):
            found.trees.clear()  # A directory there is one package, and not all that lies below it.
        if posixpath.basename(file) == "pyproject.toml":
            # A directory above is where modules are looked for, and their imports name them.
            found.trees.difference_update(upwards(home))
        return found

    def _add_alias_targets(self, found: Mentions, string: str) -> None:
        for length in range(len(string) + 1):
            rest = string[length:]
            for alias in self.aliases.get(string[:length], ()):
                _, has_wildcard, ending = alias.name.partition("*")
                if not has_wildcard and rest:
                    continue
                if has_wildcard and not rest:  # It is added at run time.
                    _add_path(found, alias.path, "", "")
                elif path := inside(alias.path.replace("*", rest.removesuffix(ending))):
                    found.paths.add(path)

    def _named(self, word: str, home: str) -> set[str]:
        """Return the packages behind the longest name that starts a word, as in `lib/sub` or `lib.sub`."""
        word = word.rpartition("node_modules/")[2].removeprefix(".bin/").removeprefix("~")
        start = word.removesuffix("*")
        if len(start) > 2 and start.endswith(("/", "-", "_", ".")):  # The rest is added at run time.
            begun = [found for name, found in self.directories.items() if name.startswith(start)]
            if begun:
                return set().union(*begun)

        while word and word not in self.directories:
            word = word[: max(word.rfind("/"), word.rfind(self._separator), 0)]
        found = self.directories.get(word, set())
        return {home} if word in _IN_EVERY_PACKAGE and home in found else found


def _bare_names(text: str, file: str) -> Iterator[str]:
    """Yield the names that stand without quotes: in Python's imports and settings, and in commands."""
    yield from _AFTER_LAUNCHER.findall(text)
    if file.endswith((".toml", ".ini", ".cfg")):
        yield from python_plugins(text)
    elif file.endswith(_FILES_WITH_PYTHON):
        for module, imported in _PYTHON_IMPORT.findall(_CONTINUED_LINE.sub(" ", text)):
            for name in re.findall(r"[\w.]+", imported) or ["_"]:
                yield f"{module}.{name}" if module else name
    elif file.endswith((".sh", ".bash", "Makefile")):
        yield from (word for _, word, _ in _WORD.findall(text))
    elif posixpath.basename(file) == "package.json":
        yield from (word for _, word, _ in _WORD.findall(json.dumps(json_object(text).get("scripts"))))


def _without_prose(text: str, file: str) -> str:
    if posixpath.basename(file) == "package.json":
        return json.dumps(without(json_object(text), _FOR_PEOPLE))
    if file.endswith(".md"):
        return "\n".join(_LOADING_LINE.findall(text))
    if "eslint" in posixpath.basename(file):
        text = _FILES_TO_LINT.sub("", text)
    return _IDLE_COMMENT.sub("", text)


def _add_path(found: Mentions, word: str, directory: str, home: str) -> None:
    """A path may be meant from the file's directory, from its package's, or from the repository's root."""
    before_wildcard, has_wildcard, _ = word.partition("*")
    if has_wildcard:
        word = posixpath.dirname(before_wildcard)
    if not word:
        return
    bases = {directory, home}
    if not word.startswith("."):
        bases.add("")
    for base in bases:
        path = inside(posixpath.join(base, word))
        if path is None:
            continue
        if not has_wildcard:
            found.paths.add(path)
        if has_wildcard or (base == directory and word.startswith("..")):
            found.trees.add(path)
