"""Collects what a trace finds, within the limits on its size."""

from typing import NamedTuple

from jevdo.enums import Trait
from jevdo.errors import JevError
from jevdo.files import normalized
from jevdo.shell.parse import ShellCommand
from jevdo.shell.scope import Scope
from jevdo.shell.traits import HARMLESS
from jevdo.tasks.settings import Settings

MAX_PARTS = 2000
# Commands that have no traits, but are known to stay on this machine.
FILE_COMMANDS = frozenset({"cp", "mv", "rm", "ln", "chmod", "install", "tar", "zip", "gzip"})
_NEVER_MUTED = frozenset({Trait.PUBLISHES, Trait.HISTORY, Trait.SYSTEM})


class ImplementationPart(NamedTuple):
    """A whole file, one task, or a task file's settings."""

    path: str
    task: str | None
    """None for a whole file."""
    content: bytes


class PlacedCommand(NamedTuple):
    command: ShellCommand
    cwd: str
    file: str | None
    """The script or task file that it stands in."""
    starts_application: bool = False


class Leads:
    """What a trace met besides its parts, from which a fingerprint takes more or less than those."""

    def __init__(self) -> None:
        self.settings: dict[Settings, str] = {}
        """Those of each task file, with its path."""
        self.uses: set[str] = set()
        """The names of settings that the tasks use without spelling them out."""
        self.reviewed: dict[tuple[str, str | None], str] = {}
        """By file and task, the text of each task that is reviewed only in part."""
        self.commands: dict[PlacedCommand, None] = {}
        self.outside_commands: dict[PlacedCommand, None] = {}
        """Those that end at a program outside the repository, without their launchers."""
        self.inputs: set[str] = set()
        """The executed files that are the application or a test."""
        self.started: set[str] = set()
        """The programs other than tooling that `start` runs."""

    def merge(self, other: "Leads") -> None:
        self.settings |= other.settings
        self.uses |= other.uses
        self.reviewed |= other.reviewed
        self.commands |= other.commands
        self.outside_commands |= other.outside_commands
        self.inputs |= other.inputs
        self.started |= other.started


class Collector:
    """The dictionaries are sets that keep their order."""

    def __init__(self, max_commands: int) -> None:
        self.parts: dict[ImplementationPart, None] = {}
        self.commands: dict[ShellCommand, None] = {}
        self.unknown: dict[ShellCommand, None] = {}
        self.missing: dict[str, None] = {}
        self.tools: set[str] = set()
        self.traits: set[Trait] = set()
        self.leads = Leads()
        # Whether a script or task with a name such as `deploy` was reached.
        self.named_as_publishing = False
        self._steps = 0
        self._max_commands = max_commands

    def add_file(self, path: str, data: bytes) -> None:
        """Count a whole file as implementation."""
        self._add_part(ImplementationPart(path, None, normalized(data)))

    def add_task(self, path: str, name: str, content: str) -> None:
        """Count one task of a file as implementation."""
        data = content.removesuffix("\n").encode(errors="backslashreplace") + b"\n"
        self._add_part(ImplementationPart(path, name, data))

    def _add_part(self, part: ImplementationPart) -> None:
        self.parts[part] = None
        if len(self.parts) > MAX_PARTS:
            raise _too_large(f"{MAX_PARTS} files and tasks")

    def add_traits(self, command: ShellCommand, traits: frozenset[Trait], scope: Scope) -> None:
        """Note what a command does. One with no traits is noted as unknown."""
        if scope.unreachable:
            return
        if scope.muted:
            self.traits |= traits & _NEVER_MUTED
        elif traits:
            self.traits |= traits
        else:
            self.unknown[command] = None

    def merge(self, other: "Collector") -> None:
        """Take in what the trace of a called script found. Its missing files are left: the caller may make them."""
        for part in other.parts:
            self._add_part(part)
        self.commands |= other.commands
        self.unknown |= other.unknown
        self.tools |= other.tools
        self.traits |= other.traits
        self.leads.merge(other.leads)
        self.named_as_publishing |= other.named_as_publishing

    def count_step(self) -> None:
        """Count a command or a task against the limit."""
        self._steps += 1
        if self._steps > self._max_commands:
            raise _too_large(f"{self._max_commands} commands")

    def joined_parts(self) -> tuple[ImplementationPart, ...]:
        """Return one part for each file and task, sorted. A make target with several rules is found in pieces."""
        joined: dict[tuple[str, str | None], ImplementationPart] = {}
        for part in self.parts:
            key = (part.path, part.task)
            if key in joined:
                part = part._replace(content=joined[key].content + part.content)
            joined[key] = part
        return tuple(sorted(joined.values(), key=lambda part: (part.path, part.task or "")))

    def overall_traits(self) -> frozenset[Trait]:
        """Return what all of the commands do together."""
        traits = set(self.traits)
        # A name such as `deploy` is believed only when the body behind it could not be understood.
        is_opaque = any(command.words[0] not in FILE_COMMANDS for command in self.unknown)
        if self.named_as_publishing and is_opaque:
            traits.add(Trait.PUBLISHES)
        # The whole is harmless only if every command is.
        if self.unknown or traits != HARMLESS:
            traits -= HARMLESS
        return frozenset(traits)


def _too_large(limit: str) -> JevError:
    return JevError(f"the implementation reaches more than {limit}, too many to review", "split the Action")
