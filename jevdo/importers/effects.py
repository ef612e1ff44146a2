"""A task's effect, judged from its body. Its name can only make the judgement more cautious."""

import re

from jevdo.errors import JevError
from jevdo.importers.model import Judged, Offer, words_of
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.traits import traits
from jevdo.tasks.project import Project
from jevdo.tasks.trace import Trace, follow_in

_SHIPS = re.compile(
    r"\b((un)?publish|(un|re)?deploy|push|upload|ship|destroy|promote|rollback|pypi)\b|^release\b|release$"
)
_REHEARSES = re.compile(r"dry|dryrun|check|lint|verify|notes|build|snapshot|local|prepare|pre|preview")
_CHANGES = re.compile(
    r"\w*fix|gen|generate|write|update|regen\w*|snap|snapshots?|accept|bless|watch|dev|serve|start|debug|open|ui"
)
_CHECKS = re.compile(
    r"\w*(test|lint|check)\w*|verify|validate|ci|qa|types?|typing|mypy|tsc|cov\w*|specs?|unit|style|e2e|vet|clippy|race"
)
_NEVER_IN_A_CHECK = frozenset({"rewrites", "publishes", "watches", "system", "commits"})
_TYPESCRIPT = frozenset({"tsc", "tsgo", "vue-tsc"})


def judge(project: Project, offer: Offer) -> Judged:
    """Raises JevError for a task that is too large to review."""
    trace = follow_in(project, offer.run, offer.cwd)
    if {"tests", "watches"} <= trace.traits and offer.task in ("test", "tests", "test:unit"):
        offer, trace = _run_once(project, offer, trace)
    return Judged(offer, trace, _effect(words_of(offer.title), trace))


def _run_once(project: Project, offer: Offer, trace: Trace) -> tuple[Offer, Trace]:
    """A bare `vitest` watches on a terminal, but "the tests" means one run."""
    once = offer._replace(run=offer.run + (" -- --run" if offer.runner == "npm" else " --run"))
    try:
        again = follow_in(project, once.run, once.cwd)
    except JevError:
        return offer, trace
    return (offer, trace) if "watches" in again.traits else (once, again)


def _effect(name: list[str], trace: Trace) -> str:
    def says(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, name))

    ships = bool(_SHIPS.search("-".join(name))) and name != ["pre", "push"]
    understood = bool(trace.traits) and not trace.unknown and "commits" not in trace.traits
    if "publishes" in trace.traits or (ships and not says(_REHEARSES) and not understood):
        return "irreversible"
    if not understood or trace.traits & _NEVER_IN_A_CHECK or says(_CHANGES) or ships:
        return "change"
    if name in (["format"], ["fmt"]) and any(part.path.endswith("pre-commit-config.yaml") for part in trace.parts):
        return "change"
    if trace.traits & {"builds", "installs"} and not says(_CHECKS):
        return "change"
    return "check" if trace.traits & {"lints", "tests"} or _only_typescript(trace) else "change"


def _only_typescript(trace: Trace) -> bool:
    """Whether tsc writes anything is set in its configuration, so a task named `typecheck` is believed."""
    builders = {program(unwrap(command.words)[0]) for command in trace.commands if "builds" in traits(command)}
    return bool(builders) and builders <= _TYPESCRIPT
