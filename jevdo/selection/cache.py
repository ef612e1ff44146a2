"""Requests that were settled before: a person's picks, and Jev's answers for one exact library."""

from collections.abc import Mapping, Sequence
from typing import Any

from jevdo.files import digest_of
from jevdo.library.library import Library
from jevdo.running.plan import Pick
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.tokenizer import canonical
from jevdo.selection.package_names import with_project_names
from jevdo.selection.selection import RequestPart, Selection, Selector
from jevdo.selection.values import make_pick, missing_slots, slot_values
from jevdo.store.database import CACHE_SECONDS, Store

_DECLINE_SECONDS = 24 * 3600

# Spaces in the store
_PICKED = "picked"
_ANSWERED = "answered"


def remember_picks(request: str, picks: Sequence[Pick], library: Library, store: Store) -> None:
    """Keep a person's picks for as long as their Actions exist with the same effects."""
    index = ActionIndex.of_library(library, store)
    if not picks or not _stay_valid(picks, index):
        return
    stored_picks = [pick._replace(params=dict(pick.params)) for pick in picks]
    effects = [index[pick.action].effect for pick in picks]
    store.put(_PICKED, _key(with_project_names(request, library)), [stored_picks, effects])


def recall_picks(request: str, given: Mapping[str, str], index: ActionIndex, store: Store) -> Selection | None:
    """What the person picked for this request, if it can still be run as it was."""
    stored = store.get(_PICKED, _key(request))
    if not stored:
        return None
    stored_picks, effects = stored
    picks = []
    for pick, effect in zip(_parse_picks(stored_picks), effects, strict=True):
        if not _stay_valid([pick], index):
            return None
        profile = index[pick.action]
        values = slot_values(pick.params, pick.project)
        if profile.effect != effect or missing_slots(profile, {**values, **given}):
            return None
        picks.append(make_pick(profile, values, given))
    return Selection.from_parts(Selector.REMEMBERED, [RequestPart(request, tuple(picks))], "you picked it before")


def remember_answer(
    request: str, given: Mapping[str, str], answer: Selection, index: ActionIndex, store: Store
) -> None:
    """Keep what Jev said, a no too, until the library changes."""
    if not all(_stay_valid(part.picks, index) for part in answer.parts):
        return
    if not answer.picks and index.open_ended():  # the file or ref that it lacked may exist by next time
        return
    value = {"asked": digest_of([index.digest, given]), "parts": answer.parts, "evidence": answer.evidence}
    seconds = CACHE_SECONDS if answer.picks else _DECLINE_SECONDS
    store.put(_ANSWERED, _key(request), value, seconds)


def recall_answer(request: str, given: Mapping[str, str], index: ActionIndex, store: Store) -> Selection | None:
    """What Jev said to this request, with the same library and the same given values."""
    stored = store.get(_ANSWERED, _key(request))
    if not stored or stored["asked"] != digest_of([index.digest, given]):
        return None
    parts = []
    for fields in stored["parts"]:
        part = RequestPart(*fields)
        parts.append(part._replace(picks=_parse_picks(part.picks), suggestions=tuple(part.suggestions)))
    selection = Selection.from_parts(Selector.REMEMBERED, parts, "Jev chose it before")
    return selection._replace(evidence=stored["evidence"])


def forget(request: str | None, store: Store) -> int:
    """Drop what is remembered of one request, or of all. Returns how many entries there were."""
    count = 0
    for space in (_PICKED, _ANSWERED):
        if request is None:
            count += len(store.values(space))
            store.drop(space, None)
        elif store.get(space, _key(request)) is not None:
            count += 1
            store.drop(space, _key(request))
    return count


def _key(request: str) -> str:
    """A digest, because a request may hold a secret."""
    return digest_of(canonical(request))


def _parse_picks(stored: Sequence[Any]) -> tuple[Pick, ...]:
    return tuple(Pick(*fields) for fields in stored)


def _stay_valid(picks: Sequence[Pick], index: ActionIndex) -> bool:
    """Whether the picks use listed choices only.

    Others are not kept: "the newest tag" is another tag next week, and typed text may be a secret.
    """
    for pick in picks:
        if pick.action not in index:
            return False
        choices = {slot.name: slot.choices for slot in index[pick.action].slots}
        for name, value in slot_values(pick.params, pick.project).items():
            if value not in choices.get(name, ()):
                return False
    return True
