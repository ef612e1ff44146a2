"""For `jev doctor`: one small question to each model that is configured."""

from typing import NamedTuple

from jevdo.caller import Caller
from jevdo.config import Endpoint, settings
from jevdo.masking import Masker

_SECONDS = 10


class Probe(NamedTuple):
    role: str
    works: bool
    detail: str


def probe_endpoints(caller: Caller) -> list[Probe]:
    found = settings(caller.env)
    configured = {"selector": found.jev, "gate": found.gate, "judge": found.judge}
    return [_probe(role, endpoint, caller) for role, endpoint in configured.items() if endpoint]


def _probe(role: str, endpoint: Endpoint, caller: Caller) -> Probe:
    from jevdo.clients.errors import ModelError
    from jevdo.clients.questions import noul
    from jevdo.dispatch import consult

    place = Masker(caller.env).secrets(f"{endpoint.url} ({endpoint.protocol})")
    try:
        answered = consult.ask(
            endpoint,
            caller,
            _SECONDS,
            {"output": "3 tests passed"},
            {"passed": noul("Does `output` say that the tests passed?")},
        )
    except ModelError as error:
        return Probe(role, False, f"{place}: {error}")
    return Probe(role, True, f"{place}: {answered.model} answered in {answered.milliseconds} ms")
