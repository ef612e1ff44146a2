"""Telling that a command could not do its job, whatever its exit code says.

A pipeline, a substitution or `|| true` turns a missing tool into exit code 0, and a task runner gives it a code of its
own. So the attempt to start it is recorded where it happens, and the output is read where that cannot be done.
"""

import contextlib
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from jevdo.environment import which
from jevdo.files import digest_of, read_text, write_atomically

REFUSAL = "is not run by jev ci lint"
"""What a shim prints in place of a program that would change the machine."""
NOT_FOUND = 127
NOT_EXECUTABLE = 126

_RECORD_VARIABLE = "JEV_NOT_FOUND"
_LONGEST_LINE = 1000

# Appends `$tool` and `$script` to the record. To ask for a version is only to probe, as `command -v` does.
_RECORD = (
    'case "$#:$*" in 1:--version|1:-[vV]|1:version|1:--help) ;; *) '
    f"""(umask 077; printf '%s\\t%s\\n' "$tool" "$script" >>"${_RECORD_VARIABLE}") 2>/dev/null || : ;; esac"""
)

# bash calls this, in a subshell, in place of a command that it cannot find. Every bash below the step inherits it.
_BASH_HANDLER = (
    "() { { set +eux; } 2>/dev/null; local tool=$1 script=${BASH_SOURCE[1]:-$0}; shift; "
    f"{_RECORD}; "
    'echo "$script: line $BASH_LINENO: $tool: command not found" >&2; '
    f"return {NOT_FOUND}; }}"
)

# Last on PATH, under a missing tool's name. It steps aside for a directory that a script has appended.
_STAND_IN = f"""#!/bin/sh
tool=${{0##*/}} script=
rest=${{PATH##*"${{0%/*}}"}}
if [ -n "$rest" ] && real=$(PATH=${{rest#:}}; command -v "$tool"); then exec "$real" "$@"; fi
{_RECORD}
echo "sh: $tool: command not found" >&2
exit {NOT_FOUND}
"""

_SHELL_MESSAGES = r"""
    ^\S+(?:\ line)?\ \d+:\ (?:exec:\ )?(\S+):\ (?:not\ found|command\ not\ found|No\ such\ file.*)$
  | ^\S+:\ (\S+):\ command\ not\ found$
  | ^\S+:\ command\ not\ found:\ (\S+)$
  | ^\S*(?:make(?:\[\d+\])?|xargs|env|find|timeout|nice|nohup|stdbuf):\ (?:[\w\ ]*\ )?      # in any language
        [^\w./]?([\w./+-]+)[^\w:]{0,2}:\ (?!exited|terminated).*
  | ^\S+:\ \w+\ \d+\ ?:\ (\S*/\S+?)\ ?:\ .*                                                 # bash, of a path
"""
_PYTHON_MESSAGE = r"^\S*python[\d.]*:\ No\ module\ named\ (\S+)"
_LAUNCHER_MESSAGES = r"""
    Failed\ to\ spawn:\ `?([^`\r\n]+)
  | Executable\ `(.+?)`\ not\ found
  | ^(?:bundler:\ c|C)ommand\ not\ found:\ (\S+)
  | (?:error|ERR_PNPM\w+)\W+Command\ "(\S+)"\ not\ found
  | no\ such\ command:\ `(.+?)`
  | '(\S+)'\ is\ not\ installed\ for\ the\ toolchain
  | toolchain\ '(\S+)'\ is\ not\ installed
"""
_RUNNER_GOT_127 = r"(?:^\S*make\S*:\ \*\*\*.*|exit\ (?:code|status))\ 127$"
_ENVIRONMENT_ERRORS = rf"""
    ^.{{0,200}}?(?:{re.escape(REFUSAL)}
    | Could\ not\ resolve\ host | ENOTFOUND | EAI_AGAIN | Temporary\ failure\ in\ name\ resolution | dns\ error
    | Name\ or\ service\ not\ known | fatal:\ unable\ to\ access | Failed\ to\ (?:download|fetch) | dial\ tcp
    | No\ matching\ distribution\ found | No\ interpreter\ found | could\ not\ find\ python\ interpreter
    | Python\ interpreter\ \S+\ not\ found | Cannot\ connect\ to\ the\ Docker | requires\ at\ least\ Node
    | Can\ not\ perform\ a\ '--user' | Could\ not\ find\ an\ activated\ virtualenv
    | An\ unexpected\ error\ has\ occurred:\ CalledProcessError | Failed\ to\ (?:init|install)\ hooks?).*
"""
# `git diff --name-only BASE | xargs -r LINTER` lints nothing, and exits with 0, when git does not know BASE.
_UNKNOWN_REVISION = (
    r"^fatal:\ (?:ambiguous\ argument|bad\ revision|bad\ object|Invalid\ \w+\ range|\S+\ no\ merge\ base).*"
)


class MissingTool(NamedTuple):
    name: str
    is_module: bool = False
    """It was run with `python -m`."""


class ToolWatch:
    """Finds out whether the scripts of one step tried to start a tool that is not there."""

    def __init__(self, env: Mapping[str, str], cwd: str) -> None:
        self._env = env
        self._cwd = cwd
        directory = os.environ.get("TMPDIR", "")
        if not os.access(directory, os.W_OK):
            directory = "/tmp"
        self._record = os.path.join(os.path.abspath(directory), f"jev-not-found-{os.urandom(16).hex()}")
        self._stand_ins: str | None = None
        self._tried_by_step: list[str] = []
        self._tried_below: list[str] = []

    def add_stand_ins(self, tools: Collection[str], cache: str) -> None:
        """Catch the attempts of other shells than bash too. Not for a tool that is probed: the probe would find it."""
        names = sorted(tool for tool in tools if re.fullmatch(r"\w[\w.+-]*", tool) and self._is_absent(tool))
        if not names:
            return
        # The same path each time, since some build tools start afresh when PATH changes.
        directory = os.path.join(cache, "not-found", digest_of([names, _STAND_IN])[:16])
        with contextlib.suppress(OSError):
            for name in names:
                if not os.path.exists(os.path.join(directory, name)):
                    write_atomically(os.path.join(directory, name), _STAND_IN.encode(), 0o700)
            self._stand_ins = directory

    def watched(self, env: Mapping[str, str]) -> dict[str, str]:
        """Return `env` with what records the attempts."""
        env = {**env, _RECORD_VARIABLE: self._record, "BASH_FUNC_command_not_found_handle%%": _BASH_HANDLER}
        if self._stand_ins:
            env["PATH"] = os.pathsep.join([env.get("PATH", os.defpath), self._stand_ins])
        return env

    def collect(self, argv: Sequence[str]) -> None:
        """Read and remove the record of the script that `argv` ran."""
        self._tried_by_step = []
        self._tried_below = []
        for line in read_text(self._record).splitlines():
            tool, _, script = line.partition("\t")
            is_own_script = bool(script) and script in argv[1:]
            (self._tried_by_step if is_own_script else self._tried_below).append(tool)
        with contextlib.suppress(OSError):
            os.unlink(self._record)

    def missing_tool(self, exit_code: int, output: str, tools: Collection[str]) -> MissingTool | None:
        """Return the tool that the last script lacked. `tools` are those that the step is known to run.

        Below the step's own script only those count, since a test suite may try a missing command on purpose.
        """
        known = {os.path.basename(tool) for tool in tools}
        tried = [*self._tried_by_step, *(tool for tool in self._tried_below if tool in known)]
        for tool in tried:
            if self._is_absent(tool):  # Or the script went on to install it.
                return MissingTool(tool)
        if exit_code == 0 and not any(name in output for name in known):
            return None
        return self._named_in_output(exit_code, _without_long_lines(output), known)

    def _named_in_output(self, exit_code: int, output: str, known: Collection[str]) -> MissingTool | None:
        """Return the tool that Python, a shell or a launcher says it could not start."""
        for module in _names(_PYTHON_MESSAGE, output):
            if module in known:
                return MissingTool(module, is_module=True)
        not_started = [tool for tool in _names(_SHELL_MESSAGES, output) if self._is_absent(tool)]
        for tool in not_started:
            if os.path.basename(tool) in known:
                return MissingTool(tool)
        for tool in _names(_LAUNCHER_MESSAGES, output):
            if exit_code != 0 or tool in known:
                return MissingTool(tool)
        if exit_code == NOT_FOUND or (exit_code != 0 and _search(_RUNNER_GOT_127, output)):
            return MissingTool(not_started[-1]) if not_started else None
        return None

    def _is_absent(self, tool: str) -> bool:
        if "/" in tool:
            return not os.path.exists(os.path.join(self._cwd, tool))
        return which(tool, self._env, self._cwd) is None


def environment_error(output: str, *, failed: bool) -> str | None:
    """Return the line which shows that a workflow's step lacked the network, an interpreter or a revision."""
    output = _without_long_lines(output)
    found = _search(_ENVIRONMENT_ERRORS, output) if failed else None
    found = found or _search(_UNKNOWN_REVISION, output)
    return found[0].strip()[:200] if found else None


def _without_long_lines(output: str) -> str:
    return "\n".join(line for line in output.splitlines() if len(line) < _LONGEST_LINE)


def _search(pattern: str, output: str) -> re.Match[str] | None:
    return re.search(pattern, output, re.VERBOSE | re.MULTILINE)


def _names(pattern: str, output: str) -> list[str]:
    """Return what each match captured, whichever of the pattern's alternatives it was."""
    return [found[found.lastindex or 0] for found in re.finditer(pattern, output, re.VERBOSE | re.MULTILINE)]
