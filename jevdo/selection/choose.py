"""The stages of choosing for a request that is not a name: remembered, then Jev, then offline."""

import shlex
from collections.abc import Mapping, Sequence

from jevdo.caller import Caller
from jevdo.clients.errors import BadAnswer, ModelError
from jevdo.config import Endpoint, settings
from jevdo.library.library import Library
from jevdo.running.plan import Pick
from jevdo.selection import cache
from jevdo.selection.index import ActionIndex
from jevdo.selection.language.phrasing import without_negated
from jevdo.selection.language.tokenizer import read_words
from jevdo.selection.language.words import look_up
from jevdo.selection.offline.selector import select_offline
from jevdo.selection.package_names import with_project_names
from jevdo.selection.parts import uncovered_part
from jevdo.selection.selection import MAX_REQUEST_CHARACTERS, Selection, Selector
from jevdo.selection.values import bind_values, make_pick, slot_values
from jevdo.store.database import Store


def choose(
    request: str,
    library: Library,
    caller: Caller,
    store: Store,
    params: Mapping[str, str],
    project: str | None,
    *,
    use_jev: bool = True,
) -> Selection:
    """Choose Actions for a request. `params` and `project` are what the caller gave as options.

    Without `use_jev` nothing leaves the machine.
    """
    if len(request) <= MAX_REQUEST_CHARACTERS:
        request = with_project_names(request, library)
    index = ActionIndex.of_library(library, store)
    given = slot_values(params, project)
    picked = cache.recall_picks(request, given, index, store)
    if picked:
        return picked

    endpoint = settings(caller.env).jev if use_jev else None
    answered = cache.recall_answer(request, given, index, store)
    # Jev's "no" holds only while Jev is the selector.
    if answered and (answered.picks or endpoint):
        return answered

    try:
        selection = run_selector(request, index, given, endpoint, caller, store)
    except ModelError as error:
        return _fall_back_to_offline(request, index, given, caller, error)
    if selection.evidence:
        cache.remember_answer(request, given, selection, index, store)
    return selection


def with_hint_about_arguments(declined: Selection, words: Sequence[str], library: Library) -> Selection:
    """Say how to pass arguments, if the words look like a name and its arguments: `test tests/a.py`."""
    name, *arguments = words
    if not library.has(name) or not all(look_up(word.lower()).is_content for word in arguments if word.isalpha()):
        return declined
    command = shlex.join(["jev", "do", name, "--", *arguments])
    return declined._replace(reason=f"{declined.reason}; to pass arguments: {command}")


def pick_suggestion(name: str, request: str, library: Library, store: Store) -> Pick:
    """The Pick for a suggestion that the person took, with the values that the request states for it."""
    index = ActionIndex.of_library(library, store)
    binding = bind_values(without_negated(read_words(request)), index[name], index, given={})
    values = binding.values if binding else {}
    return make_pick(index[name], values, given={})


def run_selector(
    request: str,
    index: ActionIndex,
    given: Mapping[str, str],
    endpoint: Endpoint | None,
    caller: Caller,
    store: Store,
) -> Selection:
    """One selector's own answer: Jev's if there is an endpoint. Raises ModelError if Jev gives none."""
    if not index.names:
        return _declined(Selector.OFFLINE, request, "there are no Actions yet; see `jev init`", index)
    if len(request) > MAX_REQUEST_CHARACTERS:
        reason = f"the request is longer than {MAX_REQUEST_CHARACTERS} characters"
        return _declined(Selector.OFFLINE, request, reason, index)
    if endpoint is None:
        return select_offline(request, index, given)

    # Imported here to keep the HTTP client out of an offline request.
    from jevdo.clients.http import Client
    from jevdo.selection.jev.selector import DEADLINE_SECONDS, select_with_jev

    client = Client(endpoint, caller, DEADLINE_SECONDS)
    try:
        selection = select_with_jev(request, index, given, client, store)
    except BadAnswer as error:
        selection = _declined(Selector.JEV, request, f"Jev's answer cannot be used: {error}", index)
    except ModelError as error:
        error.calls = client.calls
        raise
    return selection._replace(jev_calls=client.calls)


def _fall_back_to_offline(
    request: str, index: ActionIndex, given: Mapping[str, str], caller: Caller, error: ModelError
) -> Selection:
    if caller.interrupt.count:
        return _declined(Selector.JEV, request, "interrupted", index)
    caller.events.note(f"Jev is not available: {error}. Choosing offline.")
    selection = select_offline(request, index, given)
    reason = f"{selection.reason} (chosen offline; Jev is not available: {error})"
    return selection._replace(reason=reason, jev_calls=error.calls)


def _declined(selector: Selector, request: str, reason: str, index: ActionIndex) -> Selection:
    words = read_words(request[:MAX_REQUEST_CHARACTERS])
    return Selection.from_parts(selector, [uncovered_part(request, words, reason, index)], reason)
