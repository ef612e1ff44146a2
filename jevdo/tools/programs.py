"""Lookups into `tools.toml`: what well-known programs do."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from jevdo.enums import Trait
from jevdo.tools.ecosystems import package_managers
from jevdo.tools.loading import frozen, load


class Kind(StrEnum):
    """Families of programs that have rules of their own."""

    CLOUD_CLIENT = "cloud-client"  # Publishes with any subcommand such as `create` or `delete`.
    CONTAINER_ENGINE = "container-engine"
    COVERAGE_TOOL = "coverage-tool"  # Reads what a test run measured.
    FILE_TOOL = "file-tool"  # What it does depends on the files that it is given.
    GOAL_RUNNER = "goal-runner"  # Takes any number of goals, as Gradle does.
    HOOK_RUNNER = "hook-runner"  # Looks at staged files, unless it is told to take all.
    LOCK_UPDATER = "lock-updater"
    SCRIPT_RUNNER = "script-runner"  # Runs a Node project's scripts or tasks.
    TYPESCRIPT_COMPILER = "typescript-compiler"  # Its configuration decides whether it builds or only checks.
    USER_STATE = "user-state"  # Reaches the user's processes, databases or keys.


class Checks(StrEnum):
    """What a linter or a formatter looks at."""

    LINT = "lint"
    FORMAT = "format"
    TYPES = "types"
    SPELLING = "spelling"
    OTHER = "other"  # Audits, links, commit messages. Most ask a service, so the verdict is not about the content.


class GitReading(StrEnum):
    """Which files a program asks git for."""

    TRACKED = "tracked"
    CHANGES = "changes"


class Launcher(NamedTuple):
    """How a program starts another one."""

    after: tuple[str, ...] = ("",)
    """The subcommands that do so; "" for the program alone."""
    value_options: str = ""
    """Its options that take a value."""
    own_operand: bool = False
    """One operand comes before the command, as in `timeout 5 make`."""


class InterpreterSyntax(NamedTuple):
    """How a program is told which code to run."""

    language: str
    value_options: str = ""
    code_options: str = ""
    """Options whose value is code."""
    load_options: str = ""
    """Options whose value is a file of code."""


class Tool(NamedTuple):
    """One entry. In the file, `does` has the program's own traits, and a trait's name lists its subcommands."""

    name: str
    commands: Mapping[tuple[str, ...], frozenset[Trait]]
    """The traits of each subcommand, and under `()` those of the program."""
    also: tuple[str, ...] = ()
    """Other programs that the entry is true of."""
    kind: Kind | None = None
    named_with_subcommand: bool = False
    """Descriptions say `cargo clippy`, since its name alone tells little."""
    checks: Checks = Checks.LINT
    purpose: str = ""
    """What a draft says of a linter that looks at less than the code as a whole: "lint the Markdown"."""
    also_formats: tuple[str, ...] = ()
    """The subcommands that look at the formatting as they lint."""
    other_checks: tuple[str, ...] = ()
    """The subcommands whose checks are `Checks.OTHER`; "*" for all."""
    audits: tuple[str, ...] = ()
    """The subcommands that scan for vulnerabilities or compare with a registry; "*" for all."""
    checks_links: bool = False
    common_word: bool = False
    """Its name in the name of a job or a task does not mean the program."""
    installer: str = ""
    """`pip` or `npm`, for a program that CI's runners have and that a job may use without installing it."""
    later_package: str = ""
    """The package of its releases after 1.x, if that has another name."""
    comes_with: str = ""
    """The program whose package has this one too."""
    check_flags: str = ""
    fix_flags: str = ""
    watch_flags: str = ""
    send_flags: str = ""
    """With one of these it sends data to the address that it is given."""
    runs_alone: bool = False
    """It creates environments on first use and takes no lock, so two runs at once can break them."""
    reads_git: GitReading | None = None
    settings: tuple[str, ...] = ()
    """The files that show a project to use it, for the tools that `jev init` drafts with no task file."""
    task_files: tuple[str, ...] = ()
    """Its tasks are programs in these files. Which part a task uses cannot be told, so all of them count."""
    implies: str = ""
    """For choosing an Action: the meanings of one that mentions it, its purpose first."""
    implies_with: Mapping[str, str] = MappingProxyType({})
    """The same, where this word follows its name."""
    mention: str = ""
    """What people call it, when that is not its name."""
    launcher: Launcher | None = None
    interpreter: InterpreterSyntax | None = None


@cache
def _entries() -> dict[str, dict[str, Any]]:
    """Return the raw entries, under each of their names."""
    entries = {}
    for name, entry in load("tools")["programs"].items():
        entries[name] = entry
        for other in entry.get("also", ()):
            entries[other] = entry
    return entries


@cache
def tool(name: str) -> Tool:
    """Return what is known of a program, by its plain name. An unknown one has an empty entry."""
    fields = frozen(_entries().get(name, {}))
    commands = _pop_commands(fields)
    for key, enum in (("kind", Kind), ("checks", Checks), ("reads_git", GitReading)):
        if key in fields:
            fields[key] = enum(fields[key])
    if "launcher" in fields:
        fields["launcher"] = Launcher(**frozen(fields["launcher"]))
    if "interpreter" in fields:
        fields["interpreter"] = InterpreterSyntax(**fields["interpreter"])

    # A package manager needs no entry here for what ecosystems.toml says of it.
    for manager in package_managers():
        if manager.program == name:
            commands.setdefault(_subcommand(manager.install), frozenset({Trait.INSTALLS}))
            if manager.run:
                fields.setdefault("launcher", Launcher(after=(" ".join(_subcommand(manager.run)),)))
    return Tool(name, commands, **fields)


def _pop_commands(fields: dict[str, Any]) -> dict[tuple[str, ...], frozenset[Trait]]:
    commands: dict[tuple[str, ...], frozenset[Trait]] = {}
    if "does" in fields:
        commands[()] = frozenset(map(Trait, fields.pop("does")))
    for trait in Trait:
        for subcommand in fields.pop(trait, ()):
            words = tuple(subcommand.split())
            commands[words] = commands.get(words, frozenset()) | {trait}
    return commands


def _subcommand(command: str) -> tuple[str, ...]:
    return tuple(word for word in command.split()[1:] if not word.startswith("-"))


@cache
def any_program() -> Tool:
    """Return the flags that mean the same to every program."""
    general = load("tools")["any_program"]
    return Tool(
        "",
        {},
        check_flags=general["check_flags"],
        fix_flags=general["fix_flags"],
        watch_flags=general["watch_flags"],
    )


@cache
def publishing_names() -> frozenset[str]:
    """Return the words that, as the name of a task, script or subcommand, mean that it sends something out."""
    return frozenset(load("tools")["any_program"]["publishing_names"])


def goal_trait(goal: str) -> Trait | None:
    """Return what a goal of Maven, Gradle or their like does, going by its name."""
    for trait, pattern in load("tools")["goals"].items():
        if re.search(pattern, goal, re.IGNORECASE):
            return Trait(trait)
    return None


def checks(words: Sequence[str]) -> Checks:
    """Return what a linting or formatting command looks at. Its first word is a plain program name."""
    entry = tool(words[0])
    subcommands = [word for word in words[1:] if not word.startswith(("-", "+"))]
    if entry.name == "cargo" and subcommands[:1] in (["hack"], ["minimal-versions"]):
        subcommands = subcommands[1:]
    if "*" in entry.other_checks or (subcommands and subcommands[0] in entry.other_checks):
        return Checks.OTHER
    if subcommands[:1] in (["format"], ["fmt"]):
        return Checks.FORMAT
    return entry.checks


@cache
def programs_that(trait: Trait) -> tuple[str, ...]:
    """Return the programs that have a trait whatever their subcommand: for SYSTEM, sudo, apt and so on."""
    return tuple(name for name, entry in _entries().items() if trait in entry.get("does", ()))


@cache
def implications() -> dict[str, list[str]]:
    """Return the meanings of an Action that mentions a program. A mention is one word, or two with a space."""
    meanings: dict[str, list[str]] = {}
    for name, entry in _entries().items():
        mention = entry.get("mention") or name.replace("-", " ")
        if "implies" in entry:
            meanings.setdefault(mention, []).extend(entry["implies"].split())
        for word, implied in entry.get("implies_with", {}).items():
            meanings.setdefault(f"{mention} {word}", []).extend(implied.split())
    for manager in package_managers():
        install = " ".join([manager.program, *_subcommand(manager.install)][-2:])
        meanings.setdefault(install, ["install", "dependency"])
    return meanings
