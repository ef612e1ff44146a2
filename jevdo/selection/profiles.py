"""What an Action says about itself, reduced to the words that a request can be compared with."""

import re
from typing import NamedTuple

from jevdo.library.action import Action
from jevdo.selection.implications import command_verbs, implied_meanings, implied_names
from jevdo.selection.phrasing import QUOTED, affirmed, destination, lead_verbs, subject_of, unquoted, without_helpers
from jevdo.selection.words import Word, content, meaning, read, tokens, word

NAME, DESCRIPTION, IMPLIED, COMMAND = 4.0, 2.0, 1.5, 1.0
PROJECT = ""
"""The name of the slot that holds an Action's projects."""

_PLACES_AS_VALUES = {"test": ["qa"], "testing": ["qa"], "live": ["production"], "pre": ["staging"]}
_LONGEST_COMMAND = 600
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
    """The words of its description; none if that only quotes a command."""
    verbs: list[str]
    """The operations that its description leads with."""
    subject: str
    """What the first of them is done to."""
    destination: list[str]
    """The words after "to" in its description."""
    does: list[str]
    """Every word that may stand as a request's verb."""
    programs: list[str]


def describe(action: Action) -> tuple[Profile, dict[str, float]]:
    """An Action's profile, and the weight of each key that it is found under."""
    written = unquoted(action.description)
    prose = affirmed(written)
    quoted = _LEFT_OUT.sub(" ", " ".join(QUOTED.findall(action.description)))
    script = _LEFT_OUT.sub(" ", "\n".join([quoted, *action.run])[:_LONGEST_COMMAND])
    command = [part for part in content(read(script)) if "script" not in part.senses]
    terse = all(part.is_vague for part in content(prose))
    verbs = command_verbs(quoted) if terse else list(lead_verbs(prose))

    names = [name for text in (action.name, *action.aliases, *action.examples) if (name := _name_words(text))] or [[]]
    named = [part for name in names for part in name]
    implied = implied_meanings(action, [*named, *content(prose), *command], verbs, script)
    # A phrase hides its words, which a request may use one by one.
    spelled_out = content(tokens(f"{action.name} {action.description}")) if prose == written else []
    fields = (COMMAND, [*command, *spelled_out]), (IMPLIED, implied), (DESCRIPTION, content(prose)), (NAME, named)
    weights = {key: weight for weight, words in fields for part in words for key in part.offers()}

    opening = [*verbs, *(part for part in (*content(prose)[:1], *names[0][:1]) if not part.senses)]
    # A check alters nothing, so in its name such a word is a noun: `deps-updates` updates no dependencies.
    does = [
        *opening,
        *(part for part in named if not (action.is_check and "operations" in part.kinds and names[0][1:])),
    ]
    if not action.is_irreversible:
        incidental = {"build", "create"} if action.is_check else {"check"}
        does += [part for part in implied if not part.senses & incidental]
    profile = Profile(
        name=action.name,
        description=action.description,
        effect=action.effect,
        slots=_slots(action),
        needs=[need.action for need in action.needs],
        names=[_texts(without_helpers(name)) for name in (*names, *implied_names(action, names[0], verbs, implied))],
        summary=[] if terse else _texts(content(prose)),
        verbs=_texts(verbs),
        subject="" if terse else subject_of(prose, verbs),
        destination=_texts(destination(prose)),
        does=sorted({part.text for part in does if part.is_operation or part.loose or part in opening}),
        programs=[part.text for line in (quoted, *action.run) for part in tokens(line[:40])[:1]],
    )
    return profile, weights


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
    words = content(affirmed(read(text)))
    return [word("create"), *words[1:]] if len(words) > 1 and words[0].text in ("make", "new") else words


def _texts(words: list[Word]) -> list[str]:
    return [part.text for part in words]
