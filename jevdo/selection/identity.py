"""Whether a clause says what an Action is. "The database" is covered by `reset-db`, but does not ask for it."""

from collections.abc import Iterable
from functools import cache

from jevdo.selection.profiles import Profile
from jevdo.selection.words import LOOSE, SYNONYM, Word, is_character, meaning, word

_CHECKING = {"test", "lint", "typecheck", "audit", "bench", "format"}
_REPORTING = {"show", "list", "diff", "measure"}
_LANGUAGES = {"rust", "java", "ruby", "php", "elixir", "go", "typescript"}
_ASSUMED = {"development", "local"}


class Said:
    """The words of a clause that one Action accounts for."""

    def __init__(self, words: list[Word], stated: list[Word], spare: list[Word], has_values: bool) -> None:
        """`stated`: those that it uses rather than implies. `spare`: the vague words that it does not account for."""
        self._words = words
        self._with_implied = [*words, *(part for said in words for part in _implications(said))]
        self._spare = {sense for part in spare if "vague things" in part.kinds for sense in part.senses}
        self._particular = has_values or any(not part.is_operation and not part.is_vague for part in stated)
        self._has_operation = any(part.is_operation and not part.is_mild for part in words)
        self._stated = sum(not part.is_vague and not part.is_mild and not is_character(part) for part in stated)
        # A loose sense counts only when something else points the same way.
        self._least = LOOSE if self._particular or self._stated > 1 else SYNONYM

    def identifies(self, profile: Profile) -> bool:
        names = [_essential(_words(name)) for name in (*profile.names, profile.summary)]
        if any(name and all(map(self._has, name)) for name in names):
            return True
        return self._says_operation(profile, names[0]) and self._says_subject(profile, names[0])

    def unsaid(self, profile: Profile) -> float:
        """How many words of its nearest name are left out; one that goes without saying counts half."""

        def cost(part: Word) -> float:
            return 0 if self._has(part) else 0.5 if part.is_vague or part.is_mild or _is_assumed(part) else 1

        return min(sum(map(cost, _words(name))) for name in profile.names)

    def _has(self, wanted: Word) -> bool:
        return any(part.likeness(form) >= self._least for form in _forms(wanted) for part in self._with_implied)

    def _asks_for(self, operation: Word) -> bool:
        return self._has(operation) or (operation.is_mild and not self._has_operation)

    def _says_operation(self, profile: Profile, name: list[Word]) -> bool:
        """The operations in the name are asked for, or the description's own words for them."""
        operations, verbs = [part for part in name if part.is_operation], _words(profile.verbs)
        if any(_REPORTING.intersection(verb.senses) and not self._asks_for(verb) for verb in verbs[:1]):
            return False
        if not operations:
            return all(map(self._asks_for, verbs[:1])) and all(verb.is_mild or self._has(verb) for verb in verbs)
        left_out = [part for part in operations if not self._asks_for(part)]
        stand_ins = [verb for verb in verbs if not any(verb.likeness(part) >= SYNONYM for part in operations)]
        return not left_out or (len(left_out) <= sum(map(self._has, stand_ins)) and all(map(self._asks_for, verbs)))

    def _says_subject(self, profile: Profile, name: list[Word]) -> bool:
        """What the operation is done to is named, or there is nothing else that it could be done to."""
        nouns = [part for part in name if not (part.is_operation or part.is_vague or _is_assumed(part))]
        unsaid = [part for part in nouns if not self._has(part)]
        done = [part for part in (*name, *_words(profile.verbs)) if part.is_operation and self._has(part)]
        senses = {sense for part in done for sense in part.senses}
        if not unsaid and nouns:
            return True
        if any("places" in part.kinds for part in unsaid) and "build" not in senses:
            return False
        has_subject = bool(profile.subject) and self._has(word(profile.subject))
        if not done:
            return has_subject and bool(profile.verbs)
        if has_subject or len(unsaid) < len(nouns):
            return True
        if "delete" in senses and not self._particular:
            return False
        if senses & _CHECKING and not self._spare & {"service", "site"}:
            return True
        return not profile.subject and (self._particular or not unsaid)


def _words(texts: Iterable[str]) -> list[Word]:
    return [word(text) for text in texts]


def _essential(name: list[Word]) -> list[Word]:
    """A name without its vague words."""
    return [part for part in name if not part.is_vague or part.is_operation] or name


def _is_assumed(part: Word) -> bool:
    return not _ASSUMED.isdisjoint(part.senses)


@cache
def _forms(wanted: Word) -> list[Word]:
    """A tool's name stands for what the tool is for: `brakeman` for security."""
    purposes = [meaning(name) for name in wanted.implied()[:1] if not wanted.senses and name not in _LANGUAGES]
    return [wanted, *(purpose for purpose in purposes if not purpose.is_mild)]


def _implications(said: Word) -> list[Word]:
    """To say "e2e" is to say "test", and to lint is to check; but to package is not to ask for a build."""
    implied = map(meaning, said.implied())
    return [
        part
        for part in implied
        if not (said.is_operation and part.is_operation) or part.is_mild or "apply" in part.senses
    ]
