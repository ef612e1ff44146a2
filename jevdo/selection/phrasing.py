"""The parts of a description or a clause: its verbs, what they act on, and where to."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, takewhile

from jevdo.selection.words import BREAKS, Word, content, is_han, meaning, read, word

QUOTED = re.compile(r"`([^`]*)`")


def unquoted(description: str) -> list[Word]:
    return read(QUOTED.sub(" ", description))


def destination(words: Sequence[Word]) -> list[Word]:
    """The words that follow "to"."""
    return _phrase_after([at for at, part in enumerate(words) if part.role == "to"], words)


def origin(words: Sequence[Word]) -> list[Word]:
    return _phrase_after([at for at, part in enumerate(words) if part.text in ("from", "从")], words)


def _phrase_after(marks: list[int], words: Sequence[Word]) -> list[Word]:
    rest = words[marks[-1] + 1 :] if marks else ()
    return content(list(takewhile(lambda part: part.role in ("", "the", "filler"), rest)))


def chinese_verb(clause: list[Word]) -> Word | None:
    """The first operation; but 把 and prepositions put a noun first, as 备份 is in 用备份恢复数据库."""
    operations = [part for part in clause if part.is_operation]
    opening = takewhile(lambda part: not part.is_operation, clause)
    if any(part.role == "in" or part.text in ("把", "将") for part in opening):
        operations = ([part for part in operations if "operations" in part.kinds] or operations)[-1:]
    return operations[0] if operations else None


def affirmed(words: list[Word]) -> list[Word]:
    """Drop what a text says is left out: "Run the tests, except e2e" is not about e2e."""
    kept, denied = [], False
    for part in words:
        denied = part.role in ("not", "without") or (denied and part.role not in ("comma", "stop", "then"))
        if not denied:
            kept.append(part)
    return kept


def lead_verbs(prose: list[Word]) -> Iterator[Word]:
    """Each clause's first operation before any preposition."""
    for _, group in groupby(prose, lambda part: part.role in BREAKS):
        clause = list(group)
        if any(is_han(part.text) for part in clause):
            yield from filter(None, [chinese_verb(clause)])
        elif clause[0].root == "report":
            yield word("show")
        elif opens_with_verb(clause):
            yield clause[0]
        else:
            opening = takewhile(lambda part: part.role not in ("in", "to"), clause)
            yield from islice((part for part in opening if part.is_operation), 1)


def opens_with_verb(clause: Sequence[Word]) -> bool:
    """Whatever stands before "the" or "all" is a verb, known or not: "Undo the migration" is no way to migrate."""
    is_word = len(clause) > 1 and not clause[0].role and not clause[0].is_vague
    return is_word and (clause[1].role == "the" or "all" in clause[1].senses)


def is_plural(part: Word) -> bool:
    """Not of a word that is listed with its "s", as "docs" and "status" are."""
    return part.text.endswith("s") and part.text != part.root


def subject_of(prose: list[Word], verbs: list[Word]) -> str:
    subject = ""
    for part in prose[prose.index(verbs[0]) + 1 :] if verbs and verbs[0] in prose else ():
        if subject and part.role in BREAKS | {"in", "to"}:
            break
        if part.role in ("in", "to") and part.text != "of":
            return ""
        if not (part.role or part.is_vague or part in verbs or {"development", "local"} & part.senses):
            subject = part.text
    return subject


def without_helpers(words: list[Word]) -> list[Word]:
    """Beside another operation, "up" and "apply" add nothing: `migrate-up`, `spotless-apply`."""
    kept = [part for part in words if part.text not in ("up", "apply")]
    others = [*kept, *(meaning(name) for part in kept for name in part.implied())]
    return kept if any(part.is_operation and not part.is_mild for part in others) else words
