"""The texts behind an Action, and how they become its Implementation."""

from collections import Counter
from typing import NamedTuple

from jevdo.errors import Problem
from jevdo.files import decode, digest_of, sha256
from jevdo.library.action import Action
from jevdo.library.implementation import DEFINITION, Implementation, PackagePart
from jevdo.library.silenced_tools import silenced_tools
from jevdo.library.written_programs import written_programs
from jevdo.shell.parse import ShellCommand
from jevdo.tasks.versions import label_without_version, without_versions


class ImplementationText(NamedTuple):
    """An implementation with the text of each part, as it is found and as a reviewer sees it."""

    contents: dict[str, bytes]
    """What is reviewed."""
    exact_contents: dict[str, bytes]
    """All that was reached."""
    commands: dict[ShellCommand, None]
    """Those that its scripts come down to, in order."""
    traits: set[str]
    tools: set[str]
    variables: set[str]
    problems: list[Problem]
    labels_by_package: dict[str, set[str]]
    """With `workspace`, the parts that each project reached."""

    def whole_files(self) -> dict[str, bytes]:
        """Return the parts that are files and not tasks, reviewed or not."""
        return {label: content for label, content in self.exact_contents.items() if "#" not in label}

    def texts_that_run(self) -> list[bytes]:
        """Return what is reviewed, and the programs that are not."""
        return list((self.whole_files() | self.contents).values())

    def reviewed_labels(self, action: Action) -> dict[str, str]:
        """Return the label that each of `contents` has in the fingerprint. Two that would share one keep their own."""
        if action.is_irreversible:
            return {label: label for label in self.contents}
        shortened = {label: label_without_version(label) for label in self.contents}
        uses = Counter(shortened.values())
        return {label: short if uses[short] == 1 else label for label, short in shortened.items()}

    def summary(self, action: Action) -> Implementation:
        """Return the implementation with digests in place of the texts."""
        reviewed_labels = self.reviewed_labels(action)
        parts = {DEFINITION: digest_of(action.data)}
        exact_parts = dict(parts)
        for label, content in sorted(self.contents.items()):
            parts[reviewed_labels[label]] = sha256(
                without_versions(label, content, certain_only=action.is_irreversible)
            )
        for label, content in sorted(self.exact_contents.items()):
            exact_parts[label] = sha256(content)

        by_package = {}
        for project, labels in self.labels_by_package.items():
            reached = {label: exact_parts[label] for label in [DEFINITION, *sorted(labels)]}
            files = sorted({label.partition("#")[0] for label in labels})
            by_package[project] = PackagePart(digest_of([action.name, reached]), files)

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
            written_programs=written_programs(action, self.whole_files()),
        )
