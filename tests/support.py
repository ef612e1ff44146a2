"""Real repositories and real jev processes for tests."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import pexpect
import psutil
import pytest

from jevdo.caller import Caller, Events, Interrupt
from jevdo.git.repo import Repo
from jevdo.git.worktree import WorkTree

PROJECT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent
JEV = str(BIN / "jev")
USAGE_ERROR = 129


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class Checkout:
    """A git repository with a private home, config and cache."""

    def __init__(self, path, env):
        self.path = Path(path)
        self.env = dict(env)

    @classmethod
    def create(cls, path, env, *init_options):
        Path(path).mkdir(parents=True, exist_ok=True)
        checkout = cls(path, env)
        checkout.git("init", "-q", "-b", "main", *init_options)
        return checkout

    def run(self, *command, input="", env=None, cwd=".", timeout=120):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path / cwd,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
        )
        return Ran(done.returncode, done.stdout, done.stderr)

    def git(self, *args, **options):
        ran = self.run("git", *args, **options)
        assert ran.code == 0, ran.text
        return ran.out.strip()

    def jev(self, *args, **options):
        ran = self.run(JEV, *args, **options)
        assert "Traceback" not in ran.err, ran.err
        return ran

    def start(self, *args, env=None, cwd="", **options):
        """jev as a process that the test signals or waits for."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([JEV, *args], cwd=self.path / cwd, env=self.env | (env or {}), **(pipes | options))

    def terminal(self, *args, env=None, program=JEV):
        """jev on a real pty."""
        env = self.env | {"TERM": "xterm"} | (env or {})
        return pexpect.spawn(program, list(args), cwd=self.path, env=env, encoding="utf-8", timeout=60)

    def write(self, name, content, executable=False):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        if executable:
            file.chmod(0o755)
        return file

    def read(self, name):
        return (self.path / name).read_text()

    def draft(self, name, **keys):
        """Write an Action. JSON is YAML."""
        self.write(f".jev/actions/{name}.yaml", json.dumps({"description": f"Run {name}", **keys}, indent=1).encode())

    def action(self, name, **keys):
        """Write an Action and approve it."""
        self.draft(name, **keys)
        self.approve(name)

    def approve(self, *names):
        """As `jev review --yes` does, without the cost of a process. No names: every Action."""
        from jevdo.commands.workspace import Workspace
        from jevdo.library.record_writing import approve

        with Workspace(self.caller()) as workspace:
            library = workspace.library()
            for name in names or library.names():
                approve(library, name, "reviewed")

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def caller(self, **fields):
        return Caller("terminal", str(self.path), self.env, Events(), Interrupt())._replace(**fields)

    def snapshot(self):
        return WorkTree(Repo.find(str(self.path), self.env))


def need_program(name):
    """The path of a program, or skip the test."""
    return shutil.which(name, path=f"{BIN}{os.pathsep}{os.environ['PATH']}") or pytest.skip(f"{name} is not installed")


def need_git(major, minor):
    version = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.split()[2]
    if tuple(map(int, version.split(".")[:2])) < (major, minor):
        pytest.skip(f"needs git {major}.{minor}")


def use_the_oldest_git(checkout):
    """Put the system's git first, if it is too old to run hooks from its config; otherwise skip the test."""
    git = shutil.which("git", path=os.defpath)
    if git is None or checkout.run(git, "hook", "list", "pre-push").code != USAGE_ERROR:
        pytest.skip("needs a system git before 2.54")
    directory = checkout.path.with_name("oldest-git")
    directory.mkdir()
    (directory / "git").symlink_to(git)
    checkout.env["PATH"] = f"{directory}{os.pathsep}{checkout.env['PATH']}"


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def signal_a_thread(pid, number):
    """Have a thread other than the main one receive a signal, as the system may do at any time."""
    if sys.platform != "linux":
        pytest.skip("only Linux takes a thread's id for a process's")
    os.kill(max(thread.id for thread in psutil.Process(pid).threads() if thread.id != pid), number)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
