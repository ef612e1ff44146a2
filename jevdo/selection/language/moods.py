"""Telling a command from a prohibition, a question or a remark, by the words of one clause."""

import re
from enum import StrEnum, auto

from jevdo.selection.language.lexicon import WordKind, WordRole
from jevdo.selection.language.words import (
    NEGATIONS,
    OBJECT_MARKERS,
    Word,
    content_words,
    first_content_word,
    has_role,
    look_up,
)

_SKIPPED_AT_START = (WordRole.FILLER, WordRole.ONLY, WordRole.PREPOSITION, WordRole.POLITE)
_OPENS_A_YES_OR_NO = ("is", "are", "am", "do", "does", "any", "can", "will")
_VERDICT_IN_PHRASE = re.compile(r" (error|problem|issue|warning|safe)")  # "type errors"


class Mood(StrEnum):
    COMMAND = auto()
    PROHIBITION = auto()
    QUESTION = auto()
    REMARK = auto()
    UNCERTAIN = auto()  # the words of a command, with a question mark or a condition


def is_question(words: list[Word]) -> bool:
    first = words[0]
    opening = next((word for word in words if word.role not in _SKIPPED_AT_START), None)
    if opening and opening.role is WordRole.MODAL and opening is not first:  # "we should deploy"
        return False
    if opening and opening.role is WordRole.QUESTION_WORD:
        return True
    if first.role in (WordRole.AUXILIARY, WordRole.MODAL):  # "is it up"
        return True
    if first.text.endswith("n't") and first.text != "don't":  # "isn't it up"
        return True
    if has_role(words, WordRole.CHINESE_QUESTION):
        return True
    verb = first_content_word(words)
    asks_for_check = verb is not None and verb.is_mild  # "check whether it builds"
    return has_role(words, WordRole.WHETHER) and not asks_for_check


def as_request_to_check(words: list[Word]) -> list[Word] | None:
    """The command behind a question that asks for a verdict on the present state; None for any other clause."""
    opening = words[0].text.split()[0]
    content = content_words(words)
    if not content or has_role(words, *NEGATIONS, WordRole.IF):
        return None
    check = look_up("check")
    last = content[-1]
    if opening in ("what", "whats"):
        asks_for_figure = "measure" in last.implied_senses() and has_role(words, WordRole.DETERMINER)
        is_present = not any(word.text in ("do", "does", "did", "was") for word in words)
        return [check, *content] if asks_for_figure and is_present else None  # "what is the coverage?"
    asks_yes_or_no = opening in _OPENS_A_YES_OR_NO
    if last.means("prepush") and (asks_yes_or_no or words[0].means("check", "prepush")):
        return [check, last]  # "is my branch ready to push?"
    if not asks_yes_or_no:
        return None

    is_about_code = all(word.is_vague or word.means("docs") for word in content[:-1])
    if opening in ("do", "does", "will") and is_about_code and last.means("build", "typecheck", "lint"):
        return [check, *content]  # "does it compile?"
    subject = [word for word in content if not word.means("fail") and word.text != "clean"]
    asks_for_verdict = (
        last.may_mean("pass", "problem")
        or last.text in ("formatted", "formatting")
        or _VERDICT_IN_PHRASE.search(last.text)
    )
    if opening in ("can", "will") or not subject or not (asks_for_verdict or subject != content):
        return None
    return [check, *subject]


def mood_of(words: list[Word], joint: WordRole) -> Mood:
    """The mood of a clause that is no question. `joint` joins it to the clause before."""
    if joint is WordRole.BECAUSE:
        return Mood.REMARK
    if has_role(words, WordRole.IF) and words[-1].text != "once":  # "run it once" sets no condition
        return Mood.UNCERTAIN
    if has_role(words, *NEGATIONS):
        return Mood.PROHIBITION
    if has_role(words, WordRole.NARRATION):
        return Mood.REMARK
    if not content_words(words):
        return Mood.COMMAND
    if _opens_in_past_tense(words) or _is_statement(words) or _is_news(words, joint):
        return Mood.REMARK
    return Mood.COMMAND


def _opens_in_past_tense(words: list[Word]) -> bool:
    """True of "deployed it", and not of "the generated docs"."""
    first = content_words(words)[0]
    return first.is_past and not has_role(words[: words.index(first)], WordRole.DETERMINER)


def _is_statement(words: list[Word]) -> bool:
    """True of "the server is up", and not of "check the server is up"."""
    roles = [word.role for word in words]
    if WordRole.AUXILIARY not in roles:
        return False
    if roles[-1] is WordRole.AUXILIARY and all(word.is_vague for word in content_words(words)[1:]):
        return True  # "make sure it has", cut off from "no errors"
    first = roles.index(WordRole.CONTENT)
    has_own_subject = roles.index(WordRole.AUXILIARY) > first + 1
    asks_for_check = words[first].is_mild and has_own_subject and roles[0] is not WordRole.DETERMINER
    return not asks_for_check


def _is_news(words: list[Word], joint: WordRole) -> bool:
    """Whether it reports without a verb "to be": "the tests pass", "deploying to staging", 部署到线上了."""
    if words[-1].text.endswith("了"):
        is_request = has_role(words, WordRole.POLITE) or any(word.text in OBJECT_MARKERS for word in words)
        if not is_request:
            return True

    content = content_words(words)
    first = content[0]
    last = content[-1]
    ends_in_state = last.is_past or last.may_mean("pass", "problem")
    if ends_in_state and len(content) > 1:
        opens_with_verb = (
            first.is_mild or first.is_vague or WordKind.OPERATION in first.kinds or not words[1].is_content
        )
        return not opens_with_verb

    if last.text == "check" or has_role(words, WordRole.POLITE):  # "formatting check", "linting please"
        return False
    opens_sentence = joint is WordRole.FULL_STOP and first is words[0]
    return opens_sentence and first.text.endswith("ing") and first.text != first.root
