"""Requests that were settled before: a person's picks, and Jev's answers for one exact library."""

from collections.abc import Mapping, Sequence

from jevdo.files import digest_of
from jevdo.library.library import Library
from jevdo.running.plan import Pick
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.profiles import PROJECT
from jevdo.selection.selection import Part, Selection, from_parts
from jevdo.selection.values import as_pick, missing
from jevdo.selection.words import plain
from jevdo.store.database import CACHE_SECONDS, Store

DECLINE_SECONDS = 24 * 3600

_PICKED, _ANSWERED = "picked", "answered"


def remember(request: str, picks: Sequence[Pick], library: Library, store: Store) -> None:
    """Keep a person's pick for as long as its Action exists with the same effect."""
    catalogue = Catalogue.of_library(library, store)
    if picks and all(_is_lasting(pick, catalogue) for pick in picks):
        effects = [catalogue[pick.action].effect for pick in picks]
        store.put(_PICKED, _key(request), [[pick._replace(params=dict(pick.params)) for pick in picks], effects])


def remember_answer(
    request: str, given: Mapping[str, str], answer: Selection, catalogue: Catalogue, store: Store
) -> None:
    """Keep what Jev said, a no too, until the library changes."""
    if not all(_is_lasting(pick, catalogue) for part in answer.parts for pick in part.picks):
        return
    if not answer.picks and catalogue.open_ended():  # the file or ref that it lacked may exist by next time
        return
    value = {"asked": digest_of([catalogue.digest, given]), "parts": answer.parts, "evidence": answer.evidence}
    store.put(_ANSWERED, _key(request), value, CACHE_SECONDS if answer.picks else DECLINE_SECONDS)


def recall_pick(request: str, given: Mapping[str, str], catalogue: Catalogue, store: Store) -> Selection | None:
    stored, effects = store.get(_PICKED, _key(request)) or ([], [])
    picks = []
    for pick, effect in zip(map(Pick._make, stored), effects, strict=True):
        if not _is_lasting(pick, catalogue) or catalogue[pick.action].effect != effect:
            return None
        values = _values(pick)
        if missing(catalogue[pick.action], {**values, **given}):
            return None
        picks.append(as_pick(catalogue[pick.action], values, given))
    return from_parts("remembered", [Part(request, tuple(picks))], "you picked it before") if picks else None


def recall_answer(request: str, given: Mapping[str, str], catalogue: Catalogue, store: Store) -> Selection | None:
    stored = store.get(_ANSWERED, _key(request))
    if not stored or stored["asked"] != digest_of([catalogue.digest, given]):
        return None
    parts = [
        part._replace(picks=tuple(map(Pick._make, part.picks)), suggestions=tuple(part.suggestions))
        for part in map(Part._make, stored["parts"])
    ]
    return from_parts("remembered", parts, "Jev chose it before")._replace(evidence=stored["evidence"])


def forget(request: str | None, store: Store) -> int:
    """Drop what is remembered of one request, or of all. Returns how many entries there were."""
    key = None if request is None else _key(request)
    count = 0
    for space in (_PICKED, _ANSWERED):
        count += len(store.values(space)) if key is None else store.get(space, key) is not None
        store.drop(space, key)
    return count


def _key(request: str) -> str:
    """Hashed, because a request may hold a secret."""
    return digest_of(plain(request))


def _values(pick: Pick) -> dict[str, str]:
    return {**pick.params, **({PROJECT: pick.project} if pick.project else {})}


def _is_lasting(pick: Pick, catalogue: Catalogue) -> bool:
    """Only listed choices last: "the newest tag" is another tag next week, and typed text may be a secret."""
    if pick.action not in catalogue:
        return False
    choices = {slot.name: slot.choices for slot in catalogue[pick.action].slots}
    return all(value in choices.get(name, ()) for name, value in _values(pick).items())
