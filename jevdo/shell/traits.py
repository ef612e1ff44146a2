"""Whether a command lints, tests, rewrites, installs, publishes or watches, judged from its words alone.

The table of tools decides where it can. Otherwise the command's words are taken for what they plainly say.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from jevdo.enums import Trait
from jevdo.shell.interpreters import JAVASCRIPT, PYTHON, SHELL, interpreted
from jevdo.shell.launchers import peel, program
from jevdo.shell.options import flags_of, operands
from jevdo.shell.parse import ShellCommand, commands
from jevdo.shell.special_cases import file_tool_traits, special_traits
from jevdo.tools import programs
from jevdo.tools.ecosystems import NODE, manager_programs
from jevdo.tools.programs import Kind, Tool, tool

HARMLESS = frozenset({Trait.HARMLESS})

_VARIABLE = re.compile(r"\$\{?\w+\}?")
# Inline code is harmless when all that it calls is print and its like.
_DOES_MORE_THAN_PRINT = re.compile(
    r"\$|\bimport\b(?! (sys|os|struct|platform|sysconfig)\b)|(?<!\w)(?!(print|log|exit|format|calcsize|len|str)\()\w+\("
)
_CHANGES_A_SERVICE = re.compile(r"(^|[:-])(put|create|update|delete|push|publish|deploy|upload|release)($|[:-])")
_SERVING_VERBS = ("serve", "server", "dev", "watch", "start", "preview", "runserver")
_LINTER_NAME = re.compile(r"[\w-]+lint(er)?(-cli)?")
_DRY_RUN = re.compile(r"--dry-?run(=(true|client|server))?|--snapshot")


def traits(command: ShellCommand | Sequence[str]) -> frozenset[Trait]:
    """Return the traits of a command, of its words or of a whole script. Empty means unknown."""
    if isinstance(command, str):
        return frozenset().union(*map(traits, commands(command)))
    if isinstance(command, ShellCommand):
        return _traits(command.words)
    return _traits(tuple(command))


def is_publishing_name(path: str) -> bool:
    """Return whether a program or script is called `deploy`, `publish.sh` or the like."""
    stem = program(path).partition(".")[0]
    return stem in programs.publishing_names()


@lru_cache(maxsize=4096)
def _traits(words: tuple[str, ...]) -> frozenset[Trait]:
    found: set[Trait] = set()
    while words and (launch := peel(words)):
        if launch.launcher in programs.programs_that(Trait.SYSTEM):
            found.add(Trait.SYSTEM)  # sudo
        words = launch.words
    if not words:
        return frozenset()

    found |= _unwrapped_traits(words)
    is_guessed = _VARIABLE.fullmatch(words[0])  # `$TEST` need not be the program `test`.
    if found != HARMLESS or is_guessed:
        found -= HARMLESS
    return frozenset(found)


def _unwrapped_traits(words: tuple[str, ...]) -> frozenset[Trait] | set[Trait]:
    """Return the traits of a command that is no launcher."""
    script = interpreted(words)
    if script and script.code:
        if script.language == SHELL:
            return traits(script.code)
        if script.language in (PYTHON, JAVASCRIPT) and not _DOES_MORE_THAN_PRINT.search(script.code):
            return HARMLESS

    found = _program_traits(tool(program(words[0])), words[1:])
    if not found and words[1:] and _VARIABLE.fullmatch(words[0]):
        return _traits(words[1:]) - HARMLESS  # `$RUN pytest`: most likely a launcher, or nothing.

    if script and script.tool_name:
        known = tool(script.tool_name)  # `python manage.py test`
        if _listed_subcommand(known, script.arguments) in known.commands:
            return _program_traits(known, script.arguments) - HARMLESS
    return found


def _program_traits(known: Tool, arguments: Sequence[str]) -> set[Trait]:
    if _asks_for_help_or_version(known, arguments):
        return {Trait.HARMLESS}
    if known.kind == Kind.GOAL_RUNNER:
        return _goal_traits(arguments)

    subcommand = _listed_subcommand(known, arguments)
    found = set(known.commands.get(subcommand) or _guess(known, arguments))
    if not subcommand and Trait.LINTS in found and operands(arguments)[:1] in (["version"], ["help"], ["cache"]):
        return {Trait.HARMLESS}

    found = _adjust_for_flags(known, flags_of(arguments), found)
    found = special_traits(known, subcommand, arguments, found)
    if Trait.PUBLISHES in found and _is_dry_run(arguments):
        found.remove(Trait.PUBLISHES)
        found.add(Trait.BUILDS)
    return found


def _asks_for_help_or_version(known: Tool, arguments: Sequence[str]) -> bool:
    if tuple(arguments) in (("-V",), ("version",)):
        sets_the_version = known.name in (*manager_programs(NODE), "lerna", "changeset")
        return not sets_the_version
    if not flags_of(arguments) & {"--version", "--help"}:
        return False
    return len(operands(arguments)) <= 1 and arguments[-1].startswith("-")


def _listed_subcommand(known: Tool, arguments: Sequence[str]) -> tuple[str, ...]:
    """Return the longest of a program's listed subcommands that the arguments spell out, or else ()."""
    longest: tuple[str, ...] = ()
    matched: tuple[str, ...] = ()
    after_option = False
    for word in arguments:
        longer = (*matched, word)
        if any(listed[: len(longer)] == longer for listed in known.commands):
            matched = longer
            if matched in known.commands:
                longest = matched
        elif not after_option and not word.startswith(("-", "+", "$")):
            break
        after_option = word.startswith("-") and "=" not in word
    return longest


def _guess(known: Tool, arguments: Sequence[str]) -> frozenset[Trait] | set[Trait]:
    """Return what the words plainly say, for a program or subcommand that the table lacks."""
    verbs = _verbs(arguments)
    first_verb = verbs[0] if verbs else ""

    runs_installed_programs = known.name in manager_programs(NODE) and known.name != "npm"
    if runs_installed_programs and tool(program(first_verb)).commands.get((), HARMLESS) != HARMLESS:
        return _traits(tuple(arguments[arguments.index(first_verb) :]))  # `yarn eslint .`
    if known.name == "cargo" and first_verb in ("hack", "minimal-versions"):
        return _traits(("cargo", *(word for word in arguments if word != first_verb)))
    if known.kind == Kind.FILE_TOOL:
        return file_tool_traits(known.name, arguments)
    if _sounds_like_publishing(known, verbs[:3]):
        return {Trait.PUBLISHES}
    if first_verb in _SERVING_VERBS:
        return {Trait.WATCHES}
    if _LINTER_NAME.fullmatch(known.name):
        return {Trait.LINTS}
    return set()


def _verbs(arguments: Sequence[str]) -> list[str]:
    """Return the arguments that are neither an option nor, perhaps, an option's value."""
    verbs = []
    for before, word in pairwise(["", *arguments]):
        if not before.startswith("-") and not word.startswith("-"):
            verbs.append(word)
    return verbs


def _sounds_like_publishing(known: Tool, verbs: Sequence[str]) -> bool:
    if known.name in ("git", "go", "cargo"):
        return False  # The table has all that they publish with, and their operands may be called anything.
    if is_publishing_name(known.name) or programs.publishing_names().intersection(verbs):
        return True
    return known.kind == Kind.CLOUD_CLIENT and any(map(_CHANGES_A_SERVICE.search, verbs))


def _adjust_for_flags(known: Tool, flags: set[str], found: set[Trait]) -> set[Trait]:
    """Return the traits as they are with `--check`, `--fix`, `--watch` and the program's own forms of those."""

    def has_any(names: str) -> bool:
        return not flags.isdisjoint(names.split())

    general = programs.any_program()
    if Trait.REWRITES in found and (has_any(known.check_flags) or has_any(general.check_flags)):
        found = {Trait.LINTS}
    if has_any(known.fix_flags) or (has_any(general.fix_flags) and not has_any("--diff --dry-run")):
        found = (found - {Trait.LINTS, Trait.HARMLESS}) | {Trait.REWRITES}
    if has_any(known.watch_flags) or has_any(general.watch_flags):
        found = found | {Trait.WATCHES}
    return found


def _goal_traits(arguments: Sequence[str]) -> set[Trait]:
    """Return the traits of Maven's or Gradle's goals. One unknown goal makes the whole unknown, unless it publishes."""
    option_values = {word for before, word in pairwise(arguments) if before in ("-x", "-pl", "-f", "-P")}
    goals = set(operands(arguments)) - option_values
    each = {programs.goal_trait(goal) for goal in goals}
    found = {trait for trait in each if trait}
    if None in each:
        return found & {Trait.PUBLISHES}
    return found


def _is_dry_run(arguments: Sequence[str]) -> bool:
    return any(_DRY_RUN.fullmatch(word) and value != "false" for word, value in pairwise([*arguments, ""]))
