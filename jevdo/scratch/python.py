"""Finds the user's Python environments, and stands in for each with one whose imports lead to the scratch checkout."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jevdo.environment import is_venv
from jevdo.scratch import distributions, manifests, venvs
from jevdo.scratch.borrowing import Dependencies, Needs, untracked_places
from jevdo.scratch.copies import signature
from jevdo.scratch.paths import PathMap, is_within
from jevdo.scratch.slots import Slot

LARGEST_COPY = 2 << 30
_VENV_NAMES = (".venv", "venv")
_INSTALLERS = re.compile(r"(pip|python)[\d.]*|pip-sync|uv|poetry|pdm|pipenv")
_OWN_ENVIRONMENTS = frozenset({"uv", "tox", "nox", "hatch"})
"""These install what the manifests declare before they run anything."""
_MANAGED = {"poetry": ("poetry.lock", "env", "info", "--path"), "pipenv": ("Pipfile", "--venv")}
"""These keep a virtualenv elsewhere, under a name made from the checkout's path."""
_INSTALL_ELSEWHERE = ("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_PYTHON", "UV_SYSTEM_PYTHON", "PYTHONPYCACHEPREFIX")


class StandIn(NamedTuple):
    source: str
    place: str
    stamp: object
    base: venvs.Interpreter | None = None
    """Set for an overlay."""

    @property
    def sites(self) -> list[str]:
        return venvs.site_dirs(self.place) + (self.base.sites if self.base else [])


class PythonEnvironments(Dependencies):
    name = "python"

    def __init__(
        self, user: str, slot: Slot, files: Sequence[str], found: Sequence[str], env: Mapping[str, str], needs: Needs
    ) -> None:
        self._user, self._root, self._env = user, slot.root, env
        self.manifests = manifests.own(found, manifests.PYTHON)
        self._projects = manifests.python_projects(slot.root, self.manifests)
        relative = untracked_places(files, self.manifests, _VENV_NAMES)
        self._links = {
            os.path.join(slot.root, place): os.path.realpath(os.path.join(user, place)) for place in relative
        }
        self._links = {place: source for place, source in self._links.items() if is_venv(source)}
        self.moves = {source: place for place, source in reversed(self._links.items())}

        active = self._active = self._active_venv(needs)
        uv_venv = os.path.join(user, env.get("UV_PROJECT_ENVIRONMENT", ".venv"))
        for name, source in (("venv", active), ("uv-venv", os.path.realpath(uv_venv))):
            if source and is_venv(source):
                inside = os.path.dirname(source) == user and untracked_places(files, (), [os.path.basename(source)])
                self.moves.setdefault(source, slot.root + source[len(user) :] if inside else f"{slot.path}/{name}")
        self._stand_ins = [self._stand_in(source, place) for source, place in self.moves.items()]
        if not active and (self.manifests or any(file.endswith(".py") for file in files)):
            self._overlay_global(f"{slot.path}/venv")
        self._default = next((one for one in self._stand_ins if one.source == self._active), None)
        if self._default and not self._default.base and ".venv" in relative:
            self._links.setdefault(os.path.join(slot.root, ".venv"), self._active)

        spare = [f"{slot.path}/venv", f"{slot.path}/uv-venv", *(os.path.join(slot.root, place) for place in relative)]
        self.places = list(dict.fromkeys([*spare, *(one.place for one in self._stand_ins)]))
        self.differing = manifests.differing(self.manifests, slot.root, user) if self._stand_ins else []
        self._repackaged = {
            directory: ours
            for directory in self._projects.values()
            if (ours := manifests.packaging(directory)) != manifests.packaging(user + directory[len(slot.root) :])
        }

    def _active_venv(self, needs: Needs) -> str:
        if is_venv(active := self._env.get("VIRTUAL_ENV") or os.devnull):
            return os.path.realpath(active)
        for tool, (manifest, *question) in _MANAGED.items():
            if manifest in self.manifests and tool in needs.tools and shutil.which(tool, path=self._env["PATH"]):
                answer = subprocess.run([tool, *question], cwd=self._user, env=self._env, capture_output=True)
                if is_venv(managed := os.fsdecode(answer.stdout).strip() or os.devnull):
                    return os.path.realpath(managed)
        return ""

    def _stand_in(self, source: str, place: str) -> StandIn:
        """A copy of the project's own virtualenv. One that is huge, partial or not the project's is overlaid."""
        names = {distribution.name for distribution in distributions.installed(venvs.site_dirs(source))}
        with open(os.path.join(source, "pyvenv.cfg"), "rb") as config:
            partial = re.search(rb"include-system-site-packages\s*=\s*true", config.read(), re.I)
        own = is_within(place, self._root) or not names.isdisjoint(self._projects)
        if own and not partial and (stamp := signature(source, LARGEST_COPY)):
            return StandIn(source, place, stamp)
        base = venvs.describe(os.path.join(source, "bin", "python"), self._user, self._env)
        return StandIn(source, place, base.stamp() if base else signature(source), base)

    def _overlay_global(self, place: str) -> None:
        python = shutil.which("python", path=self._env["PATH"]) or shutil.which("python3", path=self._env["PATH"])
        if python and (base := venvs.describe(python, self._user, self._env)):
            self._active = base.prefix
            self._stand_ins.append(StandIn(base.prefix, place, base.stamp(), base))
            if is_within(os.path.realpath(base.prefix), self._user):
                self.moves[base.prefix] = base.prefix  # a conda environment inside the checkout stays in use

    def _undeclared(self) -> set[str]:
        """Names that only the user's checkout declares."""
        if not self.differing:
            return set()
        theirs, ours = (manifests.mentions(root, self.manifests) for root in (self._user, self._root))
        return theirs - ours - set(self._projects) - {"pip"}

    def stamp(self) -> object:
        return [self._stand_ins, self._links, repr(self._repackaged), sorted(self._undeclared())]

    def copy(self, paths: PathMap) -> None:
        undeclared = self._undeclared()
        for one in self._stand_ins:
            if one.base:
                venvs.overlay(one.base, one.place, paths, self._env)
                continue
            venvs.copy_venv(one.source, one.place, paths, self._env)
            distributions.translate_origins(one.sites, paths)
            for distribution in distributions.installed(one.sites):
                if distribution.name in undeclared:
                    distributions.uninstall(distribution, os.path.dirname(distribution.info), one.place)
        for link, source in self._links.items():
            if not os.path.lexists(link):
                os.symlink(self.moves[source], link)

    def adapt(self, env: dict[str, str], paths: PathMap) -> bool:
        changed = False
        for one in self._stand_ins:
            found = distributions.outdated(one.sites, self._projects, self._repackaged, self._root, paths)
            for distribution, directory in list(found):
                distributions.reinstall(distribution, directory, one.place, one.sites[0], env)
                changed = True
        return changed

    def variables(self, env: dict[str, str], paths: PathMap) -> dict[str, str]:
        env = {name: value for name, value in env.items() if name not in _INSTALL_ELSEWHERE}
        uv_venv = env.get("UV_PROJECT_ENVIRONMENT", "")
        if os.path.isabs(uv_venv) and not is_within(uv_venv, os.path.dirname(self._root)):
            del env["UV_PROJECT_ENVIRONMENT"]
        if any(one.base for one in self._stand_ins):
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        if self._default:
            env["VIRTUAL_ENV"] = self._default.place
            if (own := os.path.join(self._default.place, "bin")) not in env["PATH"].split(os.pathsep):
                env["PATH"] = own + os.pathsep + env["PATH"]
        return env

    def used_by(self, tool: str) -> bool:
        sites = [site for one in self._stand_ins for site in (one.base.sites if one.base else ())]
        in_venv = any(os.path.exists(os.path.join(source, "bin", tool)) for source in self.moves)
        borrowed = any(os.path.exists(os.path.join(site, tool.replace("-", "_"))) for site in sites)
        return in_venv or borrowed or tool.endswith(".py") or bool(_INSTALLERS.fullmatch(tool))

    def installed_by(self, needs: Needs) -> bool:
        installs = any(_INSTALLERS.fullmatch(os.path.basename(tool)) for tool in needs.installers)
        return installs or not _OWN_ENVIRONMENTS.isdisjoint(needs.tools)
