"""Programs that only start another one: `uv run`, `npx`, `env`, `xargs`, `python -m`..."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from jevdo.shell.options import Arguments, read_arguments

_UV = (
    "--with --with-editable --with-requirements -w --python -p --group --only-group --no-group --extra --no-extra "
    "--package --project --directory --env-file --from --index --index-url --default-index --extra-index-url "
    "--resolution --prerelease --exclude-newer --config-file --cache-dir --color -c --constraints --python-preference "
    "--link-mode --find-links --index-strategy --upgrade-package -P --reinstall-package --refresh-package --overrides"
)
_NPX = "-p --package -c --call -w --workspace --prefix --registry --cache"
_CONDA = "-n --name -p --prefix --cwd"
_PNPM = "-C --dir -F --filter --package --workspace-concurrency"

# The launcher's words, and those of its options that take a value.
LAUNCHERS = {
    **dict.fromkeys(("uv run", "uv tool run", "uvx"), _UV),
    **dict.fromkeys(("npx", "npm exec", "npm x", "pnpx", "bunx", "bun x", "nlx", "yarn dlx", "yarn exec"), _NPX),
    **dict.fromkeys(("pnpm exec", "pnpm dlx"), _PNPM),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
    **dict.fromkeys(("builtin", "command", "nohup", "setsid", "chronic", "unbuffer", "caffeinate", "corepack"), ""),
    **dict.fromkeys(("bundle exec", "pipenv run", "rye run", "composer exec", "go tool", "cross-env"), ""),
    **dict.fromkeys(("pyenv exec", "rbenv exec", "asdf exec", "stack exec", "opam exec", "rustup run"), ""),
    **dict.fromkeys(("direnv exec", "dbus-run-session", "xvfb-maybe", "xcrun", "dotnet tool run", "env-cmd"), "-f -e"),
    **dict.fromkeys(("c8", "nyc"), "-r --reporter -x --exclude -n --include --lines --branches --functions --require"),
    **dict.fromkeys(("mise exec", "mise x"), "-C --cd -j"),
    **dict.fromkeys(("sudo", "doas"), "-u -g -D --user --chdir"),
    **dict.fromkeys(("timeout", "gtimeout"), "-s -k --signal --kill-after"),
    **dict.fromkeys(("dotenv", "dotenv run", "dotenvx run"), "-e -f -v -c --file --env-file"),
    "pipx run": "--spec --python --pip-args --index-url",
    "poetry run": "-C --directory -P --project",
    "pdm run": "-p --project --venv",
    "pixi run": "-e --environment --manifest-path",
    "hatch run": "-e --env",
    "coverage run": "--source --rcfile --include --omit --data-file --context --concurrency --debug",
    "lerna exec": "--scope --ignore --concurrency",
    "go run": "-modfile -tags -mod -ldflags -C",
    "env": "-u --unset -C --chdir",
    "exec": "-a",
    "time": "-f -o",
    "nice": "-n",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "flock": "-w -E",
    "xvfb-run": "-s --server-args -n --server-num -e -f",
    "xargs": "-n -P -I -L -d -s -a -E --max-args --max-procs --delimiter",
    "parallel": "-j --jobs -n --halt",
    "retry": "-t -d --times --delay",
    "valgrind": "",
    "shx": "",
}
_FIRST_WORDS = {name.split()[0] for name in LAUNCHERS}
_OWN_OPERAND = frozenset({"timeout", "gtimeout", "flock", "rustup run", "direnv exec"})
_DIRECTORY = "--directory --chdir --cwd --dir --cd -C"
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
PYTHON_OPTIONS = "-W -X -m -c --check-hash-based-pycs"


class Launch(NamedTuple):
    launcher: str
    words: tuple[str, ...]
    directory: str | None = None
    env: tuple[tuple[str, str], ...] = ()


@lru_cache(maxsize=4096)
def program(word: str) -> str:
    """A program's plain name: `.venv/bin/ruff`, `ruff@0.6` and `example.com/cmd/ruff/v2@latest` are all `ruff`."""
    name = posixpath.basename(re.sub(r"(/v\d+)?(?<=[^/])(@|==|>=|\[)[^/]*$", "", word)).removesuffix(".exe")
    if re.fullmatch(r"(python|pypy)[\d.]*t?|py|\$\{?(PYTHON\w*|PY)\}?", name):
        return "python"
    if variable := re.fullmatch(r"\$\{?([A-Z][A-Z_]*?)(_?(BIN|CMD|EXE))?\}?", name):
        return variable[1].lower().replace("_", "-")  # `$CARGO` is cargo.
    return "pip" if re.fullmatch(r"pip[\d.]+", name) else name


def peel(words: Sequence[str]) -> Launch | None:
    """What this command starts, when it is a launcher."""
    name = program(words[0])
    if name == "python":
        module = python_module(words[1:])
        return Launch("python -m", module) if module else None
    if name == "find":
        start = next((index + 1 for index, word in enumerate(words[:-1]) if word in ("-exec", "-execdir")), None)
        return (
            Launch("find", tuple(word for word in words[start:] if word not in (";", "+")) or (":",)) if start else None
        )
    if name == "yarn" and tuple(words[1:2]) == ("node",):
        return Launch("yarn node", tuple(words[1:]))
    if name not in _FIRST_WORDS:
        return None
    for launcher in sorted((key for key in LAUNCHERS if key.split()[0] == name), key=len, reverse=True):
        if arguments := _after(launcher, words[1:]):
            return _launch(launcher, arguments)
    return None


def unwrap(words: Sequence[str]) -> tuple[str, ...]:
    """The command that is left when every launcher is taken off."""
    while words and (launch := peel(words)):
        words = launch.words
    return tuple(words)


def python_module(arguments: Sequence[str]) -> tuple[str, ...]:
    """The module and its arguments, when these are the arguments of `python -m`."""
    for index, word in enumerate(arguments):
        if match := re.fullmatch(r"-[BbEIOsSuPq]*m(.*)", word):
            return (*filter(None, [match[1]]), *arguments[index + 1 :])
        if word == "-c" or not (word.startswith("-") or (index and arguments[index - 1] in ("-W", "-X"))):
            break
    return ()


def _after(launcher: str, words: Sequence[str]) -> Arguments | None:
    valued = LAUNCHERS[launcher]
    found = read_arguments(words, valued, stop=True)
    for subcommand in launcher.split()[1:]:
        if found.operands[:1] != [subcommand]:
            return None
        inner = read_arguments(found.operands[1:], valued, stop=True)
        found = inner._replace(options=found.options + inner.options)
    return found


def _launch(launcher: str, arguments: Arguments) -> Launch | None:
    words = arguments.operands[1:] if launcher in _OWN_OPERAND else arguments.operands
    if launcher.startswith("mise") and "--" in words:
        words = words[words.index("--") + 1 :]
    if LAUNCHERS[launcher] == _NPX and (script := arguments.last("-c --call")):
        words = ["sh", "-c", script]
    if launcher == "hatch run" and words:
        words = [words[0].rpartition(":")[2], *words[1:]]
    env = []
    while words and (assignment := ASSIGNMENT.fullmatch(words[0])):
        env.append((assignment[1], assignment[2]))
        words = words[1:]
    if words[1:2] == ["--"]:
        words = [words[0], *words[2:]]
    if words[:1] == ["--"]:
        words = words[1:]
    if not words or (launcher == "command" and arguments.has("-v -V")):
        return None
    if launcher == "go run" and ("/" not in words[0] or words[0].startswith((".", "/")) or words[0].endswith(".go")):
        return None
    if launcher == "corepack" and program(words[0]) not in ("npm", "npx", "pnpm", "pnpx", "yarn"):
        return None
    if launcher in ("c8", "nyc") and words[0] in ("report", "check-coverage", "merge"):
        return None
    if launcher in ("coverage run", "uv run") and arguments.has("-m --module"):
        words = ["python", "-m", *words]
    elif launcher == "coverage run" or (launcher in ("uv run", "pipx run", "pdm run") and words[0].endswith(".py")):
        words = ["python", *words]
    return Launch(launcher, tuple(words), arguments.last(_DIRECTORY), tuple(env))
