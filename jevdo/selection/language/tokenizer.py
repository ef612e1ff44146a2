"""Splitting text into Words. A listed phrase, a phrasal verb and a Chinese word each count as one."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from jevdo.selection.language.lexicon import WordRole, lexicon
from jevdo.selection.language.words import CLAUSE_BREAKS, PUNCTUATION, Word, is_han, look_up

Speller = Callable[[Word], Word]
"""Returns the word that was meant, given the one that was typed."""

_TOKEN = re.compile(
    r"""
      (?:\b(?:re|un|de)-)? [^\W_]+ (?:'[a-z]+)?   # a word: re-run, don't
    | && | -> | [,;&?!\n]
    | (?<!\+) \+ (?!\+)                           # a plus, but not those of C++
    | (?<=\S) \. (?!\S)                           # a full stop, but no dot in a name or a command
    """,
    re.VERBOSE,
)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ASCII_PUNCTUATION = str.maketrans({"’": "'", "。": ";", "、": ",", "→": ";"})

_PARTICLES = frozenset({"up", "down", "back", "out", "off", "away", "on", "in"})
_ENDS_VERB_PHRASE = CLAUSE_BREAKS | {WordRole.TO, WordRole.POLITE, WordRole.FILLER}
_MAX_WORDS_TO_PARTICLE = 6
_MAX_WORDS_IN_PHRASE = 5
_MAX_CHARACTERS_IN_CHINESE_WORD = 6
_UNLISTED_CHARACTER_COST = 1.5


def normalise(text: str) -> str:
    """The form of a text that `Word.start` and `Word.end` refer to."""
    return unicodedata.normalize("NFKC", text).translate(_ASCII_PUNCTUATION)


def canonical(text: str) -> str:
    """One form for requests that differ only in case, spacing or a closing full stop."""
    return " ".join(normalise(text).casefold().split()).rstrip(".;! ")


def read_words(text: str, speller: Speller | None = None) -> list[Word]:
    """The words of a text, with phrases and phrasal verbs joined."""
    words = tokenize(text)
    if speller:
        words = [speller(word) for word in words]
    return _join_particles(_join_phrases(words))


def tokenize(text: str) -> list[Word]:
    """The single words of a text, before phrases are joined."""
    contractions = lexicon().contractions
    words = []
    for token in _TOKEN.finditer(normalise(text)):
        start = token.start()
        for piece in _split_token(token.group()):
            end = min(start + len(piece), token.end())
            for spelling in contractions.get(piece, [piece]):
                words.append(look_up(spelling).at(start, end))
            start = end
        # The last word takes in what splitting dropped: a hyphen, or the "'s" of "what's".
        if words[-1].end != token.end():
            words[-1] = words[-1]._replace(end=token.end())
    return words


def _split_token(token: str) -> Iterator[str]:
    if token in PUNCTUATION:
        yield token
    elif token.isascii():
        yield from _split_name(token)
    else:
        for is_chinese, characters in groupby(token, is_han):
            if is_chinese:
                yield from _split_chinese("".join(characters))
            else:
                yield from _split_name("".join(characters))


def _split_name(name: str) -> list[str]:
    """Lower-case words: `assembleDebug` is two, `GitHub` one, and "what's" is "what"."""
    name = name.replace("-", "")
    lower = name.lower()
    if lower in lexicon().entries or lower.endswith("n't"):
        return [lower]
    name = name.partition("'")[0] or name
    is_camel_case = name[0].islower() and not name.islower()
    if is_camel_case:
        return _CAMEL_CASE_BOUNDARY.sub(" ", name).lower().split()
    return [name.lower()]


def _split_chinese(text: str) -> list[str]:
    """Split unspaced Chinese into the fewest listed words. An unlisted character stands alone."""
    entries = lexicon().entries
    # For each prefix of the text: the cost of its best split, and the length of that split's last word.
    costs = [0.0]
    last_lengths = [0]
    for end in range(1, len(text) + 1):
        options = [(costs[end - 1] + _UNLISTED_CHARACTER_COST, 1)]
        for length in range(1, min(end, _MAX_CHARACTERS_IN_CHINESE_WORD) + 1):
            if text[end - length : end] in entries:
                options.append((costs[end - length] + 1, length))
        cost, length = min(options)
        costs.append(cost)
        last_lengths.append(length)

    pieces = []
    end = len(text)
    while end:
        start = end - last_lengths[end]
        pieces.append(text[start:end])
        end = start
    return pieces[::-1]


def _join_phrases(words: list[Word]) -> list[Word]:
    """Replace each run of words that spells a listed phrase, the longest first."""
    joined = []
    position = 0
    while position < len(words):
        longest = min(_MAX_WORDS_IN_PHRASE, len(words) - position)
        for length in range(longest, 1, -1):
            phrase = _as_phrase(words[position : position + length])
            if phrase:
                joined.append(phrase)
                position += length
                break
        else:
            joined.append(words[position])
            position += 1
    return joined


def _join_particles(words: list[Word]) -> list[Word]:
    """Bring "shut it all down" together as "shut down"."""
    joined: list[Word] = []
    clause_start = 0
    for position, word in enumerate(words):
        if _may_be_particle(words, position) and _attach_to_verb(word, joined, clause_start):
            continue
        joined.append(word)
        if word.role in CLAUSE_BREAKS:
            clause_start = len(joined)
    return joined


def _may_be_particle(words: list[Word], position: int) -> bool:
    """Whether the word may complete a verb, as "on" does in "turn it on" and not in "turn the key on staging"."""
    word = words[position]
    if word.text not in _PARTICLES:
        return False
    if word.role is not WordRole.PREPOSITION:
        return True
    return position + 1 == len(words) or words[position + 1].role in _ENDS_VERB_PHRASE


def _attach_to_verb(particle: Word, earlier: list[Word], clause_start: int) -> bool:
    """Replace the earlier word that makes a phrasal verb with the particle. Returns whether there is one."""
    first = max(clause_start, len(earlier) - _MAX_WORDS_TO_PARTICLE)
    for position in range(first, len(earlier)):
        phrase = _as_phrase([earlier[position], particle])
        if phrase:
            earlier[position] = phrase
            return True
    return False


def _as_phrase(words: Sequence[Word]) -> Word | None:
    entry = lexicon().phrases.get(" ".join(word.root for word in words))
    if entry is None:
        return None
    return look_up(entry).at(words[0].start, words[-1].end)
