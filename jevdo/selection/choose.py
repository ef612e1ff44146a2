"""The stages of choosing for a request that is not a name: remembered, then Jev, then offline."""

from collections.abc import Mapping

from jevdo.caller import Caller
from jevdo.clients.errors import BadAnswer, ModelError
from jevdo.config import Endpoint, settings
from jevdo.library.library import Library
from jevdo.running.plan import Pick
from jevdo.selection import memory, offline
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.parts import uncovered
from jevdo.selection.phrasing import affirmed
from jevdo.selection.profiles import PROJECT
from jevdo.selection.selection import Selection, from_parts
from jevdo.selection.values import as_pick, bind
from jevdo.selection.words import read
from jevdo.store.database import Store

MAX_LENGTH = 1000


def choose(
    request: str,
    library: Library,
    caller: Caller,
    store: Store,
    given: Mapping[str, str],
    project: str | None,
    use_jev: bool = True,
) -> Selection:
    """`given` and `project` are what the caller typed. Without `use_jev` nothing leaves the machine."""
    catalogue = Catalogue.of_library(library, store)
    typed = {**given, **({PROJECT: project} if project else {})}
    if picked := memory.recall_pick(request, typed, catalogue, store):
        return picked
    endpoint = settings(caller.env).jev if use_jev else None
    answered = memory.recall_answer(request, typed, catalogue, store)
    if answered and (answered.picks or endpoint):
        return answered
    try:
        selection = select(request, catalogue, typed, endpoint, caller, store)
    except ModelError as error:
        if caller.interrupt.count:
            return _declined("jev", request, "interrupted", catalogue)
        caller.events.note(f"Jev is not available: {error}. Choosing offline.")
        selection = offline.select(request, catalogue, typed)
        reason = f"{selection.reason} (chosen offline; Jev is not available: {error})"
        return selection._replace(reason=reason, jev_calls=error.calls)
    if selection.evidence:
        memory.remember_answer(request, typed, selection, catalogue, store)
    return selection


def pick_of(name: str, request: str, library: Library, store: Store) -> Pick:
    """A suggestion that the person picked, with the values that the request states for it."""
    catalogue = Catalogue.of_library(library, store)
    binding = bind(affirmed(read(request[:MAX_LENGTH])), catalogue[name], catalogue, {})
    return as_pick(catalogue[name], binding.values if binding else {}, {})


def select(
    request: str,
    catalogue: Catalogue,
    typed: Mapping[str, str],
    endpoint: Endpoint | None,
    caller: Caller,
    store: Store,
) -> Selection:
    """One selector's own answer: Jev's if there is an endpoint. Raises ModelError if Jev gives none."""
    if not catalogue.names:
        return _declined("offline", request, "there are no Actions yet; see `jev init`", catalogue)
    if len(request) > MAX_LENGTH:
        return _declined("offline", request, f"the request is longer than {MAX_LENGTH} characters", catalogue)
    if endpoint is None:
        return offline.select(request, catalogue, typed)

    from jevdo.clients.http import Client
    from jevdo.selection import jev

    client = Client(endpoint, caller, jev.DEADLINE_SECONDS)
    try:
        selection = jev.select(request, catalogue, typed, client, store)
    except BadAnswer as error:
        selection = _declined("jev", request, f"Jev's answer cannot be used: {error}", catalogue)
    except ModelError as error:
        error.calls = client.calls
        raise
    return selection._replace(jev_calls=client.calls)


def _declined(selector: str, request: str, reason: str, catalogue: Catalogue) -> Selection:
    return from_parts(selector, [uncovered(request, read(request[:MAX_LENGTH]), reason, catalogue)], reason)
