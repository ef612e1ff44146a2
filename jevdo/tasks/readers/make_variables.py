"""make's variables and functions, as far as they can be told without running anything."""

import posixpath
import re
from collections.abc import Mapping
from copy import copy
from typing import NamedTuple, Self

from jevdo.shell.scope import absolute
from jevdo.tasks.readers.make_files import FileAccess
from jevdo.tasks.shell_text import UNKNOWN

MAX_LENGTH = 20_000
MAX_DEPTH = 30
# For one line. Variables that double each other end here.
MAX_REFERENCES = 2000

_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "MAKEFLAGS": "", "MFLAGS": ""}
_FUNCTION_CALL = re.compile(r"(?P<name>[a-z-]+)\s+(?P<arguments>.*)", re.S)
_COMMAND_OUTPUT = re.compile(r"\$\(.*\)|`.*`")
_LISTS_FILES = re.compile(r"\W+(find|fd|ls|git ls-files|\S*go\S* list)\b(?!.*\b(sed|awk)\b)", re.I)
_BRACKET = re.compile(r"[(){}]")


class Variables:
    """A variable that is set under conditions has two values: the first and the last that it may have."""

    def __init__(self, files: FileAccess, overrides: Mapping[str, str]) -> None:
        self.files = files
        self.overrides = overrides
        self.values = {name: [value] for name, value in _BUILT_IN.items()}
        self.values["CURDIR"] = [absolute(files.cwd)]
        self.values["PWD"] = [absolute(files.cwd)]
        # Whether a variable with two values, or an `$(if ...)`, has been met.
        self.has_alternatives = False

    def with_files(self, files: FileAccess) -> Self:
        """Return a copy for expanding recipes, whose `$(wildcard ...)` looks at these files."""
        variables = copy(self)
        variables.files = files
        return variables

    def assign(self, name: str, operator: str, value: str, *, conditional: bool = False) -> None:
        earlier = self.values.get(name, [])
        if operator == "!=":
            value = f"$(shell {value})"
        elif operator.startswith(":"):
            value = _escape(self.expand(value))

        if operator == "+=":
            self.values[name] = [f"{old} {value}".strip()[:MAX_LENGTH] for old in earlier or [""]]
        elif conditional and earlier:
            self.values[name] = [earlier[0] or value, value or earlier[-1]]
            self.has_alternatives = True
        elif operator != "?=" or not earlier or name in _BUILT_IN:
            self.values[name] = [value]

    def expand(
        self,
        text: str,
        local: Mapping[str, str] | None = None,
        *,
        last_alternative: bool = False,
        undefined: str | None = None,
    ) -> str:
        """Return shell text, in which `$(shell x)` has become `$(x)`.

        A variable that is not set becomes `undefined` or, without that, the shell's variable of the same name.
        """
        expansion = _Expansion(self, last_alternative=last_alternative, undefined=undefined)
        return expansion.expand(text, _Frame(local or {}))

    def words(self, text: str) -> list[str]:
        """Return the names in a list of targets or files. A command's output is one unknown name."""
        return _hide_commands(self.expand(text)).split()


class _Frame(NamedTuple):
    """Where an expansion stands."""

    local: Mapping[str, str]
    """Automatic and target-specific variables, and the arguments of `call` and `foreach`."""
    stack: tuple[str, ...] = ()
    """The variables that are being expanded, with an empty name for any other level of nesting."""

    def deeper(self, variable: str = "") -> "_Frame":
        return _Frame(self.local, (*self.stack, variable))

    def binding(self, variables: Mapping[str, str]) -> "_Frame":
        return _Frame({**self.local, **variables}, self.stack)


class _Expansion:
    """Expands one text."""

    def __init__(self, variables: Variables, *, last_alternative: bool, undefined: str | None) -> None:
        self._variables = variables
        self._last_alternative = last_alternative
        self._undefined = undefined
        self._references = 0

    def expand(self, text: str, frame: _Frame) -> str:
        pieces = []
        position = 0
        while True:
            dollar = text.find("$", position)
            if dollar in (-1, len(text) - 1):
                break
            pieces.append(text[position:dollar])
            following = text[dollar + 1]
            position = dollar + 2
            if following == "$":
                pieces.append("$")
            elif following in "({":
                end = _closing_bracket(text, dollar + 1)
                pieces.append(self._reference(text[position:end], frame)[:MAX_LENGTH])
                position = end + 1
            else:
                pieces.append(self._reference(following, frame))
        pieces.append(text[position:])
        return "".join(pieces)

    def _reference(self, body: str, frame: _Frame) -> str:
        """Expand what stands within `$(...)`: a function call, `NAME`, or `NAME:old=new`."""
        self._references += 1
        if self._references > MAX_REFERENCES or len(frame.stack) > MAX_DEPTH:
            return UNKNOWN
        if call := _FUNCTION_CALL.fullmatch(body):
            return self._function(call["name"], call["arguments"], frame.deeper())

        name, _, substitution = self.expand(body, frame.deeper()).partition(":")
        value = self._lookup(name, frame)
        if value is None or name in frame.stack:
            return self._unset(name)
        value = self.expand(value, frame.deeper(name))
        if not substitution:
            return value
        old, _, new = substitution.partition("=")
        if "%" in old:
            return _patsubst(old, new, value)
        return _patsubst(f"%{old}", f"%{new}", value)

    def _lookup(self, name: str, frame: _Frame) -> str | None:
        if name in self._variables.overrides:
            return self._variables.overrides[name]
        if name in frame.local:
            return frame.local[name]
        values = self._variables.values.get(name)
        if values is None:
            return None
        return values[-1] if self._last_alternative else values[0]

    def _unset(self, name: str) -> str:
        if self._undefined is not None:
            return self._undefined
        if name.isidentifier():
            return f"${{{name}}}"
        if name.isdigit():
            return ""  # An argument that `call` was not given.
        return UNKNOWN

    def _function(self, name: str, body: str, frame: _Frame) -> str:
        """Expand a function call. These functions decide for themselves which arguments are expanded."""
        arguments = split_outside_brackets(body, ",")
        match name, arguments:
            case "shell", _:
                command = self.expand(body, frame).strip()
                return absolute(self._variables.files.cwd) if command == "pwd" else f"$({command})"
            case "call", [macro, *values]:
                return self._call(macro.strip(), values, frame)
            case "foreach", [variable, values, *text]:
                return self._foreach(variable.strip(), values, ",".join(text), frame)
            case "if", [_condition, then, *otherwise]:
                return self._if(then, otherwise[0] if otherwise else "", frame)
            case "or", _:
                return self._or(arguments, frame)
            case "info" | "warning" | "error" | "eval", _:
                return ""
        expanded = [_hide_commands(self.expand(argument, frame)) for argument in arguments]
        return _text_function(name, expanded, self._variables.files)

    def _call(self, macro: str, values: list[str], frame: _Frame) -> str:
        numbered = {str(number): _escape(self.expand(value, frame)) for number, value in enumerate(values, 1)}
        return self.expand(f"$({macro})", frame.binding(numbered))

    def _foreach(self, variable: str, values: str, text: str, frame: _Frame) -> str:
        words = _escape(_hide_commands(self.expand(values, frame))).split()
        return " ".join(self.expand(text, frame.binding({variable: word})) for word in words)

    def _if(self, then: str, otherwise: str, frame: _Frame) -> str:
        """The condition is not evaluated: the two arms are alternatives."""
        self._variables.has_alternatives = True
        return self.expand(otherwise if self._last_alternative else then, frame)

    def _or(self, options: list[str], frame: _Frame) -> str:
        """Return the first option that is known and not empty."""
        for option in options:
            text = self.expand(option, frame)
            if text.strip() and "${" not in text:
                return text
        return UNKNOWN


def _text_function(name: str, arguments: list[str], files: FileAccess) -> str:
    """Apply a function to arguments that are expanded already."""
    words = arguments[-1].split()
    cwd = absolute(files.cwd)
    match name, arguments:
        case "subst", [old, new, text]:
            return text.replace(old, new)
        case "patsubst", [old, new, text]:
            return _patsubst(old.strip(), new.strip(), text)
        case "addprefix", [prefix, _]:
            return " ".join(prefix.strip() + word for word in words)
        case "addsuffix", [suffix, _]:
            return " ".join(word + suffix.strip() for word in words)
        case "strip" | "sort" | "filter" | "filter-out", _:
            # Keeping every word is the safe side of a filter.
            return " ".join(words)
        case "firstword", _:
            return words[0] if words else ""
        case "lastword", _:
            return words[-1] if words else ""
        case "word", [position, _] if position.strip().isdecimal():
            remaining = words[int(position) - 1 :]
            return remaining[0] if remaining else ""
        case "dir", _:
            return " ".join(f"{posixpath.dirname(word) or '.'}/" for word in words)
        case "notdir", _:
            return " ".join(posixpath.basename(word) for word in words)
        case "basename", _:
            return " ".join(posixpath.splitext(word)[0] for word in words)
        case "abspath" | "realpath", _:
            return " ".join(posixpath.normpath(posixpath.join(cwd, word)) for word in words)
        case "wildcard", _:
            return _wildcard(words, files)
    return UNKNOWN


def _wildcard(patterns: list[str], files: FileAccess) -> str:
    paths = []
    for pattern in patterns:
        if "$" not in pattern:
            paths.extend(files.paths(pattern, directories_too=True))
    return " ".join(posixpath.relpath(absolute(path), absolute(files.cwd)) for path in paths)


def _patsubst(old: str, new: str, text: str) -> str:
    prefix, percent, suffix = old.partition("%")
    words = []
    for word in text.split():
        matches = (word.startswith(prefix) and word.endswith(suffix)) if percent else (word == old)
        if matches:
            stem = word.removeprefix(prefix).removesuffix(suffix)
            word = new.replace("%", stem, 1)
        words.append(word)
    return " ".join(words)


def _escape(text: str) -> str:
    """Protect expanded text from being expanded again."""
    return text.replace("$", "$$")


def _hide_commands(text: str) -> str:
    """Replace a command's output by one unknown word. A listing of files is known not to name a task."""

    def placeholder(command: re.Match[str]) -> str:
        return "${FILES}" if _LISTS_FILES.match(command[0]) else UNKNOWN

    return _COMMAND_OUTPUT.sub(placeholder, text)


def split_outside_brackets(text: str, separator: str, *, limit: int | None = None) -> list[str]:
    """Split, at most `limit` times, at the separators that are neither escaped nor inside brackets."""
    pieces: list[str] = []
    start = 0
    depth = 0
    for match in re.finditer(rf"[(){{}}]|(?<!\\){separator}", text):
        if match[0] in "({":
            depth += 1
        elif match[0] in ")}":
            depth -= 1
        elif depth <= 0 and len(pieces) != limit:
            pieces.append(text[start : match.start()])
            start = match.end()
    pieces.append(text[start:])
    return pieces


def _closing_bracket(text: str, start: int) -> int:
    """Return the index of the bracket that closes the one at `start`, or the text's length when none does."""
    opening = text[start]
    closing = ")" if opening == "(" else "}"
    depth = 0
    for match in _BRACKET.finditer(text, start):
        if match[0] == opening:
            depth += 1
        elif match[0] == closing:
            depth -= 1
        if depth == 0:
            return match.start()
    return len(text)
