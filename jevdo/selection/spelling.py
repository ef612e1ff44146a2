"""Repair of slips of the finger. Most words one letter apart are different words, so only likely slips count."""

from collections.abc import Iterator
from string import ascii_lowercase

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.lexicon import lexicon
from jevdo.selection.words import Word, word

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiou"
_LENGTHS = range(4, 25)


def respell(typed: Word, catalogue: Catalogue) -> Word:
    """The one word that `typed` can be a slip for, preferring the library's own; else `typed`."""
    text = typed.text
    if typed.role or typed.senses or typed.loose or not (text.isascii() and text.isalpha() and len(text) in _LENGTHS):
        return typed
    if text in lexicon().implications or catalogue.knowing(typed) or catalogue.offering(typed):
        return typed
    meant = set(_intended(text))
    for known in (catalogue.spellings, lexicon().entries):
        found = {word(one).root: word(one) for one in sorted(meant) if one in known or one.removesuffix("s") in known}
        if len(found) == 1 and not (only := found.popitem()[1]).role:
            return only._replace(start=typed.start, end=typed.end)
    return typed


def _intended(text: str) -> Iterator[str]:
    for at, letter in enumerate(text):
        before, after = text[:at], text[at + 1 :]
        yield before + after[:1] + letter + after[1:]
        yield from (before + letter + dropped + after for dropped in ascii_lowercase)
        if at and len(text) > 4:
            near = _neighbours(letter)
            if before[-1] in near + letter or (after and after[0] in near):
                yield before + after
            yield from (before + other + after for other in near + (_VOWELS if letter in _VOWELS else ""))


def _neighbours(letter: str) -> str:
    row = next(row for row in _KEYBOARD if letter in row)
    at = row.index(letter)
    return row[max(at - 1, 0) : at] + row[at + 1 : at + 2] + {"s": "z", "z": "s"}.get(letter, "")
