"""A search index of a library's Actions. It is built once per library and kept in the store."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TypedDict

from jevdo.enums import Effect
from jevdo.files import code_stamp
from jevdo.library.action import Action
from jevdo.library.library import Library
from jevdo.library.params import candidates
from jevdo.selection.language.lexicon import lexicon
from jevdo.selection.language.tokenizer import canonical, read_words, tokenize
from jevdo.selection.language.words import LOOSE, Word, content_words
from jevdo.selection.profiles import (
    DESCRIPTION_WEIGHT,
    NAME_WEIGHT,
    ActionWords,
    Profile,
    ValueSlot,
    ValueSource,
    value_meanings,
)
from jevdo.store.database import CACHE_SECONDS, Store

_STORE_SPACE = "action-index"

# Keys besides those of an Action's own words.
_VALUE_PREFIX = "="
_EXAMPLE_PREFIX = "!"
_EXAMPLE_WORD_PREFIX = "~"
_OPEN_ENDED_KEY = "*"


class _Tables(TypedDict):
    """Each entry stays text until it is asked for, so a large library loads about as fast as a small one."""

    profiles: dict[str, str]
    """By name, in the library's order, each Profile as JSON."""
    postings: dict[str, str]
    """By key, `position:weight` for each Action that has it."""
    spellings: str


class ActionIndex:
    """Profiles by name, and the Actions that have a word."""

    def __init__(self, tables: _Tables, library: Library | None = None) -> None:
        self.names = list(tables["profiles"])
        self.digest = library.digest if library else ""
        self._tables = tables
        self._library = library
        self._profiles: dict[str, Profile] = {}
        self._postings: dict[str, dict[str, float]] = {}
        self._values: dict[tuple[str, str], list[str]] = {}

    @classmethod
    def of(cls, actions: Iterable[Action]) -> "ActionIndex":
        """Index Actions that belong to no repository."""
        return cls(_build(actions))

    @classmethod
    def of_library(cls, library: Library, store: Store) -> "ActionIndex":
        """The stored index of a library, built anew if the library or jev has changed."""
        root = library.snapshot.repo.root
        stamp = f"{library.digest} {lexicon().version} {code_stamp()}"
        stored = store.get(_STORE_SPACE, root)
        if stored is None or stored["stamp"] != stamp:
            stored = {"stamp": stamp, "tables": _build(library.actions())}
            store.put(_STORE_SPACE, root, stored, CACHE_SECONDS)
        return cls(stored["tables"], library)

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            self._profiles[name] = _parse_profile(self._tables["profiles"][name])
        return self._profiles[name]

    def __contains__(self, name: str) -> bool:
        return name in self._tables["profiles"]

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The library's words as they are written."""
        return frozenset(self._tables["spellings"].split())

    def values(self, name: str, slot: ValueSlot) -> list[str]:
        """The values that an Action's slot may take now."""
        if not (slot.is_open_ended and self._library):
            return slot.choices
        key = (name, slot.name)
        if key not in self._values:
            self._values[key] = candidates(self._library.get(name).params[slot.name], self._library.snapshot)
        return self._values[key]

    def with_word(self, word: Word, at_least: float = LOOSE) -> dict[str, float]:
        """The Actions that have this word or one like it, each with its weight times the likeness."""
        scores = self._search(word, _EXAMPLE_WORD_PREFIX, at_least)
        for name, score in self._search(word, "", at_least).items():
            scores[name] = max(scores.get(name, 0), score)
        return scores

    def with_own_word(self, word: Word) -> dict[str, float]:
        """Like `with_word`, without what only an example says."""
        return self._search(word, prefix="")

    def with_value(self, word: Word) -> dict[str, float]:
        """The Actions that have this word as a parameter's value or a project."""
        return self._search(word, prefix=_VALUE_PREFIX)

    def with_example(self, request: str) -> list[str]:
        """The Actions that have this request as an example, an alias or their description."""
        return list(self._with_key(_EXAMPLE_PREFIX + canonical(request)))

    def open_ended(self) -> Collection[str]:
        """The Actions that take files or refs, whose values are not indexed."""
        return self._with_key(_OPEN_ENDED_KEY)

    def _with_key(self, key: str) -> dict[str, float]:
        """The Actions that are found under a key, each with its weight."""
        if key not in self._postings:
            weights = {}
            for posting in self._tables["postings"].get(key, "").split():
                position, weight = posting.split(":")
                weights[self.names[int(position)]] = float(weight)
            self._postings[key] = weights
        return self._postings[key]

    def _search(self, word: Word, prefix: str, at_least: float = LOOSE) -> dict[str, float]:
        scores: dict[str, float] = {}
        for key, likeness in word.search_keys().items():
            if likeness < at_least:
                continue
            for name, weight in self._with_key(prefix + key).items():
                scores[name] = max(scores.get(name, 0), weight * likeness)
        return scores


def _parse_profile(text: str) -> Profile:
    profile = Profile(*json.loads(text))
    slots = []
    for name, source, choices, default, description in profile.slots:
        slots.append(ValueSlot(name, ValueSource(source), choices, default, description))
    return profile._replace(effect=Effect(profile.effect), slots=slots)


def _build(actions: Iterable[Action]) -> _Tables:
    profiles = {}
    postings = defaultdict(list)
    spellings: set[str] = set()
    for position, action in enumerate(actions):
        words = ActionWords(action)
        profile = words.profile()
        profiles[action.name] = json.dumps(profile)

        choices = []
        for slot in profile.slots:
            choices += slot.choices
        weights = words.weights()
        for key in _value_keys(choices) + _example_keys(action):
            weights[key] = DESCRIPTION_WEIGHT
        for key in words.example_keys():
            weights[_EXAMPLE_WORD_PREFIX + key] = NAME_WEIGHT
        if any(slot.is_open_ended for slot in profile.slots):
            weights[_OPEN_ENDED_KEY] = DESCRIPTION_WEIGHT
        for key, weight in weights.items():
            postings[key].append(f"{position}:{weight:g}")

        written = " ".join([action.name, action.description, *action.aliases, *choices])
        spellings.update(word.text for word in tokenize(written))
    return _Tables(
        profiles=profiles,
        postings={key: " ".join(entries) for key, entries in postings.items()},
        spellings=" ".join(sorted(spellings)),
    )


def _value_keys(choices: list[str]) -> list[str]:
    listed = " ; ".join(choices)
    words = tokenize(listed) + content_words(read_words(listed))
    for choice in choices:
        words += value_meanings(choice)
    keys = []
    for word in words:
        keys += [_VALUE_PREFIX + key for key in word.index_keys()]
    return keys


def _example_keys(action: Action) -> list[str]:
    return [_EXAMPLE_PREFIX + canonical(text) for text in (*action.examples, *action.aliases, action.description)]
