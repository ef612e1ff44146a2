"""Splitting a request into clauses, in the order in which they should happen."""

from collections.abc import Iterator
from typing import NamedTuple

from jevdo.selection.language.lexicon import WordRole
from jevdo.selection.language.moods import Mood, is_question, mood_of
from jevdo.selection.language.tokenizer import Speller, normalise, read_words
from jevdo.selection.language.words import CLAUSE_BREAKS, NEGATIONS, Word, content_words, has_role

LIST_JOINTS = (WordRole.AND, WordRole.COMMA)

_JOINTS = (CLAUSE_BREAKS - {WordRole.OR}) | {
    WordRole.AFTER,
    WordRole.BEFORE,
    WordRole.BEFOREHAND,
    WordRole.WITHOUT,
    WordRole.BECAUSE,
}
_MAKES_A_CLAUSE = (WordRole.CONTENT, WordRole.NOT, WordRole.WITHOUT, WordRole.QUESTION_WORD, WordRole.CHINESE_QUESTION)


class Clause(NamedTuple):
    text: str
    words: list[Word]
    mood: Mood
    joint: WordRole
    """The role of the word that joins it to the clause written before it. FULL_STOP opens a sentence."""

    @property
    def content(self) -> list[Word]:
        return content_words(self.words)

    def has(self, role: WordRole) -> bool:
        return has_role(self.words, role)


class _Segment(NamedTuple):
    """The words between two joints, before their mood is known."""

    joint: WordRole
    words: list[Word]


def split_clauses(request: str, speller: Speller | None = None) -> list[Clause]:
    text = normalise(request)
    clauses = []
    for sentence in _sentences(read_words(text, speller)):
        clauses += _in_running_order(_clauses_of(sentence, text))
    return clauses


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    sentence = []
    for word in words:
        sentence.append(word)
        if word.role in (WordRole.FULL_STOP, WordRole.QUESTION_MARK):
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _clauses_of(sentence: list[Word], text: str) -> list[Clause]:
    is_marked_as_question = has_role(sentence, WordRole.QUESTION_MARK, WordRole.QUESTION_PARTICLE)
    is_asked = is_marked_as_question and not has_role(sentence, WordRole.POLITE)
    if sentence[0].text in ("ok", "okay"):
        sentence = sentence[1:]
    segments = list(_segments(sentence))
    clauses = []
    previous = Mood.COMMAND
    for position, (joint, words) in enumerate(segments):
        if is_question(words) and joint not in (WordRole.BECAUSE, WordRole.WITHOUT):
            # A question takes in the rest of its sentence.
            rest = [word for word in sentence if word.start >= words[0].start]
            clauses.append(Clause(_text_of(rest, text), rest, Mood.QUESTION, joint))
            break
        mood = _inherited_mood(previous, segments[position:]) or mood_of(words, joint)
        previous = mood
        if is_asked and mood is Mood.COMMAND:
            mood = Mood.UNCERTAIN
        if mood is Mood.PROHIBITION or has_role(words, WordRole.CONTENT, WordRole.PRONOUN):
            clauses.append(Clause(_text_of(words, text), words, mood, joint))
    return clauses


def _segments(sentence: list[Word]) -> Iterator[_Segment]:
    joint = WordRole.FULL_STOP
    words: list[Word] = []
    for position, word in enumerate(sentence):
        is_contrast = word.role is WordRole.NOT and word.is_chinese and has_role(words, WordRole.ONLY)  # 只构建不发布
        if not is_contrast and not _is_joint(word, sentence[position + 1 :]):
            words.append(word)
            continue

        ends_segment = has_role(words, *_MAKES_A_CLAUSE)
        if ends_segment:
            yield _Segment(joint, words)
            words = []
        if word.role in NEGATIONS:
            words.append(word)
        if is_contrast:
            joint = WordRole.WITHOUT
        elif ends_segment or word.role is not WordRole.COMMA:  # in "then, lint" the joint stays "then"
            joint = word.role
    if words:
        yield _Segment(joint, words)


def _is_joint(word: Word, following: list[Word]) -> bool:
    """Whether the word joins two clauses here. Some Chinese joints have other uses."""
    if word.role not in _JOINTS:
        return False
    if word.text == "再":  # "again" in 把测试再跑一遍
        return any(not later.is_vague for later in content_words(following))
    if word.text == "完":  # part of the verb in 备份完数据库
        if not content_words(following):
            return False
        return following[0].is_operation or not following[0].is_content
    return not following or following[0].text != "的"  # 前 is "ago" in 三天前的日志


def _inherited_mood(previous: Mood, segments: list[_Segment]) -> Mood | None:
    """The mood that the first segment takes over from the clause before it, if it does.

    All of "don't lint, test or build" is forbidden, but only half of "don't lint, just test".
    """
    joint, words = segments[0]
    if previous is Mood.REMARK and joint is WordRole.AND:
        return Mood.REMARK
    if previous is not Mood.PROHIBITION:
        return None
    if joint is WordRole.COMMA and _is_list_with_or(segments):
        return Mood.PROHIBITION
    if joint is WordRole.AND and not has_role(words, *NEGATIONS, WordRole.ONLY):
        # "Don't lint and test" can be read both ways; "skip the docs and tests" cannot.
        may_be_verb = words[0].is_operation and not words[0].text.endswith(("s", "ing"))
        return Mood.UNCERTAIN if may_be_verb else Mood.PROHIBITION
    return None


def _is_list_with_or(segments: list[_Segment]) -> bool:
    for joint, words in segments:
        if joint not in LIST_JOINTS or has_role(words, WordRole.ONLY):
            return False
        if has_role(words, WordRole.OR):
            return True
    return False


def _in_running_order(clauses: list[Clause]) -> list[Clause]:
    """Put "A after B", "before A, B", "A, but B first" and "A 之前 B" in the order B, A."""
    for position in range(1, len(clauses)):
        earlier = clauses[:position]
        later = clauses[position:]
        if later[0].joint is WordRole.BEFOREHAND and not later[0].has(WordRole.FIRST):
            # 上线前检查 is a check, and no order to go live.
            return [*earlier[:-1], earlier[-1]._replace(mood=Mood.UNCERTAIN), *later]
        if _runs_first(later[0]) or earlier[0].joint is WordRole.BEFORE:
            if _is_order_unclear(earlier, later):
                return [_mark_uncertain(clause) for clause in clauses]
            clauses = later + earlier
            break
    return [_mark_event(clause) for clause in clauses]


def _is_order_unclear(earlier: list[Clause], later: list[Clause]) -> bool:
    """Whether it is in doubt how many clauses change places, as in "test after building, then deploy"."""
    if any(clause.joint is WordRole.THEN for clause in [*earlier[1:], *later]):
        return True
    # Both clauses follow "after" in "after building and testing", but not in "after building and deploy".
    commands = [clause for clause in later if clause.mood is Mood.COMMAND]
    return _starts_with_gerund(later[0]) and not all(map(_starts_with_gerund, commands))


def _starts_with_gerund(clause: Clause) -> bool:
    return clause.words[0].text.endswith("ing")


def _mark_uncertain(clause: Clause) -> Clause:
    return clause._replace(mood=Mood.UNCERTAIN) if clause.mood is Mood.COMMAND else clause


def _runs_first(clause: Clause) -> bool:
    if clause.joint is WordRole.BUT:
        return clause.has(WordRole.FIRST)
    return clause.joint in (WordRole.AFTER, WordRole.BEFOREHAND)


def _mark_event(clause: Clause) -> Clause:
    """Make a clause uncertain if it is something to wait for, as the deploy is in "restart after the deploy"."""
    if clause.joint not in (WordRole.AFTER, WordRole.BEFORE) or clause.mood is not Mood.COMMAND:
        return clause
    first = clause.words[0]
    is_noun = first.role is WordRole.DETERMINER or (first.is_content and not _starts_with_gerund(clause))
    if is_noun:
        return clause._replace(mood=Mood.UNCERTAIN)
    return clause


def _text_of(words: list[Word], text: str) -> str:
    end = max(word.end for word in words)
    return text[words[0].start : end].strip()
