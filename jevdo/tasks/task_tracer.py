"""Follows a call to a task runner: the file's settings, the tasks asked for, and those that they trigger."""

from collections.abc import Callable, Sequence

from jevdo.shell.interpreters import SHELL
from jevdo.shell.parse import SPLIT, ShellCommand
from jevdo.shell.scope import Scope
from jevdo.tasks.collector import Collector
from jevdo.tasks.model import SETTINGS, Task, TaskCall, TaskFile
from jevdo.tasks.settings import EVERY_NAME
from jevdo.tasks.sources import starts_application
from jevdo.tasks.worklist import Worklist

# Takes a text, its language, and the scope that it runs in.
FollowCode = Callable[[str, str, Scope], None]


class TaskTracer:
    def __init__(self, collector: Collector, worklist: Worklist, follow_code: FollowCode) -> None:
        self._collector = collector
        self._worklist = worklist
        self._follow_code = follow_code

    def follow(self, call: TaskCall, scope: Scope) -> bool:
        """Queue the tasks of a call, and return whether the file has any of them."""
        if call.muted:
            scope.muted = True
        tasks = []
        for name in call.names:
            tasks.extend(call.file.find(name))
        if tasks or not call.incidental:
            self._follow_settings(call.file, scope)
        # make exports a variable that it found in its environment, with the value that the makefile gives it.
        self._collector.leads.uses.update(name for name in scope.variables if name.isidentifier())
        if call.names and not tasks and not call.incidental:
            # A built-in rule may serve the name, with any of the settings.
            self._collector.leads.uses.add(EVERY_NAME)
        for task in tasks:
            self._worklist.defer(self._follow_task, call.file, task, call.arguments, scope)
        return bool(tasks)

    def _follow_settings(self, file: TaskFile, scope: Scope) -> None:
        if not self._worklist.first_visit(file, Scope()):
            return
        for path, settings in file.settings.items():
            if any(entry.text for entry in settings.entries) or settings.text:
                self._collector.add_task(path, SETTINGS, settings.text)
                self._collector.leads.settings[settings] = path
        for task in file.startup:
            self._worklist.defer(self._follow_task, file, task, (), Scope(scope.cwd, unreachable=True))

    def _follow_task(self, file: TaskFile, task: Task, arguments: Sequence[str], runner_scope: Scope) -> None:
        scope = runner_scope.spawn()
        scope.cwd = task.cwd
        scope.file = task.file
        if not self._worklist.first_visit(task, scope, arguments):
            return
        self._collector.count_step()
        self._collector.leads.uses.update(task.uses)
        if starts_application(task.name):
            scope.starts_application = True
        if task.content or task.name != SETTINGS:
            self._collector.add_task(task.file, task.name, task.content)
        if task.reviewed is not None:
            self._collector.leads.reviewed[task.file, task.name] = task.reviewed

        for name in task.needs:
            for needed in file.find(name):
                self._worklist.defer(self._follow_task, file, needed, (), runner_scope)

        _set_variables(scope, task, arguments)
        for script in task.scripts:
            self._follow_code(script, SHELL, scope.fork())
        for code in task.code:
            self._follow_code(code.text, code.language, scope.fork())
            # What a body in another language does is unknown.
            self._collector.add_traits(ShellCommand((task.name,), code.text), frozenset(), scope)


def _set_variables(scope: Scope, task: Task, arguments: Sequence[str]) -> None:
    """Give the scope the task's variables, its parameters and its arguments."""
    parameters = zip(task.parameters, arguments, strict=False)
    for name, value in (*task.env, *parameters):
        scope.variables[name] = [scope.substitute(value)]
    scope.pass_arguments(arguments)
    # With no arguments, `$@` is known to be empty.
    scope.variables.setdefault("@", [SPLIT])
