"""What both selectors share: which clauses are worth choosing for, and the checks on what was chosen."""

from collections.abc import Sequence

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.clauses import Clause
from jevdo.selection.prohibitions import objection
from jevdo.selection.ranking import ranked
from jevdo.selection.selection import SUGGESTIONS, Part
from jevdo.selection.words import Word, content

MAX_LENGTH, MAX_CLAUSES = 1000, 12

NOT_A_COMMAND = {
    "question": "this is a question, not a command",
    "doubt": "this may not be meant as a command",
    "prohibition": "this says what not to do",
    "remark": "this is a remark, not a command",
}
_MENDING = {"fix", "debug", "refactor"}
_CONFIRMING = {"check", "pass", "run", "all", "fix"}


def uncovered(text: str, words: Sequence[Word], reason: str, catalogue: Catalogue, likely: Sequence[str] = ()) -> Part:
    suggestions = tuple(dict.fromkeys([*likely, *ranked(words, catalogue)[:SUGGESTIONS]]))[:SUGGESTIONS]
    return Part(text, (), reason, suggestions, fix=asks_for_fix(words))


def asks_for_fix(words: Sequence[Word]) -> bool:
    meant = content(words)
    senses = {sense for part in meant for sense in (*part.senses, *part.loose) if part.is_operation or part.loose}
    forbidden = any(part.role in ("not", "without") for part in words[:1])
    return not forbidden and (bool(senses & _MENDING) or {"make", "pass"} <= {s for part in meant for s in part.senses})


def is_recheck(clause: Clause, earlier: Sequence[Clause]) -> bool:
    """A bare "confirm" or "run it again" that follows a request for a fix."""
    meant = content(clause.words)
    confirms = bool(meant) and not {"check", "run"}.isdisjoint(meant[0].senses)
    bare = all(_CONFIRMING.intersection((*part.senses, *part.loose)) for part in meant)
    return confirms and bare and any(asks_for_fix(before.words) for before in earlier)


def permitted(parts: Sequence[Part], clauses: Sequence[Clause], catalogue: Catalogue, strict: bool) -> list[Part]:
    """The parts, without the picks that the request's own prohibitions rule out."""
    checked = []
    for part in parts:
        reason = objection(part.picks, clauses, catalogue, strict)
        checked.append(part._replace(picks=(), reason=reason) if reason else part)
    return checked
