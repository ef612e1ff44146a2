"""Whether a step uses an ecosystem's installed packages: plainly, possibly, or certainly not."""

import os
import re
from collections.abc import Collection
from typing import NamedTuple

from jevdo.enums import GitHook, Trait
from jevdo.library.action import Action
from jevdo.library.implementation import Implementation
from jevdo.tools import ecosystems


class PackageUser(NamedTuple):
    """A step, as far as installed packages are concerned."""

    action: Action
    implementation: Implementation
    needs: Collection[str] = ()
    """The names of all the Actions that have passed by the time it starts."""

    @property
    def tools(self) -> Collection[str]:
        return self.implementation.tools

    @property
    def programs(self) -> set[str]:
        """Its tools without their directories."""
        return {os.path.basename(tool) for tool in self.tools}

    @property
    def script(self) -> str:
        accepts = [check.value for check in self.action.accept if check.kind in ("run", "file")]
        return "\n".join([*self.action.run, *accepts])

    @property
    def installs(self) -> bool:
        return Trait.INSTALLS in self.implementation.traits

    @property
    def needs_only_tools(self) -> bool:
        """Whether it is a fix or a message's check. Those run among the packages, and build nothing."""
        return self.action.is_fix or self.action.hooks == (GitHook.COMMIT_MSG,)

    def may_use(self, ecosystem: str) -> bool:
        """Return False only where it is certain that the step loads none of the ecosystem's packages."""
        if self.names(ecosystem) or self.action.shell:
            return True
        unrelated = ecosystems.standalone_programs().union(ecosystems.named(ecosystem).foreign)
        return not self.programs.union(self.implementation.written_programs) <= unrelated

    def names(self, ecosystem: str) -> bool:
        """Return whether the step names one of the ecosystem's own programs, or a directory of its packages."""
        facts = ecosystems.named(ecosystem)
        own = (*ecosystems.manager_programs(ecosystem), *facts.runners, *facts.installers, *facts.self_installing)
        if any(ecosystems.matches(tool, own + facts.sources) for tool in self.tools):
            return True
        return any(self.mentions(directory) for directory in facts.installed)

    def mentions(self, directory: str) -> bool:
        if directory not in self.script:
            return False
        return bool(re.search(rf"(?<![\w.-]){re.escape(directory)}(?![\w.-])", self.script))

    def unknown_programs(self, ecosystem: str) -> set[str]:
        """Return those of its programs that one of the ecosystem's packages may provide."""
        return self.programs - ecosystems.standalone_programs() - set(ecosystems.named(ecosystem).foreign)
