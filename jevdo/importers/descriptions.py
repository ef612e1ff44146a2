"""One line on what a task does: its own help, or else what its name and its body show."""

import re
from collections.abc import Sequence
from enum import StrEnum

from jevdo.enums import Effect, Trait
from jevdo.importers.model import Candidate, ClassifiedTask, words_of
from jevdo.importers.roles import TYPE_CHECK_NAMES
from jevdo.importers.task_tools import rebuilds, reruns_tests, tools_of, usual_name
from jevdo.shell.traits import traits
from jevdo.tasks.trace import Trace
from jevdo.tools.programs import Checks, Kind, checks, tool

MAX_LENGTH = 160
MAX_TOOLS = 3


class TaskJob(StrEnum):
    """A kind of work that a task's tools do."""

    TEST = "run the tests"
    LINT = "lint the code"
    CHECK_TYPES = "check types"
    CHECK_FORMAT = "check formatting"
    CHECK_SPELLING = "check spelling"
    FORMAT = "format the code"
    FIX_LINT = "fix lint problems"
    UPDATE = "update the dependencies"
    LOCK = "lock the dependencies"


_RERUN_THE_TESTS = "rerun the tests when files change"
# Names that say it all. Each expression is held against the whole name.
_PURPOSE_BY_NAME = {
    r"bench|benchmarks?": "run the benchmarks",
    r"cov|cover|coverage|testcov": "measure test coverage",
    r"cov(erage)?-(html|report)": "write the coverage report",
    r"clean|distclean|clobber": "remove generated files",
    r"docs?|docs?-build|build-docs?": "build the documentation",
    r"docs?-(serve|dev|live|auto|watch)|(serve|live|watch)-?docs?": "serve the documentation",
    r"dev|serve": "start the development server",
    r"start|run": "start the application",
    r"gen|generate|codegen": "generate code",
    r"build": "build the project",
    r"release|publish": "publish a release",
    r"changeset": "add a changeset",
    r"changelog": "generate the changelog",
    r"storybook": "start Storybook",
    r"preview": "preview the build",
    r"sdist|wheel|dist|package|pack": "build the package",
}
_ROLE_WORD = re.compile(r"tests?|lint|check|fix|format|fmt|type(s|check)?|typing|run|write|lintfix")
_LEADING_VERB = re.compile(
    r"build|generate|update|clean|deploy|publish|release|install|start|serve|watch|check|sync|bump|push|upload|run"
)
_TRAILING_VERB = re.compile(r"generate|update|clean|deploy|publish|install|check|sync")
_OBVIOUS_SUBCOMMAND = re.compile(r" (test|build|check|run|format|fmt|lint)$")
_UPDATING_SUBCOMMANDS = ("update", "upgrade", "up", "get")
_LOCKING_SUBCOMMANDS = ("lock", "mod")
# A comment above a rule, or at the top of a script, is often about something other than what it does.
_REMARK = re.compile(
    r"^(exit|stop|fail|abort|to|for|see|note|todo|we|just|use|if|when|it|the|there|these|ensure that)\b|https?:|[<$]",
    re.IGNORECASE,
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def describe(task: ClassifiedTask) -> str:
    """Return the description of a task's Action."""
    summary = _first_sentence(task.candidate.help)
    if _is_informative(summary, task.candidate):
        return _capitalised(summary)

    names = [_OBVIOUS_SUBCOMMAND.sub("", usual_name(name)) for name in _main_tools(task)]
    # Python's `build` would read as a job.
    tools = [name for name in dict.fromkeys(names) if name != "build"][:MAX_TOOLS]
    purpose = _capitalised(_purpose(task, words_of(" ".join(tools))))
    if not tools:
        return purpose
    return f"{purpose} with {_listing(tools)}"


def _is_informative(summary: str, candidate: Candidate) -> bool:
    if len(summary) <= 3 or words_of(summary) == words_of(candidate.title):
        return False
    comes_from_a_comment = candidate.runner in ("make", "script")
    return not (comes_from_a_comment and _REMARK.search(summary))


def _main_tools(task: ClassifiedTask) -> list[str]:
    """Return the tools that do what the task is chiefly for: a release's publisher, not its linter."""
    if task.effect == Effect.IRREVERSIBLE:
        return tools_of(task.trace, Trait.PUBLISHES)
    if task.name in ("test", "tests") and Trait.TESTS not in task.trace.traits:
        return []  # Its test runner is unknown, and the linters beside it would mislead.
    if words_of(task.candidate.title)[:1] == ["build"]:
        return tools_of(task.trace, Trait.BUILDS)
    return [*tools_of(task.trace, Trait.TESTS), *tools_of(task.trace)]


def _purpose(task: ClassifiedTask, tool_words: list[str]) -> str:
    name = words_of(task.candidate.title)
    if reruns_tests(task.trace) and name[:1] not in (["test"], ["tests"]):
        return _RERUN_THE_TESTS
    if name in (["dev"], ["start"], ["watch"]) and rebuilds(task.trace):
        return "rebuild when files change"
    if name in (["doc"], ["docs"]) and Trait.WATCHES in task.trace.traits:
        return "serve the documentation"
    for pattern, phrase in _PURPOSE_BY_NAME.items():
        if re.fullmatch(pattern, "-".join(name)):
            return phrase
    return _purpose_from_body(task, name, tool_words) or _purpose_from_name(task, name)


def _purpose_from_body(task: ClassifiedTask, name: list[str], tool_words: list[str]) -> str:
    """Return what a testing, linting or formatting task does; empty for any other."""
    jobs: list[str] = []
    if task.effect == Effect.CHECK or (task.effect == Effect.CHANGE and any(map(_ROLE_WORD.fullmatch, name))):
        jobs = jobs_of(task.trace)
    if task.effect == Effect.CHECK and not jobs and task.trace.unknown and re.fullmatch(TYPE_CHECK_NAMES, task.name):
        return TaskJob.CHECK_TYPES
    if name[:1] in (["test"], ["tests"]) and (not jobs or (task.trace.unknown and len(name) == 1)):
        jobs = [TaskJob.TEST]
    if not jobs:
        return ""

    detail = " ".join(word for word in name if not _ROLE_WORD.fullmatch(word) and word not in tool_words)
    if jobs == [TaskJob.TEST] and "watch" in name:
        return _RERUN_THE_TESTS
    if jobs == [TaskJob.TEST] and detail:
        return f"run the {detail} tests"
    # Beside the usual jobs, the narrow linters would only make the line long.
    usual_jobs = [job for job in jobs if isinstance(job, TaskJob)]
    listed = _listing(usual_jobs or jobs[:MAX_TOOLS])
    if detail and not set(words_of(detail)) <= set(words_of(listed)):
        return f"{listed} ({detail})"
    return listed


def _purpose_from_name(task: ClassifiedTask, name: list[str]) -> str:
    if name in (["install"], ["setup"], ["init"], ["deps"], ["bootstrap"]) and Trait.INSTALLS in task.trace.traits:
        return "install what the project needs"
    if len(name) > 1 and _LEADING_VERB.fullmatch(name[0]):
        return " ".join(name)
    if len(name) > 1 and _TRAILING_VERB.fullmatch(name[-1]):
        return " ".join([name[-1], *name[:-1]])
    noun = "script" if task.candidate.runner == "script" else "task"
    return f"run the {' '.join(name) or task.candidate.task} {noun}"


def jobs_of(trace: Trace) -> list[str]:
    """Return each kind of work that the task's tools do: a TaskJob, or the purpose of a narrow linter."""
    jobs: list[str] = []
    if Trait.TESTS in trace.traits:
        jobs.append(TaskJob.TEST)
    for name in tools_of(trace, Trait.LINTS):
        jobs += linting_jobs(name.split())
    for name in tools_of(trace, Trait.REWRITES):
        jobs += _rewriting_jobs(name.split())
    if any(tool(name).checks == Checks.TYPES for name in tools_of(trace, Trait.BUILDS)):
        jobs.append(TaskJob.CHECK_TYPES)
    return list(dict.fromkeys(jobs))


def linting_jobs(words: list[str]) -> list[str]:
    """Return what a checking command does; nothing if that is not known."""
    known = tool(words[0])
    if known.purpose:
        return [known.purpose]
    if known.checks == Checks.TYPES:
        return [TaskJob.CHECK_TYPES]
    if _also_formats(words):
        return [TaskJob.LINT, TaskJob.CHECK_FORMAT]
    match checks(words):
        case Checks.FORMAT:
            return [TaskJob.CHECK_FORMAT]
        case Checks.SPELLING:
            return [TaskJob.CHECK_SPELLING]
        case Checks.OTHER:
            return []
    return [TaskJob.LINT]


def _rewriting_jobs(words: list[str]) -> list[str]:
    name, *subcommand = words
    if checks(words) == Checks.FORMAT:
        return [TaskJob.FORMAT]
    if _also_formats(words):
        return [TaskJob.FIX_LINT, TaskJob.FORMAT]
    if tool(name).kind == Kind.LOCK_UPDATER or (subcommand and subcommand[0] in _UPDATING_SUBCOMMANDS):
        return [TaskJob.UPDATE]
    if subcommand and subcommand[0] in _LOCKING_SUBCOMMANDS:
        return [TaskJob.LOCK]
    if "lint" in name or (Trait.LINTS in traits(words) and checks(words) == Checks.LINT):
        return [TaskJob.FIX_LINT]
    return []


def _also_formats(words: list[str]) -> bool:
    return any(word in tool(words[0]).also_formats for word in words[1:])


def _first_sentence(help_text: str) -> str:
    unquoted = re.sub(r'^"(.*)"$', r"\1", help_text.strip())
    paragraph = re.split(r"\n\s*\n", unquoted)[0]
    line = _UNPRINTABLE.sub("", " ".join(paragraph.split()))
    without_label = re.sub(r"^[\w:./-]+\s*:\s+(?=\w+ )", "", line)  # `lint: Run the linters`
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)\.(?: |$)", without_label)[0].strip("#@*=-: ")
    if len(sentence) > MAX_LENGTH:
        return sentence[:MAX_LENGTH].rpartition(" ")[0] + "…"
    return sentence


def _listing(phrases: Sequence[str]) -> str:
    """Return "a, b and c"."""
    *others, last = phrases
    if not others:
        return last
    return f"{', '.join(others)} and {last}"


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
