"""The checks that a workflow spells out itself, such as `mypy src`, as tasks that run in the project's environment."""

import re
import shlex
from collections.abc import Iterator, Sequence

from jevdo.enums import Trait
from jevdo.importers import managers
from jevdo.importers.ci_usage import CiUsage
from jevdo.importers.conventions import python_marker
from jevdo.importers.model import Candidate
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.parse import ShellCommand, is_literal
from jevdo.shell.traits import traits
from jevdo.tasks.project import Project
from jevdo.tools.programs import Checks, Kind, checks, tool

_TITLES = {
    Checks.LINT: "lint",
    Checks.FORMAT: "format-check",
    Checks.TYPES: "typecheck",
    Checks.SPELLING: "spellcheck",
}
# Their tasks have these titles for keys, with a workflow or without.
_CONVENTIONAL_TOOLS = ("pytest", "ruff", "mypy", "jest", "vitest", "mocha")
# Options that only shape a report for CI, which may take a plugin that is not installed here.
_REPORT_OPTION = re.compile(
    r"--(cov(-[\w-]+)?|coverage([.-]?\w+)*|junit-?xml|reporters?|output-format|outputFile)(=.*)?"
)
_REPORT_FLAGS = ("--coverage", "--cov-branch", "--cov-append")
# With these, CI runs a part of the tests in each job.
_SHARDING_OPTION = re.compile(r"--(shard|splits|group)(=.*)?")
_FLAKE8_SETTINGS = (".flake8", "setup.cfg", "tox.ini")
_OWN_EXCLUSIONS = re.compile(r"extend[-_]exclude|exclude.*\.venv")


def candidates(project: Project, _root: str, *, ci: CiUsage, search_path: str) -> Iterator[Candidate]:
    """Yield the first command of each checking tool. `search_path` has the programs that the user has installed."""
    seen = set()
    for command in (*ci.own_commands, *_type_checks_in_builds(ci)):
        words = _without_report_options(_tool_words(command))
        if not words or not all(map(is_literal, words)) or any(map(_SHARDING_OPTION.fullmatch, words)):
            continue
        title = _title(words)
        if not title or (title, words[0]) in seen:
            continue
        if candidate := _candidate(project, title, words, command, search_path):
            seen.add((title, words[0]))
            yield candidate


def _tool_words(command: ShellCommand) -> list[str]:
    """Return a command from its tool's plain name on."""
    words = list(unwrap(command.words))
    if words[0] in ("pnpm", "yarn", "bun") and traits(words[1:]) == traits(words):
        words = words[1:]  # `pnpm vitest`
    return [program(words[0]), *words[1:]] if words else []


def _without_report_options(words: Sequence[str]) -> list[str]:
    kept = []
    awaits_value = False
    for word in words:
        if _REPORT_OPTION.fullmatch(word):
            awaits_value = "=" not in word and word not in _REPORT_FLAGS
            continue
        if word.startswith("-") or not awaits_value:
            kept.append(word)
        awaits_value = False
    return kept


def _type_checks_in_builds(ci: CiUsage) -> Iterator[ShellCommand]:
    """In many TypeScript projects CI checks the types only as a part of the build."""
    for command in ci.root_commands:
        words = _tool_words(command)
        if not words or tool(words[0]).kind != Kind.TYPESCRIPT_COMPILER:
            continue
        if words[1:] in (["-b"], ["--build"], ["--noEmit"]):
            yield ShellCommand(tuple(words))
        elif not words[1:] or (len(words) == 3 and words[1] in ("-p", "--project")):
            yield ShellCommand((*words, "--noEmit"))


def _title(words: Sequence[str]) -> str:
    """Return what to call a checking command; empty for any other."""
    found = traits(words)
    if tool(words[0]).kind == Kind.TYPESCRIPT_COMPILER:
        return "typecheck" if {"--noEmit", "-b", "--build"}.intersection(words) else ""
    if Trait.TESTS in found:
        return "test"
    if found == {Trait.LINTS} and tool(words[0]).kind != Kind.HOOK_RUNNER:
        return _TITLES.get(checks(words), "")
    return ""


def _candidate(
    project: Project, title: str, words: Sequence[str], command: ShellCommand, search_path: str
) -> Candidate | None:
    """Return the task, if the tool is one of the project's or of the user's."""
    name, *arguments = words
    file: str | None
    if managers.declares_node_tool(project, "", name):
        file = "package.json"
        start = managers.node_tool(project, "", name)
    elif (file := python_marker(project, "")) and _is_python_tool(project, name, command, search_path):
        start = managers.python_tool(project, "", name)
        if name == "flake8" and _would_enter_virtualenv(project, arguments):
            arguments.append("--extend-exclude=.venv,venv,.tox,.nox")
        if _is_module(name, command):
            start = f"{start.removesuffix(name)}python3 -m {name}"  # It puts the root on the import path.
    else:
        return None
    task = title if name in _CONVENTIONAL_TOOLS else name
    run = f"{start} {shlex.join(arguments)}".rstrip()
    return Candidate(name, file, task, run, name=title, conventional=True, from_ci=True)


def _would_enter_virtualenv(project: Project, arguments: Sequence[str]) -> bool:
    """flake8 does not read `.gitignore`, and CI, unlike a developer, has no virtualenv in the checkout."""
    walks_the_root = "." in arguments or all(word.startswith("-") for word in arguments)
    settings = [project.text(path) for path in _FLAKE8_SETTINGS if project.is_file(path)]
    # A further `--extend-exclude` would replace the project's own.
    return walks_the_root and not any(map(_OWN_EXCLUSIONS.search, [*arguments, *settings]))


def _is_python_tool(project: Project, name: str, command: ShellCommand, search_path: str) -> bool:
    if name == "unittest" or managers.declares_python_tool(project, "", name):
        return True
    has_own_conventions = name in ("cargo", "go", "python", "python3", "node", "npm", "pnpm", "yarn", "bun", "deno")
    is_own_script = "/" in unwrap(command.words)[0]
    return not has_own_conventions and not is_own_script and managers.is_installed(name, search_path)


def _is_module(name: str, command: ShellCommand) -> bool:
    return f" -m {name} " in f"{' '.join(command.words)} "
