"""Whether picks respect what a request rules out. Code checks this whichever selector picked them."""

from collections.abc import Sequence

from jevdo.enums import Effect
from jevdo.running.plan import Pick
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.clauses import Clause
from jevdo.selection.language.lexicon import WordKind
from jevdo.selection.language.moods import Mood
from jevdo.selection.language.tokenizer import read_words
from jevdo.selection.language.words import LOOSE, SYNONYM, Word, look_up_all
from jevdo.selection.profiles import NAME_WEIGHT, Profile
from jevdo.selection.selection import RequestPart
from jevdo.selection.values import slot_values


def apply_prohibitions(
    parts: Sequence[RequestPart], clauses: Sequence[Clause], index: ActionIndex, *, strict: bool
) -> list[RequestPart]:
    """The parts, without the picks that the request's own prohibitions rule out.

    `strict` is for when no model has read the request: a prohibition that code cannot place then rules out everything.
    """
    checked = []
    for part in parts:
        reason = _objection(part.picks, clauses, index, strict=strict)
        if reason:
            part = part._replace(picks=(), reason=reason)
        checked.append(part)
    return checked


def _objection(picks: Sequence[Pick], clauses: Sequence[Clause], index: ActionIndex, *, strict: bool) -> str | None:
    """Why the picks may do something that the request forbids, if they may."""
    if not picks:
        return None
    prohibitions = []
    wanted = []
    for clause in clauses:
        if clause.mood is Mood.PROHIBITION:
            prohibitions.append(clause)
        else:
            wanted += clause.content

    for prohibition in prohibitions:
        banned = _banned_words(prohibition, wanted)
        for pick in picks:
            # With no word of its own, the prohibition is about the very thing that was asked for.
            if not banned or any(_may_do(pick, word, index) for word in banned):
                return f'`{pick.action}` may do what "{prohibition.text}" rules out'
        if strict and not any(_is_separate_job(word, picks, index) for word in banned):
            return f'nothing says that `{picks[0].action}` can run "{prohibition.text}"'
    return None


def _banned_words(prohibition: Clause, wanted: list[Word]) -> list[Word]:
    """The words that set a prohibition apart from what is wanted: its operations, if it has any."""
    words = [word for word in prohibition.content if not word.is_vague]
    if not words:
        words = prohibition.content[-1:]
    banned = [word for word in words if not word.is_like(wanted)]
    operations = [word for word in banned if WordKind.OPERATION in word.kinds]
    return operations or banned


def _may_do(pick: Pick, banned: Word, index: ActionIndex) -> bool:
    """Whether the word is one of the pick's values, or a word of its Action or of one that this needs."""
    profile = index[pick.action]
    if any(banned.is_like(read_words(value)) for value in _possible_values(pick, profile)):
        return True
    if pick.action in index.with_value(banned):  # it is a value of the Action, and another one was picked
        return False

    at_least = LOOSE if profile.is_irreversible else SYNONYM
    return not _with_needs(pick.action, index).isdisjoint(index.with_word(banned, at_least))


def _possible_values(pick: Pick, profile: Profile) -> list[str]:
    """The value of each slot, or all its choices if it has none."""
    picked = slot_values(pick.params, pick.project)
    values = []
    for slot in profile.slots:
        value = picked.get(slot.name) or slot.default
        if value:
            values.append(value)
        else:
            values += slot.choices
    return values


def _is_separate_job(banned: Word, picks: Sequence[Pick], index: ActionIndex) -> bool:
    """Whether the word names another operation, a value or a sibling Action.

    Otherwise it is about how the picks are to run, as in "without the cache", which nothing here can promise.
    """
    if banned.may_mean("write"):
        return all(index[pick.action].effect is Effect.CHECK for pick in picks)
    if banned.is_operation or banned.is_place or index.with_value(banned):
        return True

    picked_verbs = set()
    for pick in picks:
        picked_verbs.update(index[pick.action].accepted_verbs)
    for name, weight in index.with_word(banned).items():
        if weight < NAME_WEIGHT * SYNONYM:
            continue
        operations = {word.text for word in look_up_all(index[name].names[0]) if word.is_operation}
        if operations <= picked_verbs:
            return True
    return False


def _with_needs(name: str, index: ActionIndex) -> set[str]:
    """An Action and all that it needs, directly or not."""
    found = set()
    pending = [name]
    while pending:
        current = pending.pop()
        if current in index and current not in found:
            found.add(current)
            pending += index[current].needs
    return found
