"""What goes without saying about an Action: the purposes of its tools, and what follows from its name and effect."""

import re
from itertools import pairwise

from jevdo.enums import Effect
from jevdo.library.action import Action
from jevdo.selection.language.lexicon import WordKind, lexicon
from jevdo.selection.language.phrasing import DEFAULT_PLACES, without_helper_verbs
from jevdo.selection.language.tokenizer import read_words, tokenize
from jevdo.selection.language.words import Word, content_words, look_up, senses_of, with_implied, word_for

# Names of Actions
_STARTS_THE_APP = ("dev", "develop", "run", "start", "serve", "server")
_RUNS_THE_TESTS = ("test", "tests", "spec", "pytest", "jest", "vitest", "rspec", "phpunit")

# Senses
_NOT_UNIT_TESTS = {"e2e", "integration", "smoke", "acceptance", "regression", "browser"}
_GENERATED_THINGS = {"docs", "icon", "proto", "translation", "sitemap", "asset", "snapshot", "openapi", "screenshot"}
_NOT_APPLYING = {"create", "rollback", "downgrade", "show", "list", "status", "delete", "reset", "check"}
_GIVES_A_VERDICT = {"check", "test", "lint", "typecheck"}
_TRUE_OF_ANY_CHECK = {"check", "pass", "problem"}

_SAY_WHAT_IT_DOES = (WordKind.THING, WordKind.OPERATION, WordKind.ACTIVITY)
_GENERAL_PROGRAMS = ("python", "python3", "node", "bash", "sh", "ruby", "docker", "make")
_PATH_OR_VALUE = re.compile(r"(?<=\s)\S*[/=]\S*")
_PROGRAM_WITHOUT_SUBCOMMAND = re.compile(r"([a-z][a-z0-9]+)(?:$| [-./]| \S+/)")


def implied_words(action: Action, stated: list[Word], verbs: list[Word], script: str) -> list[Word]:
    """The senses that an Action has without stating them. `verbs` are the main verbs of its description."""
    table = lexicon().implications
    implied: set[str] = set()
    for word in stated:
        implied.update(word.implied_senses())
    for first, second in pairwise(tokenize(f"{action.description}\n{script}")):
        implied.update(table.get(f"{first.text} {second.text}", ()))

    starts_the_app = _starts_the_app(action, verbs)
    if action.service or starts_the_app:
        implied |= {"start", "service"}
    elif " the tests" in action.description:  # whatever `npm run dev` usually does
        implied -= {"service", "development", "hotreload"}
    if action.ci:
        implied |= {"ci", "lint"}
    for sense in list(implied):
        implied.update(table.get(f"@{sense}", ()))
    all_senses = implied | senses_of(stated)

    # "Migrate" implies "apply", but not in an Action that creates, lists or undoes migrations.
    operations = implied | senses_of(verbs) | senses_of(read_words(action.name))
    if action.is_check or operations & _NOT_APPLYING:
        implied.discard("apply")
    if action.is_check:
        implied.discard("build")  # What it builds on the way is not what it is for.

    if not action.is_irreversible:
        implied |= _harmless_assumptions(action, all_senses, starts_the_app=starts_the_app)
    return [word_for(sense) for sense in sorted(implied)]


def implied_names(action: Action, name: list[Word], verbs: list[Word], implied: list[Word]) -> list[list[Word]]:
    """What else people call an Action: "start" for `dev`, "lint" for `clippy`, "valgrind" for `memcheck`."""
    if action.is_irreversible:
        return []
    names = []
    if _starts_the_app(action, verbs) and not look_up(action.name).is_operation:
        names.append([look_up("start")])

    activities = [word for word in implied if WordKind.ACTIVITY in word.kinds]
    named_after_tool = len(name) == 1 and name[0].kinds.isdisjoint(_SAY_WHAT_IT_DOES)
    if action.is_check and named_after_tool and len(activities) == 1:
        names.append(activities)

    name_is_specific = any(WordKind.ACTIVITY in word.kinds or word.is_place for word in name)
    if word_for("apply") in implied and not name_is_specific:
        names.append([word_for("migrate")])

    program = _only_program(action)
    if action.is_check and program:
        names.append([look_up(program)])
    return names


def example_words(example: list[Word]) -> list[Word]:
    """The words of an example, with all that they imply."""
    words = with_implied(example)
    if gives_verdict(example):
        words += map(word_for, sorted(_TRUE_OF_ANY_CHECK))
    elif any(word.means("fix") for word in example):
        words.append(word_for("problem"))
    return words


def gives_verdict(example: list[Word]) -> bool:
    """Whether an example asks for a check. Its Action then is one to a request, whatever effect it declares."""
    senses = senses_of(example)
    return not senses.isdisjoint(_GIVES_A_VERDICT) and senses.isdisjoint(("fix", "watch"))


def command_verbs(command: str) -> list[Word]:
    """The operations that a command spells out or that its program is for. Paths and values name none."""
    words = content_words(read_words(_PATH_OR_VALUE.sub("", command)))
    purposes: set[str] = set()
    for word in words[:2]:
        purposes.update(lexicon().implications.get(word.text, ()))
    words += [word_for(sense) for sense in sorted(purposes)]
    return without_helper_verbs([word for word in words if word.is_operation])


def _only_program(action: Action) -> str | None:
    """The program that an Action runs, if that is all there is to say about its command."""
    if len(action.run) != 1:
        return None
    match = _PROGRAM_WITHOUT_SUBCOMMAND.match(action.run[0])
    if match is None or match[1] in _GENERAL_PROGRAMS:
        return None
    return match[1]


def _starts_the_app(action: Action, verbs: list[Word]) -> bool:
    if action.name not in _STARTS_THE_APP or " the tests" in action.description:
        return False
    if not verbs:
        return "environment" not in action.description  # "Dev environment with all dependencies"
    return all(verb.means("start", "open", "preview", "watch", "reload") for verb in verbs)


def _harmless_assumptions(action: Action, senses: set[str], *, starts_the_app: bool) -> set[str]:
    """The senses that are likely true of an Action, and that cost little if they are not."""
    assumed = set()
    if action.is_check:
        assumed |= _TRUE_OF_ANY_CHECK
        if not senses & _GIVES_A_VERDICT:
            assumed.add("show")
    elif not any(word_for(sense).is_operation for sense in senses):
        assumed.add("create" if senses & _GENERATED_THINGS else "start")
    if senses & {"lint", "fix", "format"}:
        assumed.add("problem")
    if action.effect == Effect.FIX and "hook" in senses:
        assumed.add("check")
    if {"install", "dependency"} <= senses:
        assumed |= {"download", "sync", "development"}
    if action.name == "clean":
        assumed |= {"artifact", "project"}
    if action.name in _RUNS_THE_TESTS and not senses & _NOT_UNIT_TESTS:
        assumed.add("unit")

    runs_elsewhere = any(word_for(sense).is_place for sense in senses.difference(DEFAULT_PLACES))
    if not runs_elsewhere:
        assumed.add("local")
        if starts_the_app and action.name != "run":  # `run` is as often a command-line program
            assumed.add("development")
    return assumed
