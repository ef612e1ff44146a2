"""Whether a clause asks for an irreversible Action in that Action's own terms.

Only what its name, aliases, examples and description state counts here: nothing implied, related or in its command.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from jevdo.selection.phrasing import affirmed, is_plural, unquoted
from jevdo.selection.profiles import Profile
from jevdo.selection.words import SAME, SYNONYM, Word, content, is_han, word

_SHIPPING = {"deploy", "release", "publish"}
"""What is shipped is the repository's own product, so it needs no naming: "ship it", "cut a release"."""
_PRODUCT = {"app", "project", "service", "version"}
_UNQUALIFYING = {"all", "local", "development", "script"}
_SMALL_ROLES = ("the", "in", "filler")
_INERT = {
    *("the", "our", "of", "for", "on", "in", "with", "now", "right now", "again", "go ahead", "let", "lets", "thanks"),
    *("do", "i want", "i need", "we need", "把", "将", "的", "一下", "吧", "现在", "马上", "谢谢", "在"),
}
"""The small words that cannot narrow a request or turn it around, as "my", "one", "from" and "we" can."""
_INERT_WHEN_SHIPPING = {"a", "an", "this", "out", "一个", "个"}


class Restatement:
    """A clause, less the values that it gives, held against one Action."""

    def __init__(self, words: Sequence[Word], verb: Word | None, profile: Profile) -> None:
        self._words, self._verb = words, verb
        self._meant = [part for part in _telling(words) if not _opens_the_command(part, words, profile)]
        self._ships = verb is not None and not _SHIPPING.isdisjoint(verb.senses)
        self._names = [_telling([word(text) for text in name]) for name in profile.names]
        self._prose = unquoted(profile.description) if profile.summary else []
        self._verbs = [word(text) for text in profile.verbs] if profile.summary else []
        self._stated = [*(part for name in self._names for part in name), *content(affirmed(self._prose))]
        self._object = self._nouns(_before_preposition(self._prose))
        """What the description's verbs act on, with its qualifiers."""

    def is_faithful(self) -> bool:
        """It adds nothing to what the Action states, and leaves out neither what is done nor to what."""
        says_it = any(map(self._says_name, self._names)) or self._says_description()
        return says_it and self._is_imperative() and self._keeps_the_scope()

    def _is_imperative(self) -> bool:
        """Neither "the release" nor "production deployment" asks for one."""
        is_base_form = self._verb is None or self._verb.text == self._verb.root or self._verb.text.endswith("ing")
        return is_base_form and self._words[0].role != "the"

    def _keeps_the_scope(self) -> bool:
        """My checkpoints, or a checkpoint, are less than "the checkpoints"."""
        inert = _INERT | {part.text for part in self._prose} | (_INERT_WHEN_SHIPPING if self._ships else set())
        small = [part.text for part in self._words if part.role in _SMALL_ROLES or part.text.endswith(" we")]
        return inert.issuperset(small)

    def _says_name(self, name: list[Word]) -> bool:
        """The name as it stands will do. In other words, or with more, the description's whole object must be there."""
        if not name or not self._adds_nothing(name):
            return False
        is_bare = self._has(name) and all(_among(part, name) for part in self._meant)
        if self._verb is None:
            return is_bare and any("run" in part.senses for part in self._words)
        operations = [part for part in name if part.is_operation]
        nouns = [part for part in name if not part.is_operation]
        is_own_verb = _among(self._verb, operations) and self._has(operations)
        if is_own_verb and self._has(nouns) and self._ships:
            return True
        if is_bare and _among(self._verb, operations, SAME) and not self._narrows(nouns):
            return True
        whole = self._object or nouns
        has_verb = is_own_verb or (bool(nouns) and self._has(nouns) and self._says_verbs())
        return has_verb and bool(whole) and self._has(whole)

    def _narrows(self, nouns: list[Word]) -> bool:
        """Whether the description qualifies the name's object: `purge-users`, "Delete users who never logged in"."""
        unsaid = [part for part in self._object if not any(part.likeness(said) >= SYNONYM for said in self._meant)]
        is_same_thing = any(part.likeness(noun) >= SYNONYM for part in self._object for noun in nouns)
        return is_same_thing and any(part.senses.isdisjoint(_UNQUALIFYING) for part in unsaid)

    def _says_description(self) -> bool:
        nouns = self._nouns(self._prose)
        needed = [*self._object, *(part for part in nouns if "places" in part.kinds)] if self._ships else nouns
        return bool(nouns) and self._adds_nothing([]) and self._says_verbs() and self._has(needed)

    def _says_verbs(self) -> bool:
        """To "publish" asks for "Build and publish"; to "build" does not."""
        needed = [verb for verb in self._verbs[:-1] if "activities" not in verb.kinds] + self._verbs[-1:]
        return self._verb is not None and _among(self._verb, needed) and self._has(needed)

    def _adds_nothing(self, name: list[Word]) -> bool:
        """Each word is the Action's own, in its own place: "publish the registry" is not "publish to the registry"."""
        head, direct = [*name, *_before_preposition(affirmed(self._prose))], _before_preposition(self._words)
        ships_the_product = self._ships and all(
            _is_product(part) or part.text == "commit" or "new" in part.senses for part in self._object
        )
        return all(
            _among(part, head if part in direct and not is_han(part.text) else self._stated)
            or (ships_the_product and _is_product(part))
            for part in self._meant
        )

    def _nouns(self, words: list[Word]) -> list[Word]:
        verbs = {verb.text for verb in self._verbs}
        return [part for part in _telling(words) if part.text not in verbs]

    def _has(self, wanted: Iterable[Word]) -> bool:
        return all(_among(part, self._meant) for part in wanted)


def _among(part: Word, others: Iterable[Word], least: float = SYNONYM) -> bool:
    """In the same number, since a key is not the keys. Words of time must be the same: "pending" is not "fresh"."""
    least = SAME if "new" in part.senses else least
    return any(
        part.likeness(other) >= least
        and (is_han(part.text) or is_han(other.text) or is_plural(part) == is_plural(other))
        for other in others
    )


def _telling(words: Sequence[Word]) -> list[Word]:
    """Without an opening "run" or "make"."""
    meant = content(words)
    is_light = bool(meant) and not meant[0].is_operation and not meant[0].senses.isdisjoint(("run", "make"))
    return meant[is_light:]


def _opens_the_command(part: Word, words: Sequence[Word], profile: Profile) -> bool:
    """As `helm` does in "helm upgrade"."""
    return part is words[0] and part.text in profile.programs and not part.senses and part.text not in profile.names[0]


def _before_preposition(words: Sequence[Word]) -> list[Word]:
    return list(takewhile(lambda part: part.role not in ("in", "to", "stop") or part.text == "of", words))


def _is_product(part: Word) -> bool:
    return not _PRODUCT.isdisjoint(part.senses)
