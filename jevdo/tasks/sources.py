"""Tells a project's tooling from its sources and tests, which are inputs even when a script imports them."""

import posixpath
import re

from jevdo.errors import Invalid
from jevdo.tasks.data import render
from jevdo.tasks.project import Project, upwards

_TOOLING_DIRECTORY = re.compile(
    r"""
    \..+
    | _?( scripts? | tool(s|ing)? | ci | tasks? | x?build\w* | dev\w* | helpers? | hack | bin | release\w* | deploy\w*
        | automation | support | xtask | misc | etc | admin | ops | infra | gen | codegen
        | \w+[_-](scripts|tools|tasks|helpers) )
    """,
    re.VERBOSE,
)
_TEST_FILE = re.compile(r"(test_.*|conftest|.*_test)\.(py|go|rb)|.*\.(test|spec)\.\w+|.*_spec\.rb")
_TEST_CASE = re.compile(r"""(?m)^class \w+\([\w.]*TestCase\):|^(await )?(test|describe|it)\(\s*['"`]""")
_ENTRY_POINT = re.compile(
    r"(run[_-]?)?(checks?|tests?|verify|smoke|bench\w*|app|main|index|server|manage)([_-][\w-]+)?"
)
_STARTING_NAME = re.compile(r"(start|dev|develop|serve|server|watch|debug)([:_-].*)?|(.*[:_-])(start|serve)|run")
_APPLICATION_STEM = re.compile(r"(.*[._-])?(app|main|index|server|serve|run|start|api|web|bot|worker|cli|[aw]sgi)_*")
_HELPER = re.compile(r"^_[^_]|helper|util|common|shared|lib|check|rules")
_TEST_DIRECTORIES = frozenset({"test", "tests", "__tests__", "spec"})
_SOURCE_DIRECTORIES = _TEST_DIRECTORIES | {"src", "source", "app", "dist"}


def is_tooling(directory: str) -> bool:
    """Whether the directory is, or is inside, one such as `scripts` or `.github`."""
    return any(_TOOLING_DIRECTORY.fullmatch(name) for name in directory.split("/"))


def is_test(path: str) -> bool:
    """Whether the file is named like a test."""
    return bool(_TEST_FILE.fullmatch(posixpath.basename(path)))


def holds_test_cases(project: Project, path: str) -> bool:
    """Whether a file such as `test.js` or `test/index.js` is the tests themselves, and no script that starts them."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    if stem not in ("test", "tests") and not is_in_test_suite(path):
        return False
    return path.endswith((".py", "js", "ts")) and bool(_TEST_CASE.search(project.text(path)))


def is_in_test_suite(path: str) -> bool:
    """Whether the file is in a directory of tests. `tests/login.sh` is, but `tests/scripts/seed.sh` is tooling."""
    directory = posixpath.dirname(path)
    in_test_directory = any(name in _TEST_DIRECTORIES for name in directory.split("/"))
    return in_test_directory and not is_tooling(directory)


def starts_application(name: str) -> bool:
    """Whether a task or an Action is called `start`, `dev:web` or the like."""
    return bool(_STARTING_NAME.fullmatch(name))


def is_application(project: Project, path: str) -> bool:
    """Whether a program that `start` runs is what the project makes, rather than a script that prepares for it."""
    if path.endswith("bin/www"):  # Where Express puts it.
        return True
    if is_source(project, path):
        return True
    directory, name = posixpath.split(path)
    return not is_tooling(directory) and bool(_APPLICATION_STEM.fullmatch(posixpath.splitext(name)[0]))


def exercises_project(importer: str | None) -> bool:
    """Whether a script imports the project to try it or start it, as inline code, `check.py` and `server.js` do."""
    if importer is None or is_in_test_suite(importer):
        return True
    stem = posixpath.splitext(importer)[0]
    return bool(_ENTRY_POINT.fullmatch(stem))


def is_helper(path: str) -> bool:
    """Whether a file's place or name says that it serves scripts."""
    stem = posixpath.splitext(path)[0]
    return is_tooling(stem) or bool(_HELPER.search(posixpath.basename(stem)))


def is_source(project: Project, path: str, *, beside_script: bool = False) -> bool:
    """Whether an imported file is what the project makes or tests, rather than a piece of the importing script.

    With `beside_script`, Python found the module in the script's own directory, and not as part of a package.
    """
    if is_test(path):
        return True
    # The outermost directory with a telling name decides.
    for name in path.split("/")[:-1]:
        if _TOOLING_DIRECTORY.fullmatch(name):
            return False
        if name in _SOURCE_DIRECTORIES:
            return True

    if path.endswith(".py"):
        return not beside_script and project.exists(posixpath.join(posixpath.dirname(path), "__init__.py"))
    if path.endswith(".rb"):
        return path.startswith("lib/")
    return _is_shipped(project, path)


def _is_shipped(project: Project, path: str) -> bool:
    """Whether the nearest package.json names the file, or its top directory, as the package's content."""
    manifest = project.nearest(posixpath.dirname(path), "package.json")
    if manifest is None:
        return False
    try:
        package = project.data(manifest)
    except Invalid:
        return False
    shipped = render([package.get(key) for key in ("main", "module", "exports", "files")])
    package_directory = posixpath.dirname(manifest)
    top = next(parent for parent in upwards(path) if posixpath.dirname(parent) == package_directory)
    return bool(re.search(rf'"(\./|/)?{re.escape(posixpath.basename(top))}["/]', shipped))
