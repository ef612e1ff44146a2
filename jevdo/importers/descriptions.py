"""One line on what a task does: its own help, or else what its name and its body show."""

import re

from jevdo.importers.model import Judged, words_of
from jevdo.shell.interpreters import interpreted
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.traits import traits
from jevdo.tasks.runners import READERS
from jevdo.tasks.trace import Trace

MAX_LENGTH = 160
_TYPES = r"d?mypy|(based)?pyright|ty|pyrefly|pytype|(vue-)?tsc|tsgo|flow|svelte-check|tsd|phpstan|psalm"
_FORMAT = r"prettier|black|isort|\w*fmt|gofumpt|goimports|\w+ (format|fmt)|dprint.*|clang-format|yapf|stylua|pint"
_SPELLING = r"codespell|typos|cspell|misspell"
_LOCKS = r"pip-compile|ncu|taze|\w+ (lock|update|upgrade|up|mod|get)"
_KINDS = {
    "lints": (
        (_TYPES, "check types"),
        (_FORMAT, "check formatting"),
        (_SPELLING, "check spelling"),
        (".*", "lint the code"),
    ),
    "rewrites": (
        (_FORMAT, "format the code"),
        (_LOCKS, "update the dependencies"),
        (r"\w*lint\w*.*|ruff.*|biome.*|cargo clippy|xo", "fix lint problems"),
    ),
}
# What a name says when the body does not: the phrase, and the name's words that it takes the place of.
_BY_NAME = (
    ("run the benchmarks", r"bench|benchmarks?"),
    ("measure test coverage", r"cov|cover|coverage|testcov|cov(erage)?-(html|report)"),
    ("remove generated files", r"clean|distclean|clobber"),
    ("build the documentation", r"docs?|docs?-build|build-docs?"),
    ("serve the documentation", r"docs?-(serve|dev|live|auto|watch)|(serve|live|watch)-?docs?"),
    ("start the development server", r"dev|serve"),
    ("start the application", r"start|run"),
    ("generate code", r"gen|generate|codegen"),
    ("build the project", r"build"),
    ("publish a release", r"release|publish"),
)
_ROLE_WORDS = re.compile(r"tests?|lint|check|fix|format|fmt|type(s|check)?|typing|run|write|lintfix")
_WITH_VERBS = frozenset({"cargo", "go", "git", "docker", "ruff", "uv", "poetry", "pdm", "biome", "deno", "bun", "mix"})
_PLAIN_VERB = r" (test|build|check|run|format|fmt|lint)$"
_PLUMBING = frozenset({"rm", "rimraf", "cp", "mv", "touch", "find", "sed", "sh", "bash", "rmdir"})
# A comment above a rule, or at the top of a script, is often about something other than what it does.
_REMARK = re.compile(
    r"^(exit|stop|fail|abort|to|for|see|note|todo|we|just|use|if|when|it|the|there|these|ensure that)\b|https?:|[<$]",
    re.I,
)
_VERBS = r"build|generate|update|clean|deploy|publish|release|install|start|serve|watch|check|sync|bump|push|upload|run"


def describe(judged: Judged) -> str:
    offer = judged.offer
    summary = _first_sentence(offer.help)
    is_remark = offer.runner in ("make", "script") and _REMARK.search(summary)
    if len(summary) > 3 and words_of(summary) != words_of(offer.title) and not is_remark:
        return _capitalised(summary)
    tools = list(dict.fromkeys(re.sub(_PLAIN_VERB, "", tool) for tool in _main_actors(judged)))[:3]
    return _capitalised(_purpose(judged, words_of(" ".join(tools)))) + (f" with {_listing(tools)}" if tools else "")


def actors(trace: Trace, trait: str | None = None) -> list[str]:
    """The programs that do the work, such as `pytest` and `cargo clippy`; with `trait`, those that do that."""
    wanted = {trait} if trait else {"lints", "tests", "rewrites", "builds", "publishes", "watches"}
    own = {program(part.path) for part in trace.parts}
    found = []
    for command in trace.commands:
        if traits(command) & wanted:
            words = unwrap(command.words)
            if words[0] in ("pnpm", "yarn") and words[1:] and traits(words[1:]) == traits(command):
                words = words[1:]  # `pnpm vitest`
            script = interpreted(words)
            name = program(script.file if script and script.file else words[0])
            if name in _WITH_VERBS:
                found.append(" ".join([name, *[word for word in words[1:] if word.isalpha()][:1]]))
            elif name not in own and name not in _PLUMBING and (name not in READERS or name.startswith("pre")):
                found.append(name)
    return [tool for tool in dict.fromkeys(found) if re.fullmatch(r"[\w. -]+(?<! clean)", tool)]


def _main_actors(judged: Judged) -> list[str]:
    """Those that do what the task is chiefly for: a release's publisher, not its linter."""
    name = words_of(judged.offer.title)
    if judged.effect == "irreversible":
        return actors(judged.trace, "publishes")
    if "build" in name[:1]:
        return actors(judged.trace, "builds")
    return list(dict.fromkeys([*actors(judged.trace, "tests"), *actors(judged.trace)]))


def _purpose(judged: Judged, tool_words: list[str]) -> str:
    name, found = words_of(judged.offer.title), judged.trace.traits
    for phrase, pattern in _BY_NAME:
        if re.fullmatch(pattern, "-".join(name)):
            return phrase
    detail = " ".join(word for word in name if not _ROLE_WORDS.fullmatch(word) and word not in tool_words)
    plain = judged.effect == "check" or (judged.effect == "change" and any(map(_ROLE_WORDS.fullmatch, name)))
    jobs = _jobs(judged.trace) if plain else []
    if name[:1] in (["test"], ["tests"]) and (not jobs or (judged.trace.unknown and not name[1:])):
        jobs = ["run the tests"]
    if jobs == ["run the tests"] and "watch" in name:
        return "rerun the tests when files change"
    if jobs == ["run the tests"] and detail:
        return f"run the {detail} tests"
    if jobs:
        return _listing(jobs) + (f" ({detail})" if detail else "")
    if name in (["install"], ["setup"], ["init"], ["deps"], ["bootstrap"]) and "installs" in found:
        return "install what the project needs"
    if name[1:] and re.fullmatch(_VERBS, name[0]):
        return " ".join(name)
    if name[1:] and re.fullmatch(r"generate|update|clean|deploy|publish|install|check|sync", name[-1]):
        return " ".join([name[-1], *name[:-1]])
    return f"run the {' '.join(name) or judged.offer.task} {'script' if judged.offer.runner == 'script' else 'task'}"


def _jobs(trace: Trace) -> list[str]:
    jobs = ["run the tests"] if "tests" in trace.traits else []
    for trait, kinds in _KINDS.items():
        for tool in actors(trace, trait):
            jobs += [phrase for pattern, phrase in kinds if re.fullmatch(pattern, tool)][:1]
    jobs += ["check types" for tool in actors(trace, "builds") if re.fullmatch(_TYPES, tool)]
    return list(dict.fromkeys(jobs))


def _first_sentence(text: str) -> str:
    paragraph = " ".join(re.split(r"\n\s*\n", re.sub(r'^"(.*)"$', r"\1", text.strip()))[0].split())
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "", paragraph)
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)\.(?: |$)", re.sub(r"^[\w:./-]+\s*:\s+(?=\w+ )", "", printable))[0].strip(
        "#@*=-: "
    )
    return sentence if len(sentence) <= MAX_LENGTH else sentence[:MAX_LENGTH].rpartition(" ")[0] + "…"


def _listing(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
