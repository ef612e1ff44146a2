"""A word with its role and its senses. A sense is a line of words.txt: "remove" and 删除 both have `delete`."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from jevdo.selection.language.lexicon import WordKind, WordRole, lexicon

# How alike two words are.
SAME = 1.0
SYNONYM = 0.9
LOOSE = 0.6
UNRELATED = 0.0

PUNCTUATION = {
    ",": WordRole.COMMA,
    "+": WordRole.COMMA,
    "&": WordRole.AND,
    "&&": WordRole.THEN,
    "->": WordRole.THEN,
    "?": WordRole.QUESTION_MARK,
    ";": WordRole.FULL_STOP,
    ".": WordRole.FULL_STOP,
    "!": WordRole.FULL_STOP,
    "\n": WordRole.FULL_STOP,
}
CLAUSE_BREAKS = frozenset(
    {WordRole.THEN, WordRole.AND, WordRole.OR, WordRole.BUT, WordRole.COMMA, WordRole.FULL_STOP, WordRole.QUESTION_MARK}
)
PREPOSITIONS = frozenset({WordRole.PREPOSITION, WordRole.TO})
NEGATIONS = frozenset({WordRole.NOT, WordRole.WITHOUT})
OBJECT_MARKERS = ("把", "将")
"""These put the object of a Chinese command before its verb."""

_OPERATION_KINDS = frozenset({WordKind.OPERATION, WordKind.ACTIVITY, WordKind.MILD_OPERATION})
_VAGUE_KINDS = frozenset({WordKind.VAGUE_THING, WordKind.VAGUE_WORD})


class Word(NamedTuple):
    """A word or a listed phrase. Its position takes part in equality, so two uses of one word in a text differ."""

    text: str
    root: str
    role: WordRole
    senses: frozenset[str]
    loose_senses: frozenset[str]
    kinds: frozenset[WordKind]
    start: int = 0
    end: int = 0

    @property
    def is_content(self) -> bool:
        return self.role is WordRole.CONTENT

    @property
    def is_past(self) -> bool:
        return self.text.endswith("ed") and self.text != self.root

    @property
    def is_plural(self) -> bool:
        """False for a word that is listed with its "s", as "docs" and "status" are."""
        return self.text.endswith("s") and self.text != self.root

    @property
    def is_operation(self) -> bool:
        """Whether it can ask for something to be done."""
        return not self.kinds.isdisjoint(_OPERATION_KINDS) and not self.is_past

    @property
    def is_mild(self) -> bool:
        return WordKind.MILD_OPERATION in self.kinds and WordKind.OPERATION not in self.kinds

    @property
    def is_strong_operation(self) -> bool:
        return self.is_operation and not self.is_mild

    @property
    def is_verb(self) -> bool:
        """Whether it is an operation, or a word for "run"."""
        return self.is_operation or self.means("run")

    @property
    def is_vague(self) -> bool:
        return not self.kinds.isdisjoint(_VAGUE_KINDS)

    @property
    def is_place(self) -> bool:
        return WordKind.PLACE in self.kinds

    @property
    def is_chinese(self) -> bool:
        return is_han(self.text[0])

    @property
    def is_stray_character(self) -> bool:
        """Whether it is one character of a Chinese word that the vocabulary lacks."""
        return self.is_chinese and len(self.text) == 1 and not self.senses

    def means(self, *senses: str) -> bool:
        """Whether it has one of these senses."""
        return not self.senses.isdisjoint(senses)

    def may_mean(self, *senses: str) -> bool:
        """Whether it has one of these senses, if only loosely."""
        return self.means(*senses) or not self.loose_senses.isdisjoint(senses)

    def likeness(self, other: "Word") -> float:
        if self.root == other.root:
            return SAME
        if self.senses & other.senses:
            return SYNONYM
        if self.senses & other.loose_senses or self.loose_senses & other.senses:
            return LOOSE
        return UNRELATED

    def is_like(self, others: Iterable["Word"], at_least: float = SYNONYM) -> bool:
        """Whether one of the others is this word or a synonym, or as close as `at_least` asks."""
        return any(self.likeness(other) >= at_least for other in others)

    def implied_senses(self) -> list[str]:
        """The senses that follow from this word: `pytest` and `e2e` both imply `test`."""
        table = lexicon().implications
        implied = list(table.get(self.text, ()))
        for sense in sorted(self.senses):
            implied += table.get(f"@{sense}", ())
        return implied

    def index_keys(self) -> list[str]:
        """The keys under which an Action that uses this word is found."""
        keys = [self.root]
        keys += [f"@{sense}" for sense in self.senses]
        keys += [f"?{sense}" for sense in self.loose_senses]
        return keys

    def search_keys(self) -> dict[str, float]:
        """The index keys that match this word in a request, each with its likeness."""
        senses = sorted(self.senses)  # so that Actions with equal scores come in the same order on every run
        keys = {f"@{sense}": LOOSE for sense in sorted(self.loose_senses)}
        keys |= {f"?{sense}": LOOSE for sense in senses}
        keys |= {f"@{sense}": SYNONYM for sense in senses}
        keys[self.root] = SAME
        return keys

    def at(self, start: int, end: int) -> "Word":
        """The same word at a position in a text."""
        return self._replace(start=start, end=end)


@cache
def look_up(text: str) -> Word:
    """The Word for a lower-case word, a listed phrase or `@sense`."""
    known = lexicon()
    if text.startswith("@"):
        sense = text.removeprefix("@")
        return Word(text, text, WordRole.CONTENT, frozenset({sense}), frozenset(), frozenset({known.kinds[sense]}))

    root = text if " " in text else known.root(text)
    senses = frozenset(known.senses.get(root, ()))
    loose_senses = frozenset(known.loose_senses.get(root, ()))
    kinds = frozenset(known.kinds[sense] for sense in senses)
    if text in PUNCTUATION:
        role = PUNCTUATION[text]
    elif text.endswith("n't"):
        role = WordRole.NOT
    elif senses:
        # A word with a meaning of its own does not inherit the role of its root.
        role = known.roles.get(text, WordRole.CONTENT)
    else:
        role = known.roles.get(root, WordRole.CONTENT)
    return Word(text, root, role, senses, loose_senses, kinds)


def look_up_all(texts: Iterable[str]) -> list[Word]:
    return [look_up(text) for text in texts]


def word_for(sense: str) -> Word:
    """A word that has exactly this sense."""
    return look_up(f"@{sense}")


def with_implied(words: Iterable[Word]) -> list[Word]:
    """The words, each followed by a word for every sense that it implies."""
    extended = []
    for word in words:
        extended.append(word)
        extended += map(word_for, word.implied_senses())
    return extended


def content_words(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.is_content]


def first_content_word(words: Iterable[Word]) -> Word | None:
    return next((word for word in words if word.is_content), None)


def has_role(words: Iterable[Word], *roles: WordRole) -> bool:
    return any(word.role in roles for word in words)


def senses_of(words: Iterable[Word]) -> set[str]:
    senses: set[str] = set()
    for word in words:
        senses |= word.senses
    return senses


def is_han(character: str) -> bool:
    return "\u2e80" <= character <= "\u9fff"
