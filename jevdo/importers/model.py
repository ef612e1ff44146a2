"""A task on its way to becoming an Action."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from jevdo.tasks.trace import Trace

MAX_NAME = 60  # Leaves room for a number that tells equal names apart.


class Offer(NamedTuple):
    """Something that the project can already run."""

    runner: str  # Tells two tasks of one name apart: `nox-test`.
    file: str
    task: str
    run: str
    cwd: str = ""
    name: str = ""  # When it is not the task's own.
    help: str = ""
    parameters: tuple[str, ...] = ()
    conventional: bool = False  # No file lists it: it stands in for a task that the project may lack.

    @property
    def title(self) -> str:
        return self.name or self.task


class Judged(NamedTuple):
    offer: Offer
    trace: Trace
    effect: str


class Draft(NamedTuple):
    """`key` is the same from run to run, whatever name the Action gets; `needs` holds other drafts' keys."""

    key: str
    names: tuple[str, ...]  # In order of preference.
    keys: Mapping[str, Any]
    aliases: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    untested: bool = False  # Of the pre-push checks: none of them runs tests.


def key_of(file: str, task: str) -> str:
    return f"{file}#{task}"


def words_of(name: str) -> list[str]:
    """`test:unitFast` is test, unit, fast."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower())


def action_name(*titles: str) -> str:
    return "-".join(word for title in titles for word in words_of(title))[:MAX_NAME].rstrip("-")
