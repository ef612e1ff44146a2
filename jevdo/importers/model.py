"""A task on its way to becoming an Action: a Candidate, then a ClassifiedTask, then a Draft."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from jevdo.enums import Effect
from jevdo.tasks.trace import Trace
from jevdo.tools import ecosystems

MAX_NAME = 60  # Leaves room for a number that tells equal names apart.


class Candidate(NamedTuple):
    """Something that the project can already run."""

    runner: str
    """Tells two tasks of one name apart: `nox-test`."""
    file: str
    task: str
    run: str
    cwd: str = ""
    name: str = ""
    """What to call it, when that is not the task's own name."""
    help: str = ""
    parameters: tuple[str, ...] = ()
    conventional: bool = False
    """No file lists it: it stands in for a task that the project may lack."""
    from_ci: bool = False
    """A workflow spells out its command."""
    may_be_missing: bool = False
    """Its tool is not installed, and no manager of the project would install it."""

    @property
    def title(self) -> str:
        return self.name or self.task

    @property
    def key(self) -> str:
        return key_of(self.file, self.task)

    @property
    def has_own_environment(self) -> bool:
        """Its runner installs its tools apart from the user's, as tox does."""
        return self.runner in ecosystems.named(ecosystems.PYTHON).isolating


class ClassifiedTask(NamedTuple):
    """A candidate, with what its body reaches and the effect that follows from that."""

    candidate: Candidate
    trace: Trace
    effect: Effect

    @property
    def name(self) -> str:
        """Its title in the form of an Action's name."""
        return action_name(self.candidate.title)


class Draft(NamedTuple):
    """An Action that has no name yet."""

    key: str
    """The same from run to run, whatever name the Action gets."""
    names: tuple[str, ...]
    """In order of preference."""
    keys: Mapping[str, Any]
    aliases: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """The keys of other drafts."""
    untested: bool = False
    """Of the pre-push checks: none of them runs tests."""


def key_of(file: str, task: str) -> str:
    return f"{file}#{task}"


def words_of(name: str) -> list[str]:
    """Return the words of a name: `test:unitFast` is test, unit, fast."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower())


def action_name(*titles: str) -> str:
    """Return the titles' words as one valid name, which is empty if they have none."""
    words = words_of(" ".join(titles))
    return "-".join(words)[:MAX_NAME].rstrip("-")
