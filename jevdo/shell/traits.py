"""Whether a command lints, tests, rewrites, installs, publishes or watches, judged from its words alone."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product

from jevdo.shell import catalog
from jevdo.shell.interpreters import JAVASCRIPT, PYTHON, SHELL, interpreted
from jevdo.shell.launchers import peel, program
from jevdo.shell.options import operands
from jevdo.shell.parse import Command, commands

HARMLESS = frozenset({"harmless"})
_PUBLISHING = re.compile(r"(un)?publish|deploy|upload|release|destroy|push")
_CLOUD_CLIENTS = frozenset({"aws", "az", "gcloud", "doctl", "heroku", "firebase", "jreleaser", "wrangler"})
_CHANGES_A_SERVICE = re.compile(r"(^|[:-])(put|create|update|delete|push|publish|deploy|upload|release)($|[:-])")
_PUSHES = re.compile(r"^--(push|publish)(=true)?$|\btype=registry\b|,push=true\b")
_SENDING_FLAGS = {
    "curl": "-T --upload-file -F --form -d --data --data-binary --data-raw --data-urlencode --json",
    "wget": "--post-data --post-file --body-data --body-file",
}
_SERVING = frozenset({"serve", "server", "dev", "watch", "start", "preview", "runserver"})
_ARTIFACT = re.compile(
    r"cov|cache|dist|build|out|te?mp|target|\.egg|\.pyc|\.log|\.tox|report|\.tsbuildinfo|^site", re.I
)
_FILE_TOOLS = frozenset({"rm", "rimraf", "del-cli", "del", "premove", "rmdir", "cp", "mv"})
# Inline code is harmless when all that it calls is print and its like.
_ACTS = re.compile(
    r"\$|\bimport\b(?! (sys|os|struct|platform|sysconfig)\b)|(?<!\w)(?!(print|log|exit|format|calcsize|len|str)\()\w+\("
)
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})


def traits(command: Command | Sequence[str]) -> frozenset[str]:
    """The traits of a command, of its words or of a whole script. Empty means unknown."""
    if isinstance(command, str):
        return frozenset().union(*map(traits, commands(command)))
    return _traits(command.words if isinstance(command, Command) else tuple(command))


@lru_cache(maxsize=4096)
def _traits(words: tuple[str, ...]) -> frozenset[str]:
    found: set[str] = set()
    while words and (launch := peel(words)):
        if launch.launcher in ("sudo", "doas"):
            found.add("system")
        words = launch.words
    if not words:
        return frozenset()
    script = interpreted(words)
    if script and script.language == SHELL and script.code:
        found |= traits(script.code)
    elif script and script.code and script.language in (PYTHON, JAVASCRIPT) and not _ACTS.search(script.code):
        found |= HARMLESS
    elif re.fullmatch(r"\$\{?\w+\}?", words[0]) and words[1:] and not _plain(program(words[0]), words[1:]):
        found |= _traits(words[1:]) - HARMLESS  # `$RUN pytest`: most likely a launcher, or nothing.
    elif script and script.file and _known(program(script.file), script.arguments)[0]:
        found |= _plain(program(script.file), script.arguments)
    else:
        found |= _plain(program(words[0]), words[1:])
    return frozenset(found - HARMLESS or found)


def _plain(name: str, arguments: Sequence[str]) -> set[str]:
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-") and not word.endswith("=false")}
    asks = flags & {"--version", "--help"} and len(operands(arguments)) <= 1 and arguments[-1].startswith("-")
    if asks or (tuple(arguments) in (("-V",), ("version",)) and name not in (*_PACKAGE_MANAGERS, "lerna", "changeset")):
        return {"harmless"}
    if name in catalog.GOAL_RUNNERS:
        return _goals(arguments)
    listed, entry = _known(name, arguments)
    found = set(listed or _guessed(name, arguments))
    if len(entry) == 1 and "lints" in found and operands(arguments)[:1] in (["version"], ["help"], ["cache"]):
        return {"harmless"}
    found = _with_flags(name, found, flags)
    found = _special(entry or (name,), arguments, flags, found)
    if "publishes" in found and _is_rehearsal(arguments):
        return found - {"publishes"} | {"builds"}
    return found


@cache
def _entries() -> dict[tuple[str, ...], frozenset[str]]:
    """Every entry of the catalog, and with no traits, every prefix of one."""
    entries: dict[tuple[str, ...], frozenset[str]] = {}
    for names, listing in catalog.COMMANDS.items():
        for line in filter(str.strip, re.split(r"[,\n]", listing)):
            for entry in product(*(word.split("|") for word in line.split())):
                entries[entry] = frozenset(names.split())
                for length in range(1, len(entry)):
                    entries.setdefault(entry[:length], frozenset())
    return entries


def _known(name: str, arguments: Sequence[str]) -> tuple[frozenset[str], tuple[str, ...]]:
    """The traits and words of the longest entry that matches."""
    entries = _entries()
    entry: tuple[str, ...] = (name,)
    best = (entries.get(entry, frozenset()), entry)
    after_option = False
    for word in arguments:
        if (*entry, word) in entries:
            entry = (*entry, word)
            best = (entries[entry], entry) if entries[entry] else best
        elif not (after_option or word.startswith(("-", "+", "$"))):
            break
        after_option = word.startswith("-") and "=" not in word
    return best


def _guessed(name: str, arguments: Sequence[str]) -> set[str]:
    """For a program or subcommand that the catalog lacks, what its name plainly says."""
    verbs = [
        word for before, word in zip(("", *arguments), arguments, strict=False) if "-" not in (before[:1], word[:1])
    ]
    if name in _PACKAGE_MANAGERS - {"npm"} and verbs and (tool := _known(program(verbs[0]), ())[0]) - HARMLESS:
        return set(tool and _traits(tuple(arguments[arguments.index(verbs[0]) :])))
    if name == "cargo" and verbs[:1] in (["hack"], ["minimal-versions"]):
        return set(_traits(("cargo", *(word for word in arguments if word != verbs[0]))))
    if name in _FILE_TOOLS:
        changed = operands(arguments)[-1:] if name == "cp" else operands(arguments)
        return {"builds"} if changed and all(map(_ARTIFACT.search, changed)) else set()
    if name not in ("git", "go", "cargo") and any(map(_PUBLISHING.fullmatch, [name.split(".")[0], *verbs[:3]])):
        return {"publishes"}
    if name in _CLOUD_CLIENTS and any(map(_CHANGES_A_SERVICE.search, verbs[:3])):
        return {"publishes"}
    if _SERVING.intersection(verbs[:1]):
        return {"watches"}
    return {"lints"} if re.fullmatch(r"[\w-]+lint(er)?(-cli)?", name) else set()


def _with_flags(name: str, found: set[str], flags: set[str]) -> set[str]:
    if "rewrites" in found and flags.intersection(
        f"{catalog.CHECK_FLAGS} {catalog.CHECK_FLAGS_OF.get(name, '')}".split()
    ):
        found = {"lints"}
    fixes = flags.intersection(catalog.FIX_FLAGS_OF.get(name, "").split())
    if fixes or (flags.intersection(catalog.FIX_FLAGS.split()) and not flags & {"--diff", "--dry-run"}):
        found = found - {"lints", "harmless"} | {"rewrites"}
    if flags.intersection(catalog.WATCH_FLAGS.split()) or ("-w" in flags and name in catalog.SHORT_WATCH_FLAG):
        found.add("watches")
    return found


def _special(entry: tuple[str, ...], arguments: Sequence[str], flags: set[str], found: set[str]) -> set[str]:
    """The programs whose traits hang on more than a subcommand and the usual flags."""
    rest = operands(arguments)[len(entry) - 1 :]
    match entry:
        case ("tsc" | "tsgo" | "vue-tsc",) if {flag.lower() for flag in flags} & {"--noemit", "-noemit"}:
            return found - {"builds"} | {"lints"}
        case ("vitest",) if not ({"run", "--run", "--watch=false", "--no-watch", "list"} & set(arguments)):
            return found | {"watches"}
        case ("node" | "tsx",) if "--test" in flags:
            return found | {"tests"}
        case ("bash" | "sh" | "zsh" | "php" | "node",) if flags & {"-n", "-l", "--check"}:
            return {"lints"}
        case ("yarn",) if not rest:
            return {"installs"}
        case ("git", *_):
            return _git(entry[1:], rest, flags, found)
        case ("pre-commit" | "prek" | "pre_commit", "run") if flags & {"--from-ref", "--source", "--last-commit"}:
            return found | {"history"}
        case ("golangci-lint",) if flags & {"--new", "--new-from-rev", "--new-from-merge-base"}:
            return found | {"history"}
        case ("tox" | "nox",) if flags & {"--notest", "--install-only"}:
            return {"installs"}
        case ("prek",) if not rest:
            return {"lints"}
        case ("mypy",) if "--install-types" in flags:
            return found | {"installs"}
        case ("docker" | "podman" | "changelogen", *_) if any(map(_PUSHES.search, arguments)):
            return found | {"publishes"}
        case ("docker" | "docker-compose", *_, "up") if flags & {"-d", "--detach", "--wait"}:
            return set()
        case ("rsync",) if any(":" in word for word in rest[1:]):
            return {"publishes"}
        case ("gh", "api") if flags & {"-f", "-F", "--field", "--raw-field", "--input"} and "GET" not in arguments:
            return {"publishes"}
        case ("curl" | "wget",) | ("gh", "api") if _sends(entry[0], arguments, flags):
            return {"publishes"}
        case ("find",) if "-delete" in flags:
            return {"builds"} if any(map(_ARTIFACT.search, arguments)) else set()
        case ("go", "get") if rest == ["./..."] and "-u" not in flags:
            return {"installs"}
        case ("corepack",) if rest[:1] == ["enable"]:
            return {"installs", "system"}
        case ("cargo", "insta") if rest[:1] != ["test"] or "--accept" in flags:
            return {"rewrites"}
    return found | {"system"} if "installs" in found and flags & {"-g", "--global"} else found


def _git(subcommand: tuple[str, ...], rest: Sequence[str], flags: set[str], found: set[str]) -> set[str]:
    match subcommand:
        case ("config",) if len(rest) > 1 or "--unset" in flags:
            return {"system"} if flags & {"--global", "--system"} else {"commits"}
        case ("tag" | "branch",) if rest and not flags & {"-l", "--list", "--contains", "--points-at", "--merged"}:
            return {"commits"}
        case ("diff" | "rev-parse",) if any(re.search(r"HEAD[~^]|\.\.|origin/|^(main|master)$", word) for word in rest):
            return {"history"}
        case ("rev-parse",) if rest:
            return {"history"}
    return found


def _goals(arguments: Sequence[str]) -> set[str]:
    skipped = {word for before, word in pairwise(arguments) if before in ("-x", "-pl", "-f", "-P")}
    found = set()
    for goal in set(operands(arguments)) - skipped:
        found.add(next((trait for trait, names in catalog.GOALS.items() if re.search(names, goal, re.I)), ""))
    return found & {"publishes"} if "" in found else found


def _sends(name: str, arguments: Sequence[str], flags: set[str]) -> bool:
    changes = {"POST", "PUT", "DELETE", "PATCH"}.intersection(word.removeprefix("-X") for word in arguments)
    local = any(re.search(r"//(localhost|127\.0\.0\.1)|^localhost", word) for word in arguments)
    return bool(changes or flags.intersection(_SENDING_FLAGS.get(name, "").split())) and not local


def _is_rehearsal(arguments: Sequence[str]) -> bool:
    return any(
        re.fullmatch(r"--dry-?run(=(true|client|server))?|--snapshot", word) and value != "false"
        for word, value in pairwise([*arguments, ""])
    )


def is_publishing_name(path: str) -> bool:
    """Whether a program or script is called `deploy`, `publish.sh` or the like."""
    return bool(_PUBLISHING.fullmatch(program(path).split(".")[0]))
