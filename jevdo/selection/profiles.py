"""What an Action says about itself, reduced to the words that a request can be compared with."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple

from jevdo.library.action import Action
from jevdo.selection.lexicon import lexicon
from jevdo.selection.words import BREAKS, Word, content, is_han, meaning, read, tokens, word

NAME, DESCRIPTION, IMPLIED, COMMAND = 4.0, 2.0, 1.5, 1.0
PROJECT = ""
"""The name of the slot that holds an Action's projects."""

_PLACES_AS_VALUES = {"test": ["qa"], "testing": ["qa"], "live": ["production"], "pre": ["staging"]}
_LONGEST_COMMAND = 600
_QUOTED = re.compile(r"`([^`]*)`")
_LEFT_OUT = re.compile(r"""--(?:no|skip|without)-(?!emit)\S+|(?:--exclude|--ignore|--skip|\s-x)[ =]\S+|\bnot \w+""")


class Slot(NamedTuple):
    """A parameter, or the project."""

    name: str
    source: str  # choices, files, refs or pattern
    choices: list[str]
    default: str | None
    description: str

    @property
    def required(self) -> bool:
        return self.default is None and self.name != PROJECT


class Profile(NamedTuple):
    name: str
    description: str
    effect: str
    slots: list[Slot]
    needs: list[str]
    names: list[list[str]]
    """The words of its name, then of each alias and example."""
    summary: list[str]
    """The words of its description."""
    verbs: list[str]
    """The operations that its description leads with."""
    subject: str
    """What the first of them is done to."""
    terse: bool
    """Its description only quotes a command."""
    destination: str
    """The place after "to" in its description."""
    does: list[str]
    """Every word that may stand as a request's verb."""
    programs: list[str]


def describe(action: Action) -> tuple[Profile, dict[str, float]]:
    """An Action's profile, and the weight of each key that it is found under."""
    prose = _affirmed(read(_QUOTED.sub(" ", action.description)))
    quoted = " ".join(_QUOTED.findall(action.description))
    script = _LEFT_OUT.sub(" ", "\n".join([quoted, *action.run])[:_LONGEST_COMMAND])
    command = content(read(script))
    names = [name for text in (action.name, *action.aliases, *action.examples) if (name := _name_words(text))] or [[]]
    if action.name in ("dev", "run", "develop"):
        names.append([word("start")])
    named = [part for name in names for part in name]
    implied = [meaning(name) for name in _implied(action, [*named, *content(prose), *command], script)]

    weights: dict[str, float] = {}
    spelled_out = content(tokens(f"{action.name} {action.description}")) if prose == read(action.description) else []
    fields = (COMMAND, [*command, *spelled_out]), (IMPLIED, implied), (DESCRIPTION, content(prose)), (NAME, named)
    for weight, words in fields:
        weights.update((key, weight) for part in words for key in part.offers())

    terse = all(part.is_vague for part in content(prose))
    verbs = _without_helpers(_command_verbs(_LEFT_OUT.sub(" ", quoted))) if terse else list(_lead_verbs(prose))
    activities = [part for part in implied if "activities" in part.kinds]
    if len(activities) == len(names[0]) == 1 and action.is_check and not names[0][0].kinds & {"things", "operations"}:
        names.append(activities)
    names = [_without_helpers(name) for name in names]
    loosely = [] if action.effect == "irreversible" else implied
    profile = Profile(
        name=action.name,
        description=action.description,
        effect=action.effect,
        slots=_slots(action),
        needs=[need.action for need in action.needs],
        names=[[part.text for part in name] for name in names],
        summary=[] if terse else [part.text for part in content(prose)],
        programs=[part.text for line in (quoted, *action.run) for part in tokens(line[:40])[:1]],
        verbs=[verb.text for verb in verbs],
        subject="" if terse else _subject(prose, verbs),
        terse=terse,
        destination=destination(prose),
        does=sorted({part.text for part in (*named, *verbs, *loosely) if part.is_operation or part.loose}),
    )
    return profile, weights


def destination(words: list[Word]) -> str:
    """The meaning of the place that follows "to", if one does."""
    kept = [part for part in words if part.role != "the"]
    return next((to.senses[0] for mark, to in pairwise(kept) if mark.role == "to" and "places" in to.kinds), "")


def chinese_verb(clause: list[Word]) -> Word | None:
    """The first operation; but 把 and prepositions put a noun first, as 备份 is in 用备份恢复数据库."""
    operations = [part for part in clause if part.is_operation]
    opening = takewhile(lambda part: not part.is_operation, clause)
    if any(part.role == "in" or part.text in ("把", "将") for part in opening):
        operations = ([part for part in operations if "operations" in part.kinds] or operations)[-1:]
    return operations[0] if operations else None


def value_senses(choice: str) -> list[Word]:
    """What a one-word choice means. As a value, `test` and `live` are places."""
    words = content(read(choice))
    return [*words, *map(meaning, _PLACES_AS_VALUES.get(choice, ()))] if len(words) == 1 else []


def _slots(action: Action) -> list[Slot]:
    slots = [Slot(PROJECT, "choices", list(action.projects), None, "")] if action.projects else []
    for name, param in action.params.items():
        source = next(source for source in ("choices", "files", "refs", "pattern") if getattr(param, source))
        slots.append(Slot(name, source, list(param.choices), param.default, param.description))
    return slots


def _name_words(text: str) -> list[Word]:
    words = content(_affirmed(read(text)))
    return [word("create"), *words[1:]] if len(words) > 1 and words[0].text in ("make", "new") else words


def _without_helpers(words: list[Word]) -> list[Word]:
    """Beside another operation, "up" and "apply" add nothing: `migrate-up`, `spotless-apply`."""
    kept = [part for part in words if part.text not in ("up", "apply")]
    others = [*kept, *(meaning(name) for part in kept for name in part.implied())]
    return kept if any(part.is_operation and not part.is_mild for part in others) else words


def _affirmed(words: list[Word]) -> list[Word]:
    """Drop what a text says is left out: "Run the tests, except e2e" is not about e2e."""
    kept, denied = [], False
    for part in words:
        denied = part.role in ("not", "without") or (denied and part.role not in ("comma", "stop", "then"))
        if not denied:
            kept.append(part)
    return kept


def _implied(action: Action, words: list[Word], script: str) -> set[str]:
    table = lexicon().implications
    found = {name for part in words for name in part.implied()} | _implied_by_pairs(f"{action.description}\n{script}")
    if action.service or action.name in ("dev", "develop", "run"):
        found |= {"start", "service"}
    if action.ci:
        found |= {"ci", "lint"}
    found |= {name for first in found for name in table.get(f"@{first}", ())}
    if action.effect == "check":
        found |= {"check", "pass"} | (set() if found & {"test", "lint", "typecheck"} else {"show"})
    if found & {"check", "lint"} or any("fix" in part.senses for part in words):
        found.add("problem")
    elsewhere = any("places" in part.kinds and "development" not in part.senses for part in words)
    return found if elsewhere or action.effect == "irreversible" else found | {"local"}


def _implied_by_pairs(script: str) -> set[str]:
    table = lexicon().implications
    return {name for one, two in pairwise(tokens(script)) for name in table.get(f"{one.text} {two.text}", ())}


def _lead_verbs(prose: list[Word]) -> Iterator[Word]:
    """Each clause's first operation before any preposition."""
    for _, group in groupby(prose, lambda part: part.role in BREAKS):
        clause = list(group)
        if any(is_han(part.text) for part in clause):
            yield from filter(None, [chinese_verb(clause)])
        elif clause[0].root == "report":
            yield word("show")
        else:
            opening = takewhile(lambda part: part.role not in ("in", "to"), clause)
            yield from islice((part for part in opening if part.is_operation), 1)


def _command_verbs(command: str) -> list[Word]:
    words = content(read(command))
    implied = sorted({name for part in words[:2] for name in lexicon().implications.get(part.text, ())})
    return [part for part in (*words, *map(meaning, implied)) if part.is_operation]


def _subject(prose: list[Word], verbs: list[Word]) -> str:
    subject = ""
    for part in prose[prose.index(verbs[0]) + 1 :] if verbs and verbs[0] in prose else ():
        if subject and part.role in BREAKS | {"in", "to"}:
            break
        if part.role in ("in", "to") and part.text != "of":
            return ""
        if not (part.role or part.is_vague or part in verbs or {"development", "local"} & set(part.senses)):
            subject = part.text
    return subject
