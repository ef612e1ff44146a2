"""Stand-ins for the user's Python environments, whose imports and installs lead to the scratch checkout."""

import os
import re
from collections.abc import Mapping, Sequence

from jevdo.environment import is_venv
from jevdo.files import is_within
from jevdo.packages import projects
from jevdo.packages.projects import VENV_NAMES, LockedProject
from jevdo.scratch import distributions, manifests, venvs
from jevdo.scratch.borrowed import BorrowedPackages
from jevdo.scratch.dependencies import Situation
from jevdo.scratch.paths import PathMap
from jevdo.scratch.python_envs import OUTSIDE, ScratchEnv, ScratchEnvs
from jevdo.tools.ecosystems import PYTHON

_WRITE_ELSEWHERE = ("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_PYTHON", "UV_SYSTEM_PYTHON", "PYTHONPYCACHEPREFIX")
_ACTIVATION = re.compile(r"""([^\s"']+)/bin/activate\b""")


class BorrowedPython(BorrowedPackages):
    """For what none of the `locked` projects installs. `replaced` maps the user's virtualenvs for those to theirs."""

    def __init__(self, situation: Situation, locked: Sequence[LockedProject], replaced: Mapping[str, str]) -> None:
        installs = [one for one in situation.installs if not projects.nearest(locked, one.step.action.cwd)]
        super().__init__(situation, PYTHON, installs)
        root = situation.root
        tools = _tools_of(situation)
        # A manager has to choose its own virtualenv, as it does for a user in whose shell none is active.
        has_active_env = "VIRTUAL_ENV" in situation.user_env or "CONDA_PREFIX" in situation.user_env
        self._activates = not locked and (has_active_env or "uv" not in tools)

        everywhere = manifests.unlocked(situation.snapshot, situation.files, PYTHON, ())
        self._projects = manifests.python_projects(root, [path for path in everywhere if not projects.is_foreign(path)])
        unlocked = manifests.unlocked(situation.snapshot, everywhere, PYTHON, locked)
        self._manifests = [path for path in unlocked if not projects.is_foreign(path)]
        self._root_is_locked = projects.nearest(locked, "") is not None
        in_checkout = self._venv_paths()

        self._found = ScratchEnvs(situation, self._projects, replaced)
        self._add_envs(in_checkout, tools, has_manifests=bool(everywhere))
        self._envs = list(self._found.by_source.values())
        self.moves = self._find_moves()
        self.places = self._find_places(in_checkout)
        if self._envs:
            self._differing = manifests.differing(self._manifests, root, situation.user_root)
        self._repackaged = self._find_repackaged()

    def _venv_paths(self) -> list[str]:
        """Return where in the checkout a virtualenv that no lock file covers may be."""
        directories = {os.path.dirname(path) for path in self._manifests}
        if not self._root_is_locked:
            directories.add("")
        return self._situation.untracked(sorted(directories), VENV_NAMES)

    def _add_envs(self, in_checkout: list[str], tools: set[str], *, has_manifests: bool) -> None:
        """Find the user's environments that the steps may import from."""
        self._found.add_virtualenvs(in_checkout)
        if not self._root_is_locked:
            self._found.add_active_virtualenv(tools, link_as_venv=".venv" in in_checkout)
        if has_manifests or any(file.endswith(".py") for file in self._situation.files):
            if not self._root_is_locked:
                self._found.add_python_on_path()
            self._found.add_tools(tools)

    def _find_moves(self) -> dict[str, str]:
        # A conda environment inside the checkout stays where it is, under its overlay.
        staying = [one.source for one in self._envs if self._situation.worktrees.path(one.source) != one.source]
        return {source: source for source in staying} | self._found.moves

    def _find_places(self, in_checkout: list[str]) -> list[str]:
        root = self._situation.root
        places = {one.place for one in self._envs if is_within(one.place, root)}
        places.update(os.path.join(root, path) for path in in_checkout)
        return [*sorted(places), os.path.join(self._situation.slot.path, OUTSIDE)]

    def provide(self, env: dict[str, str], paths: PathMap) -> None:
        user_env = self._situation.user_env
        undeclared = self._undeclared()
        for one in self._envs:
            if one.base:
                venvs.overlay(one.base, one.place, paths, user_env)
                continue
            venvs.copy_venv(one.source, one.place, paths, user_env)
            distributions.translate_origins(one.sites, paths)
            for distribution in distributions.installed(one.sites):
                if distribution.name in undeclared:
                    distributions.uninstall(distribution, os.path.dirname(distribution.info), one.place)

        for link, target in self._found.links.items():
            if not os.path.lexists(link):
                os.makedirs(os.path.dirname(link), exist_ok=True)
                os.symlink(target, link)

    def adapt(self, env: dict[str, str], paths: PathMap) -> bool:
        """Also install the project itself again wherever an old form of it would hide the content's."""
        self._require_usable(env)
        changed = False
        for one in self._current_envs():
            outdated = distributions.outdated(one.sites, self._projects, self._repackaged, self._situation.root, paths)
            for distribution, directory in list(outdated):
                distributions.reinstall(distribution, directory, one.place, one.sites[0], env)
                changed = True
        return changed

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        env = {name: value for name, value in env.items() if name not in _WRITE_ELSEWHERE}
        # A step that wrote to a file linked from uv's cache would change the user's packages too.
        env["UV_LINK_MODE"] = "copy"
        uv_venv = env.get("UV_PROJECT_ENVIRONMENT", "")
        if os.path.isabs(uv_venv) and not is_within(uv_venv, self._situation.slot.path):
            del env["UV_PROJECT_ENVIRONMENT"]
        if any(one.base for one in self._envs):
            env["PYTHONDONTWRITEBYTECODE"] = "1"

        path = env["PATH"].split(os.pathsep)
        if default := self._found.default:
            if self._activates:
                env["VIRTUAL_ENV"] = default.place
            if f"{default.place}/bin" not in path:
                path.insert(0, f"{default.place}/bin")
        env["PATH"] = os.pathsep.join([*sorted(self._found.front), *path])
        return env

    def _stamp(self) -> object:
        return [self._envs, self._found.links, repr(self._repackaged), sorted(self._undeclared())]

    def _sources(self) -> list[str]:
        # Under a lock file, an overlay only keeps a tool from importing the user's checkout.
        return [one.source for one in self._envs if not (one.base and self._root_is_locked)]

    def _provides(self, program: str) -> bool:
        paths = [os.path.join(source, "bin", program) for source in self._found.moves]
        for one in self._envs:
            if one.base:
                paths.extend(os.path.join(site, program.replace("-", "_")) for site in one.base.sites)
        return any(map(os.path.exists, paths))

    def _misfit(self, env: Mapping[str, str], *, missing_counts: bool) -> str | None:
        from jevdo.scratch import python_versions

        for one in self._current_envs():
            installed = distributions.installed(one.sites)
            served = self._manifests_served_by(one, {distribution.name for distribution in installed})
            declared = python_versions.declared_in(self._situation.snapshot, served, self._projects)
            versions = distributions.egg_versions(one.sites)
            versions |= {distribution.name: distribution.version for distribution in installed}
            python = venvs.python_version(one.place)
            if reason := python_versions.misfit(declared, versions, python, missing_counts=missing_counts):
                return reason
        return None

    def _manifests_served_by(self, scratch_env: ScratchEnv, installed: set[str]) -> list[str]:
        """Return the manifests beside an environment, and those of the projects that are installed in it."""
        root = self._situation.root
        directories = {directory for name, directory in self._projects.items() if name in installed}
        beside = os.path.dirname(scratch_env.place)
        working = {os.path.normpath(os.path.join(root, step.action.cwd)) for step in self._situation.steps}
        if is_within(beside, root):
            if self._found.default not in (None, scratch_env) and beside == root:
                return []  # Another one is active.
            directories.add(beside)
        elif scratch_env is self._found.default:
            has_its_own = {os.path.dirname(one.place) for one in self._envs if one is not scratch_env} - {root}
            directories |= {root, *working} - has_its_own
        else:
            return []

        served = []
        for path in self._manifests:
            if os.path.dirname(os.path.join(root, path)).removesuffix("/requirements") in directories:
                served.append(path)
        return served

    def _current_envs(self) -> list[ScratchEnv]:
        """Return the stand-ins, and the virtualenvs that a set-up has made."""
        known = {one.place for one in self._envs} | set(self._found.links)
        made_here = [place for place in self.places if place not in known and is_venv(place)]
        return [*self._envs, *(ScratchEnv(place, place, None) for place in made_here)]

    def _find_repackaged(self) -> dict[str, object]:
        """Return the packaging of each project that the user's checkout packages otherwise, by its directory."""
        repackaged = {}
        for directory in self._projects.values():
            packaging = manifests.packaging(directory)
            user_directory = self._situation.user_root + directory.removeprefix(self._situation.root)
            if packaging != manifests.packaging(user_directory):
                repackaged[directory] = packaging
        return repackaged

    def _undeclared(self) -> set[str]:
        """Return the names that only the user's checkout declares."""
        if not self._differing:
            return set()
        theirs = manifests.mentions(self._situation.user_root, self._manifests)
        ours = manifests.mentions(self._situation.root, self._manifests)
        return theirs - ours - set(self._projects) - {"pip"}


def _tools_of(situation: Situation) -> set[str]:
    """Return the programs that the steps run, and the Python of each virtualenv that they activate."""
    tools: set[str] = set()
    for step in situation.steps:
        tools.update(step.tools)
        tools.update(f"{venv}/bin/python" for venv in _ACTIVATION.findall(step.script))
    return tools
