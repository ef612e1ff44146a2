"""The packages of a project that has a lock file: exactly what the content locks, installed by its own manager."""

import os
import re
import shlex
import time
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property

from jevdo.environment import which
from jevdo.errors import Unverifiable
from jevdo.files import decode, digest_of, signature, write_atomically
from jevdo.packages import install_inputs, projects, siblings
from jevdo.packages.projects import LockedProject
from jevdo.packages.usage import PackageUser
from jevdo.process.streaming import run_process
from jevdo.receipts.variables import passed_on
from jevdo.scratch.dependencies import Packages, Situation
from jevdo.scratch.paths import PathMap
from jevdo.scratch.sibling_copies import copy_siblings, sibling_places
from jevdo.tools import ecosystems

_INSTALL_SECONDS = 1800
_LINES_SHOWN = 15


class LockedPackages(Packages):
    """`among` is every locked project of the ecosystem."""

    def __init__(self, situation: Situation, project: LockedProject, among: Sequence[LockedProject]) -> None:
        self._situation = situation
        self._project = project
        self._among = among
        self._manager = project.manager
        self._ecosystem = project.manager.ecosystem
        self._directory = os.path.normpath(os.path.join(situation.root, project.directory))
        self._user_directory = os.path.normpath(os.path.join(situation.user_root, project.directory))
        self.name = f"locked {project.lock_file}"
        self.notes = []
        self.moves = {}
        self._private = os.path.join(situation.slot.path, "managers", digest_of(self.name)[:16])
        self.places = [self._private]
        self._siblings: dict[str, str] = {}

        self._installing = [one for one in situation.installs if one.installs(project, among)]
        if not self._installing and not self._find_manager():
            # Someone who does not have the manager may have an Action that does without it.
            self._installing = [one for one in situation.installs if one.uses_installer_of(self._ecosystem)]
        self.installers = [one for one in self._installing if not one.step.action.is_check]
        if self._installing:
            # A commit's plan often has no install step where a push's has one. Each keeps a set of its own.
            self.name += " with install steps"

    @abstractmethod
    def _user_has_them(self) -> bool: ...

    @abstractmethod
    def _is_empty(self) -> bool: ...

    @abstractmethod
    def _runtime(self, env: Mapping[str, str]) -> object:
        """Return what identifies the interpreter that they are installed for."""

    def is_wanted(self) -> bool:
        """Return whether some step needs these packages, or possibly does and the user has them too."""
        if self._installing or any(self._is_near(step) for step in self._plain_users):
            return True
        is_sample = projects.is_foreign(self._project.lock_file)
        return self._user_has_them() and not is_sample

    def take_in_siblings(self) -> None:
        """Make copies of the dependencies outside the repository a part of these packages."""
        self._siblings = sibling_places(self._situation)
        self.places += self._siblings.values()
        if paths := siblings.sibling_paths(self._situation.snapshot):
            self.notes.append(f"it used a copy of your {', '.join(paths)}, which the commit does not hold")

    def is_required(self) -> bool:
        if self._installing:
            return True
        return any(
            self._is_near(step) or not projects.nearest(self._among, step.action.cwd) for step in self._plain_users
        )

    def recipe(self, env: Mapping[str, str]) -> object:
        facts = ecosystems.named(self._ecosystem)
        manager = self._find_manager()
        home = env.get("HOME", "")
        return {
            "content": install_inputs.declared_digest(self._situation.snapshot, self._ecosystem),
            "installers": [one.step.implementation.exact_digest for one in self._installing],
            "siblings": siblings.siblings_digest(self._situation.snapshot),
            "left to them": self._is_left_to_steps,
            "manager": [manager, signature(os.path.realpath(manager))] if manager else None,
            "runtime": self._runtime(env),
            "variables": {name: env[name] for name in env if name.upper().startswith(facts.install_variables)},
            "settings": [signature(os.path.join(home, name)) for name in self._manager.config_files],
            "carried": [signature(os.path.join(self._situation.user_root, path)) for path in self._carried_settings()],
        }

    def build_recipe(self) -> str:
        return self._situation.whole_tree() if self.runs_project_code() else ""

    def runs_project_code(self) -> bool:
        return super().runs_project_code() or self._reads_whole_tree

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        env = env | dict(self._manager.scratch_env)
        if self._manager.cache_variable:
            env[self._manager.cache_variable] = os.path.join(self._private, "cache")
        # The manager may be installed among the user's packages, which are not on this PATH.
        env["PATH"] = os.pathsep.join([env["PATH"], os.path.join(self._private, "bin")])
        return env

    def provide(self, env: dict[str, str], paths: PathMap) -> None:
        copy_siblings(self._siblings, paths)
        if manager := self._find_manager():
            launcher = f'#!/bin/sh\nexec {shlex.quote(manager)} "$@"\n'
            write_atomically(os.path.join(self._private, "bin", self._manager.program), os.fsencode(launcher), 0o777)
            self._check_lock(env)
        if not self._is_left_to_steps:
            self._install(env)

    def after_installers(self, env: dict[str, str]) -> None:
        if self._is_left_to_steps and self._is_empty() and self._find_manager():
            # The step installed somewhere else after all.
            self._install(env)

    def _install_options(self) -> list[str]:
        return list(self._manager.install_options)

    def _install_env(self, env: Mapping[str, str]) -> Mapping[str, str]:
        return env

    def _check_lock(self, env: Mapping[str, str]) -> None:
        if self._manager.check_lock:
            failure = f"{self._project.lock_file} could not be shown to fit {self._manager.manifest}"
            self._run(self._manager.check_lock.split(), env, failure)

    def _install(self, env: Mapping[str, str]) -> None:
        lock_file = self._project.lock_file
        if not self._find_manager():
            hint = f"install {self._manager.program}, or add an Action that installs them to the check's `needs`"
            raise Unverifiable(f"{self._manager.program} is needed to install {lock_file}, and is not on PATH", hint)

        command = [*self._manager.install.split(), *self._install_options()]
        self._situation.caller.events.note(f"installing {lock_file} in the scratch checkout: {shlex.join(command)}")
        self._run(command, env, f"could not install {lock_file}")

    def _run(self, command: Sequence[str], env: Mapping[str, str], failure: str) -> None:
        output = bytearray()
        deadline = time.monotonic() + _INSTALL_SECONDS
        caller = self._situation.caller
        env = {**passed_on(self._install_env(env), ()), "PWD": self._directory}
        ended = run_process(command, self._directory, env, caller, lambda data, _: output.extend(data), deadline)
        if ended.stopped:
            raise Unverifiable(f"{failure}: `{shlex.join(command)}` was stopped ({ended.stopped})")
        if ended.code:
            message = f"{failure}: `{shlex.join(command)}` exited with {ended.code}"
            raise Unverifiable(message, _complaint(decode(bytes(output))))

    def _find_manager(self) -> str | None:
        return which(self._manager.program, self._situation.user_env, self._situation.user_root)

    def _carried_settings(self) -> list[str]:
        return [path for path in self._situation.carried if ecosystems.matches(path, self._manager.config_files)]

    @cached_property
    def _reads_whole_tree(self) -> bool:
        return install_inputs.reads_whole_tree(self._situation.snapshot, self._ecosystem, self._project.directory)

    @cached_property
    def _is_left_to_steps(self) -> bool:
        """Whether steps install them before any other step uses them."""
        installing = {one.step.action.name for one in self._installing}
        earlier: set[str] = set()
        for one in self._installing:
            earlier.update(one.step.needs)
        others = [step for step in self._plain_users if step.action.name not in installing | earlier]
        return bool(installing) and all(installing.intersection(step.needs) for step in others if self._is_near(step))

    @cached_property
    def _plain_users(self) -> list[PackageUser]:
        return [step for step in self._situation.steps if step.names(self._ecosystem) or self._locks_a_tool_of(step)]

    def _locks_a_tool_of(self, step: PackageUser) -> bool:
        lock = projects.lock_text(self._situation.snapshot, self._project.lock_file)
        for program in step.unknown_programs(self._ecosystem):
            if any(os.path.lexists(path) for path in self._user_paths_of(program)):
                return True
            if program in lock and re.search(rf"""(?m)(^|["'/]|^  ){re.escape(program)}["@]""", lock):
                return True
        return False

    def _user_paths_of(self, program: str) -> list[str]:
        return [os.path.join(source, directory, program) for source in self.moves for directory in ("bin", ".bin")]

    def _is_near(self, step: PackageUser) -> bool:
        if projects.nearest(self._among, step.action.cwd) == self._project:
            return True
        return bool(self._project.directory) and step.mentions(self._project.directory)


def _complaint(output: str) -> str:
    """Return the part of a manager's output that says what went wrong."""
    lines = []
    for line in map(str.rstrip, output.splitlines()):
        if line.endswith("Clean install a project"):
            break  # npm follows its complaint with a page of help.
        if line:
            lines.append(line)
    return "\n  ".join(lines[-_LINES_SHOWN:])
