"""Shells and interpreters: which file or text a command hands them to run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.shell.launchers import program
from jevdo.shell.options import read_arguments
from jevdo.tools.programs import InterpreterSyntax, tool

SHELL = "shell"
PYTHON = "python"
JAVASCRIPT = "javascript"
RUBY = "ruby"
OTHER = "other"

SUFFIXES = {
    **dict.fromkeys((".sh", ".bash", ".zsh", ".ksh"), SHELL),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx"), JAVASCRIPT),
    **dict.fromkeys((".pl", ".php", ".ps1", ".lua", ".R", ".jl", ".exs", ".nu", ".go", ".rs"), OTHER),
    ".py": PYTHON,
    ".rb": RUBY,
}


class Program(NamedTuple):
    """What an interpreter runs: a `file`, inline `code`, or with neither its standard input."""

    language: str
    file: str | None = None
    code: str | None = None
    arguments: tuple[str, ...] = ()
    preloads: tuple[str, ...] = ()

    @property
    def tool_name(self) -> str:
        """The tool that the file may be. Empty for `node build`, which runs the project's own `build.js`."""
        if not self.file:
            return ""
        is_installed = "node_modules/" in self.file or "$" in self.file
        if self.language == JAVASCRIPT and not is_installed:
            return ""
        return program(self.file)


def interpreted(words: Sequence[str]) -> Program | None:
    """Return what a command hands to an interpreter; None if it starts none, or one that runs no code of its own."""
    name = program(words[0])
    if name == "shell":  # `$SHELL`
        name = "bash"
    interpreter = tool(name).interpreter
    if interpreter is None:
        return None
    if interpreter.language == SHELL:
        return _shell_program(words[1:], interpreter)

    rest = words[1:]
    if name in ("deno", "bun", "tsx") and rest and rest[0] in ("run", "watch"):
        rest = rest[1:]
    found = read_arguments(_with_code_option_apart(rest, interpreter), interpreter.value_options, stop=True)
    if found.has("--test --check --version -V -m -l"):
        return None
    if name in ("deno", "bun") and not _starts_with_a_file(found.operands):
        return None  # A subcommand, or the name of a task.

    preloads = tuple(found.all(interpreter.load_options))
    code = found.last(interpreter.code_options)
    if code is not None or found.operands[:1] in ([], ["-"]):
        return Program(interpreter.language, code=code, preloads=preloads)
    file, *arguments = found.operands
    return Program(interpreter.language, file, arguments=tuple(arguments), preloads=preloads)


def language_of(path: str, text: str) -> str:
    """Return a script's language by its `#!` line, else by its suffix. A file with neither is run by the shell."""
    if not text.startswith("#!"):
        return SUFFIXES.get(_suffix(path), SHELL)
    for word in text[2:].partition("\n")[0].split():
        known = tool(program(word))
        if known.name == "uv":
            return PYTHON
        if known.interpreter:
            return known.interpreter.language
    return OTHER


def _with_code_option_apart(words: Sequence[str], interpreter: InterpreterSyntax) -> list[str]:
    """Return the words with a plain `-e` for perl's `-pe`, and `-c` for Python's `-uc`."""
    code_options = interpreter.code_options.split()
    for index, word in enumerate(words):
        if not word.startswith("-") and words[index - 1] not in interpreter.value_options.split():
            break
        if not re.fullmatch(r"-\w{2,}", word) or f"-{word[-1]}" not in code_options:
            continue
        # In `-Mautodie`, the letters are a value.
        if word[:2] in code_options or word[:2] not in interpreter.value_options.split():
            return [*words[:index], f"-{word[-1]}", *words[index + 1 :]]
    return list(words)


def _suffix(path: str) -> str:
    return path[path.rfind(".") :]


def _starts_with_a_file(words: Sequence[str]) -> bool:
    return bool(words) and ("/" in words[0] or _suffix(words[0]) in SUFFIXES)


def _shell_program(words: Sequence[str], interpreter: InterpreterSyntax) -> Program | None:
    separated = []
    for word in words:
        if re.fullmatch(r"-[a-z]+o", word):  # In `-euo pipefail`, only the last letter takes the value.
            separated += [word[:-1], "-o"]
        else:
            separated.append(word)
    found = read_arguments(separated, interpreter.value_options, stop=True)
    letters = "".join(name[1:] for name, _ in found.options if not name.startswith("--"))

    if "n" in letters or found.has("--version"):
        return None
    if not found.operands or "s" in letters or found.operands[0] == "-":
        return Program(SHELL)
    if "c" in letters:
        return Program(SHELL, code=found.operands[0], arguments=tuple(found.operands[2:]))
    return Program(SHELL, found.operands[0], arguments=tuple(found.operands[1:]))
