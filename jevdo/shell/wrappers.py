"""Commands that take other commands as text, or fill one in from a list of files."""

import re
from collections.abc import Sequence

from jevdo.shell.interpreters import interpreted
from jevdo.shell.launchers import Launch, peel, program
from jevdo.shell.options import read_arguments
from jevdo.shell.outputs import found_by
from jevdo.shell.parse import Command

_CONCURRENTLY = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes --restart-tries --hide"
_ADDRESS = re.compile(r":?\d|[\w-]+://|(tcp|localhost):")
_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = ("turbo", "lerna", "nx", "run-s", "run-p", "npm-run-all", "gulp", "grunt", "hereby", "nps")


def inner_scripts(words: Sequence[str]) -> list[str]:
    """The scripts that `concurrently` and its like are given."""
    name = program(words[0])
    if name == "cross-env-shell":
        return [" ".join(words[1:])]
    if name in ("start-server-and-test", "start-test", "server-test"):
        given = [word for word in read_arguments(words[1:], "--expect").operands if not _ADDRESS.match(word)]
        # Each is a script's name or a command; the last defaults to `test`, and the first to `start`.
        given = [*(given or ["start"]), *(["test"] if len(given) < 2 else [])]
        return [script if " " in script else f"npm run {script}" for script in given]
    if name not in ("concurrently", "conc"):
        return []
    scripts = []
    for script in read_arguments(words[1:], _CONCURRENTLY).operands:
        runner, _, task = script.partition(":")
        scripts.append(f"{runner} run {task.partition('(')[0]}" if runner in _RUNNERS else script)
    return scripts


def package_binary(words: Sequence[str]) -> Launch | None:
    """yarn, pnpm and bun take the name of an installed program where they find no script of that name."""
    found = read_arguments(words[1:], "-C --dir --cwd -F --filter", stop=True)
    rest = found.operands[1:] if found.operands[:1] == ["run"] else found.operands
    if program(words[0]) not in _RUNNERS[1:] or not rest or interpreted(words):
        return None
    is_program = peel(rest) or interpreted(rest) or inner_scripts(rest) or rest[0] in _TASK_RUNNERS
    return Launch(words[0], tuple(rest), found.last("-C --dir --cwd")) if is_program else None


def fed_commands(launch: Launch, command: Command) -> list[tuple[str, ...]]:
    """What a launcher starts, with the files that `find` or `xargs` would fill in where they are known."""
    if launch.launcher == "find":
        fed = [found_by(command.words)]
    elif launch.launcher in ("xargs", "parallel") and command.stdin and "$" not in command.stdin:
        fed = command.stdin.split()
    else:
        return [launch.words]
    if not any("{}" in word for word in launch.words):
        return [(*launch.words, item) for item in fed]
    return [tuple(word.replace("{}", item) for word in launch.words) for item in fed]
