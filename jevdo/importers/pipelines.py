"""The tasks of turbo and nx that the root's package.json has no script for. They know the graph, so they run them."""

import posixpath
import shlex
from collections.abc import Iterator

from jevdo.importers.managers import node_manager
from jevdo.importers.model import Candidate
from jevdo.monorepo.members import chosen_projects
from jevdo.monorepo.model import PackageChoice
from jevdo.tasks.data import table
from jevdo.tasks.project import Project
from jevdo.tasks.readers import workspaces
from jevdo.tools.ecosystems import NODE

_COMMANDS = {"turbo": "turbo run", "nx": "nx run-many -t"}
_LAUNCHERS = {"npm": "npm exec --no --", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}


def has_pipeline(project: Project) -> bool:
    return bool(project.first("", "turbo.json", "turbo.jsonc", "nx.json"))


def candidates(project: Project, cwd: str) -> Iterator[Candidate]:
    manifest = workspaces.manifest(project, cwd)
    for tool, command in _COMMANDS.items():
        if tool not in table(manifest, "devDependencies") | table(manifest, "dependencies"):
            continue
        config = project.data(posixpath.join(cwd, f"{tool}.json"))
        launcher = _LAUNCHERS[node_manager(project, cwd)]
        for name in table(config, "tasks") or table(config, "pipeline") or table(config, "targetDefaults"):
            if name not in table(manifest, "scripts") and chosen_projects(project, PackageChoice(NODE, cwd, name)):
                run = f"{launcher} {command} {shlex.quote(name)}"
                yield Candidate(tool, posixpath.join(cwd, "package.json"), name, run, cwd)
