"""What a job's steps run among: a private HOME, Python and PATH beside the scratch checkout, and cached installs."""

import os
import re
import shutil

from jevdo.caller import Caller
from jevdo.ci.lint.analysis import ScriptAnalyser
from jevdo.ci.model import CiStep, Job
from jevdo.environment import step_env
from jevdo.errors import Unverifiable
from jevdo.files import digest_of, is_within, write_atomically
from jevdo.git.mirror import Mirror
from jevdo.git.snapshot import Snapshot
from jevdo.scratch.checkout import Scratch
from jevdo.scratch.copies import remove
from jevdo.sites.job import home
from jevdo.sites.job.install_cache import InstallCache
from jevdo.sites.job.install_inputs import declared_inputs
from jevdo.sites.job.runtimes import Programs, bundled_uv, find_python
from jevdo.sites.job.shims import write_shims

_RUNS_PIP = re.compile(r"(?<!uv )\bpip[\d.]* |--install-types")
_NEEDS_RECENT_PIP = re.compile(r"(?<!uv )\bpip[\d.]* .*--group")


class JobEnvironment:
    def __init__(self, job: Job, snapshot: Snapshot, scratch: Scratch, caller: Caller) -> None:
        self.repo = scratch.repo
        self.root = scratch.repo.root
        self.mirror = Mirror(snapshot.repo, self.root)
        self.directory = os.path.join(scratch.home, "ci")
        self.python = self._path("venv/bin/python")
        self.temp = self._path("temp")
        self.analyser = ScriptAnalyser(snapshot)

        users = Programs(snapshot.repo.root, step_env(caller.env, snapshot.repo.root), caller)
        base_python = find_python(job.runtimes.get("python", ""), users)
        recipe = digest_of([base_python, declared_inputs(job, self.analyser)])
        content = self.repo.tree_of(self.repo.require_commit("HEAD"))
        self.installs = InstallCache(self.directory, self.root, recipe, content)

        self.env = home.private_env(scratch.env, self._path("home"), os.path.join(scratch.home, "ci-downloads"))
        self.env["PATH"] = self._search_path(job, scratch, users, base_python)
        self.programs = Programs(self.root, self.env, caller)
        if self.installs.is_new:
            self._run("make a virtualenv", base_python, "-m", "venv", "--without-pip", self._path("venv"))
        _empty_directory(self.temp)
        self._fill_home(users)
        self._write_shims(job)
        self.mirror.ignore(self.mirror.untracked())

    def provide_pip_for(self, step: CiStep) -> None:
        """Install pip if the step uses it. Only then, because it takes seconds."""
        commands = self.analyser.analyse(step).trace.commands
        text = "\n".join(" ".join(command.words) for command in commands)
        if not _RUNS_PIP.search(text):
            return
        if not os.path.exists(self._path("venv/bin/pip3")):
            seeded = self.programs._replace(cwd=self.temp).capture_output(self.python, "-m", "ensurepip")
            if seeded is None:
                self._run("install pip", "uv", "pip", "install", "--python", self.python, "pip")
        # The pip inside Python may be years behind a runner's.
        upgraded_mark = self._path("recent-pip")
        if _NEEDS_RECENT_PIP.search(text) and not os.path.exists(upgraded_mark):
            self._run("upgrade pip", self.python, "-m", "pip", "install", "pip>=25.1")
            write_atomically(upgraded_mark, b"")

    def _path(self, name: str) -> str:
        return os.path.join(self.directory, name)

    def _run(self, purpose: str, *argv: str) -> None:
        if self.programs.capture_output(*argv) is None:
            raise Unverifiable(f"could not {purpose}: `{' '.join(argv)}` failed", "installing `jevdo[ci]` may help")

    def _search_path(self, job: Job, scratch: Scratch, users: Programs, base_python: str) -> str:
        """Return PATH. The shims come first."""
        directories = [self._path("shims")]
        has_copied_venv = is_within(scratch.env.get("VIRTUAL_ENV", ""), scratch.home)
        if not (job.uses_local_dependencies and has_copied_venv):
            directories.append(self._path("venv/bin"))
        directories += [os.path.join(self.env["HOME"], directory) for directory in home.PROGRAM_DIRECTORIES]
        # A version manager's shim would look for node in the private HOME.
        node = users.capture_output("node", "-p", "process.execPath")
        directories.append(self._directory_with_only("node", node))
        directories.append(scratch.env["PATH"])
        # uv makes no environment from another one, and does not look among a version manager's Pythons.
        directories.append(self._directory_with_only("python3", base_python))
        directories.append(self._directory_with_only("uv", bundled_uv()))
        return os.pathsep.join(directories)

    def _directory_with_only(self, name: str, program: str | None) -> str:
        """Return a directory that links to one program of the many beside it, and to its launcher, such as uvx."""
        directory = self._path(f"only-{name}")
        _empty_directory(directory)
        if program:
            for each in (name, f"{name}x"):
                target = os.path.join(os.path.dirname(program), each)
                if os.path.exists(target):
                    os.symlink(target, os.path.join(directory, each))
        return directory

    def _fill_home(self, users: Programs) -> None:
        private_home = self.env["HOME"]
        home.copy_index_config(users, private_home)
        home.link_user_site_packages(users.env, private_home)
        write_atomically(os.path.join(private_home, ".gitconfig"), os.fsencode(self.mirror.anonymous_config()))

    def _write_shims(self, job: Job) -> None:
        def is_present(name: str) -> bool:
            if name == "uv" and any("uv" in step.command for step in job.installs):  # it may be about to be
                return True
            return shutil.which(name, path=self.env["PATH"]) is not None

        _empty_directory(self._path("shims"))
        write_shims(self._path("shims"), self.python, is_present)


def _empty_directory(path: str) -> None:
    remove(path)
    os.makedirs(path)
