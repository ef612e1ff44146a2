"""Finds every Python environment that the steps would use, and decides what stands in for each."""

import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from jevdo.environment import is_venv
from jevdo.errors import Unverifiable
from jevdo.files import is_within, read_text
from jevdo.packages.inventory import signature_of
from jevdo.packages.managed_venvs import managed_venv
from jevdo.scratch import distributions, venvs
from jevdo.scratch.copies import is_larger_than
from jevdo.scratch.dependencies import Situation

LARGEST_COPY = 2 << 30
OUTSIDE = "python"
"""The directory of the slot for stand-ins that have no place in the checkout."""
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_HOME = re.compile(r"^(~|\$HOME|\$\{HOME\})(?=/)")
_SEES_SYSTEM_PACKAGES = re.compile(r"include-system-site-packages\s*=\s*true", re.I)


class ScratchEnv(NamedTuple):
    """A copy of one of the user's environments, or an overlay on it."""

    source: str
    place: str
    stamp: object
    base: venvs.Interpreter | None = None
    """Set for an overlay."""

    @property
    def sites(self) -> list[str]:
        sites = venvs.site_dirs(self.place)
        if self.base:
            sites.extend(self.base.sites)
        return sites


class ScratchEnvs:
    """`projects` are the names of the content's own. The virtualenvs in `replaced` already have a counterpart."""

    def __init__(self, situation: Situation, projects: Collection[str], replaced: Mapping[str, str]) -> None:
        self._situation = situation
        self._env = situation.user_env
        self._projects = projects
        self._replaced = replaced
        self._described: dict[str, venvs.Interpreter | None] = {}
        self.by_source: dict[str, ScratchEnv] = {}
        self.default: ScratchEnv | None = None
        """For the environment that is active."""
        self.moves: dict[str, str] = {}
        """The virtualenvs whose paths are translated."""
        self.links: dict[str, str] = {}
        """Further names for a stand-in, or for a program in one."""
        self.front: set[str] = set()
        """Directories for the start of PATH, with single programs of environments that are not active."""

    def add_virtualenvs(self, paths: Sequence[str]) -> None:
        """Add those at these paths of the user's checkout."""
        for path in paths:
            source = os.path.realpath(os.path.join(self._situation.user_root, path))
            if is_venv(source) and source not in self._replaced:
                place = os.path.join(self._situation.root, path)
                self.links[place] = self._add(source, place).place

    def add_active_virtualenv(self, tools: Collection[str], *, link_as_venv: bool) -> None:
        """Add the one that is active or that Poetry or Pipenv keeps, and the one that uv is told to use."""
        user_root = self._situation.user_root
        active = self._env.get("VIRTUAL_ENV")
        if not (active and is_venv(active)):
            active = managed_venv(tools, user_root, self._env)
        for path in (active, os.path.join(user_root, self._env.get("UV_PROJECT_ENVIRONMENT", ".venv"))):
            if path and is_venv(path) and os.path.realpath(path) not in self._replaced:
                self._add(os.path.realpath(path), self._place_for(os.path.realpath(path)))

        if active:
            self.default = self.by_source.get(os.path.realpath(active))
        if self.default and not self.default.base and link_as_venv:
            self.links.setdefault(os.path.join(self._situation.root, ".venv"), self.default.place)

    def add_python_on_path(self) -> None:
        """Add the Python that steps get when no virtualenv is active."""
        python = self._which("python3") or self._which("python")
        if self.default or not python or os.path.realpath(_prefix(python)) in self._replaced:
            return
        if base := self._describe(python):
            self.default = self._overlay(base)

    def add_tools(self, tools: Collection[str]) -> None:
        """Add any other environment from which one of these tools would import the project."""
        for tool in sorted({"python", "python3", *tools}):
            if "/" in tool:
                self._refuse_if_it_escapes(tool)
                continue
            program = self._which(tool)
            if not program or os.path.realpath(_prefix(program)) in {*self.moves, *self._replaced}:
                continue
            # A Python that is run by name may be told to install something.
            is_named_python = tool in tools and _PYTHON.fullmatch(tool)
            base = self._interpreter_behind(program)
            if base and (is_named_python or self._holds_project(base)):
                self._put_in_front(tool, self._overlay(base))

    def _refuse_if_it_escapes(self, tool: str) -> None:
        """No variable redirects a program that is named by its full path."""
        path = _HOME.sub(lambda _: self._env.get("HOME", ""), tool)
        base = self._interpreter_behind(path) if os.path.isabs(path) else None
        if base and self._holds_project(base):
            raise Unverifiable(
                f"{tool} would import the project from your own checkout or environment",
                "name the program without its path, and activate its environment or link it as .venv",
            )

    def _put_in_front(self, tool: str, scratch_env: ScratchEnv) -> None:
        if scratch_env is self.default and scratch_env.source not in self.moves:
            return  # Its whole `bin` goes first.
        self.front.add(f"{scratch_env.place}/front")
        self.links[f"{scratch_env.place}/front/{tool}"] = f"{scratch_env.place}/bin/{tool}"

    def _interpreter_behind(self, program: str) -> venvs.Interpreter | None:
        python = program if _PYTHON.fullmatch(os.path.basename(program)) else venvs.interpreter_of(program)
        return self._describe(python) if python else None

    def _place_for(self, source: str) -> str:
        parent, name = os.path.split(source)
        if parent == self._situation.user_root and self._situation.untracked([""], [name]):
            return os.path.join(self._situation.root, name)
        return self._place_outside()

    def _place_outside(self) -> str:
        return os.path.join(self._situation.slot.path, OUTSIDE, str(len(self.by_source)))

    def _add(self, source: str, place: str) -> ScratchEnv:
        if source not in self.by_source:
            self.by_source[source] = self._copy_or_overlay(source, place)
            self.moves[source] = place
        return self.by_source[source]

    def _copy_or_overlay(self, source: str, place: str) -> ScratchEnv:
        """Return a copy of the project's own virtualenv. One that is huge, partial or not the project's is overlaid."""
        is_partial = _SEES_SYSTEM_PACKAGES.search(read_text(os.path.join(source, "pyvenv.cfg")))
        is_own = is_within(place, self._situation.root) or self._has_project_installed(venvs.site_dirs(source))
        if is_partial or not is_own or is_larger_than(source, LARGEST_COPY):
            base = self._describe(os.path.join(source, "bin", "python"))
            if base:
                return ScratchEnv(source, place, base.stamp(), base)
        return ScratchEnv(source, place, signature_of(source))

    def _overlay(self, base: venvs.Interpreter) -> ScratchEnv:
        source = os.path.realpath(base.prefix)
        return self.by_source.setdefault(source, ScratchEnv(source, self._place_outside(), base.stamp(), base))

    def _holds_project(self, base: venvs.Interpreter) -> bool:
        return self._has_project_installed(base.sites) or any(map(self._situation.worktrees.appears_in, base.hooks()))

    def _has_project_installed(self, sites: Sequence[str]) -> bool:
        return any(distribution.name in self._projects for distribution in distributions.installed(sites))

    def _which(self, tool: str) -> str | None:
        return shutil.which(tool, path=self._env["PATH"])

    def _describe(self, python: str) -> venvs.Interpreter | None:
        if python not in self._described:
            self._described[python] = venvs.describe(python, self._situation.user_root, self._env)
        return self._described[python]


def _prefix(program: str) -> str:
    return os.path.dirname(os.path.dirname(program))
