"""The virtualenv of a project that uv, Poetry, PDM or Pipenv has locked."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from functools import cached_property

from jevdo.environment import activated, is_venv, which
from jevdo.files import is_within, signature
from jevdo.packages import extras, install_inputs, projects
from jevdo.packages.managed_venvs import managed_venv
from jevdo.packages.projects import VENV_NAMES, LockedProject
from jevdo.scratch import distributions, manifests, venvs
from jevdo.scratch.dependencies import Situation
from jevdo.scratch.locked import LockedPackages
from jevdo.scratch.paths import PathMap
from jevdo.tools.ecosystems import PYTHON


class LockedVenv(LockedPackages):
    """It is `.venv` in the project's directory, and stands for each virtualenv that the user has for the project."""

    def __init__(self, situation: Situation, project: LockedProject, among: Sequence[LockedProject]) -> None:
        super().__init__(situation, project, among)
        self._venv = os.path.join(self._directory, ".venv")
        self._manifests = [
            path
            for path in projects.manifests(situation.snapshot, PYTHON)
            if projects.owner(situation.snapshot, among, posixpath.dirname(path)) == project
        ]
        self._user_venvs = self._find_user_venvs()
        self.moves = dict.fromkeys(map(os.path.realpath, self._user_venvs), self._venv)

        # A step may name the user's by its place in the checkout.
        beside = {os.path.basename(venv) for venv in self._user_venvs if os.path.dirname(venv) == self._user_directory}
        self._links = [os.path.join(self._directory, name) for name in sorted(beside - {".venv"})]
        leftovers = situation.untracked([project.directory], self._manager.installed)
        self.places += [self._venv, *self._links, *(os.path.join(situation.root, path) for path in leftovers)]

    def recipe(self, env: Mapping[str, str]) -> object:
        return [super().recipe(env), None if self._is_left_to_steps else self._install_options()]

    def build_recipe(self) -> str:
        return super().build_recipe() or install_inputs.layout_digest(self._situation.snapshot)

    def remove_builds(self) -> bool:
        if any(not installer.only_installs for installer in self.installers):
            return False
        for distribution in distributions.installed(venvs.site_dirs(self._venv)):
            if is_within(distribution.origin().path, self._situation.root):
                distributions.uninstall(distribution, os.path.dirname(distribution.info), self._venv)
        return True

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        env = super().variables(env)
        env.pop("UV_PROJECT_ENVIRONMENT", None)
        if not self._project.directory or env.get("VIRTUAL_ENV") == self._venv:
            return activated(env, self._venv)
        return env

    def provide(self, env: dict[str, str], paths: PathMap) -> None:
        if self._python and not is_venv(self._venv):
            venvs.create(self._python, self._venv, env)
            venvs.confine_pip(self._venv, env)
        for link in self._links:
            if not os.path.lexists(link):
                os.symlink(".venv", link)
        if self._manager.name == "uv":
            self._distrust_uv_cache(env)
        super().provide(env, paths)
        if is_venv(self._venv):
            # uv makes another if this one has the wrong Python.
            venvs.confine_pip(self._venv, env)

    def after_installers(self, env: dict[str, str]) -> None:
        super().after_installers(env)
        if is_venv(self._venv):
            venvs.confine_pip(self._venv, env)

    def _distrust_uv_cache(self, env: dict[str, str]) -> None:
        """uv links the user's packages to its cache, and keeps a local project's build until its manifest is newer."""
        for path in self._manifests:
            os.utime(os.path.join(self._situation.root, path))
        self._situation.mirror.refresh_index()

        for distribution in self._user_distributions:
            if edited := distribution.edited_hard_link():
                env["UV_NO_CACHE"] = "1"
                self._situation.caller.events.note(f"not using uv's cache, which shares your edit of {edited}")
                return

    def _install_options(self) -> list[str]:
        installed = {distribution.name for distribution in self._user_distributions}
        chosen = extras.options_like_the_users(self._situation.snapshot, self._project, installed)
        return [*super()._install_options(), *chosen]

    def _install_env(self, env: Mapping[str, str]) -> Mapping[str, str]:
        return activated(env, self._venv)

    def _user_has_them(self) -> bool:
        return bool(self._user_venvs)

    def _is_empty(self) -> bool:
        return not distributions.installed(venvs.site_dirs(self._venv)) and bool(self._user_distributions)

    def _runtime(self, env: Mapping[str, str]) -> object:
        return [self._python, signature(self._python)] if self._python else None

    @cached_property
    def _user_venv(self) -> str | None:
        if self._user_venvs:
            return self._user_venvs[0]
        env = {name: value for name, value in self._situation.user_env.items() if name != "VIRTUAL_ENV"}
        return managed_venv([self._manager.program], self._user_directory, env)

    @cached_property
    def _user_distributions(self) -> list[distributions.Distribution]:
        return distributions.installed(venvs.site_dirs(self._user_venv)) if self._user_venv else []

    @cached_property
    def _python(self) -> str | None:
        """The interpreter of the user's virtualenv, or else the one that they get in the project's directory."""
        if self._user_venv and os.path.exists(python := os.path.join(self._user_venv, "bin", "python")):
            return os.path.realpath(python)
        env = self._situation.user_env
        python_on_path = which("python3", env, self._situation.user_root)
        if python_on_path and (described := venvs.describe(python_on_path, self._situation.user_root, env)):
            return os.path.realpath(described.executable)
        return None

    def _find_user_venvs(self) -> list[str]:
        env = self._situation.user_env
        found = []
        if (active := env.get("VIRTUAL_ENV")) and is_venv(active) and self._is_the_projects(active):
            found.append(active)
        for name in (env.get("UV_PROJECT_ENVIRONMENT"), *VENV_NAMES):
            if name and is_venv(venv := os.path.normpath(os.path.join(self._user_directory, name))):
                found.append(venv)
        return found

    def _is_the_projects(self, venv: str) -> bool:
        if self._situation.worktrees.path(os.path.dirname(venv)) == self._directory:
            return True
        own_names = manifests.python_projects(self._situation.root, self._manifests)
        return any(distribution.name in own_names for distribution in distributions.installed(venvs.site_dirs(venv)))
