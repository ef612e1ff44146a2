"""Filling in what a clause leaves to its neighbours: a shared verb, a shared object, the meaning of "it"."""

from collections.abc import Sequence

from jevdo.selection.index import ActionIndex
from jevdo.selection.language.clauses import LIST_JOINTS, Clause
from jevdo.selection.language.lexicon import WordKind, WordRole
from jevdo.selection.language.words import Word


class Neighbours:
    """The clauses that a request asks for, and the remarks that open it: "the docs are stale, rebuild them"."""

    def __init__(self, clauses: Sequence[Clause], opening_remarks: Sequence[Clause], index: ActionIndex) -> None:
        self._clauses = clauses
        self._remarks = opening_remarks
        self._index = index
        self.remark_words: list[Word] = []
        for remark in opening_remarks:
            self.remark_words += remark.words

    def completions(self, position: int) -> list[list[Word]]:
        """The ways to read a clause: with what it borrows, then by itself where that is a safe way to take it."""
        clause = self._clauses[position]
        alone = clause.words + [word for word in self.remark_words if word.is_place]

        if position > 0 and is_bare_fix(clause):
            previous = self._clauses[position - 1]
            return [alone + [word for word in previous.content if not word.is_vague and not word.is_mild]]

        verb = self._borrowed_verb(position)
        if verb:
            with_verb = [verb, *alone]
            if clause.joint is WordRole.AND and not verb.is_mild:  # "stop the api and the worker" starts no worker
                return [with_verb]
            return [with_verb, alone]

        is_lone_verb = len(clause.content) == 1 and clause.content[0].is_operation
        if clause.has(WordRole.PRONOUN) or (is_lone_verb and self._remarks):
            antecedent = self._antecedent(position)
            names_a_thing = any(not word.is_operation and not self._index.with_value(word) for word in antecedent)
            if names_a_thing:
                return [alone + antecedent]
            return [alone + antecedent, alone]

        if is_lone_verb and " " not in clause.text:
            shared_object = self._shared_object(position)
            if shared_object:
                return [alone + shared_object, alone]
        return [alone]

    def _borrowed_verb(self, position: int) -> Word | None:
        """The "stop" that "stop the api and the worker" leaves out of its second half."""
        if position == 0 or not self._continues_a_list_of_objects(self._clauses[position]):
            return None
        for word in self._clauses[position - 1].content[:-1]:
            if word.is_operation:
                return word
        return self._borrowed_verb(position - 1)

    def _continues_a_list_of_objects(self, clause: Clause) -> bool:
        content = clause.content
        if clause.joint not in LIST_JOINTS or not content:
            return False
        opens_with_action_name = len(content) > 1 and content[0] is clause.words[0] and content[0].text in self._index
        if opens_with_action_name:
            return False
        if clause.words[0].role is WordRole.DETERMINER or content[0].text.endswith("s"):
            return True
        return not any(word.is_verb for word in content)

    def _antecedent(self, position: int) -> list[Word]:
        """What "it" stands for: the last thing that was acted on, or else the subjects of the remarks."""
        for clause in reversed(self._clauses[:position]):
            objects = _objects(clause)
            if objects:
                return [word for word in objects if WordKind.VAGUE_WORD not in word.kinds]
        subjects = []
        for remark in self._remarks:
            subjects += _subject(remark)
        return subjects

    def _shared_object(self, position: int) -> list[Word]:
        """The "backend" that "lint and test the backend" leaves out of its first half."""
        for clause in self._clauses[position + 1 :]:
            if clause.joint not in LIST_JOINTS:
                break
            objects = _objects(clause)
            if objects and clause.content[0].is_verb:
                return [word for word in objects if not word.is_operation]
        return []


def is_bare_fix(clause: Clause) -> bool:
    """In "run the tests and fix any errors" the errors are the tests', whatever an Action called `fix` repairs."""
    if not any(word.means("fix") for word in clause.content):
        return False
    return all(word.is_vague or word.means("fix", "problem") for word in clause.content)


def _objects(clause: Clause) -> list[Word]:
    """The content words besides the verb; none if there is no verb."""
    content = clause.content
    for position, word in enumerate(content):
        if word.is_verb:
            return content[:position] + content[position + 1 :]
    return []


def _subject(remark: Clause) -> list[Word]:
    subject = []
    for word in remark.words:
        if word.role in (WordRole.AUXILIARY, WordRole.NARRATION):
            break
        if word.is_content and not word.is_vague:
            subject.append(word)
    return subject
