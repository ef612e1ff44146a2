"""Finding a parameter's value, or a project, among a request's words."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.running.plan import Pick
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.profiles import PROJECT, Profile, Slot, value_senses
from jevdo.selection.words import SYNONYM, Word, content, word

_LONGEST_VALUE = 12
_SEPARATORS = re.compile(r"[\W_]+")


class Binding(NamedTuple):
    values: dict[str, str]
    used: list[Word]
    missing: list[Slot]


def bind(words: Sequence[Word], profile: Profile, catalogue: Catalogue, given: Mapping[str, str]) -> Binding | None:
    """None when the words could fill a slot in two ways, or contradict what the caller typed."""
    values: dict[str, str] = {}
    used: list[Word] = []
    naming = _naming(words, profile) if profile.slots else []
    for slot in profile.slots:
        offered = catalogue.values(profile.name, slot) or ([given[slot.name]] if slot.name in given else [])
        found = _spelled(words, offered, slot.source == "files")
        found |= _meant([part for part in words if not any(part in span for span in found.values())], slot.choices)
        found = {value: span for value, span in found.items() if not all(part in naming for part in span)}
        if len(found) > 1:
            return None
        for value, span in found.items():
            if given.get(slot.name, value) != value or any(part in used for part in span) or _stray(span, words):
                return None
            values[slot.name] = value
            used += span
    return Binding(values, used, missing(profile, {**values, **given}))


def missing(profile: Profile, values: Mapping[str, str]) -> list[Slot]:
    return [slot for slot in profile.slots if slot.required and slot.name not in values]


def likeliest(words: Sequence[Word], values: Sequence[str], limit: int) -> Sequence[str]:
    """At most `limit` values; of more, those that share the most letters with the words."""
    if len(values) <= limit:
        return values
    pieces = {piece for part in content(words) for piece in (part.text, part.root)}
    return sorted(
        values, key=lambda value: (-sum(len(piece) for piece in pieces if piece in value.lower()), len(value))
    )[:limit]


def wanting(name: str, slot: Slot) -> str:
    """Why an Action that lacks a value was not picked."""
    options = f" ({', '.join(slot.choices[:8])})" if slot.choices else ""
    return f"`{name}` needs a value for `{slot.name}`{options}; say which, or add -p {slot.name}=VALUE"


def as_pick(profile: Profile, values: Mapping[str, str], given: Mapping[str, str]) -> Pick:
    filled = {**values, **{slot.name: given[slot.name] for slot in profile.slots if slot.name in given}}
    return Pick(profile.name, filled.pop(PROJECT, None), filled)


def _naming(words: Sequence[Word], profile: Profile) -> list[Word]:
    """The words spent on the Action's own name: "run the tests" does not choose an environment called `test`."""
    found = (next((part for part in words if part.likeness(word(text)) >= SYNONYM), None) for text in profile.names[0])
    return [part for part in found if part]


def _stray(span: Sequence[Word], words: Sequence[Word]) -> bool:
    """`us` or `it` is a value only after a preposition or an article, and `test` is none in "test the deploy"."""
    at = words.index(span[0])
    if span[0].is_operation and any(part.role in ("the", "it") for part in words[at + 1 : at + 2]):
        return True
    return not content(span) and not (at and words[at - 1].role in ("to", "in", "the"))


def _spelled(words: Sequence[Word], values: Sequence[str], are_files: bool) -> dict[str, Sequence[Word]]:
    """The values that are written out, in any case and with any separators. A file's name will do for its path."""
    table = defaultdict(set)
    for value in values:
        base = posixpath.basename(value)
        for form in (value, base, posixpath.splitext(base)[0]) if are_files else (value,):
            table[_squashed(form)].add(value)
    found: dict[str, Sequence[Word]] = {}
    at = 0
    while at < len(words):
        spans = (words[at : at + size] for size in range(min(_LONGEST_VALUE, len(words) - at), 0, -1))
        span = next((span for span in spans if _written(span) in table), words[at : at + 1])
        if not (are_files and all(part.role or part.is_vague for part in span)):
            found.update(dict.fromkeys(table.get(_written(span), ()), span))
        at += len(span)
    return found


def _meant(words: Sequence[Word], choices: Sequence[str]) -> dict[str, Sequence[Word]]:
    """The one-word choices that a word means: `prod` for "production" or 线上."""
    single = [(choice, one) for choice in choices for one in value_senses(choice)]
    said = [part for part in content(words) if not part.is_vague]
    return {choice: [part] for choice, one in single for part in said if part.likeness(one) >= SYNONYM}


def _written(span: Sequence[Word]) -> str:
    return _squashed(" ".join(part.text for part in span))


def _squashed(text: str) -> str:
    """Separators count only between digits: 1.12 is not 11.2."""
    pieces = _SEPARATORS.split(text.lower())
    return "".join(f"{piece}." if piece[-1:].isdigit() else piece for piece in pieces) or text
