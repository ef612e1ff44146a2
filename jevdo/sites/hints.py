"""What the scratch checkout lacks and the user's has, where a failed step's output points to it."""

import io
import os
import re
from collections.abc import Sequence

from jevdo.errors import first_few
from jevdo.files import read_text
from jevdo.git.repo import Repo
from jevdo.git.search import mentions_word
from jevdo.git.worktree import WorkTree
from jevdo.tools import ecosystems

_SAYS_MISSING = re.compile(
    r"no such|not found|ENOENT|cannot (find|open|stat|access|import|resolve)|can't (find|open|cd|resolve)"
    r"|could not (find|open|read|resolve)|does not exist|doesn't exist|no module named|missing|no rule to make",
    re.IGNORECASE,
)
_WORD = re.compile(r"\.?[\w-]+(?:\.[\w-]+)*")
_SHORTEST_TELLING_VALUE = 3
_EVERYDAY_VALUES = ("true", "false", "test", "error", "info", "debug", "none", "null", "yes", "off")


def hints_for(output: str, user: Repo, scratch: Repo) -> list[str]:
    """Return a line for each likely cause of a failure that lies in the scratch checkout, not in the content."""
    complaints = "\n".join(line for line in output.splitlines() if _SAYS_MISSING.search(line))
    absent = [path.removesuffix("/") for path in WorkTree(user).status.ignored]
    absent = [path for path in absent if not os.path.lexists(scratch.path(path))]

    hints = []
    if env_files := [path for path in absent if _is_wanted_env_file(path, output, user, scratch)]:
        remedy = "if that is why, add it to the check's `carry` or `env_file`"
        hints.append(f"it ran without your ignored {first_few(env_files, 3)}; {remedy}")
    if files := _named_in(complaints, [path for path in absent if path not in env_files]):
        remedy = "if that is why, add what builds it to `needs`, or it to `carry`"
        hints.append(f"it ran without your ignored {first_few(files, 3)}; {remedy}")
    if siblings := _siblings_in(complaints, user, scratch):
        remedy = "give its full path in a variable, or make it a submodule or a dependency"
        hints.append(f"the scratch checkout has no sibling {first_few(siblings, 3)}; {remedy}")
    return hints


def _is_wanted_env_file(path: str, output: str, user: Repo, scratch: Repo) -> bool:
    """Return whether the output names the file or one of its variables, or shows a value that the code asks for."""
    name = os.path.basename(path)
    if not (name.startswith(".env") or name.endswith(".env")) or os.path.isdir(user.path(path)):
        return False
    from dotenv.parser import parse_stream

    bindings = parse_stream(io.StringIO(read_text(user.path(path))))
    variables = {binding.key: binding.value or "" for binding in bindings if binding.key}
    unset = {variable: value for variable, value in variables.items() if variable not in scratch.env}
    words = set(re.findall(r"\w+", output))
    if name in _WORD.findall(output) or words.intersection(unset):
        return True
    return mentions_word(scratch, [variable for variable, value in unset.items() if _shows_value(output, value)])


def _shows_value(output: str, value: str) -> bool:
    if len(value) < _SHORTEST_TELLING_VALUE or value.lower() in _EVERYDAY_VALUES:
        return False
    return bool(re.search(rf"(?<![\w/]){re.escape(value)}(?![\w/])", output))


def _named_in(complaints: str, paths: Sequence[str]) -> list[str]:
    """Return the paths whose names stand in the complaints, as files or as modules. Caches are never the cause."""
    words = set(_WORD.findall(complaints))
    modules = set(re.findall(r"(?:No module named|Cannot find module|cannot import name) '\S*?([\w-]+)'", complaints))
    named = []
    for path in paths:
        name = os.path.basename(path)
        if ecosystems.matches(path, ecosystems.caches() + ecosystems.installed()):
            continue
        if name in words or name.partition(".")[0] in modules:
            named.append(path)
    return named


def _siblings_in(complaints: str, user: Repo, scratch: Repo) -> list[str]:
    """Return what the complaints look for beside the checkout, and the user has beside theirs."""
    beside_scratch = re.escape(os.path.dirname(scratch.root))
    siblings = []
    for name in dict.fromkeys(re.findall(rf"(?:\.\.|{beside_scratch})/(\w[\w.-]*)", complaints)):
        path = os.path.join(os.pardir, name)
        if os.path.exists(user.path(path)) and not os.path.exists(scratch.path(path)):
            siblings.append(path)
    return siblings
