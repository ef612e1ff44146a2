"""Whether a clause says what an Action is. `reset-db` accounts for "the database", which does not ask for it."""

from collections.abc import Iterable
from functools import cache

from jevdo.enums import Effect
from jevdo.selection.language.lexicon import WordKind
from jevdo.selection.language.phrasing import DEFAULT_PLACES
from jevdo.selection.language.words import LOOSE, SYNONYM, Word, look_up, look_up_all, senses_of, word_for
from jevdo.selection.profiles import Profile

# Senses
_CHECKING = {"test", "lint", "typecheck", "audit", "bench", "format"}
_REPORTING = ("show", "list", "diff", "measure")
_LANGUAGES = {"rust", "java", "ruby", "php", "elixir", "go", "typescript"}


class MatchedWords:
    """The words of a clause that one Action accounts for."""

    def __init__(
        self, profile: Profile, matched: list[Word], stated: list[Word], unmatched: list[Word], *, has_values: bool
    ) -> None:
        """`stated` are the matched words that the Action uses rather than implies. `unmatched` are all vague."""
        self._profile = profile
        self._name = _without_vague(look_up_all(profile.names[0]))
        self._verbs = look_up_all(profile.verbs)

        self._said = list(matched)
        for word in matched:
            self._said += _implied_by(word)
        self._asks_for_strong_operation = any(word.is_strong_operation for word in matched)
        self._is_about_running_app = any(
            WordKind.VAGUE_THING in word.kinds and word.means("service", "site") for word in unmatched
        )
        self._is_specific = has_values or any(not word.is_operation and not word.is_vague for word in stated)

        # A loose sense counts only when something else points the same way.
        clues = [word for word in stated if not (word.is_vague or word.is_mild or word.is_stray_character)]
        self._likeness_needed = LOOSE if self._is_specific or len(clues) > 1 else SYNONYM

    def identify_action(self) -> bool:
        """Whether they say one of its names or its description whole, or else its operation and its object."""
        for name in (*self._profile.names, self._profile.summary):
            if name and self._says_all(_without_vague(look_up_all(name))):
                return True
        return self._says_operation() and self._says_object()

    def nearest_name(self) -> list[Word]:
        """The name of which they leave out least."""
        return min(map(look_up_all, self._profile.names), key=self.unsaid_in)

    def unsaid_in(self, name: list[Word]) -> float:
        """How many words of a name are left out. One that goes without saying counts half."""
        count = 0.0
        for word in name:
            if self._says(word):
                continue
            goes_without_saying = word.is_vague or word.is_mild or word.means(*DEFAULT_PLACES)
            count += 0.5 if goes_without_saying else 1
        return count

    def _says(self, word: Word) -> bool:
        return any(form.is_like(self._said, at_least=self._likeness_needed) for form in _with_purpose(word))

    def _says_all(self, words: Iterable[Word]) -> bool:
        return all(self._says(word) for word in words)

    def _asks_for(self, operation: Word) -> bool:
        """Whether the operation is said, or is a mild one and no stronger one is said in its place."""
        return self._says(operation) or (operation.is_mild and not self._asks_for_strong_operation)

    def _says_operation(self) -> bool:
        """Whether the operations in the name are asked for, or the description's own words for them."""
        verbs = self._verbs
        operations = [word for word in self._name if word.is_operation]
        if verbs and not self._asks_for(verbs[0]):
            only_reports = verbs[0].means(*_REPORTING)  # to migrate is not to "Show the pending migrations"
            if only_reports or not operations:
                return False
        if not operations:
            return self._says_all(verb for verb in verbs if not verb.is_mild)

        left_out = [operation for operation in operations if not self._asks_for(operation)]
        if not left_out:
            return True
        said_instead = [verb for verb in verbs if self._says(verb) and not verb.is_like(operations)]
        return len(said_instead) >= len(left_out) and all(self._asks_for(verb) for verb in verbs)

    def _says_object(self) -> bool:
        """Whether what the operation is done to is named, or there is nothing else that it could be done to."""
        nouns = [word for word in self._name if not (word.is_operation or word.is_vague or word.means(*DEFAULT_PLACES))]
        unsaid = [noun for noun in nouns if not self._says(noun)]
        if nouns and not unsaid:
            return True

        asked = senses_of(word for word in self._name + self._verbs if word.is_operation and self._says(word))
        if any(noun.is_place for noun in unsaid) and "build" not in asked:  # "deploy" is not `deploy-staging`
            return False

        direct_object = self._profile.direct_object
        says_direct_object = bool(direct_object) and self._says(look_up(direct_object))
        if not asked:
            return says_direct_object and bool(self._verbs)
        if says_direct_object or (len(unsaid) < len(nouns) and not self._changes_something_unsaid(unsaid)):
            return True

        # The clause has the operation and no object.
        if "delete" in asked and not self._is_specific:
            return False
        if asked & _CHECKING and not self._is_about_running_app:  # checks are of the code, unless told otherwise
            return True
        return not direct_object and (self._is_specific or not unsaid)

    def _changes_something_unsaid(self, unsaid: list[Word]) -> bool:
        """To "update the docs" is not to "Update the docs translation"."""
        changes = self._profile.effect is not Effect.CHECK
        return changes and any(noun.text == self._profile.direct_object for noun in unsaid)


def _without_vague(name: list[Word]) -> list[Word]:
    """A name without its vague words, unless it has no others."""
    return [word for word in name if word.is_operation or not word.is_vague] or name


@cache
def _with_purpose(word: Word) -> list[Word]:
    """The word and, for a tool, what the tool is for: "security" will do for `brakeman`."""
    implied = word.implied_senses()
    if word.senses or not implied or implied[0] in _LANGUAGES:
        return [word]
    purpose = word_for(implied[0])
    if purpose.is_mild:
        return [word]
    return [word, purpose]


def _implied_by(said: Word) -> list[Word]:
    """To say "e2e" is to say "test", and to lint is to check; but to package is not to ask for a build."""
    implied = []
    for sense in said.implied_senses():
        word = word_for(sense)
        is_another_job = said.is_operation and word.is_strong_operation and sense != "apply"
        if not is_another_job:
            implied.append(word)
    return implied
