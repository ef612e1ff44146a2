"""The interpreters and compilers on this machine: finding CI's Python, and telling how the versions differ."""

import glob
import importlib.util
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from jevdo.caller import STDOUT, Caller
from jevdo.process.streaming import run_process

_ANSWER_SECONDS = 600
"""A version manager may download the program first."""
_MINOR = re.compile(r"\d+\.\d+")
_VERSION = re.compile(r"\d+\.\d+(\.\d+)?")
_sysconfig_lock = threading.Lock()
"""Jobs are set up side by side, and before Python 3.12 `sysconfig` answers None while another thread loads it."""


class Programs(NamedTuple):
    """The programs that can be started in one directory, with one set of variables."""

    cwd: str
    env: Mapping[str, str]
    caller: Caller

    def capture_output(self, *argv: str) -> str | None:
        """Return what a program prints. None if it is not there or fails, as a version manager's empty shim does."""
        output = bytearray()

        def keep_stdout(data: bytes, stream: int) -> None:
            if stream == STDOUT:
                output.extend(data)

        deadline = time.monotonic() + _ANSWER_SECONDS
        try:
            ended = run_process(list(argv), self.cwd, self.env, self.caller, keep_stdout, deadline)
        except OSError:
            return None
        if ended.code:
            return None
        return os.fsdecode(bytes(output)).strip()

    def has(self, program: str) -> bool:
        return self.capture_output(program, "--version") is not None

    def version_of(self, program: str) -> str | None:
        printed = self.capture_output(program, "version" if program == "go" else "--version")
        match = _VERSION.search(printed or "")
        return match[0] if match else None


def satisfies(version: str, wanted: str) -> bool:
    """Whether CI could have had `version`. `wanted` is a version, a prefix such as `20.x`, or a range."""
    prefix = re.sub(r"(\.[x*])+$", "", wanted.removeprefix("v"))
    if f"{version}.".startswith(f"{prefix}."):
        return True
    try:
        return version in SpecifierSet(_as_python_specifier(wanted))
    except InvalidSpecifier:  # `stable`, `lts/*`
        return False


def _as_python_specifier(wanted: str) -> str:
    """Spell npm's `^1.2`, `~1.2` and `>=1 <3` as Python does."""
    match = re.fullmatch(r"([~^])v?((\d+)(\.\d+)?(\.\d+)?)", wanted)
    if not match:
        return re.sub(r"(?<=\d)\s+(?=[<>=!])", ",", wanted)
    operator, lowest, major, minor, patch = match.groups(default="")
    fixed = major
    if operator == "~" or major == "0":
        fixed += minor
    if operator == "^" and fixed == "0.0":
        fixed += patch
    return f">={lowest},=={fixed}.*"


def bundled_uv() -> str | None:
    """Return the uv that comes with jev's `ci` extra."""
    if not importlib.util.find_spec("uv"):
        return None
    from uv import find_uv_bin

    with _sysconfig_lock:
        return find_uv_bin()


def find_python(wanted: str, users: Programs) -> str:
    """Return an interpreter of CI's minor version if one is installed, else the user's own. Nothing is downloaded."""
    for candidate in _python_candidates(wanted, users):
        executable = users.capture_output(candidate, "-c", "import sys, venv; print(sys._base_executable)")
        if executable:
            return executable
    return sys.executable


def _python_candidates(wanted: str, users: Programs) -> Iterator[str]:
    match = _MINOR.match(wanted)
    if match:
        minor = match[0]
        yield f"python{minor}"
        pyenv = users.env.get("PYENV_ROOT") or os.path.join(users.env.get("HOME", ""), ".pyenv")
        yield from glob.glob(f"{glob.escape(pyenv)}/versions/{minor}.*/bin/python")
        known_to_uv = _ask_uv_for_python(minor, users)
        if known_to_uv:
            yield known_to_uv
    yield "python3"


def _ask_uv_for_python(minor: str, users: Programs) -> str | None:
    uv = shutil.which("uv", path=users.env.get("PATH")) or bundled_uv()
    if not uv:
        return None
    options = ("--system", "--no-project", "--no-cache", "--no-python-downloads")
    return users.capture_output(uv, "python", "find", *options, minor)
