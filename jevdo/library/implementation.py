"""An Action's implementation, and the fingerprint that covers it together with the definition."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.errors import Problem
from jevdo.library.action import Action

DEFINITION = "(definition)"
READING = 2
"""The rules by which fingerprints are made. A record names them, and `upgrade.py` carries earlier ones over."""


class PackagePart(NamedTuple):
    """What one package of a workspace runs."""

    exact_digest: str
    files: Sequence[str]
    """Those that hold its scripts and tasks."""


class Implementation(NamedTuple):
    """Plain data, so that it can be cached as JSON."""

    fingerprint: str
    parts: Mapping[str, str]
    """A digest for the definition, and for each file or task (`Makefile#test`)."""
    exact_parts: Mapping[str, str]
    """The same for all that was reached, as it stands: with versions, unused settings and the application."""
    exact_digest: str
    """Covers `exact_parts` too. A pass rests on this, since what needs no review may still fail."""
    traits: Sequence[str] = ()
    tools: Sequence[str] = ()
    variables: Sequence[str] = ()
    """Environment variables that its scripts mention."""
    faults: Sequence[Sequence[Any]] = ()
    """`problems`, as JSON holds them."""
    silenced_tools: Sequence[str] = ()
    """Those that it could lack without a word: it redirects stderr somewhere, and does not probe for them."""
    by_package: Mapping[str, Sequence[Any]] = {}
    """With `workspace`, the PackagePart of each project, as JSON holds it."""
    written_programs: Sequence[str] = ("*",)
    """Those that its own scripts and shell files name, whether or not they are reached. `*` stands for any."""

    def part_for(self, action: Action) -> PackagePart:
        """Return what stands behind one form of the Action. A package's does not change with another's scripts."""
        fields = self.by_package.get(action.project or "")
        return PackagePart(*fields) if fields else PackagePart(self.exact_digest, files=())

    @property
    def files(self) -> list[str]:
        """The whole files that it executes, reviewed or not."""
        return [label for label in self.exact_parts if label != DEFINITION and "#" not in label]

    @property
    def problems(self) -> list[Problem]:
        return [Problem(*fields) for fields in self.faults]
