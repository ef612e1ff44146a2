"""Text as a list of words, each with its meanings. Phrases, phrasal verbs and Chinese words count as one."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from jevdo.selection.lexicon import lexicon

SAME, SYNONYM, LOOSE = 1.0, 0.9, 0.6
BREAKS = frozenset({"then", "and", "or", "but", "comma", "stop", "query"})

_TOKEN = re.compile(r"(?:\b(?:re|un|de)-)?[^\W_]+(?:'[a-z]+)?|&&|->|[,;&?!\n]|(?<!\+)\+(?!\+)|(?<=\S)\.(?!\S)")
_MARKS = {",": "comma", "&": "and", "+": "comma", "&&": "then", "->": "then", "?": "query"} | dict.fromkeys(
    ";.!\n", "stop"
)
_PUNCTUATION = str.maketrans({"’": "'", "。": ";", "、": ",", "→": ";"})
_PARTICLES = frozenset({"up", "down", "back", "out", "off", "away", "on", "in"})
_LONGEST_PHRASE, _LONGEST_HAN = 4, 6


class Word(NamedTuple):
    text: str
    root: str
    role: str  # from grammar.txt; empty for a word that carries meaning
    senses: frozenset[str]
    loose: frozenset[str]
    kinds: frozenset[str]
    start: int = 0
    end: int = 0

    @property
    def is_past(self) -> bool:
        return self.text.endswith("ed") and self.text != self.root

    @property
    def is_operation(self) -> bool:
        return not self.is_past and not self.kinds.isdisjoint(("operations", "activities", "mild operations"))

    @property
    def is_mild(self) -> bool:
        return "mild operations" in self.kinds and "operations" not in self.kinds

    @property
    def is_vague(self) -> bool:
        return not self.kinds.isdisjoint(("vague things", "vague words"))

    def offers(self) -> list[str]:
        """The keys under which an Action that uses this word is found."""
        return [self.root, *(f"@{sense}" for sense in self.senses), *(f"?{sense}" for sense in self.loose)]

    def wants(self) -> dict[str, float]:
        """The keys that answer this word in a request, and how well."""
        keys = {f"@{sense}": LOOSE for sense in self.loose} | {f"?{sense}": LOOSE for sense in self.senses}
        return keys | {f"@{sense}": SYNONYM for sense in self.senses} | {self.root: SAME}

    def likeness(self, other: "Word") -> float:
        if self.root == other.root:
            return SAME
        if not self.senses.isdisjoint(other.senses):
            return SYNONYM
        return 0.0 if self.senses.isdisjoint(other.loose) and self.loose.isdisjoint(other.senses) else LOOSE

    def implied(self) -> list[str]:
        """The meanings that follow from this word: `pytest` and `e2e` both imply `test`."""
        table = lexicon().implications
        mentions = (self.text, *(f"@{sense}" for sense in sorted(self.senses)))
        return [meaning for mention in mentions for meaning in table.get(mention, ())]


def normalise(text: str) -> str:
    """The form that `Word.start` and `Word.end` refer to."""
    return unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)


def plain(text: str) -> str:
    """One form for requests that differ only in case, spacing or a closing full stop."""
    return " ".join(normalise(text).casefold().split()).rstrip(".;! ")


def read(text: str, respell: Callable[[Word], Word] | None = None) -> list[Word]:
    single = tokens(text)
    return _join_particles(_join_phrases([*map(respell, single)] if respell else single))


def content(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not word.role]


def tokens(text: str) -> list[Word]:
    """Single words, before phrases are joined."""
    found = []
    for match in _TOKEN.finditer(normalise(text)):
        position = match.start()
        for piece in _pieces(match.group()):
            end = min(position + len(piece), match.end())
            found += [
                word(part)._replace(start=position, end=end) for part in lexicon().contractions.get(piece, [piece])
            ]
            position = end
        found[-1] = found[-1]._replace(end=match.end())
    return found


@cache
def word(text: str) -> Word:
    known = lexicon()
    if text[0] == "@":
        return Word(text, text, "", frozenset({text[1:]}), frozenset(), frozenset({known.kinds[text[1:]]}))
    root = text if " " in text else known.root(text)
    senses, loose = frozenset(known.senses.get(root, ())), frozenset(known.loose.get(root, ()))
    role = _MARKS.get(text) or ("not" if text.endswith("n't") else known.roles.get(text if senses else root, ""))
    kinds = frozenset(known.kinds[sense] for sense in senses)
    return Word(text, root, "" if role == "plain" else role, senses, loose, kinds)


def meaning(name: str) -> Word:
    """A word that has exactly this meaning."""
    return word(f"@{name}")


def is_han(text: str) -> bool:
    return "\u2e80" <= text[0] <= "\u9fff"


def is_character(part: Word) -> bool:
    """One character of a Chinese word that the vocabulary lacks."""
    return is_han(part.text) and len(part.text) == 1 and not part.senses


def _pieces(token: str) -> Iterator[str]:
    if token in _MARKS:
        yield token
        return
    for han, letters in groupby(token, is_han) if not token.isascii() else [(False, iter(token))]:
        run = "".join(letters)
        yield from _segment(run) if han else _split_name(run.replace("-", ""))


def _split_name(name: str) -> list[str]:
    """`assembleDebug` is two words, `GitHub` one; "what's" is "what"."""
    lower = name.lower()
    if lower in lexicon().entries or lower.endswith("n't"):
        return [lower]
    name = name.partition("'")[0] or name
    if not name[0].islower() or name.islower():
        return [name.lower()]
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower().split()


def _segment(run: str) -> list[str]:
    """The split of unspaced Chinese into the fewest listed words; an unlisted character stands alone."""
    entries = lexicon().entries
    cost, cut = [0.0], [0]
    for end in range(1, len(run) + 1):
        starts = range(max(0, end - _LONGEST_HAN), end)
        options = [(cost[start] + 1, -start) for start in starts if run[start:end] in entries]
        best, start = min([*options, (cost[end - 1] + 1.5, 1 - end)])
        cost.append(best)
        cut.append(-start)
    pieces, end = [], len(run)
    while end:
        pieces.append(run[cut[end] : end])
        end = cut[end]
    return pieces[::-1]


def _join_phrases(words: list[Word]) -> list[Word]:
    joined, at = [], 0
    while at < len(words):
        spans = (words[at : at + size] for size in range(min(_LONGEST_PHRASE, len(words) - at), 1, -1))
        phrase, size = next(((found, len(span)) for span in spans if (found := _phrase(span))), (words[at], 1))
        joined.append(phrase)
        at += size
    return joined


def _join_particles(words: list[Word]) -> list[Word]:
    """Bring "shut it all down" together as "shut down"."""
    joined: list[Word] = []
    clause = 0
    for at, particle in enumerate(words):
        last = at + 1 == len(words) or words[at + 1].role in BREAKS | {"to", "polite", "filler"}
        if particle.text in _PARTICLES and (last or particle.role != "in"):
            verbs = range(max(clause, len(joined) - 6), len(joined))
            place, phrase = next(((n, found) for n in verbs if (found := _phrase([joined[n], particle]))), (0, None))
            if phrase:
                joined[place] = phrase
                continue
        joined.append(particle)
        if particle.role in BREAKS:
            clause = len(joined)
    return joined


def _phrase(span: Sequence[Word]) -> Word | None:
    entry = lexicon().phrases.get(" ".join(part.root for part in span))
    return word(entry)._replace(start=span[0].start, end=span[-1].end) if entry else None
