"""What every task-file reader returns."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from jevdo.shell.parse import is_literal


class Part(NamedTuple):
    """A piece of an implementation: a whole file (`task` is None), one task, or the file's SETTINGS."""

    path: str
    task: str | None
    content: bytes


UNKNOWN = "${_}"  # In shell text, whatever only running the project would tell.
SETTINGS = "(settings)"
DEFAULT = "(default)"  # The task that stands for a runner called with no task.


class Task(NamedTuple):
    name: str
    file: str
    content: str  # What a reviewer approves: all that decides what the task does, and no more.
    scripts: tuple[str, ...] = ()  # Shell text. Each starts afresh in `cwd`.
    cwd: str = ""
    needs: tuple[str, ...] = ()  # Other tasks of the same TaskFile that it triggers.
    env: tuple[tuple[str, str], ...] = ()
    description: str = ""
    listed: bool = True  # False for what people do not call by name: hooks, private helpers, rules for files.
    parameters: tuple[str, ...] = ()  # Variables that take the arguments, in order.
    required: tuple[str, ...] = ()  # Those of them that have no default.
    code: tuple[tuple[str, str], ...] = ()  # Language and text of the bodies that are not shell.


class TaskFile:
    """`startup` is what runs whenever the file is loaded; its scripts are implementation but say nothing of a task."""

    def __init__(self, path: str, tasks: Iterable[Task] = (), settings: str = "") -> None:
        self.path = path
        self.tasks = {task.name: task for task in tasks}
        self.aliases: dict[str, str] = {}
        self.settings = {path: settings}
        self.startup: list[Task] = []

    def add(self, task: Task) -> None:
        """One name may be defined several times, as for each operating system. All of them count."""
        if earlier := self.tasks.get(task.name):
            task = earlier._replace(
                content=f"{earlier.content}\n{task.content}",
                scripts=earlier.scripts + task.scripts,
                needs=earlier.needs + task.needs,
                code=earlier.code + task.code,
                description=earlier.description or task.description,
            )
        self.tasks[task.name] = task

    def find(self, name: str) -> list[Task]:
        """The tasks that a name, a glob or a word with unknown parts may mean."""
        if task := self.tasks.get(name) or self.tasks.get(self.aliases.get(name, "")):
            return [task]
        pattern = as_glob(name)
        return [task for task in self.tasks.values() if "*" in pattern and fnmatchcase(task.name, pattern)]


class Use(NamedTuple):
    """A command's request to one task file."""

    file: TaskFile
    names: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    incidental: bool = False  # The command has a job of its own, as `npm ci` has, and runs these if they exist.
    muted: bool = False  # The tasks are hooks: that one fixes what it finds, or is unknown, changes no verdict.


def as_glob(word: str) -> str:
    """The word with `*` for whatever is only known at run time."""
    if is_literal(word):
        return word
    return re.sub(r"\$\(.*\)|\$\{[^}]*\}|\$\w+|\$.?|`.*`", "*", word).replace("**", "*")


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table at these keys; empty when anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A list for a key that takes one value or several."""
    return [] if value is None else value if isinstance(value, list) else [value]


def strings(value: object) -> tuple[str, ...]:
    return tuple(item for item in items(value) if isinstance(item, str))


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def variables(value: object) -> tuple[tuple[str, str], ...]:
    return tuple((name, text) for name, text in table(value).items() if isinstance(text, str))


def without(mapping: Mapping[str, Any], keys: str) -> dict[str, Any]:
    dropped = keys.split()
    return {key: value for key, value in mapping.items() if key not in dropped}


def render(value: object) -> str:
    """Data as a reviewer reads it: the same for any layout, quoting or comments in the file."""
    if isinstance(value, str):
        return value
    return json.dumps(value, indent=2, ensure_ascii=False, default=str).replace("\\n", "\\n\n") if value else ""


def as_script(words: Iterable[str]) -> str:
    """Shell text for these words, in which variables are still expanded."""
    return " ".join(shlex.quote(word) if is_literal(word) else '"' + word.replace('"', '\\"') + '"' for word in words)


def forwarding(script: str) -> str:
    """The script of a runner that appends its arguments."""
    return (
        f'{script.rstrip()} "$@"'
        if script.strip() and not script.rstrip().endswith((")", "}", "fi", "done"))
        else script
    )
