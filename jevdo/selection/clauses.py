"""A request as clauses in the order they should happen, each a command, a prohibition, a question or a remark."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from jevdo.selection.words import BREAKS, Word, content, is_han, normalise, read

Mood = Literal["command", "prohibition", "question", "doubt", "remark"]

_JOINTS = (BREAKS - {"or"}) | {"after", "before", "beforehand", "without", "because"}


class Clause(NamedTuple):
    text: str
    words: list[Word]
    mood: Mood  # a `doubt` has the words of a command, and a question mark or a condition
    joint: str  # the role of the word that joins it to the clause written before it

    def has(self, role: str) -> bool:
        return any(word.role == role for word in self.words)


def split(request: str, respell: Callable[[Word], Word] | None = None) -> list[Clause]:
    text = normalise(request)
    sentences = _sentences(read(text, respell))
    return [clause for sentence in sentences for clause in _in_order(list(_clauses(text, sentence)))]


def _sentences(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for end, word in enumerate(words, 1):
        if word.role in ("stop", "query") or end == len(words):
            yield words[start:end]
            start = end


def _clauses(text: str, sentence: list[Word]) -> Iterator[Clause]:
    roles = {word.role for word in sentence}
    doubted = bool(roles & {"query", "maybe"}) and "polite" not in roles
    pieces = list(_pieces(sentence))
    previous: Mood = "command"
    for at, (joint, words) in enumerate(pieces):
        if _is_question(words) and joint not in ("because", "without"):
            rest = [word for word in sentence if word.start >= words[0].start]
            yield Clause(_text(text, rest), rest, "question", joint)
            return
        mood = previous = _carried_over(previous, pieces[at:]) or _mood(joint, words)
        if content(words) or mood == "prohibition" or any(word.role == "it" for word in words):
            yield Clause(_text(text, words), words, "doubt" if doubted and mood == "command" else mood, joint)


def _pieces(sentence: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    joint, words = "stop", list[Word]()
    for at, word in enumerate(sentence):
        contrast = word.role == "not" and is_han(word.text) and any(seen.role == "only" for seen in words)
        if (word.role in _JOINTS and _joins(sentence, at)) or contrast:
            if content(words) or any(seen.role in ("not", "without", "wh", "asks") for seen in words):
                yield joint, words
                joint, words = "", []
            if word.role in ("without", "not"):
                words = [*words, word]
            if word.role != "comma" or not joint:
                joint = "without" if contrast else word.role
        else:
            words.append(word)
    if words:
        yield joint, words


def _joins(sentence: list[Word], at: int) -> bool:
    """Some Chinese joints have other uses: 再 in 把测试再跑一遍, 完 in 备份完数据库, 前 in 三天前的日志."""
    text, rest = sentence[at].text, sentence[at + 1 :]
    if text == "再":
        return not all(word.is_vague for word in content(rest))
    if text == "完":
        return bool(content(rest)) and (bool(rest[0].role) or rest[0].is_operation)
    return not (rest and rest[0].text == "的")


def _carried_over(previous: Mood, pieces: list[tuple[str, list[Word]]]) -> Mood | None:
    """All of "don't lint, test or build" is forbidden, half of "don't lint, just test"."""
    joint, words = pieces[0]
    if previous == "remark" and joint == "and":
        return previous
    if previous != "prohibition":
        return None
    if joint == "and" and not any(word.role in ("not", "without", "only") for word in words):
        return "doubt" if words[0].is_operation and not words[0].text.endswith(("s", "ing")) else previous
    return previous if joint == "comma" and _in_list(pieces) else None


def _in_list(pieces: list[tuple[str, list[Word]]]) -> bool:
    for joint, words in pieces:
        if joint not in ("comma", "and") or any(word.role == "only" for word in words):
            return False
        if any(word.role == "or" for word in words):
            return True
    return False


def _is_question(words: list[Word]) -> bool:
    opening = next((word for word in words if word.role not in ("filler", "only", "in", "polite")), None)
    if opening and opening.role == "modal" and opening is not words[0]:  # "we should deploy"
        return False
    inverted = words[0].role in ("is", "modal") or (words[0].text.endswith("n't") and words[0].text != "don't")
    checks = any(word.is_mild for word in content(words)[:1])
    asks = any(word.role == "asks" or (word.role == "whether" and not checks) for word in words)
    return inverted or asks or (opening is not None and opening.role == "wh")


def _mood(joint: str, words: list[Word]) -> Mood:
    roles = [word.role for word in words]
    if "if" in roles:
        return "doubt"
    if "not" in roles or "without" in roles:
        return "prohibition"
    meant = content(words)
    if joint == "because" or "tells" in roles:
        return "remark"
    if not meant:
        return "command"
    past = meant[0].is_past and "the" not in roles[: roles.index("")]
    states = "is" in roles and not (meant[0].is_mild and roles.index("is") > roles.index("") + 1 and roles[0] != "the")
    return "remark" if past or states or _is_report(joint, words) else "command"


def _is_report(joint: str, words: list[Word]) -> bool:
    """News without a verb "to be": "the tests pass", "build broken", "deploying to staging", 部署到线上了."""
    first, last = content(words)[0], content(words)[-1]
    if words[-1].text.endswith("了") and not any(word.text in ("把", "将") or word.role == "polite" for word in words):
        return True
    is_state = last.is_past or not {"pass", "problem"}.isdisjoint((*last.senses, *last.loose))
    if is_state and first is not last:
        return not (first.is_mild or first.is_vague or "operations" in first.kinds or words[1].role)
    return joint == "stop" and first is words[0] and first.text.endswith("ing") and first.text != first.root


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """Put "A after B", "before A, B", "A, but B first" and "A 之前 B" in the order B, A."""
    for at, (left, right) in enumerate(pairwise(clauses), 1):
        if right.joint == "beforehand" and not right.has("first"):  # 上线前检查 is a check, and no order to go live
            return [*clauses[: at - 1], left._replace(mood="doubt"), *clauses[at:]]
        goes_first = right.joint == "but" and right.has("first")
        if right.joint in ("after", "beforehand") or goes_first or (at == 1 and left.joint == "before"):
            clauses = [*clauses[at:], *clauses[:at]]
            break
    return [_as_event(clause) for clause in clauses]


def _as_event(clause: Clause) -> Clause:
    """In "restart after the deploy" the deploy is an event to wait for, not something to do."""
    if clause.joint in ("after", "before") and clause.mood == "command":
        verb = clause.words[0]
        if verb.role == "the" or (not verb.role and not verb.text.endswith("ing")):
            return clause._replace(mood="doubt")
    return clause


def _text(text: str, words: list[Word]) -> str:
    return text[words[0].start : max(word.end for word in words)].strip()
