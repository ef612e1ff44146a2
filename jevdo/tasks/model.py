"""What every task-file reader returns."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from jevdo.tasks.settings import Settings
from jevdo.tasks.shell_text import as_glob

# The name under which all of a file that is not a task is reviewed.
SETTINGS = "(settings)"
# The task that stands for a runner called with no task.
DEFAULT = "(default)"


class Code(NamedTuple):
    """The body of a task, in a language other than shell."""

    language: str
    text: str


class Task(NamedTuple):
    name: str
    file: str
    content: str
    """All that decides what the task does, and no more."""
    scripts: tuple[str, ...] = ()
    """Shell text. Each script starts afresh in `cwd`."""
    cwd: str = ""
    needs: tuple[str, ...] = ()
    """Other tasks of the same TaskFile that it triggers."""
    env: tuple[tuple[str, str], ...] = ()
    description: str = ""
    listed: bool = True
    """False for what people do not call by name: hooks, private helpers, rules for files."""
    parameters: tuple[str, ...] = ()
    """The variables that take the arguments, in order."""
    required: tuple[str, ...] = ()
    """The parameters that have no default."""
    code: tuple[Code, ...] = ()
    uses: tuple[str, ...] = ()
    """The names of settings that it uses without spelling them out. They may have wildcards."""
    reviewed: str | None = None
    """`content` without what bears only on a result, such as the interpreter's version. None if it has no such part."""


class TaskFile:
    """The tasks of one file, and of the files that it includes."""

    def __init__(self, path: str, tasks: Iterable[Task] = (), settings: str = "") -> None:
        self.path = path
        self.tasks = {task.name: task for task in tasks}
        self.aliases: dict[str, str] = {}
        # For each file, what stands outside its tasks.
        self.settings = {path: Settings(settings)}
        # What runs whenever the file is loaded. It is implementation, but says nothing about what a task does.
        self.startup: list[Task] = []

    def add(self, task: Task) -> None:
        """Add a task. Definitions of the same name, such as one for each operating system, are merged."""
        earlier = self.tasks.get(task.name)
        if earlier is None:
            self.tasks[task.name] = task
            return
        self.tasks[task.name] = earlier._replace(
            content=f"{earlier.content}\n{task.content}",
            scripts=earlier.scripts + task.scripts,
            needs=earlier.needs + task.needs,
            code=earlier.code + task.code,
            uses=earlier.uses + task.uses,
            description=earlier.description or task.description,
        )

    def find(self, name: str) -> list[Task]:
        """Return the tasks that a name, an alias, a glob or a word with unknown parts may mean."""
        task = self.tasks.get(name) or self.tasks.get(self.aliases.get(name, ""))
        if task:
            return [task]
        pattern = as_glob(name)
        if "*" not in pattern:
            return []
        return [task for task in self.tasks.values() if fnmatchcase(task.name, pattern)]


class TaskCall(NamedTuple):
    """The tasks that a command asks of one task file."""

    file: TaskFile
    names: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    incidental: bool = False
    """The command has a job of its own, as `npm ci` has, and runs these tasks only if they exist."""
    muted: bool = False
    """The tasks are hooks. That one fixes what it finds, or is unknown, does not change the command's traits."""


def startup_task(path: str, scripts: Iterable[str], *, cwd: str = "", needs: Iterable[str] = ()) -> Task:
    """Return a nameless task, for commands that are not reviewed as a task of their own."""
    return Task(name=SETTINGS, file=path, content="", scripts=tuple(scripts), cwd=cwd, needs=tuple(needs))


def default_task(path: str, names: Iterable[str]) -> Task:
    """Return the task that stands for a bare call of the runner, which runs the named tasks."""
    needs = tuple(names)
    return Task(name=DEFAULT, file=path, content="\n".join(needs), needs=needs, listed=False)
