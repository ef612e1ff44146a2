"""Whether a clause asks for exactly what one Action does.

Two things must hold. The Action accounts for every word of the clause, so "delete the test database" is not `test`.
And the clause says what the Action is, so "the database" is not `reset-db`.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.profiles import Profile, destination
from jevdo.selection.values import Binding, bind
from jevdo.selection.words import LOOSE, SYNONYM, Word, content, is_han, meaning, word

_VALUE_SCORE = 3.0
_CHECKING = {"test", "lint", "typecheck", "audit", "bench", "format"}
_ASSUMED = {"development", "local"}
_RUNNABLE = {"service", "app", "site", "environment"}


class Fit(NamedTuple):
    profile: Profile
    binding: Binding
    unsaid: float
    """How much of the Action's name the clause leaves out."""
    score: float


class Reading:
    """A clause's words, prepared once for comparison with many Actions."""

    def __init__(self, words: Sequence[Word], catalogue: Catalogue, given: Mapping[str, str]) -> None:
        self.words = _with_run_as_start(words)
        self.meant = content(self.words)
        self.verb = _verb(self.meant)
        self.optional = _optional(self.meant, self.verb)
        self.known = {part: catalogue.knowing(part) for part in self.meant}
        self._catalogue, self._given = catalogue, given

    def fits(self) -> list[Fit]:
        """Best first."""
        found = [fit for name in sorted(self._candidates()) if (fit := self._fit(self._catalogue[name]))]
        return sorted(found, key=lambda fit: (fit.unsaid, -fit.score))

    def _candidates(self) -> set[str]:
        typed = " ".join(self._given.values()).lower()
        required = [part for part in self.meant if part not in self.optional and part.text not in typed]
        groups = [{*self.known[part], *self._catalogue.offering(part)} for part in required]
        covering = set.intersection(*groups) if groups else {name for names in self.known.values() for name in names}
        return covering | set(self._catalogue.open_ended())

    def _fit(self, profile: Profile) -> Fit | None:
        if not any(profile.name in names for names in self.known.values()):
            return None
        binding = bind(self.words, profile, self._catalogue, self._given)
        if binding is None:
            return None
        free = [part for part in self.meant if part not in binding.used]
        hits = [part for part in free if profile.name in self.known[part]]
        loose_ends = [part for part in free if part not in hits]
        if not hits or any(part not in self.optional for part in loose_ends):
            return None
        said = Said(hits, bool(binding.used), any("vague things" in part.kinds for part in loose_ends))
        if self.verb in hits and not any(self.verb.likeness(word(text)) for text in profile.does):
            return None
        if not said.identifies(profile) or self._goes_elsewhere(profile, binding):
            return None
        score = sum(self.known[part][profile.name] for part in hits) + _VALUE_SCORE * len(binding.values)
        return Fit(profile, binding, said.unsaid(profile) + len(binding.missing), score)

    def _goes_elsewhere(self, profile: Profile, binding: Binding) -> bool:
        """Copying staging to production has the same words as copying production to staging."""
        wanted = destination([part for part in self.words if part not in binding.used])
        return bool(wanted and profile.destination and wanted != profile.destination)


class Said:
    """The words of a clause that one Action accounts for."""

    def __init__(self, words: list[Word], has_values: bool, names_something_else: bool) -> None:
        self._words = words
        self._implied = [meaning(name) for part in words for name in part.implied()]
        self._has_values = has_values
        self._names_something_else = names_something_else
        self._has_operation = any(part.is_operation and not part.is_mild for part in words)
        # A loose sense counts only when something else points the same way.
        self._least = LOOSE if len(words) + has_values > 1 else SYNONYM

    def has(self, wanted: Word, least: float | None = None) -> bool:
        least = least or self._least
        own = (meaning(name) for name in wanted.implied() if not wanted.senses)
        stands_for = [wanted, *(part for part in own if part.is_operation and not part.is_mild)]
        return any(part.likeness(one) >= least for part in (*self._words, *self._implied) for one in stands_for)

    def unsaid(self, profile: Profile) -> float:
        def cost(part: Word) -> float:
            return 0 if self.has(part) else 0.5 if part.is_vague or part.is_mild or _is_assumed(part) else 1

        return min(sum(map(cost, _words(name))) for name in profile.names)

    def identifies(self, profile: Profile) -> bool:
        names = [_essential(_words(name)) for name in profile.names]
        named = any(name and all(map(self.has, name)) for name in names)
        if profile.effect == "irreversible":
            return self._leaves_no_doubt(profile, names, named)
        return named or (self._says_operation(profile, names[0]) and self._says_subject(profile, names[0]))

    def _says_operation(self, profile: Profile, name: list[Word]) -> bool:
        """The operations in the name are asked for, or the description's own words for them."""
        operations = [part for part in name if part.is_operation]
        verbs = _words(profile.verbs)
        left_out = [part for part in operations if not self._asks_for(part)]
        if not operations:
            return all(map(self._asks_for, verbs[:1])) and all(verb.is_mild or self.has(verb) for verb in verbs)
        stand_ins = [verb for verb in verbs if not any(verb.likeness(part) >= SYNONYM for part in operations)]
        return len(left_out) <= sum(map(self.has, stand_ins)) and (not left_out or all(map(self._asks_for, verbs)))

    def _says_subject(self, profile: Profile, name: list[Word]) -> bool:
        """What the operation is done to is named, or there is nothing else it could be done to."""
        nouns = [part for part in name if not part.is_operation and not _is_assumed(part)]
        unsaid = [part for part in nouns if not self.has(part)]
        operations = [part for part in (*name, *_words(profile.verbs)) if part.is_operation and self.has(part)]
        senses = {sense for part in operations for sense in part.senses}
        if any("places" in part.kinds for part in unsaid) and "build" not in senses:
            return False
        if len(unsaid) < len(nouns) or (profile.subject and self.has(word(profile.subject))):
            return True
        if senses & _CHECKING and not any("status" in part.senses for part in unsaid):
            return True
        particular = any(not part.is_operation and not part.is_vague for part in self._words) or self._has_values
        if not unsaid:
            return bool(operations) and (particular or not profile.subject)
        definite = any(not part.is_mild for part in operations) or (operations and len(self._words) > 1)
        general = not profile.terse and not profile.subject and not any(part.senses for part in unsaid)
        return bool(definite) and (general or (particular and self._has_operation))

    def _leaves_no_doubt(self, profile: Profile, names: list[list[Word]], named: bool) -> bool:
        """An irreversible Action is named, or described by its verb and its subject, in words that mean just that."""
        verbs = [verb for verb in _words(profile.verbs) if verb.text in profile.does]
        operations = [part for part in (*names[0], *verbs) if part.is_operation]
        subject = bool(profile.subject) and self.has(word(profile.subject), SYNONYM)
        things = [part for part in self._words if not part.is_operation and not part.is_vague]
        particular = subject or self._has_values or any(part.senses or not part.loose for part in things)
        if self._names_something_else and profile.subject and not particular:
            return False
        if any(name and all(any(part.root == one.root for part in self._words) for one in name) for name in names):
            return len(operations) == 0 or any(map(self.has, operations)) or not verbs
        exact = any(self.has(part, SYNONYM) for part in operations if not part.is_mild)
        if named:
            return (exact and (particular or len(self._words) > 1)) or (particular and any(map(self.has, operations)))
        unsaid = [part for part in names[0] if not self.has(part)]
        guarded = any(not part.is_operation or "activities" in part.kinds for part in unsaid)
        return bool(verbs) and all(self.has(verb, SYNONYM) for verb in verbs) and subject and not guarded

    def _asks_for(self, operation: Word) -> bool:
        return self.has(operation) or (operation.is_mild and not self._has_operation)


def _words(texts: Iterable[str]) -> list[Word]:
    return [word(text) for text in texts]


def _essential(name: list[Word]) -> list[Word]:
    return [part for part in name if not part.is_vague or part.is_operation] or name


def _is_assumed(part: Word) -> bool:
    return not _ASSUMED.isdisjoint(part.senses)


def _with_run_as_start(words: Sequence[Word]) -> list[Word]:
    """The word "run" says nothing in "run the tests" and everything in "run the app"."""
    meant = content(words)
    if len(meant) < 2 or "run" not in meant[0].senses or not _RUNNABLE.intersection(meant[-1].senses):
        return list(words)
    return [word("start")._replace(start=part.start, end=part.end) if part is meant[0] else part for part in words]


def _verb(meant: list[Word]) -> Word | None:
    """The word that says what to do: the first, but "build" in "release build" and in "start a build"."""
    chinese = any(is_han(part.text) for part in meant)
    leading = [part for part in (meant if chinese else meant[:1]) if part.is_operation]
    if not leading:
        return None
    first, last = leading[0], meant[-1]
    compound = len(meant) > 1 and meant[0] is first and meant[1].start <= first.end + 1 and meant[1].is_operation
    if compound and "activities" in meant[1].kinds and not first.is_mild and not meant[1].text.endswith("s"):
        return meant[1]
    return last if "start" in first.senses and last.is_operation and not last.is_mild else first


def _optional(meant: list[Word], verb: Word | None) -> list[Word]:
    """Words that an Action need not account for. "Server" is one in "lint the server", not in "the test server"."""
    qualified = [
        two for one, two in pairwise(meant) if one.is_operation and one is not verb and _RUNNABLE & {*two.senses}
    ]
    light = [part for part in meant[:1] if "start" in part.senses and verb is not None and part is not verb]
    return light + [part for part in meant if part.is_vague and part is not verb and part not in qualified]
