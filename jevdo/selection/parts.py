"""What both selectors share: which clauses are worth choosing for, and the checks on what was chosen."""

from collections.abc import Sequence

from jevdo.selection.catalogue import Catalogue
from jevdo.selection.clauses import Clause
from jevdo.selection.prohibitions import objection
from jevdo.selection.ranking import ranked
from jevdo.selection.selection import SUGGESTIONS, Part
from jevdo.selection.words import Word, content

MAX_CLAUSES = 12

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
    return wants_a_pass(words) or any(_MENDING.intersection(part.senses) for part in words if part.is_operation)


def wants_a_pass(words: Sequence[Word]) -> bool:
    """To "make the tests pass" is more than to run them."""
    meant = content(words)
    return len(meant) > 1 and "make" in meant[0].senses and "pass" in (*meant[-1].senses, *meant[-1].loose)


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
