"""The `node_modules` of a project that npm, pnpm, Yarn or Bun has locked."""

import os
import posixpath
from collections.abc import Mapping, Sequence

from jevdo.environment import which
from jevdo.errors import Unverifiable
from jevdo.files import signature
from jevdo.packages import install_inputs, projects
from jevdo.packages.projects import LockedProject
from jevdo.packages.usage import PackageUser
from jevdo.scratch.dependencies import Situation
from jevdo.scratch.locked import LockedPackages
from jevdo.tasks.data import table
from jevdo.tools.ecosystems import NODE

_YARN_FILES = (".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json")
_YARN_DIRECTORY = (".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz")


class LockedNodeModules(LockedPackages):
    may_be_linked = True

    def __init__(self, situation: Situation, project: LockedProject, among: Sequence[LockedProject]) -> None:
        super().__init__(situation, project, among)
        snapshot = situation.snapshot
        directories = projects.package_directories(snapshot, NODE)
        self._members = [one for one in directories if projects.owner(snapshot, among, one) == project]
        self._installed = situation.untracked(self._members, ["node_modules"])
        if project.manager.name == "yarn":
            self._installed += situation.untracked([project.directory], _YARN_FILES + _YARN_DIRECTORY)

        for path in self._installed:
            self.places.append(os.path.join(situation.root, path))
            if os.path.isdir(source := os.path.join(situation.user_root, path)):
                self.moves[os.path.realpath(source)] = os.path.join(situation.root, path)

        # Lifecycle scripts may read any file, so with them every commit would wait for an install.
        only_tools = not self._installing and all(step.needs_only_tools for step in self._node_users())
        self._skips_scripts = (
            only_tools and self._reads_whole_tree and install_inputs.can_skip_scripts(snapshot, project.lock_file)
        )
        if self._skips_scripts:
            self.name += " without scripts"

    def runs_project_code(self) -> bool:
        return not self._skips_scripts and super().runs_project_code()

    def _node_users(self) -> list[PackageUser]:
        return [step for step in self._situation.steps if step.may_use(NODE)]

    def _install_options(self) -> list[str]:
        options = super()._install_options()
        return [*options, "--ignore-scripts"] if self._skips_scripts else options

    def _user_has_them(self) -> bool:
        return any(os.path.exists(os.path.join(self._situation.user_root, path)) for path in self._installed)

    def _is_empty(self) -> bool:
        has_any = any(os.path.exists(os.path.join(self._situation.root, path)) for path in self._installed)
        return not has_any and any(self._declared(member) for member in self._members)

    def _runtime(self, env: Mapping[str, str]) -> object:
        node = which("node", env, self._directory)
        return [node, signature(os.path.realpath(node))] if node else None

    def _check_lock(self, env: Mapping[str, str]) -> None:
        """Yarn 1 holds only the root's manifest against the lock file, and resolves a workspace's afresh."""
        lock = projects.lock_text(self._situation.snapshot, self._project.lock_file)
        if "yarn lockfile v1" not in lock or len(self._members) == 1:
            return
        members = [member for member in self._members if not projects.is_foreign(f"{member}/")]
        own_names = {self._manifest(member).get("name") for member in members}
        workspace_members = self._workspace_members()
        for member in members:
            if member not in workspace_members:
                continue
            for name, wanted in self._declared(member).items():
                is_local = name in own_names or str(wanted).startswith(("file:", "link:"))
                if not is_local and f"{name}@{wanted}" not in lock:
                    manifest = posixpath.join(member, "package.json")
                    message = f"{manifest} asks for {name}@{wanted}, which {self._project.lock_file} does not have"
                    raise Unverifiable(message, "run `yarn install`, and commit the lock file")

    def _workspace_members(self) -> list[str]:
        from jevdo.tasks.project import Project
        from jevdo.tasks.readers import workspaces

        return workspaces.members(Project(self._situation.snapshot), self._project.directory)

    def _manifest(self, directory: str) -> dict[str, object]:
        return install_inputs.read_json(self._situation.snapshot, posixpath.join(directory, "package.json"))

    def _declared(self, directory: str) -> dict[str, object]:
        manifest = self._manifest(directory)
        return table(manifest, "dependencies") | table(manifest, "devDependencies")
