"""The stricter match for an irreversible Action: a clause must ask for it in the Action's own terms.

Only what its name, aliases, examples and description state counts here: nothing implied, related or in its command.
"""

from collections.abc import Iterable, Sequence

from jevdo.selection.language.lexicon import WordKind, WordRole
from jevdo.selection.language.phrasing import prose_words, without_negated
from jevdo.selection.language.words import PREPOSITIONS, SAME, SYNONYM, Word, content_words, look_up_all
from jevdo.selection.profiles import Profile

# Senses
_SHIPPING = ("deploy", "release", "publish")
"""What is shipped is the repository's own product, so it needs no naming: "ship it", "cut a release"."""
_PRODUCT = ("app", "project", "service", "version")
_NOT_NARROWING = ("all", "local", "development", "script")

_SMALL_WORD_ROLES = (WordRole.DETERMINER, WordRole.PREPOSITION, WordRole.FILLER)
_HARMLESS_SMALL_WORDS = {
    *("the", "our", "of", "for", "on", "in", "with", "now", "right now", "again", "go ahead", "let", "lets", "thanks"),
    *("do", "i want", "i need", "we need", "把", "将", "的", "一下", "吧", "现在", "马上", "谢谢", "在"),
}
"""These cannot narrow a request or turn it around, as "my", "one", "from" and "we" can."""
_HARMLESS_WHEN_SHIPPING = {"a", "an", "this", "out", "一个", "个"}


class StrictMatch:
    """A clause, less the values that it gives, held against one Action."""

    def __init__(self, words: Sequence[Word], verb: Word | None, profile: Profile) -> None:
        # The clause
        self._words = words
        self._verb = verb
        self._is_shipping = verb is not None and verb.means(*_SHIPPING)
        self._said = _content_without_light_verb(words)
        if self._said and self._said[0] is words[0] and _is_program(words[0], profile):  # "helm upgrade"
            del self._said[0]

        # The Action
        self._names = [_content_without_light_verb(look_up_all(name)) for name in profile.names + profile.examples]
        self._description: list[Word] = []
        self._verbs: list[Word] = []
        if profile.summary:
            self._description = prose_words(profile.description)
            self._verbs = look_up_all(profile.verbs)
        self._object = self._nouns(_before_preposition(self._description))
        """What the description's verbs act on, with its qualifiers."""

    def holds(self) -> bool:
        """Whether the clause adds nothing to what the Action states, and leaves out neither the verb nor its object."""
        says_it = any(self._says_name(name) for name in self._names) or self._says_description()
        return says_it and self._is_imperative() and self._keeps_the_scope()

    def _is_imperative(self) -> bool:
        """Neither "the release" nor "production deployment" asks for one."""
        if self._words[0].role is WordRole.DETERMINER:
            return False
        return self._verb is None or self._verb.text == self._verb.root or self._verb.text.endswith("ing")

    def _keeps_the_scope(self) -> bool:
        """Whether no small word narrows it: my checkpoints, or a checkpoint, are less than "the checkpoints"."""
        harmless = _HARMLESS_SMALL_WORDS | {word.text for word in self._description}
        if self._is_shipping:
            harmless |= _HARMLESS_WHEN_SHIPPING
        for word in self._words:
            is_small = word.role in _SMALL_WORD_ROLES or word.text.endswith(" we")  # "can we" is no order
            if is_small and word.text not in harmless:
                return False
        return True

    def _says_name(self, name: list[Word]) -> bool:
        """The name as it stands will do. In other words, or with more, the description's whole object must be there."""
        if not name or not self._adds_nothing(name):
            return False
        is_just_the_name = self._says(name) and all(_is_among(word, name) for word in self._said)
        if self._verb is None:  # "run clean-checkpoints"
            return is_just_the_name and any(word.means("run") for word in self._words)

        operations = [word for word in name if word.is_operation]
        nouns = [word for word in name if not word.is_operation]
        has_verb_of_name = _is_among(self._verb, operations) and self._says(operations)
        if self._is_shipping and has_verb_of_name and self._says(nouns):
            return True
        has_very_verb = _is_among(self._verb, operations, at_least=SAME)
        if is_just_the_name and has_very_verb and not self._description_narrows(nouns):
            return True

        has_verbs_of_description = bool(nouns) and self._says(nouns) and self._says_verbs()
        if not has_verb_of_name and not has_verbs_of_description:
            return False
        whole_object = self._object or nouns
        return bool(whole_object) and self._says(whole_object)

    def _description_narrows(self, nouns: list[Word]) -> bool:
        """Whether the description qualifies the name's object: `purge-users`, "Delete users who never logged in"."""
        if not any(word.is_like(nouns) for word in self._object):
            return False
        unsaid = [word for word in self._object if not word.is_like(self._said)]
        return any(not word.means(*_NOT_NARROWING) for word in unsaid)

    def _says_description(self) -> bool:
        nouns = self._nouns(self._description)
        if not nouns:
            return False
        if self._is_shipping:
            nouns = self._object + [noun for noun in nouns if noun.is_place]
        return self._adds_nothing(name=[]) and self._says_verbs() and self._says(nouns)

    def _says_verbs(self) -> bool:
        """To "publish" asks for "Build and publish"; to "build" does not."""
        if self._verb is None or not self._verbs:
            return False
        *earlier, last = self._verbs
        needed = [verb for verb in earlier if WordKind.ACTIVITY not in verb.kinds]
        needed.append(last)
        return _is_among(self._verb, needed) and self._says(needed)

    def _adds_nothing(self, name: list[Word]) -> bool:
        """Whether each word is the Action's own, in its place: "publish the registry" is not "publish to" it."""
        description = without_negated(self._description)
        stated_as_object = name + _before_preposition(description)
        stated_anywhere = content_words(description)
        for any_name in self._names:
            stated_anywhere += any_name

        said_as_object = _before_preposition(self._words)
        for word in self._said:
            if word.means(*_PRODUCT) and self._ships_the_product():
                continue
            # In Chinese, a word's position does not tell an object from a destination.
            is_object = word in said_as_object and not word.is_chinese
            if not _is_among(word, stated_as_object if is_object else stated_anywhere):
                return False
        return True

    def _ships_the_product(self) -> bool:
        return self._is_shipping and all(word.means("new", *_PRODUCT) or word.text == "commit" for word in self._object)

    def _nouns(self, words: list[Word]) -> list[Word]:
        verbs = {verb.text for verb in self._verbs}
        return [word for word in _content_without_light_verb(words) if word.text not in verbs]

    def _says(self, words: Iterable[Word]) -> bool:
        return all(_is_among(word, self._said) for word in words)


def _is_among(word: Word, others: Iterable[Word], at_least: float = SYNONYM) -> bool:
    """Whether one of the others is like the word and in the same number, since a key is not the keys."""
    if word.means("new"):  # words of time must be the same: "pending" is not "fresh"
        at_least = SAME
    for other in others:
        same_number = word.is_chinese or other.is_chinese or word.is_plural == other.is_plural
        if same_number and word.likeness(other) >= at_least:
            return True
    return False


def _content_without_light_verb(words: Sequence[Word]) -> list[Word]:
    """The content words, without an opening "run" or "make"."""
    content = content_words(words)
    if content and content[0].means("run", "make") and not content[0].is_operation:
        return content[1:]
    return content


def _is_program(word: Word, profile: Profile) -> bool:
    """Whether the word is only the name of a program that the Action runs."""
    return word.text in profile.programs and not word.senses and word.text not in profile.names[0]


def _before_preposition(words: Sequence[Word]) -> list[Word]:
    """The words up to the first full stop or preposition, other than "of"."""
    head = []
    for word in words:
        if word.role is WordRole.FULL_STOP or (word.role in PREPOSITIONS and word.text != "of"):
            break
        head.append(word)
    return head
