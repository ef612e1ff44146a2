"""A clause taken as a command: its verb, and the words that an Action has to account for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from jevdo.selection.language.lexicon import WordKind, WordRole
from jevdo.selection.language.phrasing import chinese_verb, opens_with_verb
from jevdo.selection.language.words import Word, content_words, has_role, look_up

# Senses
_RUNNABLE = ("service", "app", "site", "environment")
_THE_WORK = ("code", "project", "change", "all", "script")
_REMOVING = ("delete", "clean", "destroy", "reset", "cancel", "uninstall")
_DONE_TO_WHOLE_PROJECT = ("stop", "restart", "deploy", "publish", "release", "setup", "watch", "bump", "preview")

_NARROWING_PAIRS = (("a", "new"), ("make a", "new"), ("this", "file"), ("that", "file"))


class Instruction:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = _resolve_light_verb(words)
        self.content = content_words(self.words)
        self.verb = self._find_verb()
        self.required = self._required_words()

    def _find_verb(self) -> Word | None:
        """The word that says what to do. In English that is the first, as a rule."""
        if any(word.is_chinese for word in self.words):
            return chinese_verb(self.words)
        if not self.content:
            return None
        first = self.content[0]
        last = self.content[-1]
        if not first.is_operation:
            from_first = self.words[self.words.index(first) :]
            return first if opens_with_verb(from_first) else None

        is_compound = len(self.content) == 2 and last.start <= first.end + 1 and not first.is_mild
        if is_compound and WordKind.ACTIVITY in last.kinds and not last.text.endswith("s"):  # "release build"
            return last
        if first.text in ("start", "launch") and last.is_strong_operation:  # "start a build"
            return last
        return first

    def _required_words(self) -> list[Word]:
        """The content words, less the vague ones that carry no weight where they stand."""
        significant = list(self._significant_vague_words())
        required = []
        for word in self.content:
            if word is self.verb or word in significant or not (word.is_vague or self._only_frames(word)):
                required.append(word)
        return required

    def _only_frames(self, word: Word) -> bool:
        """Whether it is the "start" of "start a build", or the "fail" of "see if the tests fail"."""
        if self.verb and word is self.content[0] and word.means("start"):
            return True
        return self.verb_means("check") and word.means("fail")

    def _significant_vague_words(self) -> Iterator[Word]:
        """The words that narrow the request by their place in it, however vague they are."""
        for first, second in pairwise(self.content):
            if first.is_operation and first is not self.verb and second.means(*_RUNNABLE):  # "the test server"
                yield second
            if first.means("development") and second.means("service"):  # "the dev server"
                yield second
        for first, second in pairwise(self.words):
            if (first.text, second.text) in _NARROWING_PAIRS:
                yield second
        if len(self.content) < 2:
            return

        first = self.content[0]
        last = self.content[-1]
        is_narrowed = first.text == "new" or has_role(self.words, WordRole.ONLY)  # "run only the new tests"
        if is_narrowed or self.verb_means("create", *_REMOVING):  # "delete the latest checkpoint"
            yield from (word for word in self.content if word.means("new"))
        is_all_that_is_checked = self.verb_means("check") and all(word.is_vague for word in self.content[1:])
        if is_all_that_is_checked and not last.means(*_THE_WORK):  # "check the version"
            yield last
        if last.text == "fresh":  # "migrate fresh"
            yield last
        if last.root in ("script", "脚本") and not first.means("run"):  # "lint the scripts"
            yield last
        if WordKind.VAGUE_THING in last.kinds and self._alters_its_object():  # "delete the project"
            yield last

    def _alters_its_object(self) -> bool:
        if self.verb is None or self.verb.means(*_DONE_TO_WHOLE_PROJECT):
            return False
        return WordKind.OPERATION in self.verb.kinds or self.verb.means("migrate")

    def verb_means(self, *senses: str) -> bool:
        return self.verb is not None and self.verb.means(*senses)


def _resolve_light_verb(words: Sequence[Word]) -> list[Word]:
    """Put the verb that is meant in place of "run", "make", "apply" or the like.

    Such a verb says nothing in "run the tests" or "make test", and everything in "run the app" or "make migrations".
    """
    resolved = list(words)
    content = content_words(words)
    if len(content) < 2:
        return resolved
    first = content[0]
    verb = _verb_meant(content, has_preposition=has_role(words, WordRole.PREPOSITION))
    if verb:
        resolved[resolved.index(first)] = look_up(verb).at(first.start, first.end)
    return resolved


def _verb_meant(content: list[Word], *, has_preposition: bool) -> str | None:
    """What the first word means before these others, if that is not what it means by itself."""
    first, second = content[:2]
    last = content[-1]
    is_runnable = last.means(*_RUNNABLE) or (second.means("docs") and last.means("local"))
    if first.means("run") and is_runnable and not has_preposition:
        return "start"
    if first.means("apply", "clean", "tidy") and (last.means("format", "fix") or second.means("lint")):
        return "fix"
    if first.means("show", "list") and second.means("lint") and last.means("problem"):
        return "check"
    if first.text == "get" and last.means("dependency"):
        return "install"
    if first.text == "make" and second.means("migrate"):
        return "create"
    if first.text == "make" and second.means("docs"):
        return "build"
    if (first.text == "cut" and last.means("release")) or (first.means("create") and last.text == "build"):
        return "run"
    return None
