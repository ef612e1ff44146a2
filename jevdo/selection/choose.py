"""The stages of choosing for a request that is not a name: remembered, then Jev, then offline."""

from collections.abc import Mapping

from jevdo.caller import Caller
from jevdo.config import Endpoint, settings
from jevdo.library.library import Library
from jevdo.selection import memory, offline
from jevdo.selection.catalogue import Catalogue
from jevdo.selection.parts import MAX_LENGTH, uncovered
from jevdo.selection.profiles import PROJECT
from jevdo.selection.selection import Part, Selection, from_parts
from jevdo.selection.words import read
from jevdo.store.database import Store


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
    if not catalogue.names:
        return from_parts("offline", [Part(request, reason="there are no Actions yet; see `jev init`")], "")
    if len(request) > MAX_LENGTH:
        reason = f"the request is longer than {MAX_LENGTH} characters"
        return from_parts("offline", [uncovered(request, read(request[:MAX_LENGTH]), reason, catalogue)], "")
    if picked := memory.recall_pick(request, typed, catalogue, store):
        return picked
    endpoint = settings(caller.env).jev if use_jev else None
    answered = memory.recall_answer(request, typed, catalogue, store)
    if answered and (answered.picks or endpoint):
        return answered
    if endpoint is None:
        return offline.select(request, catalogue, typed)
    return _ask_jev(request, catalogue, typed, endpoint, caller, store)


def _ask_jev(
    request: str, catalogue: Catalogue, typed: Mapping[str, str], endpoint: Endpoint, caller: Caller, store: Store
) -> Selection:
    from jevdo.clients.errors import BadAnswer, ModelError
    from jevdo.clients.http import Client
    from jevdo.selection import jev

    client = Client(endpoint, caller, jev.DEADLINE_SECONDS)
    try:
        selection = jev.select(request, catalogue, typed, client, store)
    except BadAnswer as error:
        part = uncovered(request, read(request), f"Jev's answer cannot be used: {error}", catalogue)
        return from_parts("jev", [part], "")._replace(jev_calls=client.calls)
    except ModelError as error:
        if caller.interrupt.count:
            return from_parts("jev", [Part(request, reason="interrupted")], "")._replace(jev_calls=client.calls)
        caller.events.note(f"Jev is not available: {error}. Choosing offline.")
        selection = offline.select(request, catalogue, typed)
        reason = f"{selection.reason} (chosen offline; Jev is not available: {error})"
        return selection._replace(reason=reason, evidence={"jev_error": str(error)}, jev_calls=client.calls)
    memory.remember_answer(request, typed, selection, catalogue, store)
    return selection
