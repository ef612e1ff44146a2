"""The programs whose traits depend on more than a subcommand and the usual flags."""

import re
from collections.abc import Sequence

from jevdo.enums import Trait
from jevdo.shell.options import flags_of, operands
from jevdo.tools.programs import Kind, Tool

_BUILD_OUTPUT = re.compile(
    r"cov|cache|dist|build|out|te?mp|target|\.egg|\.pyc|\.log|\.tox|report|\.tsbuildinfo|^site", re.IGNORECASE
)
_PUSH_OPTION = re.compile(r"^--(push|publish)(=true)?$|\btype=registry\b|,push=true\b")
_OTHER_COMMIT = re.compile(r"HEAD[~^]|\.\.|origin/|^(main|master)$")
_SYNTAX_CHECK_OPTIONS = {"bash": "-n", "sh": "-n", "zsh": "-n", "php": "-l", "node": "--check"}
_LOCAL_ADDRESS = re.compile(r"//(localhost|127\.0\.0\.1)|^localhost")


def special_traits(known: Tool, subcommand: tuple[str, ...], arguments: Sequence[str], usual: set[Trait]) -> set[Trait]:
    """Return a command's traits, given the `usual` ones of its subcommand and flags."""
    flags = flags_of(arguments)
    rest = operands(arguments)[len(subcommand) :]

    if known.kind == Kind.TYPESCRIPT_COMPILER and any(flag.lower().lstrip("-") == "noemit" for flag in flags):
        return (usual - {Trait.BUILDS}) | {Trait.LINTS}
    if known.send_flags and _sends_data(known, arguments):
        return {Trait.PUBLISHES}

    match (known.name, *subcommand):
        case ("git", *_):
            return _git_traits(subcommand, rest, flags, usual)
        case ("vitest",) if not {"run", "--run", "--watch=false", "--no-watch", "list"} & set(arguments):
            return usual | {Trait.WATCHES}
        case ("node" | "tsx",) if "--test" in flags:
            return usual | {Trait.TESTS}
        case (name,) if _SYNTAX_CHECK_OPTIONS.get(name) in flags:
            return {Trait.LINTS}
        case ("yarn",) if not rest:
            return {Trait.INSTALLS}
        case ("prek",) if not rest:
            return {Trait.LINTS}
        case ("pre-commit" | "prek" | "pre_commit", "run") if flags & {"--from-ref", "--source", "--last-commit"}:
            return usual | {Trait.HISTORY}
        case ("golangci-lint",) if flags & {"--new", "--new-from-rev", "--new-from-merge-base"}:
            return usual | {Trait.HISTORY}
        case ("tox" | "nox",) if flags & {"--notest", "--install-only"}:
            return {Trait.INSTALLS}
        case ("mypy",) if "--install-types" in flags:
            return usual | {Trait.INSTALLS}
        case ("docker" | "podman" | "changelogen", *_) if any(map(_PUSH_OPTION.search, arguments)):
            return usual | {Trait.PUBLISHES}
        case ("docker" | "docker-compose", *_, "up") if flags & {"-d", "--detach", "--wait"}:
            return set()
        case ("rsync",) if any(":" in destination for destination in rest[1:]):
            return {Trait.PUBLISHES}
        case ("gh", "api") if _has_request_body(arguments) or _sends_data(known, arguments):
            return {Trait.PUBLISHES}
        case ("find",) if "-delete" in flags:
            return {Trait.BUILDS} if any(map(_BUILD_OUTPUT.search, arguments)) else set()
        case ("go", "get") if rest == ["./..."] and "-u" not in flags:
            return {Trait.INSTALLS}
        case ("corepack",) if rest[:1] == ["enable"]:
            return {Trait.INSTALLS, Trait.SYSTEM}
        case ("cargo", "insta") if rest[:1] != ["test"] or "--accept" in flags:
            return {Trait.REWRITES}

    if Trait.INSTALLS in usual and flags & {"-g", "--global"}:
        return usual | {Trait.SYSTEM}
    return usual


def file_tool_traits(name: str, arguments: Sequence[str]) -> set[Trait]:
    """Return the traits of `rm`, `cp` and their like: part of a build if they touch only its output, else unknown."""
    changed = operands(arguments)
    if name == "cp":
        changed = changed[-1:]
    if changed and all(map(_BUILD_OUTPUT.search, changed)):
        return {Trait.BUILDS}
    return set()


def _git_traits(subcommand: tuple[str, ...], rest: Sequence[str], flags: set[str], usual: set[Trait]) -> set[Trait]:
    match subcommand:
        case ("config",) if len(rest) > 1 or "--unset" in flags:
            return {Trait.SYSTEM} if flags & {"--global", "--system"} else {Trait.COMMITS}
        case ("tag" | "branch",) if rest and not flags & {"-l", "--list", "--contains", "--points-at", "--merged"}:
            return {Trait.COMMITS}
        case ("diff",) if any(map(_OTHER_COMMIT.search, rest)):
            return {Trait.HISTORY}
        case ("rev-parse",) if rest:
            return {Trait.HISTORY}
    return usual


def _has_request_body(arguments: Sequence[str]) -> bool:
    """Return whether `gh api` is given fields, which make it POST unless it is told to GET."""
    fields = flags_of(arguments) & {"-f", "-F", "--field", "--raw-field", "--input"}
    return bool(fields) and "GET" not in arguments


def _sends_data(known: Tool, arguments: Sequence[str]) -> bool:
    """Return whether an HTTP client sends something to another machine."""
    if any(map(_LOCAL_ADDRESS.search, arguments)):
        return False
    if flags_of(arguments).intersection(known.send_flags.split()):
        return True
    return any(word.removeprefix("-X") in ("POST", "PUT", "DELETE", "PATCH") for word in arguments)
