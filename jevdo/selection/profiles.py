"""What an Action says about itself, reduced to the words that a request can be compared with."""

import re
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple

from jevdo.enums import Effect
from jevdo.library.action import Action, Param
from jevdo.selection.implications import command_verbs, example_words, implied_names, implied_words
from jevdo.selection.language.lexicon import WordKind
from jevdo.selection.language.phrasing import (
    QUOTED_COMMAND,
    destination,
    direct_object,
    main_verbs,
    prose_words,
    without_helper_verbs,
    without_negated,
)
from jevdo.selection.language.tokenizer import read_words, tokenize
from jevdo.selection.language.words import Word, content_words, look_up, word_for

# How much a word says about an Action, by where the Action has it.
NAME_WEIGHT = 4.0
DESCRIPTION_WEIGHT = 2.0
IMPLIED_WEIGHT = 1.5
COMMAND_WEIGHT = 1.0

PROJECT = ""
"""The name of the slot that holds an Action's projects."""

PATH = re.compile(r"(?<![\w-])[\w-]+(?:[/.][a-z_][\w-]*)+", re.ASCII | re.IGNORECASE)
"""A word with a directory or an extension."""

_PLACE_MEANT_BY_VALUE = {"test": "qa", "testing": "qa", "live": "production", "pre": "staging"}
_MAX_SCRIPT_CHARACTERS = 600
_MAX_PROGRAM_CHARACTERS = 40
_EXCLUSION = re.compile(r"-(?:no|skip|without)-(?!emit)\S+|(?:--exclude|--ignore|--skip|\s-x)[ =]\S+|\bnot \w+")
"""What a command says that it leaves out: `--no-cache`, `test-no-cov`, `--ignore e2e`, `-m "not slow"`."""
_RUNS_A_TASK = re.compile(r"\b(?:tox -e|nox -s) ")
"""With a task named, the runner says nothing of the work: `tox -e docs` runs no tests."""


class ValueSource(StrEnum):
    CHOICES = auto()
    FILES = auto()
    REFS = auto()
    PATTERN = auto()


class ValueSlot(NamedTuple):
    """Something that a request can give a value for: a parameter, or the project."""

    name: str
    source: ValueSource
    choices: list[str]
    default: str | None
    description: str

    @property
    def required(self) -> bool:
        return self.default is None and self.name != PROJECT

    @property
    def is_open_ended(self) -> bool:
        """Whether its values come from the repository, and so change while the library does not."""
        return self.source in (ValueSource.FILES, ValueSource.REFS)


class Profile(NamedTuple):
    """An Action as the selectors see it. Words are held as text, so that it can be stored as JSON."""

    name: str
    description: str
    effect: Effect
    slots: list[ValueSlot]
    needs: list[str]
    names: list[list[str]]
    """The words of its name, then of each alias, then of what else people call such an Action."""
    examples: list[list[str]]
    """The words of each example."""
    summary: list[str]
    """The words of its description; none if that only quotes a command."""
    verbs: list[str]
    """The main verbs of its description."""
    direct_object: str
    """What the first of them is done to."""
    destination: list[str]
    """The words after "to" in its description."""
    accepted_verbs: list[str]
    """Every word that may stand as the verb of a request for it."""
    programs: list[str]
    paths: list[str]
    """The paths that its description, examples and command name."""

    @property
    def is_irreversible(self) -> bool:
        return self.effect == Effect.IRREVERSIBLE


class ActionWords:
    """The words of one Action, by where it has them."""

    def __init__(self, action: Action) -> None:
        self._action = action
        self._names = _phrases([action.name, *action.aliases]) or [[]]
        self._examples = _phrases(action.examples)
        self._in_examples: list[Word] = []
        for example in self._examples:
            self._in_examples += example
        self._in_names: list[Word] = []
        for name in self._names:
            self._in_names += name

        written = prose_words(action.description)
        self._prose = without_negated(written)
        self._has_negation = self._prose != written
        self._in_description = content_words(self._prose)

        self._quoted = _EXCLUSION.sub(" ", " ".join(QUOTED_COMMAND.findall(action.description)))
        script = "\n".join([self._quoted, *action.run])[:_MAX_SCRIPT_CHARACTERS]
        script = _RUNS_A_TASK.sub(" ", _EXCLUSION.sub(" ", script))
        self._in_command = [word for word in content_words(read_words(script)) if not word.means("script", "make")]

        self._only_quotes = all(word.is_vague for word in self._in_description)  # "Run `eslint .`"
        self._verbs = command_verbs(self._quoted) if self._only_quotes else main_verbs(self._prose)
        stated = self._in_names + self._in_description + self._in_command
        self._implied = implied_words(action, stated, self._verbs, script)

    def weights(self) -> dict[str, float]:
        """The weight of each index key of the Action's own words. A tool that an example names is one of them."""
        tools = [word for word in self._in_examples if not word.senses and not word.loose_senses]
        lightest_first = [
            (COMMAND_WEIGHT, self._in_command + self._inside_phrases() + tools),
            (IMPLIED_WEIGHT, self._implied),
            (DESCRIPTION_WEIGHT, self._in_description),
            (NAME_WEIGHT, self._in_names),
        ]
        weights = {}
        for weight, words in lightest_first:
            for word in words:
                for key in word.index_keys():
                    weights[key] = weight
        return weights

    def example_keys(self) -> list[str]:
        """The index keys of the words of its examples, and of what those imply."""
        keys = []
        for example in self._examples:
            for word in example_words(example):
                keys += word.index_keys()
        return keys

    def profile(self) -> Profile:
        action = self._action
        names = self._names + implied_names(action, self._names[0], self._verbs, self._implied)
        return Profile(
            name=action.name,
            description=action.description,
            effect=Effect(action.effect),
            slots=_slots(action),
            needs=[need.action for need in action.needs],
            names=[_texts(without_helper_verbs(name)) for name in names],
            examples=[_texts(without_helper_verbs(example)) for example in self._examples],
            summary=[] if self._only_quotes else _texts(self._in_description),
            verbs=_texts(self._verbs),
            direct_object="" if self._only_quotes else direct_object(self._prose, self._verbs),
            destination=_texts(destination(self._prose)),
            accepted_verbs=sorted(set(_texts(self._accepted_verbs()))),
            programs=self._programs(),
            paths=PATH.findall(" ".join([action.description, *action.examples, *action.run])[:_MAX_SCRIPT_CHARACTERS]),
        )

    def _inside_phrases(self) -> list[Word]:
        """The single words of the name and description. A phrase hides them, and a request may use them one by one."""
        if self._has_negation:
            return []
        return content_words(tokenize(f"{self._action.name} {self._action.description}"))

    def _accepted_verbs(self) -> list[Word]:
        action = self._action
        candidates = list(self._in_names)
        if action.is_check and len(self._names[0]) > 1:
            # A check alters nothing, so in its name such a word is a noun: `deps-updates` updates no dependencies.
            candidates = [word for word in candidates if WordKind.OPERATION not in word.kinds]
        if not action.is_irreversible:
            incidental = ("build", "create") if action.is_check else ("check",)
            candidates += [word for word in self._implied if not word.means(*incidental)]

        first_words = self._in_description[:1] + self._names[0][:1]
        unlisted_verbs = [word for word in first_words if not word.senses]
        listed_verbs = [word for word in candidates if word.is_operation or word.loose_senses]
        return self._verbs + unlisted_verbs + listed_verbs

    def _programs(self) -> list[str]:
        programs = []
        for command in (self._quoted, *self._action.run):
            words = tokenize(command[:_MAX_PROGRAM_CHARACTERS])
            if words:
                programs.append(words[0].text)
        return programs


def value_meanings(choice: str) -> list[Word]:
    """What a one-word choice means. As a value, `test` and `live` are also places."""
    words = content_words(read_words(choice))
    if len(words) != 1:
        return []
    if choice in _PLACE_MEANT_BY_VALUE:
        words.append(word_for(_PLACE_MEANT_BY_VALUE[choice]))
    return words


def _slots(action: Action) -> list[ValueSlot]:
    slots = []
    if action.projects:
        slots.append(ValueSlot(PROJECT, ValueSource.CHOICES, list(action.projects), default=None, description=""))
    for name, param in action.params.items():
        slots.append(ValueSlot(name, _source_of(param), list(param.choices), param.default, param.description))
    return slots


def _source_of(param: Param) -> ValueSource:
    if param.choices:
        return ValueSource.CHOICES
    if param.files:
        return ValueSource.FILES
    if param.refs:
        return ValueSource.REFS
    return ValueSource.PATTERN


def _phrases(texts: Iterable[str]) -> list[list[Word]]:
    """The content words of each text that has any."""
    phrases = []
    for text in texts:
        words = content_words(without_negated(read_words(text)))
        if len(words) > 1 and words[0].text in ("make", "new"):
            words[0] = look_up("create")
        if words:
            phrases.append(words)
    return phrases


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]
