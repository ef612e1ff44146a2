"""Finding a parameter's value, or a project, among a request's words."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.running.plan import Pick
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.lexicon import WordRole
from jevdo.selection.language.words import PREPOSITIONS, Word, content_words, has_role, look_up_all
from jevdo.selection.profiles import PROJECT, Profile, ValueSlot, ValueSource, value_meanings

_MAX_WORDS_IN_VALUE = 12
_MAX_CHOICES_SHOWN = 8
_SEPARATORS = re.compile(r"[\W_]+")

Mentions = dict[str, Sequence[Word]]
"""Values, each with the words of the request that mention it."""


class Binding(NamedTuple):
    """The values that a request gives for one Action."""

    values: dict[str, str]
    used_words: list[Word]
    missing: list[ValueSlot]


def bind_values(
    words: Sequence[Word], profile: Profile, index: ActionIndex, given: Mapping[str, str]
) -> Binding | None:
    """Fill an Action's slots from the words. None if they fill one in two ways, or contradict what was `given`."""
    values: dict[str, str] = {}
    used_words: list[Word] = []
    for slot in profile.slots:
        allowed = index.values(profile.name, slot)
        if not allowed and slot.name in given:
            allowed = [given[slot.name]]
        mentions = _mentions(words, profile, slot, allowed)
        if not mentions:
            continue
        if len(mentions) > 1:
            return None
        value, span = mentions.popitem()
        if given.get(slot.name, value) != value:
            return None
        if any(word in used_words for word in span) or not _stands_as_value(span, words):
            return None
        values[slot.name] = value
        used_words += span
    return Binding(values, used_words, missing_slots(profile, {**values, **given}))


def missing_slots(profile: Profile, values: Mapping[str, str]) -> list[ValueSlot]:
    return [slot for slot in profile.slots if slot.required and slot.name not in values]


def missing_value_reason(name: str, slot: ValueSlot) -> str:
    """Why an Action that lacks a value was not picked."""
    choices = ", ".join(slot.choices[:_MAX_CHOICES_SHOWN])
    options = f" ({choices})" if slot.choices else ""
    return f"`{name}` needs a value for `{slot.name}`{options}; say which, or add -p {slot.name}=VALUE"


def shortlist_values(words: Sequence[Word], values: Sequence[str], limit: int) -> Sequence[str]:
    """At most `limit` values; of more, those that share the most letters with the words."""
    if len(values) <= limit:
        return values
    forms = set()
    for word in content_words(words):
        forms |= {word.text, word.root}

    def rank(value: str) -> tuple[int, int]:
        shared_letters = sum(len(form) for form in forms if form in value.lower())
        return -shared_letters, len(value)

    return sorted(values, key=rank)[:limit]


def make_pick(profile: Profile, values: Mapping[str, str], given: Mapping[str, str]) -> Pick:
    """Pick an Action with the values that were found for it, and those of `given` that it takes."""
    params = dict(values)
    for slot in profile.slots:
        if slot.name in given:
            params[slot.name] = given[slot.name]
    project = params.pop(PROJECT, None)
    return Pick(profile.name, project, params)


def slot_values(params: Mapping[str, str], project: str | None) -> dict[str, str]:
    """Parameters and a project as one mapping, by the name of the slot."""
    values = dict(params)
    if project:
        values[PROJECT] = project
    return values


def _mentions(words: Sequence[Word], profile: Profile, slot: ValueSlot, allowed: Sequence[str]) -> Mentions:
    mentions = _literal_mentions(words, allowed, are_files=slot.source is ValueSource.FILES)
    unused = list(words)
    for span in mentions.values():
        unused = [word for word in unused if word not in span]
    mentions |= _synonym_mentions(unused, slot.choices)

    # "Run the tests" does not choose an environment called `test`.
    naming = _words_naming_action(words, profile)
    return {value: span for value, span in mentions.items() if not naming.issuperset(span)}


def _words_naming_action(words: Sequence[Word], profile: Profile) -> set[Word]:
    """For each word of the Action's name, its first use in the request."""
    naming = set()
    for name_word in look_up_all(profile.names[0]):
        for word in words:
            if word.is_like([name_word]):
                naming.add(word)
                break
    return naming


def _stands_as_value(span: Sequence[Word], words: Sequence[Word]) -> bool:
    """Whether the words are in a place where a value can be."""
    position = words.index(span[0])
    has_object = has_role(words[position + 1 : position + 2], WordRole.DETERMINER, WordRole.PRONOUN)
    if span[0].is_operation and has_object:  # `test` is the verb in "test the deploy"
        return False
    if content_words(span):
        return True
    # A small word such as `us` or `it` is a value only after a preposition or an article.
    return position > 0 and words[position - 1].role in (*PREPOSITIONS, WordRole.DETERMINER)


def _literal_mentions(words: Sequence[Word], values: Sequence[str], *, are_files: bool) -> Mentions:
    """The values that are written out, in any case and with any separators. A file's name will do for its path."""
    values_by_key = defaultdict(set)
    for value in values:
        values_by_key[_value_key(value)].add(value)
        if are_files:
            file_name = posixpath.basename(value)
            stem, _ = posixpath.splitext(file_name)
            values_by_key[_value_key(file_name)].add(value)
            values_by_key[_value_key(stem)].add(value)

    mentions: Mentions = {}
    position = 0
    while position < len(words):
        span = words[position : position + _MAX_WORDS_IN_VALUE]
        while len(span) > 1 and _span_key(span) not in values_by_key:
            span = span[:-1]
        position += len(span)
        if are_files and all(word.is_vague for word in content_words(span)):  # "run" does not mean run.sh
            continue
        for value in values_by_key.get(_span_key(span), ()):
            mentions[value] = span
    return mentions


def _synonym_mentions(words: Sequence[Word], choices: Sequence[str]) -> Mentions:
    """The one-word choices that a word means: `prod` for "production" or 线上."""
    specific = [word for word in content_words(words) if not word.is_vague]
    mentions: Mentions = {}
    for choice in choices:
        for meaning in value_meanings(choice):
            for word in specific:
                if word.is_like([meaning]):
                    mentions[choice] = [word]
    return mentions


def _span_key(span: Sequence[Word]) -> str:
    return _value_key(" ".join(word.text for word in span))


def _value_key(text: str) -> str:
    """The text in lower case and without separators, except after a digit: 1.12 is not 11.2."""
    key = ""
    for piece in _SEPARATORS.split(text.lower()):
        key += piece
        if piece[-1:].isdigit():
            key += "."
    return key or text
