"""The commands that may be left out of a job that lints. Leaving out any other prevents a pass."""

import re

from jevdo.ci.lint.analysis import ScriptAnalysis
from jevdo.ci.lint.safety import RUNS_A_DOWNLOAD, bare_words
from jevdo.ci.model import CiStep
from jevdo.ci.name_heuristics import is_about_tests
from jevdo.enums import Trait
from jevdo.shell.parse import ShellCommand
from jevdo.shell.traits import traits
from jevdo.tools.ecosystems import version_managers
from jevdo.tools.programs import Kind, programs_that, tool

_INFORMS = re.compile(
    r"(echo|printf|env|printenv|pwd|which|date|uname|df|du|free|nproc|sleep|true|:|cd|set)( .*)?|(ls|tree)( -\S+)*"
    r"|(python\S* -m |uv )?pip\S* (list|freeze|show)\b.*|(npm|pnpm|yarn)( -\S+)* (ls|list)\b.*"
    r"|go env|git (status|diff|log)\b.*",
    re.DOTALL,
)
_ASKS_FOR_A_VERSION = {"--version", "-v", "-V", "-VV", "version"}
_HAS_AN_EFFECT = re.compile(r"""\[\[|\(\(|:\?|--(exit-code|quiet|check)|>(?!>?\W*(GITHUB_STEP_SUMMARY|dev/null)|&)""")
ENVIRONMENT_FILE = re.compile(r"GITHUB_(ENV|OUTPUT|PATH)")
_PROGRAM_DIRECTORY = re.compile(r"/(usr|opt)/\S*\bbin\b")
_FETCHES_A_PROGRAM = {"curl", "wget", "tar", "unzip", "sh", "bash", "python", "mv", "cp", "ln", "install", "chmod"}
_ENDS_PROCESSES = {"kill", "killall", "pkill"}
_GIT_SETTING = re.compile(r"(advice|credential|init|safe|url|user)\.|core\.(autocrlf|eol|longpaths|symlinks)")


def hands_values_on(analysis: ScriptAnalysis) -> bool:
    """Whether it may give later steps a variable, a directory on PATH or an output."""
    return bool(ENVIRONMENT_FILE.search(analysis.code))


def only_informs(analysis: ScriptAnalysis) -> bool:
    """Whether it prints facts for the log, and does nothing else."""
    if _HAS_AN_EFFECT.search(analysis.code) or not analysis.words or "!" in analysis.code.split():
        return False
    for words in analysis.words:
        asks_for_a_version = len(words) == 2 and words[1] in _ASKS_FOR_A_VERSION
        if not asks_for_a_version and not _INFORMS.fullmatch(" ".join(words)):
            return False
    return True


def only_tests(analysis: ScriptAnalysis) -> bool:
    """Whether tests leave nothing that a later step is meant to use."""
    return Trait.REWRITES not in analysis.traits and not hands_values_on(analysis)


def is_about_test_results(step: CiStep, analysis: ScriptAnalysis) -> bool:
    """Whether it runs more tests or reads what they measured, going by its programs and else by its names."""
    if any(tool(words[0]).kind is Kind.COVERAGE_TOOL for words in analysis.words):
        return True
    return is_about_tests(f"{step.name} {step.command}")


def only_changes_the_machine(step: CiStep, analysis: ScriptAnalysis) -> bool:
    """Whether a script that must never run leaves the checkout and later steps' variables alone.

    What it would have installed is either here too, or reported as missing by the step that needs it.
    """
    if "GITHUB_ENV" in analysis.code:
        return False
    fetches_a_program = bool(RUNS_A_DOWNLOAD.search(step.command) or _PROGRAM_DIRECTORY.search(step.command))
    for command in analysis.trace.commands:
        is_part_of_fetching = fetches_a_program and bare_words(command)[0] in _FETCHES_A_PROGRAM
        if not is_part_of_fetching and not _leaves_the_checkout_alone(command):
            return False
    return bool(analysis.trace.commands)


def _leaves_the_checkout_alone(command: ShellCommand) -> bool:
    words = bare_words(command)
    name, *arguments = words
    operands = [word for word in arguments if not word.startswith("-")]
    if any(not path.startswith(("/dev/", "/etc/apt/", "$GITHUB_")) for path in command.writes):
        return False
    if any(path.startswith("/etc/apt/") for path in operands):
        return True
    if name == "rm":
        return all(path.startswith(("/", "$")) for path in operands)
    if words[:2] == ("git", "config"):
        return any(map(_GIT_SETTING.match, operands))
    if name in programs_that(Trait.SYSTEM) or name in _ENDS_PROCESSES or "--with-deps" in arguments:
        return True
    if any(manager.name == name for manager in version_managers()):
        return True
    return traits(words) in ({Trait.HARMLESS}, {Trait.PUBLISHES})
