"""Repair of typing slips. Most words one letter apart are different words, so only likely slips count."""

from collections.abc import Collection, Iterator
from string import ascii_lowercase

from jevdo.selection.index import ActionIndex
from jevdo.selection.language.lexicon import lexicon
from jevdo.selection.language.words import Word, look_up

_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_VOWELS = "aeiou"
_MIN_LETTERS = 4
_MAX_LETTERS = 24


def correct_spelling(typed: Word, index: ActionIndex) -> Word:
    """The one word that `typed` can be a slip for, preferring the library's own; else `typed`."""
    text = typed.text
    if not (text.isascii() and text.isalpha() and _MIN_LETTERS <= len(text) <= _MAX_LETTERS):
        return typed
    if _is_known(typed, index):
        return typed
    spellings = sorted(set(_intended_spellings(text)))
    for known in (index.spellings, lexicon().entries):
        corrected = _only_known_word(spellings, known)
        if corrected and corrected.is_content:
            return corrected.at(typed.start, typed.end)
    return typed


def _is_known(word: Word, index: ActionIndex) -> bool:
    if not word.is_content or word.senses or word.loose_senses or word.text in lexicon().implications:
        return True
    if any(word.root in phrase.split() for phrase in lexicon().phrases):  # "let me know" is no slip for "now"
        return True
    return bool(index.with_word(word) or index.with_value(word))


def _only_known_word(spellings: list[str], known: Collection[str]) -> Word | None:
    """The known word among the spellings, if there is exactly one. Forms of one root count once."""
    by_root = {}
    for spelling in spellings:
        if spelling in known or spelling.removesuffix("s") in known:
            word = look_up(spelling)
            by_root[word.root] = word
    if len(by_root) != 1:
        return None
    return next(iter(by_root.values()))


def _intended_spellings(text: str) -> Iterator[str]:
    """Every spelling that one likely slip would turn into `text`."""
    for position, letter in enumerate(text):
        before = text[:position]
        after = text[position + 1 :]

        yield before + after[:1] + letter + after[1:]  # two letters swapped
        for dropped in ascii_lowercase:
            yield before + letter + dropped + after

        # A change to the first letter, or to a short word, too often makes another word.
        if position == 0 or len(text) == _MIN_LETTERS:
            continue
        neighbours = _neighbouring_keys(letter)
        is_doubled = before[-1] == letter
        is_brushed = before[-1] in neighbours or (after != "" and after[0] in neighbours)
        if is_doubled or is_brushed:
            yield before + after
        for neighbour in neighbours:
            yield before + neighbour + after
        if letter in _VOWELS:
            for vowel in _VOWELS:
                yield before + vowel + after


def _neighbouring_keys(letter: str) -> str:
    """The keys on either side of a letter. "s" and "z" count too, for "analyse" and "analyze"."""
    row = next(row for row in _KEYBOARD_ROWS if letter in row)
    left, _, right = row.partition(letter)
    return left[-1:] + right[:1] + {"s": "z", "z": "s"}.get(letter, "")
