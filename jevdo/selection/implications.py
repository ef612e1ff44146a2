"""What goes without saying about an Action: the purposes of its tools, and what follows from its name and effect."""

import re
from itertools import pairwise

from jevdo.library.action import Action
from jevdo.selection.lexicon import lexicon
from jevdo.selection.phrasing import without_helpers
from jevdo.selection.words import Word, content, meaning, read, tokens, word

_STARTERS = ("dev", "develop", "run", "start", "serve", "server")
_PLAIN_TESTS = ("test", "tests", "spec", "pytest", "jest", "vitest", "rspec", "phpunit")
_OTHER_TESTS = {"e2e", "integration", "smoke", "acceptance", "regression", "browser"}
_GENERATED = {"docs", "icon", "proto", "translation", "sitemap", "asset", "snapshot", "openapi", "screenshot"}
_NOT_APPLYING = {"create", "rollback", "downgrade", "show", "list", "status", "delete", "reset", "check"}
_INTERPRETERS = ("python", "python3", "node", "bash", "sh", "ruby", "docker", "make")
_OPERANDS = re.compile(r"\S*[/=]\S*")
_LONE_PROGRAM = re.compile(r"([a-z][a-z0-9]+)(?:$| [-./]| \S+/)")


def implied_meanings(action: Action, words: list[Word], verbs: list[Word], script: str) -> list[Word]:
    """`words` are all of the Action's own, `verbs` those that its description leads with."""
    table = lexicon().implications
    pairs = (f"{one.text} {two.text}" for one, two in pairwise(tokens(f"{action.description}\n{script}")))
    found = {name for part in words for name in part.implied()} | {
        name for pair in pairs for name in table.get(pair, ())
    }
    starts = _starts_the_app(action, verbs)
    found |= {"start", "service"} if action.service or starts else set()
    found |= {"ci", "lint"} if action.ci else set()
    found |= {name for first in found for name in table.get(f"@{first}", ())}
    senses = found | {sense for part in words for sense in part.senses}
    if action.is_check or _NOT_APPLYING & (
        found | {sense for part in (*verbs, *read(action.name)) for sense in part.senses}
    ):
        found.discard("apply")
    if not action.is_irreversible:
        found |= _harmless_assumptions(action, senses, starts)
    return [meaning(name) for name in sorted(found)]


def implied_names(action: Action, name: list[Word], verbs: list[Word], implied: list[Word]) -> list[list[Word]]:
    """What else people call it: "start" for `dev`, "lint" for `clippy`, "valgrind" for `memcheck`."""
    if action.is_irreversible:
        return []
    names = []
    activities = [part for part in implied if "activities" in part.kinds]
    if _starts_the_app(action, verbs) and not word(action.name).is_operation:
        names.append([word("start")])
    if action.is_check and len(activities) == len(name) == 1 and not name[0].kinds & {"things", "operations"}:
        names.append(activities)
    if meaning("apply") in implied and not any(part.kinds & {"activities", "places"} for part in name):
        names.append([meaning("migrate")])
    alone = _LONE_PROGRAM.match(action.run[0]) if action.is_check and len(action.run) == 1 else None
    return names + ([[word(alone[1])]] if alone and alone[1] not in _INTERPRETERS else [])


def command_verbs(command: str) -> list[Word]:
    """The operations that a command spells out or that its program is for. Paths and values name none."""
    words = content(read(_OPERANDS.sub(lambda operand: "" if operand.start() else operand[0], command)))
    implied = sorted({name for part in words[:2] for name in lexicon().implications.get(part.text, ())})
    return without_helpers([part for part in (*words, *map(meaning, implied)) if part.is_operation])


def _starts_the_app(action: Action, verbs: list[Word]) -> bool:
    return action.name in _STARTERS and all(
        verb.is_mild or {"preview", "watch", "reload"} & verb.senses for verb in verbs
    )


def _harmless_assumptions(action: Action, senses: set[str], starts: bool) -> set[str]:
    assumed = set()
    if action.is_check:
        assumed |= {"check", "pass"} | (set() if senses & {"check", "test", "lint", "typecheck"} else {"show"})
    elif not any(meaning(sense).is_operation for sense in senses):
        assumed.add("create" if senses & _GENERATED else "start")
    if action.is_check or senses & {"lint", "fix"}:
        assumed.add("problem")
    if action.name in _PLAIN_TESTS and not senses & _OTHER_TESTS:
        assumed.add("unit")
    if not any(lexicon().kinds[sense] == "places" for sense in senses - {"development", "local"}):
        assumed |= {"local", "development"} if starts else {"local"}
    return assumed
