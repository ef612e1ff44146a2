"""The tasks that a directory's task files list, each with the command that calls it."""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial

from jevdo.importers import pipelines
from jevdo.importers.managers import node_manager, python_tool
from jevdo.importers.model import Candidate
from jevdo.tasks.model import Task, TaskFile
from jevdo.tasks.project import Project
from jevdo.tasks.readers import hatch, just, make, mise, nox, package, pdm, poe, tables, taskfile, tox

Importer = Callable[[Project, str], Iterator[Candidate]]

_INTERPRETER_FACTOR = re.compile(r"(py|pypy|cpython|graalpy)?(\d[\d.]*t?)?")


def _listed(file: TaskFile | None, runner: str, command: str, cwd: str, *, argument: str = "") -> Iterator[Candidate]:
    """Yield the tasks that a file shows to people. `argument` is how the runner takes a value that a task requires."""
    if file is None:
        return
    for task in file.tasks.values():
        if not task.listed:
            continue
        words = [command, shlex.quote(task.name)]
        parameters = []
        if argument:
            for name in dict.fromkeys(task.required):
                parameter = re.sub(r"\W", "_", name).lower()
                parameters.append(parameter)
                words.append(argument.format(name=name, value=f'"${parameter}"'))
        run = " ".join(words)
        yield Candidate(runner, task.file, task.name, run, cwd, help=task.description, parameters=tuple(parameters))


def _make(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(make.load(project, cwd), "make", "make", cwd)


def _just(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(just.load(project, cwd), "just", "just", cwd, argument="{value}")


def _taskfile(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(taskfile.load(project, cwd), "task", "task", cwd, argument="{name}={value}")


def _mise(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(mise.load(project, cwd), "mise", "mise run", cwd, argument="{value}")


def _package(project: Project, cwd: str) -> Iterator[Candidate]:
    file = package.load(project, cwd)
    if file is None:
        return
    manager = node_manager(project, cwd)
    for candidate in _listed(file, manager, f"{manager} run", cwd):
        if "no test specified" not in file.tasks[candidate.task].content:  # What `npm init` writes.
            yield candidate


def _poe(project: Project, cwd: str) -> Iterator[Candidate]:
    if file := poe.load(project, cwd):
        yield from _listed(file, "poe", python_tool(project, cwd, "poe", "poethepoet"), cwd)


def _pdm(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(pdm.load(project, cwd), "pdm", "pdm run", cwd)


def _hatch(project: Project, cwd: str) -> Iterator[Candidate]:
    return _listed(hatch.load(project, cwd), "hatch", "hatch run", cwd)


def _taskipy(project: Project, cwd: str) -> Iterator[Candidate]:
    if file := tables.load(project, cwd, "task"):
        yield from _listed(file, "task", python_tool(project, cwd, "task", "taskipy"), cwd)


def _table(command: str, project: Project, cwd: str) -> Iterator[Candidate]:
    runner = command.split()[0]
    return _listed(tables.load(project, cwd, runner), runner, command, cwd)


def _nox(project: Project, cwd: str) -> Iterator[Candidate]:
    """A session for several Pythons runs on the one at hand. nox would run it on each, or on none and pass."""
    file = nox.load(project, cwd)
    if file is None:
        return
    for candidate in _listed(file, "nox", python_tool(project, cwd, "nox") + " -s", cwd):
        if candidate.task in file.for_any_python:
            candidate = candidate._replace(run=f"{candidate.run} --force-python python3")
        yield candidate


def _tox(project: Project, cwd: str) -> Iterator[Candidate]:
    """`py311-tests` and `py312-tests` are one task, run on the Python at hand; so are all that do the same."""
    file = tox.load(project, cwd)
    if file is None:
        return
    command = python_tool(project, cwd, "tox")

    def candidate(environment: str, task: Task, title: str = "") -> Candidate:
        run = f"{command} -e {shlex.quote(environment)}"
        return Candidate("tox", file.path, environment, run, cwd, name=title, help=task.description)

    by_scripts: dict[tuple[str, ...], Candidate] = {}
    for name in [*file.tasks, "py"]:
        task = file.environment(name)
        if not task.listed or not task.scripts:
            continue
        factors = [factor for factor in name.split("-") if not _INTERPRETER_FACTOR.fullmatch(factor)]
        title = "-".join(factors)
        if title == name and (name in file.config.sections or len(factors) == 1):
            yield candidate(name, task)
            continue

        plain = file.environment("py")
        if not factors or task.scripts == plain.scripts:
            title = "test"
            chosen = plain if plain.scripts else task
        else:
            any_python = file.environment(f"py-{title}")
            chosen = any_python if any_python.scripts and any_python.scripts != plain.scripts else task
        by_scripts.setdefault(chosen.scripts, candidate(chosen.name, chosen, title))
    yield from by_scripts.values()


# Where two files have a task of one name, the earlier one gets the plain name: it usually wraps the other.
IMPORTERS: tuple[Importer, ...] = (
    _make,
    _just,
    _taskfile,
    _mise,
    _poe,
    _pdm,
    _taskipy,
    _hatch,
    partial(_table, "pixi run"),
    partial(_table, "rye run"),
    partial(_table, "pipenv run"),
    partial(_table, "composer run"),
    _package,
    pipelines.candidates,
    partial(_table, "deno task"),
    _nox,
    _tox,
)
