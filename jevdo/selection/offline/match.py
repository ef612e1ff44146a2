"""Finding the Actions that do exactly what a clause asks for.

Two things must hold. The Action accounts for every word of the clause, so "delete the test database" is not `test`.
And the clause says what the Action is, so "the database" is not `reset-db`.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from jevdo.enums import Effect
from jevdo.selection.implications import example_words
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.lexicon import WordRole
from jevdo.selection.language.phrasing import DEFAULT_PLACES, destination, origin
from jevdo.selection.language.tokenizer import tokenize
from jevdo.selection.language.words import (
    LOOSE,
    SAME,
    SYNONYM,
    Word,
    content_words,
    look_up_all,
    with_implied,
)
from jevdo.selection.offline.instruction import Instruction
from jevdo.selection.offline.irreversible import StrictMatch
from jevdo.selection.offline.matched_words import MatchedWords
from jevdo.selection.profiles import COMMAND_WEIGHT, IMPLIED_WEIGHT, NAME_WEIGHT, Profile
from jevdo.selection.values import Binding, bind_values

_SCORE_PER_VALUE = 3.0
_SCORES_OF_IMPLIED_WORDS = (IMPLIED_WEIGHT * SYNONYM, IMPLIED_WEIGHT * LOOSE)

# Senses
_DONE_TO_TOOLS = ("install", "uninstall", "update", "downgrade", "delete")
_MAKING = ("build", "create")


class Wording(IntEnum):
    """How a clause asks for an Action, from the surest way to the least sure."""

    EXAMPLE = auto()
    NAME = auto()
    PART_OF_EXAMPLE = auto()  # all but its vague words
    OTHER_WORDS = auto()


class Match(NamedTuple):
    profile: Profile
    binding: Binding
    unsaid: float
    """How many words of the Action's name, and how many required values, the clause leaves out."""
    extra: float
    """How many specific words the clause has beyond that name or example."""
    wording: Wording
    example: list[Word]
    """The example that the clause says, if it says one."""
    score: float

    @property
    def closeness(self) -> tuple[float, ...]:
        """Less is closer. Only of Actions that the clause names in full can one be named more exactly."""
        if self.unsaid:
            return (self.unsaid,)
        return (0, self.extra, self.wording)


class Matcher:
    """One clause, prepared once for comparison with many Actions."""

    def __init__(self, words: Sequence[Word], index: ActionIndex, given: Mapping[str, str]) -> None:
        self._command = Instruction(words)
        self._index = index
        self._given = given
        self._scores = {word: index.with_word(word) for word in self._command.content}
        """For each content word, the Actions that have it and how prominently."""
        self._own_scores = {word: index.with_own_word(word) for word in self._command.content}

    def matches(self) -> list[Match]:
        """The Actions that match, best first."""
        matches = []
        for name in sorted(self._candidates()):
            match = self._match(self._index[name])
            if match:
                matches.append(match)
        return sorted(matches, key=_rank)

    def matches_strictly(self, profile: Profile, binding: Binding) -> bool:
        """Whether the clause asks for the Action in the Action's own terms, as an irreversible one needs."""
        words = [word for word in self._command.words if word not in binding.used_words]
        content = content_words(words)
        verb = self._command.verb
        if verb is None and content and content[-1].is_operation:  # "run the release"
            verb = content[-1]
        return StrictMatch(words, verb, profile).holds()

    def rival_in_wording(self, profile: Profile) -> str | None:
        """An Action that has every word besides the verb as it was typed, where this one has only synonyms."""
        typed_roots: set[str] = set()
        rivals = set(self._index.names)
        for word in self._command.words:
            if word is self._command.verb or not word.is_content:
                continue
            if not word.means("run"):
                typed_roots |= _roots(word.text)
            if self._scores[word]:
                rivals.intersection_update(self._scores[word])

        def has_typed_words(other: Profile) -> bool:
            return typed_roots <= _roots(f"{other.name} {other.description}")

        if len(typed_roots) < 2 or has_typed_words(profile):
            return None
        return next((name for name in sorted(rivals) if has_typed_words(self._index[name])), None)

    def _candidates(self) -> set[str]:
        """The Actions that have a word of the clause, and that may have each required word or take it as a value."""
        candidates: set[str] = set()
        for scores in self._scores.values():
            candidates.update(scores)
        given_values = " ".join(self._given.values()).lower()
        for word in self._command.required:
            if word.text not in given_values:
                candidates &= {*self._scores[word], *self._index.with_value(word), *self._index.open_ended()}
        return candidates

    def _match(self, profile: Profile) -> Match | None:
        """The Action's closest match: by its own words, or with those of one example. Examples do not mix."""
        binding = bind_values(self._command.words, profile, self._index, self._given)
        if binding is None or self._asks_for_something_else(profile, binding):
            return None
        matches = [self._match_own_words(profile, binding)]
        for example in profile.examples:
            matches.append(self._match_example(profile, binding, look_up_all(example)))
        return min(filter(None, matches), key=_rank, default=None)

    def _match_own_words(self, profile: Profile, binding: Binding) -> Match | None:
        scores = self._account_for_words(profile, binding, example=[])
        if not scores or self._asks_for_one(profile):
            return None
        matched = list(scores)
        stated = [word for word in matched if scores[word] not in _SCORES_OF_IMPLIED_WORDS]
        unmatched = [word for word in self._free_words(binding) if word not in scores]
        if profile.effect is not Effect.CHECK and not binding.values and self._has_only_loose_ties(profile, scores):
            return None
        words = MatchedWords(profile, matched, stated, unmatched, has_values=bool(binding.values))
        if not (words.identify_action() or (profile.is_irreversible and self.matches_strictly(profile, binding))):
            return None

        name = look_up_all(profile.names[0])
        is_literal = all(word.is_like(matched, at_least=SAME) for word in name)
        wording = Wording.NAME if is_literal else Wording.OTHER_WORDS
        nearest_name = words.nearest_name()
        unsaid = words.unsaid_in(nearest_name) + len(binding.missing)
        return Match(profile, binding, unsaid, self._extra(binding, nearest_name), wording, [], _score(scores, binding))

    def _has_only_loose_ties(self, profile: Profile, scores: Mapping[Word, float]) -> bool:
        """Whether each word is only loosely the Action's: "update the dependencies" is not "Bump the package"."""
        for word, score in scores.items():
            if self._index.with_word(word, at_least=SYNONYM).get(profile.name, 0) >= score:
                return False
        return True

    def _match_example(self, profile: Profile, binding: Binding, example: list[Word]) -> Match | None:
        """Match a clause that says all that matters in the example."""
        said = with_implied(self._free_words(binding))
        wanted = [word for word in example if not word.means("run")]
        left_out = [word for word in wanted if not any(_stands_for(one, word) for one in said)]
        if left_out == wanted or not all(word.is_vague or word.means("problem") for word in left_out):
            return None
        scores = self._account_for_words(profile, binding, example)
        if not scores:
            return None
        wording = Wording.PART_OF_EXAMPLE if left_out else Wording.EXAMPLE
        extra = self._extra(binding, example)
        return Match(profile, binding, len(binding.missing), extra, wording, example, _score(scores, binding))

    def _extra(self, binding: Binding, name: list[Word]) -> float:
        """How many specific words the clause has beyond a name or an example. "All" counts half."""
        in_name = with_implied(name)
        extra = 0.0
        for word in self._free_words(binding):
            meanings = [word] if word.senses else with_implied([word])  # A tool stands for its purpose.
            if any(meaning.is_like(in_name, at_least=LOOSE) for meaning in meanings):
                continue
            if word.means("all"):
                extra += 0.5
            elif not (word.is_vague or word.is_mild or word.may_mean("pass", "problem", *DEFAULT_PLACES)):
                extra += 1
        return extra

    def _free_words(self, binding: Binding) -> list[Word]:
        """The content words that give no value."""
        return [word for word in self._command.content if word not in binding.used_words]

    def _account_for_words(self, profile: Profile, binding: Binding, example: list[Word]) -> dict[Word, float]:
        """How prominently the Action or the example has each word. Empty if a required word or the verb is lacking."""
        in_example = example_words(example)
        scores = {}
        for word in self._free_words(binding):
            alike = [one for one in in_example if _stands_for(word, one)]
            if word is self._command.verb:  # To "commit" is not to run the tool called `committed`.
                alike = [one for one in alike if not one.is_past or word.is_past]
            if alike:
                scores[word] = NAME_WEIGHT
            elif profile.name in self._own_scores[word]:
                if word is self._command.verb and not _accepts_verb(profile, word):
                    return {}
                scores[word] = self._own_scores[word][profile.name]
            elif word in self._command.required:
                return {}
        return scores

    def _asks_for_something_else(self, profile: Profile, binding: Binding) -> bool:
        """Whether the clause may have the Action's words, and means another job by them."""
        if profile.effect is Effect.CHECK and self._asks_to_reformat(profile):
            return True
        if _rewrites(profile) and self._asks_only_about_format():
            return True
        return self._goes_elsewhere(profile, binding) or self._is_about_tool(profile)

    def _asks_to_reformat(self, profile: Profile) -> bool:
        """A check may be called `format`, as in "run format". But to "format the code" is to change it."""
        content = self._command.content
        if any(word.means("check", "lint") for word in content):
            return False
        if content[0].means("run") and content[1:2] and content[1].text == profile.name:
            return False
        return any(word.means("format") and not word.text.endswith(("ing", "ed")) for word in content)

    def _asks_only_about_format(self) -> bool:
        """A fix may also check, but "the format check" is not to change anything."""
        content = self._command.content
        if any(word.means("fix") for word in content):
            return False
        is_about_format = any(word.means("format") for word in with_implied(content))
        return is_about_format and any(word.means("check") for word in content)

    def _asks_for_one(self, profile: Profile) -> bool:
        """To "create a topic" is not to create the topics, nor is "a client" the client that gets generated."""
        command = self._command
        if command.verb is None or not any(word.text in ("a", "an", "一个") for word in command.words):
            return False
        wanted = command.content[-1]
        alike = [word for word in look_up_all(profile.names[0] + profile.summary) if word.is_like([wanted])]
        if not alike:
            return False
        if all(word.is_plural for word in alike):
            return True
        return command.verb.means("create") and not wanted.is_operation and " the " in profile.description

    def _goes_elsewhere(self, profile: Profile, binding: Binding) -> bool:
        """Copying staging to production has the same words as copying production to staging."""
        if not profile.destination:
            return False
        target = look_up_all(profile.destination)
        words = [word for word in self._command.words if word not in binding.used_words and not word.is_vague]
        comes_from_target = any(word.is_like(target, at_least=LOOSE) for word in origin(words))
        goes_to_target = all(word.is_like(target, at_least=LOOSE) for word in destination(words))
        return comes_from_target or not goes_to_target

    def _is_about_tool(self, profile: Profile) -> bool:
        """To install Poetry is not to run `poetry install`."""
        command = self._command
        if command.verb is None or not command.verb.means(*_DONE_TO_TOOLS):
            return False
        after_verb = command.words[command.words.index(command.verb) + 1 :]
        objects = [word for word in after_verb if word.role in (WordRole.CONTENT, WordRole.PREPOSITION)]
        if len(objects) != 1 or not objects[0].is_content:
            return False
        tool = objects[0]
        only_in_command = not tool.senses and self._own_scores[tool].get(profile.name) == COMMAND_WEIGHT
        return only_in_command or tool.text in profile.programs


def _stands_for(said: Word, word: Word) -> bool:
    """Whether one word says another. A loose sense will do for a word that has no other, as "types" has none."""
    return said.likeness(word) >= (SYNONYM if said.senses else LOOSE)


def _score(scores: Mapping[Word, float], binding: Binding) -> float:
    return sum(scores.values()) + _SCORE_PER_VALUE * len(binding.values)


def _rank(match: Match) -> tuple[tuple[float, ...], float]:
    return match.closeness, -match.score


def _rewrites(profile: Profile) -> bool:
    """Whether the Action is a fix, or says that it formats or fixes."""
    if profile.effect is Effect.CHANGE:
        return any(verb.means("format", "fix") for verb in look_up_all(profile.verbs))
    return profile.effect is Effect.FIX


def _accepts_verb(profile: Profile, verb: Word) -> bool:
    """Whether the Action does this. A loose likeness will not do: "publish" is not a `release` that packs a tarball."""
    accepted = look_up_all(profile.accepted_verbs)
    if verb.means(*_MAKING) and any(word.means(*_MAKING) for word in accepted):
        return True
    return verb.is_like(accepted)


def _roots(text: str) -> set[str]:
    return {word.root for word in tokenize(text)}
