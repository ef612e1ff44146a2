"""A clause taken as a command: its verb, and the words that an Action has to account for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from jevdo.selection.language.lexicon import WordKind, WordRole
from jevdo.selection.language.phrasing import chinese_verb, opens_with_verb
from jevdo.selection.language.words import Word, content_words, has_role, look_up

# Senses
_RUNNABLE = ("service", "app", "site", "environment")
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
            if word is self.verb:
                required.append(word)
            elif self.verb and word is self.content[0] and word.means("start"):  # "start a build"
                continue
            elif not word.is_vague or word in significant:
                required.append(word)
        return required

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
        if last.text == "fresh":  # "migrate fresh"
            yield last
        if last.root in ("script", "脚本") and not first.means("run"):  # "lint the scripts"
            yield last
        if (
            WordKind.VAGUE_THING in last.kinds and self._alters_its_object()
        ):  # "delete the project", "revert my changes"
            yield last

    def _alters_its_object(self) -> bool:
        if self.verb is None or self.verb.means(*_DONE_TO_WHOLE_PROJECT):
            return False
        return WordKind.OPERATION in self.verb.kinds or self.verb.means("migrate")

    def verb_means(self, *senses: str) -> bool:
        return self.verb is not None and self.verb.means(*senses)


def _only_introduces(verb: Word, job: Word) -> bool:
    """Whether the verb adds nothing to the job: "cut a release", "make a build", "check that it compiles"."""
    if verb.text == "cut":
        return job.means("release")
    if verb.means("create"):
        return job.text == "build"
    return verb.means("check") and job.text in ("builds", "compiles")


def _resolve_light_verb(words: Sequence[Word]) -> list[Word]:
    """Put the verb that is meant in place of "run", "make", "apply" or the like.

    Such a verb says nothing in "run the tests" or "make test", and everything in "run the app" or "make migrations".
    """
    resolved = list(words)
    content = content_words(words)
    if len(content) < 2:
        return resolved
    first = content[0]
    last = content[-1]
    is_runnable = last.means(*_RUNNABLE) or (last.means("local") and content[-2].means("docs"))
    if first.means("run") and is_runnable and not has_role(words, WordRole.PREPOSITION):
        verb = "start"
    elif first.means("apply", "clean") and (last.means("format", "fix") or content[1].means("lint")):
        verb = "fix"
    elif first.text == "make" and content[1].means("migrate"):
        verb = "create"
    elif first.text == "make" and content[1].means("docs"):
        verb = "build"
    elif _only_introduces(first, last):
        verb = "run"
    else:
        return resolved
    resolved[resolved.index(first)] = look_up(verb).at(first.start, first.end)
    return resolved
