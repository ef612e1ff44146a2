"""An Action's implementation, and the fingerprint that covers it together with the definition."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from jevdo.errors import Problem
from jevdo.files import decode, digest_of, sha256
from jevdo.library.action import Action
from jevdo.library.silenced_tools import silenced_tools

if TYPE_CHECKING:
    from jevdo.shell.parse import ShellCommand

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


def _is_irreversible(action: Action) -> bool:
    return any(bound.is_irreversible for bound in action.bindings())


class ImplementationText(NamedTuple):
    """An implementation with the text of each part, as it is found and as a reviewer sees it."""

    contents: dict[str, bytes]
    """What is reviewed."""
    exact_contents: dict[str, bytes]
    """All that was reached."""
    commands: "dict[ShellCommand, None]"
    """Those that its scripts come down to, in order."""
    traits: set[str]
    tools: set[str]
    variables: set[str]
    problems: list[Problem]
    labels_by_package: dict[str, set[str]]
    """With `workspace`, the parts that each project reached."""

    def texts_that_run(self) -> list[bytes]:
        """Return what is reviewed, and the programs that are not."""
        programs = {label: content for label, content in self.exact_contents.items() if "#" not in label}
        return list((programs | self.contents).values())

    def reviewed_labels(self, action: Action) -> dict[str, str]:
        """Return the label that each of `contents` has in the fingerprint. Two that would share one keep their own."""
        from jevdo.tasks.versions import label_without_version

        if _is_irreversible(action):
            return {label: label for label in self.contents}
        shortened = {label: label_without_version(label) for label in self.contents}
        uses = Counter(shortened.values())
        return {label: short if uses[short] == 1 else label for label, short in shortened.items()}

    def summary(self, action: Action) -> Implementation:
        """Return the implementation with digests in place of the texts."""
        from jevdo.library.written_programs import written_programs
        from jevdo.tasks.versions import without_versions

        is_irreversible = _is_irreversible(action)
        reviewed_labels = self.reviewed_labels(action)
        parts = {DEFINITION: digest_of(action.data)}
        exact_parts = dict(parts)
        for label, content in sorted(self.contents.items()):
            parts[reviewed_labels[label]] = sha256(without_versions(label, content, certain_only=is_irreversible))
        for label, content in sorted(self.exact_contents.items()):
            exact_parts[label] = sha256(content)

        by_package = {}
        for project, labels in self.labels_by_package.items():
            reached = {label: exact_parts[label] for label in [DEFINITION, *sorted(labels)]}
            files = sorted({label.partition("#")[0] for label in labels})
            by_package[project] = PackagePart(digest_of([action.name, reached]), files)

        whole_files = {label: content for label, content in self.exact_contents.items() if "#" not in label}
        scripts = [decode(content) for content in self.texts_that_run()]
        for bound in action.bindings():
            scripts += bound.run
        return Implementation(
            fingerprint=digest_of([action.name, parts]),
            parts=parts,
            exact_parts=exact_parts,
            exact_digest=digest_of([action.name, parts, exact_parts]),
            traits=sorted(self.traits),
            tools=sorted(self.tools),
            variables=sorted(self.variables),
            faults=self.problems,
            silenced_tools=silenced_tools(self.tools, "\n".join(scripts)),
            by_package=by_package,
            written_programs=written_programs(action, whole_files),
        )
