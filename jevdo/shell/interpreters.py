"""Shells and interpreters: which file or text a command hands them to run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jevdo.shell.launchers import PYTHON_OPTIONS, program
from jevdo.shell.options import read_arguments

SHELL, PYTHON, JAVASCRIPT, RUBY, OTHER = "shell", "python", "javascript", "ruby", "other"
_NODE = "-r --require --import --loader --experimental-loader -e --eval -p --print --env-file -C --conditions"


class Interpreter(NamedTuple):
    language: str
    valued: str = ""  # Options that take a value.
    inline: str = ""  # Options whose value is code.
    loads: str = ""  # Options whose value is a file of code.


INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish"), Interpreter(SHELL, "-o -O --rcfile")),
    **dict.fromkeys(
        (
            "node",
            "nodejs",
            "tsx",
            "ts-node",
            "ts-node-esm",
            "esno",
            "tsm",
            "jiti",
            "zx",
            "vite-node",
            "babel-node",
            "bun",
        ),
        Interpreter(JAVASCRIPT, _NODE + " --tsconfig -P --project", "-e --eval -p --print", "-r --require --import"),
    ),
    "deno": Interpreter(JAVASCRIPT, "-c --config --import-map"),
    "python": Interpreter(PYTHON, PYTHON_OPTIONS, "-c"),
    "ruby": Interpreter(RUBY, "-I -r -e", "-e", "-r"),
    **dict.fromkeys(("perl", "Rscript", "lua", "julia", "elixir"), Interpreter(OTHER, "-e -E -I", "-e -E")),
    "php": Interpreter(OTHER, "-d -r -c -S", "-r"),
    **dict.fromkeys(("pwsh", "powershell"), Interpreter(OTHER, "-File -Command -ExecutionPolicy", "-Command", "-File")),
    **dict.fromkeys(("groovy", "expect", "tclsh", "rust-script", "nu", "bb", "kotlin"), Interpreter(OTHER)),
}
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


def interpreted(words: Sequence[str]) -> Program | None:
    name = program(words[0])
    if name == "shell":
        name = "bash"
    if not (interpreter := INTERPRETERS.get(name)):
        return None
    if interpreter.language == SHELL:
        return _shell(words[1:], interpreter)
    rest = words[1:]
    if name in ("deno", "bun", "tsx") and rest and rest[0] in ("run", "watch"):
        rest = rest[1:]
    found = read_arguments(rest, interpreter.valued, stop=True)
    if found.has("--test --check --version -V -m -l") or (
        name in ("deno", "bun") and not _names_a_file(found.operands)
    ):
        return None
    preloads = tuple(found.all(interpreter.loads))
    code = found.last(interpreter.inline)
    if code is not None or found.operands[:1] in ([], ["-"]):
        return Program(interpreter.language, code=code, preloads=preloads)
    return Program(interpreter.language, found.operands[0], None, tuple(found.operands[1:]), preloads)


def language_of(path: str, text: str) -> str:
    """By the `#!` line, else the suffix. A file with neither is run by the shell."""
    if text.startswith("#!"):
        names = (program(word) for word in text[2:].partition("\n")[0].split())
        known = (
            INTERPRETERS[name].language if name != "uv" else PYTHON for name in names if name in {*INTERPRETERS, "uv"}
        )
        return next(known, OTHER)
    return SUFFIXES.get(path[path.rfind(".") :], SHELL)


def _names_a_file(words: Sequence[str]) -> bool:
    return bool(words) and ("/" in words[0] or words[0][words[0].rfind(".") :] in SUFFIXES)


def _shell(words: Sequence[str], interpreter: Interpreter) -> Program | None:
    # In `-euo pipefail`, each letter is an option of its own.
    spread = [part for word in words for part in ([word[:-1], "-o"] if re.fullmatch(r"-[a-z]+o", word) else [word])]
    found = read_arguments(spread, interpreter.valued, stop=True)
    letters = "".join(name[1:] for name, _ in found.options if not name.startswith("--"))
    if "n" in letters or found.has("--version"):
        return None
    if not found.operands or "s" in letters or found.operands[0] == "-":
        return Program(SHELL)
    if "c" in letters:
        return Program(SHELL, code=found.operands[0], arguments=tuple(found.operands[2:]))
    return Program(SHELL, found.operands[0], arguments=tuple(found.operands[1:]))
