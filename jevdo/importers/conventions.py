"""What an ecosystem's projects can do with no task file: cargo, go, pytest, pre-commit and a few more."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from jevdo.enums import Trait
from jevdo.importers.managers import declares_node_tool, declares_python_tool, node_tool, python_tool
from jevdo.importers.model import Candidate
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.parse import ShellCommand, is_literal
from jevdo.shell.parse import commands as commands_of
from jevdo.shell.traits import traits
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import precommit, workspaces
from jevdo.tools.ecosystems import NODE, manager_programs
from jevdo.tools.programs import tool

_PYTHON_FILES = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "setup.py", "tox.ini", "conftest.py")
_PYTHON_TEST_PLACES = ("", "tests/", "test/", "tests/*/", "testing/", "*/tests/", "*/*/tests/")
_PYTHON_TEST_FILE = re.compile(r"test_.*|tests\.py|.*_test\.py")
_NODE_TEST_RUNNERS = {"vitest": "run", "jest": "", "mocha": "", "ava": ""}
_NODE_TEST_FILES = (
    "*.test.*",
    "*.spec.*",
    "src/**/*.test.*",
    "src/**/*.spec.*",
    "src/**/__tests__/*",
    "lib/**/*.test.*",
)


class _Convention(NamedTuple):
    file: str
    """The file that shows the project to be of this kind."""
    runner: str
    commands: dict[str, str]
    """By task name."""


def candidates(project: Project, cwd: str) -> Iterator[Candidate]:
    """Yield the tasks that a directory has by convention."""
    for find in (_rust, _go, _python, _node, _java, _ruby, _others):
        for file, runner, commands in find(project, cwd):
            for task, run in commands.items():
                yield Candidate(runner, file, task, run, cwd, conventional=True)


def hooks(project: Project, cwd: str) -> Iterator[Candidate]:
    """Yield a task that runs the project's pre-commit configuration, if it has one."""
    if file := precommit.load(project, cwd):
        runner = "prek" if file.path.endswith(".toml") else "pre-commit"
        run = f"{python_tool(project, cwd, runner)} run --all-files"
        yield Candidate(runner, file.path, "pre-commit", run, cwd, help="Run the pre-commit hooks on all files")


def _rust(project: Project, cwd: str) -> Iterator[_Convention]:
    manifest = project.first(cwd, "Cargo.toml")
    if not manifest:
        return
    scope = " --workspace" if "workspace" in project.data(manifest) else ""
    commands = {
        "test": f"cargo test{scope}",
        "build": f"cargo build{scope}",
        "clippy": f"cargo clippy{scope} --all-targets",
        "format": "cargo fmt --all",
        "format-check": "cargo fmt --all --check",
    }
    yield _Convention(manifest, "cargo", commands)


def _go(project: Project, cwd: str) -> Iterator[_Convention]:
    module = project.first(cwd, "go.mod", "go.work")
    if not module:
        return
    commands = {"test": "go test ./...", "build": "go build ./...", "vet": "go vet ./...", "format": "go fmt ./..."}
    if _has_settings(project, cwd, "golangci-lint"):
        commands["lint"] = "golangci-lint run"
    yield _Convention(module, "go", commands)


def python_marker(project: Project, cwd: str) -> str | None:
    """Return the file that shows a directory to be a Python project."""
    if marker := project.first(cwd, *_PYTHON_FILES):
        return marker
    # Tests alone, with no packaging, make a Python project only where they are its own, not a subproject's.
    return next((path for path in _python_tests(project, cwd) if path.count("/") <= cwd.count("/") + 1), None)


def _python(project: Project, cwd: str) -> Iterator[_Convention]:
    settings = table(project.data(posixpath.join(cwd, "pyproject.toml")), "tool")
    tests = _python_tests(project, cwd)
    marker = python_marker(project, cwd)
    if not marker:
        return

    uses_pytest = "pytest" in settings or _has_settings(project, cwd, "pytest")
    django_script = project.first(cwd, "manage.py")
    if django_script and not uses_pytest:
        yield _Convention(django_script, "django", {"test": "python manage.py test"})
    elif _uses_hatch_test(project, cwd):
        yield _Convention(marker, "hatch", {"test": "hatch test"})
    elif not uses_pytest and (command := _unittest_command(project, cwd, tests)):
        yield _Convention(marker, "unittest", {"test": command})
    elif tests or uses_pytest:
        yield _Convention(marker, "pytest", {"test": python_tool(project, cwd, "pytest")})

    uses_ruff = "ruff" in settings or _has_settings(project, cwd, "ruff")
    if uses_ruff and not _exists_only_as_hook(project, cwd, "ruff"):
        ruff = python_tool(project, cwd, "ruff")
        yield _Convention(marker, "ruff", {"lint": f"{ruff} check", "format": f"{ruff} format"})
    mypy_knows_its_files = "files" in table(settings, "mypy") or "packages" in table(settings, "mypy")
    if mypy_knows_its_files and not _exists_only_as_hook(project, cwd, "mypy"):
        yield _Convention(marker, "mypy", {"typecheck": python_tool(project, cwd, "mypy")})


def _exists_only_as_hook(project: Project, cwd: str, name: str) -> bool:
    """Return whether pre-commit installs a tool for itself, and the project's environment lacks it."""
    hooks_file = precommit.load(project, "")
    is_hook = hooks_file is not None and any(name in hook_id for hook_id in hooks_file.tasks)
    return is_hook and not declares_python_tool(project, cwd, name)


def _unittest_command(project: Project, cwd: str, tests: list[str]) -> str:
    """Return the command for tests that are all written for unittest, in one directory, if pytest is not at hand."""
    directories = {posixpath.dirname(path) for path in tests}
    if len(directories) != 1 or declares_python_tool(project, cwd, "pytest"):
        return ""
    for path in tests:
        source = project.read(path) or b""
        is_found = posixpath.basename(path).startswith("test")
        if not is_found or b"TestCase" not in source or re.search(rb"(?m)pytest|^(async )?def test", source):
            return ""
    directory = directories.pop()
    if directory == cwd or project.first(directory, "__init__.py"):
        return "python3 -m unittest"
    return f"python3 -m unittest discover -s {shlex.quote(posixpath.relpath(directory, cwd or '.'))}"


def _node(project: Project, cwd: str) -> Iterator[_Convention]:
    """Yield the test runner that a package depends on, for when no script runs it as a check."""
    if not project.first(cwd, "package.json") or workspaces.members(project, workspaces.root(project, cwd)):
        return
    manifest = posixpath.join(cwd, "package.json")
    if in_script := _tests_in_script(project, cwd):
        run = " && ".join(_outside_a_script(project, cwd, command) for command in in_script)
        yield _Convention(manifest, program(unwrap(in_script[0].words)[0]), {"test": run})
        return
    for runner, arguments in _NODE_TEST_RUNNERS.items():
        if declares_node_tool(project, cwd, runner) and _has_node_tests(project, cwd):
            run = f"{node_tool(project, cwd, runner)} {arguments}".rstrip()
            yield _Convention(manifest, runner, {"test": run})
            return


def _tests_in_script(project: Project, cwd: str) -> list[ShellCommand]:
    """Return the commands of the `test` script that run tests and end, such as `tap -j4` of `xo --fix && tap -j4`."""
    scripts = table(workspaces.manifest(project, cwd), "scripts")
    found = []
    for command in commands_of(text_of(scripts.get("test"))):
        calls_a_script = command.words[0] in manager_programs(NODE)
        if traits(command) == {Trait.TESTS} and not calls_a_script and is_literal(command.text):
            found.append(command)
    return found


def _outside_a_script(project: Project, cwd: str, command: ShellCommand) -> str:
    """Return a script's command in a form that finds the package's programs."""
    name = command.words[0]
    if not declares_node_tool(project, cwd, name):
        return command.text
    variables = "".join(f"{variable}={shlex.quote(value)} " for variable, value in command.env)
    arguments = re.split(rf"(?:^|\s){re.escape(name)}(?=\s|$)", command.text, maxsplit=1)[-1]
    return f"{variables}{node_tool(project, cwd, name)}{arguments}"


def _has_node_tests(project: Project, cwd: str) -> bool:
    if not {"test", "tests", "__tests__", "spec"}.isdisjoint(project.children(cwd)):
        return True
    return any(project.paths(pattern, cwd) for pattern in _NODE_TEST_FILES)


def _python_tests(project: Project, cwd: str) -> list[str]:
    paths: list[str] = []
    for place in _PYTHON_TEST_PLACES:
        paths.extend(project.paths(f"{place}*test*.py", cwd))
    return [path for path in paths if _PYTHON_TEST_FILE.fullmatch(posixpath.basename(path))]


def _uses_hatch_test(project: Project, cwd: str) -> bool:
    in_pyproject = table(project.data(posixpath.join(cwd, "pyproject.toml")), "tool", "hatch", "envs")
    if "hatch-test" in in_pyproject:
        return True
    return "hatch-test" in table(project.data(posixpath.join(cwd, "hatch.toml")), "envs")


def _java(project: Project, cwd: str) -> Iterator[_Convention]:
    if build := project.first(cwd, "build.gradle.kts", "build.gradle"):
        gradle = "./gradlew" if project.first(cwd, "gradlew") else "gradle"
        yield _Convention(build, "gradle", {"test": f"{gradle} test", "build": f"{gradle} assemble"})
    elif build := project.first(cwd, "pom.xml"):
        maven = "./mvnw" if project.first(cwd, "mvnw") else "mvn"
        yield _Convention(build, "maven", {"test": f"{maven} test", "build": f"{maven} package -DskipTests"})


def _ruby(project: Project, cwd: str) -> Iterator[_Convention]:
    gemfile = project.first(cwd, "Gemfile")
    if not gemfile:
        return
    present = project.children(cwd)
    commands = {}
    if "spec" in present:
        commands["test"] = "bundle exec rspec"
    elif "test" in present and "Rakefile" in present:
        commands["test"] = "bundle exec rake test"
    if _has_settings(project, cwd, "rubocop"):
        commands["lint"] = "bundle exec rubocop"
    yield _Convention(gemfile, "bundle", commands)


def _others(project: Project, cwd: str) -> Iterator[_Convention]:
    if path := project.first(cwd, "mix.exs"):
        yield _Convention(path, "mix", {"test": "mix test", "format": "mix format"})
    if path := project.first(cwd, "Package.swift"):
        yield _Convention(path, "swift", {"test": "swift test", "build": "swift build"})
    if path := project.first(cwd, "build.zig"):
        yield _Convention(path, "zig", {"build": "zig build"})


def _has_settings(project: Project, cwd: str, name: str) -> bool:
    return any(project.paths(pattern, cwd) for pattern in tool(name).settings)
