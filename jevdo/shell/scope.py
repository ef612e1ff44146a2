"""What a script knows at one point: its directory, variables and functions, as far as reading can tell."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from copy import copy
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from tree_sitter import Node

from jevdo.shell.parse import MAX_ALTERNATIVES, SPLIT

# Scripts are read as if the repository were checked out here, so that `$PWD` and `dirname "$0"` have a value.
ROOT = "/@repository"
MAX_VALUE = 8192
_EXPANSION = re.compile(
    r"\$\{(?P<name>\w+|[@*])(?:\[(?:0|[@*])\])?(?P<operator>:?[-=?+]|%%?|##?)?(?P<operand>.*)\}", re.S
)


def absolute(path: str) -> str:
    return posixpath.join(ROOT, path).rstrip("/")


def relative(path: str, cwd: str = "") -> str | None:
    """The path from the repository's root ("" for the root itself), or None when it leads outside."""
    full = posixpath.normpath(posixpath.join(ROOT, cwd, path))
    inside = not path.startswith("~") and (full + "/").startswith(ROOT + "/")
    return full[len(ROOT) + 1 :] if inside else None


class Scope:
    """`cwd` is relative to the root and None once unknown. A variable has every value it may have."""

    def __init__(self, cwd: str | None = "", env: Mapping[str, str] | None = None, *, dormant: bool = False) -> None:
        self.cwd = cwd
        self.file: str | None = None
        self.variables: dict[str, list[str]] = {name: [value] for name, value in (env or {}).items()}
        self.functions: dict[str, tuple[Node, str | None]] = {}
        self.visited: list[str | None] = [cwd]
        self.conditional = False
        self.muted = False  # Only what is dangerous here says anything about the whole.
        self.dormant = dormant  # Code that is there, but that this run is not expected to reach.

    def fork(self) -> Self:
        """The scope of a subshell."""
        child = copy(self)
        child.variables, child.visited = dict(self.variables), list(self.visited)
        return child

    def spawn(self) -> Self:
        """The scope of a child process."""
        child = self.fork()
        child.functions = {}
        child.pass_arguments(None)
        return child

    def as_seen_by(self, script: str) -> "Start":
        """Without the variables that neither this script nor, as they name no file, one that it calls will follow."""
        mentioned = {*re.findall(r"\w+", script), "@", "*", "PATH"}
        variables = tuple(
            (name, tuple(values))
            for name, values in sorted(self.variables.items())
            if name in mentioned or any(re.search(r"\.(sh|bash|py|[cm]?[jt]s)$", value) for value in values)
        )
        return Start(self.cwd, self.file, variables, self.dormant, self.muted)

    def assign(self, name: str, values: Sequence[str]) -> None:
        earlier = self.variables.get(name, []) if self.conditional else []
        kept = dict.fromkeys(value for value in (*values, *earlier) if len(value) <= MAX_VALUE)
        self.variables[name] = list(kept)[:MAX_ALTERNATIVES]

    def pass_arguments(self, arguments: Sequence[str] | None) -> None:
        """Set `$1`... and `$@`; None makes them unknown."""
        for name in "123456789@*":
            self.variables.pop(name, None)
        if arguments:
            self.variables |= {str(number): [word] for number, word in enumerate(arguments[:9], 1)}
            self.variables["@"] = self.variables["*"] = [SPLIT.join(arguments)]

    def enter(self, directory: str | None) -> None:
        self.visited.append(self.cwd)
        self.cwd = directory

    def lookup(self, name: str) -> list[str] | None:
        if name == "PWD":
            return None if self.cwd is None else [absolute(self.cwd)]
        if name in ("0", "BASH_SOURCE") and name not in self.variables:
            return None if self.file is None else [absolute(self.file)]
        return self.variables.get(name) or None

    def expand(self, text: str) -> list[str] | None:
        """The values of `$name` or `${name...}`."""
        text = text.strip()
        if not (match := _EXPANSION.fullmatch(text)):
            return self.lookup(text[1:])
        known, operator = self.lookup(match["name"]), (match["operator"] or "").lstrip(":")
        if operator in ("-", "="):
            return [value for value in known or () if value.strip(SPLIT)] or [
                self.substitute(match["operand"].strip("\"'"))
            ]
        if known and operator[:1] in ("%", "#"):
            return [_trimmed(value, operator, match["operand"]) for value in known]
        return known if operator == "?" or not (operator or match["operand"]) else None

    def substitute(self, text: str) -> str:
        return re.sub(r"\$\{?(\w+)\}?", lambda match: (self.lookup(match[1]) or [match[0]])[0], text)


class Start(NamedTuple):
    """How a process is started, as a value that can be compared."""

    cwd: str | None
    file: str | None
    variables: tuple[tuple[str, tuple[str, ...]], ...]
    dormant: bool
    muted: bool

    def scope(self) -> Scope:
        scope = Scope(self.cwd, dormant=self.dormant)
        scope.file, scope.muted = self.file, self.muted
        scope.variables = {name: list(values) for name, values in self.variables}
        return scope


def _trimmed(value: str, operator: str, pattern: str) -> str:
    cuts = range(len(value) + 1) if operator in ("#", "%%") else range(len(value), -1, -1)
    for cut in cuts:
        kept, dropped = (value[:cut], value[cut:]) if operator[0] == "%" else (value[cut:], value[:cut])
        if fnmatchcase(dropped, pattern):
            return kept
    return value
