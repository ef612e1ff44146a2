"""Tell from a check's output that it could not do its job, whatever its exit code says."""

import os
import re
from collections.abc import Collection

from jevdo.ci.guards import REFUSAL

# Launchers and task runners turn these into exit codes of their own, and a pipeline or `$(...)` may turn them into 0.
_MISSING_TOOL = re.compile(
    r"""(\S+):\ (?:command\ )?not\ found$
    | ^\S*make(?:\[\d+\])?:\ (\S+):\ No\ such\ file
    | ^(?:xargs|env):\ .?([\w.-]+).?:\ No\ such\ file
    | ^\S*python[\d.]*:\ No\ module\ named\ (\S+)
    | Failed\ to\ spawn:\ `(.+?)`
    | Executable\ `(.+?)`\ not\ found
    | [Cc]ommand\ not\ found:\ (\S+)
    | [Cc]ommand\ "(\S+)"\ not\ found
    | no\ such\ command:\ `(.+?)`
    | '(\S+)'\ is\ not\ installed\ for\ the\ toolchain
    | toolchain\ '(\S+)'\ is\ not\ installed""",
    re.VERBOSE | re.MULTILINE,
)
_NO_MEANS = re.compile(
    rf"""^.{{0,200}}?(?:{re.escape(REFUSAL)}
    | Could\ not\ resolve\ host | ENOTFOUND | EAI_AGAIN | Temporary\ failure\ in\ name\ resolution | dns\ error
    | Name\ or\ service\ not\ known | fatal:\ unable\ to\ access | Failed\ to\ (?:download|fetch) | dial\ tcp
    | No\ matching\ distribution\ found | No\ interpreter\ found | could\ not\ find\ python\ interpreter
    | Python\ interpreter\ \S+\ not\ found | Cannot\ connect\ to\ the\ Docker | requires\ at\ least\ Node
    | Can\ not\ perform\ a\ '--user' | Could\ not\ find\ an\ activated\ virtualenv
    | An\ unexpected\ error\ has\ occurred:\ CalledProcessError | Failed\ to\ (?:init|install)\ hooks?).*""",
    re.VERBOSE | re.MULTILINE,
)
# `git diff --name-only BASE | xargs -r LINTER` lints nothing, and exits with 0, when git does not know BASE.
_NO_BASE = re.compile(
    r"^fatal: (ambiguous argument|bad revision|bad object|Invalid \w+ range|\S+ no merge base).*", re.M
)


def mishap(output: str, failed: bool, linters: Collection[str]) -> str | None:
    """After exit code 0 only a missing linter or base counts, since scripts probe for other programs as they go."""
    output = "\n".join(line for line in output.splitlines() if len(line) < 1000)
    for found in _MISSING_TOOL.finditer(output):
        tool = os.path.basename(found[found.lastindex or 0])
        if failed or tool in linters:
            return f"{tool} is not installed here"
    trouble = _NO_MEANS.search(output) if failed else None
    trouble = trouble or _NO_BASE.search(output)
    return f"it could not run: {trouble[0].strip()[:200]}" if trouble else None
