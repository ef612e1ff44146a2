"""`jev doctor`: whether the things that jev relies on are in order."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from jevdo import __version__
from jevdo.commands.check import check
from jevdo.commands.missing_tools import missing_tools
from jevdo.commands.stop import running_services
from jevdo.commands.workspace import Workspace
from jevdo.config import Endpoint, settings
from jevdo.enums import ReviewStatus
from jevdo.environment import which
from jevdo.library.library import Library
from jevdo.library.recording import Recording
from jevdo.library.review import record_file
from jevdo.receipts.receipt import label_of
from jevdo.tasks.project import Project

_OLDEST_GIT = (2, 39)
_PROBE_SECONDS = 10


class Finding(NamedTuple):
    topic: str
    ok: bool
    text: str


def examine(workspace: Workspace, library: Library) -> Iterator[Finding]:
    yield Finding("jev", True, f"{__version__} on Python {sys.version.split()[0]}")
    yield _git(workspace)
    bash = which("bash", workspace.env, workspace.repo.root)
    yield Finding("bash", bool(bash), bash or "not on PATH; Actions run in it")
    yield from _library(workspace, library)
    yield _store(workspace)
    if venv := workspace.env.get("VIRTUAL_ENV"):
        yield Finding("venv", True, venv)
    for service in running_services(workspace):
        yield Finding("service", True, f"{service.label} is running; log: {service.log}")
    yield from _models(workspace)


def _git(workspace: Workspace) -> Finding:
    version = workspace.repo.git_version()
    if workspace.repo.git_is_at_least(*_OLDEST_GIT):
        return Finding("git", True, version)
    return Finding("git", False, f"{version}; install 2.39 or later")


def _store(workspace: Workspace) -> Finding:
    store = workspace.store
    store.put("doctor", "probe", True, ttl=0)
    if store.trouble:
        return Finding("store", False, f"{store.path}: {store.trouble}")
    return Finding("store", True, f"{store.path}: {os.path.getsize(store.path) / 1e6:.1f} MB")


def _models(workspace: Workspace) -> Iterator[Finding]:
    user = settings(workspace.caller.env)
    yield Finding("selector", True, "Jev, falling back to offline" if user.jev else "offline; no Jev key is set")
    for role, endpoint in (("selector", user.jev), ("gate", user.gate), ("judge", user.judge)):
        if endpoint:
            yield _probe(workspace, role, endpoint)
    yield Finding("agent", True, "configured" if user.agent else "none; JEV_AGENT names one")


def _library(workspace: Workspace, library: Library) -> Iterator[Finding]:
    checkup = check(library)
    if not checkup.entries:
        yield Finding("library", True, "empty; `jev init` drafts Actions from the project's tasks")
        return
    active = [one.action for one in checkup.entries if one.action and one.status == ReviewStatus.ACTIVE]
    summary = f"{len(active)} of {len(checkup.entries)} Actions are active"
    if checkup.exit_code:
        yield Finding("library", False, f"{summary}; see `jev check`")
    else:
        yield Finding("library", True, summary)
    yield from _tools(workspace, library)
    if workspace.repo.ignores(record_file("any")):
        yield Finding("library", False, "git ignores .jev/, so hooks and other clones cannot see it; edit .gitignore")


def _tools(workspace: Workspace, library: Library) -> Iterator[Finding]:
    project = Project(Recording(library.snapshot))
    for action in library.bindings():
        if missing := missing_tools(library, project, action, workspace.env):
            label = label_of(action.name, action.project, {})
            yield Finding("tools", False, f"`{label}` needs {', '.join(missing)}, which is not on PATH")


def _probe(workspace: Workspace, role: str, endpoint: Endpoint) -> Finding:
    """Put one small question to a model."""
    from jevdo.clients import resilience
    from jevdo.clients.errors import ModelError
    from jevdo.clients.questions import noul

    place = workspace.masker.secrets(f"{endpoint.url} ({endpoint.protocol})")
    state = {"output": "3 tests passed"}
    questions = {"passed": noul("Does `output` say that the tests passed?")}
    try:
        answered = resilience.ask(endpoint, workspace.caller, _PROBE_SECONDS, state, questions)
    except ModelError as error:
        return Finding(role, False, f"{place}: {error}")
    return Finding(role, True, f"{place}: {answered.model} answered in {answered.milliseconds} ms")
