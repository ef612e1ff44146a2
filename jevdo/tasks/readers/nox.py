"""nox sessions, from the noxfile's syntax tree."""

import ast
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

from jevdo.shell.interpreters import PYTHON
from jevdo.shell.scope import Scope
from jevdo.tasks import python, python_syntax
from jevdo.tasks.model import DEFAULT, Code, Task, TaskCall, TaskFile, default_task, startup_task
from jevdo.tasks.project import Project, malformed
from jevdo.tasks.settings import EVERY_NAME, Setting, Settings
from jevdo.tasks.shell_text import UNKNOWN

_OPTIONS_THAT_RUN_NOTHING = ("--install-only", "-l", "--list", "--list-sessions", "--version")
_VERSION_SPECIFIER = re.compile(r"(?<=[\w\]])\s*(==|>=|~=|<=|!=|<|>)\s*\d[^\"']*(?=[\"'])")
# What follows a session's name in `tests-3.12(django='5')`.
_VARIANT_SUFFIX = re.compile(r"(-(pypy-?)?[\d.]+t?|-\$.*)?(\(.*\))?$")
# The flags before `s` or `e` in `-rs tests`.
_COMBINED_FLAGS = re.compile(r"^-[rRx]+(?=[se]$)")
# Importing these has no effect. Python's own list differs between its versions, and a fingerprint must not.
_STANDARD_MODULES = frozenset(
    {"argparse", "collections", "contextlib", "datetime", "functools", "glob", "itertools", "json", "os", "pathlib"}
    | {"platform", "re", "shlex", "shutil", "subprocess", "sys", "tempfile", "textwrap", "time", "typing", "__future__"}
    | {"ast", "configparser", "contextvars", "copy", "csv", "dataclasses", "enum", "filecmp", "fnmatch", "hashlib"}
    | {"importlib", "io", "logging", "math", "random", "sqlite3", "stat", "string", "sysconfig", "tarfile", "tomllib"}
    | {"urllib", "uuid", "warnings", "webbrowser", "zipfile"}
)
_USED_BY_NOTHING = "(a standard module)"
# Functions that only work out a value. A statement that calls any other counts for every session.
_PURE_FUNCTIONS = re.compile(
    r"Path|resolve|absolute|joinpath|join|dirname|abspath|get|getenv|split|strip|format|compile|read_text"
    r"|str|list|tuple|set|frozenset|dict|sorted|load_toml|python_versions|dependency_groups"
)


def calls(project: Project, words: Sequence[str], scope: Scope) -> list[TaskCall]:
    options = _read_options(words[1:])
    named = _values(options, "-f", "--noxfile")
    paths = project.paths(named[0] if named else "noxfile.py", scope.cwd)
    if not paths or any(option in options for option in _OPTIONS_THAT_RUN_NOTHING):
        return []
    file = project.shared(Noxfile, paths[0])

    names = _values(options, "-s", "-e", "--session", "--sessions")
    if not names:
        for value in scope.lookup("NOXSESSION") or ():
            names.extend(value.split(","))
    for tag in _values(options, "-t", "--tags", "--tag"):
        names.extend(file.sessions_by_tag.get(tag, ()))
    if _values(options, "-k", "--keywords"):
        # The expression is not evaluated, so any session may match.
        names.append("*")
    return [TaskCall(file, tuple(names) or (DEFAULT,))]


def _read_options(words: Sequence[str]) -> dict[str, list[str]]:
    """Return each option with its values. nox's options take any number of them."""
    options: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if word == "--":
            break
        if word.startswith("-"):
            name, _, value = word.partition("=")
            values = options.setdefault(_COMBINED_FLAGS.sub("-", name), [])
            if value:
                values.append(value)
        else:
            values.append(word)
    return options


def _values(options: dict[str, list[str]], *names: str) -> list[str]:
    values: list[str] = []
    for name in names:
        values.extend(options.get(name, ()))
    return values


def load(project: Project, directory: str) -> "Noxfile | None":
    path = project.first(directory, "noxfile.py")
    return project.shared(Noxfile, path) if path else None


class Noxfile(TaskFile):
    """Helper functions are unlisted tasks, named `helper()`, so that one counts only for the sessions that use it."""

    def __init__(self, project: Project, path: str) -> None:
        super().__init__(path)
        text = project.text(path)
        tree = python_syntax.parse(text)
        if tree is None:
            raise malformed(path, "is not valid Python")
        self._lines = text.split("\n")
        self._cwd = posixpath.dirname(path)
        assignments: list[ast.stmt] = [node for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign)]
        self._globals = python.assignments(ast.Module(assignments, []))

        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        self._task_names = {function.name: self._task_name(function) for function in functions}
        self.sessions_by_tag: dict[str, list[str]] = {}
        self.for_any_python: set[str] = set()
        """The sessions that run once for each of several Pythons, and do the same on all."""
        asks_which_python = any(_reads_the_python(node) for node in ast.walk(tree))
        for function in functions:
            task = self._task(function)
            if _has_several_pythons(function, self._globals) and not asks_which_python:
                self.for_any_python.add(task.name)
            self.tasks[task.name] = task
            for tag in self._option_words(function, "tags"):
                self.sessions_by_tag.setdefault(tag, []).append(task.name)
        self.tasks[DEFAULT] = default_task(path, self._default_sessions(tree, functions))
        self._read_module_code(tree)

    def find(self, name: str) -> list[Task]:
        """Return the sessions of this name or, for a variant such as `tests-3.12`, of the name without it."""
        return super().find(name) or super().find(_VARIANT_SUFFIX.sub("", name, count=1))

    def _read_module_code(self, tree: ast.Module) -> None:
        """Take the statements outside functions as the settings, which run whenever nox starts."""
        statements = [node for node in tree.body if not isinstance(node, ast.FunctionDef) and not _sets_defaults(node)]
        settings = Settings.of([self._setting(node) for node in statements])
        self.settings[self.path] = settings
        # The imports within functions are followed from here too.
        imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        code = Code(PYTHON, "\n".join(imports) + "\n" + settings.text)
        task = startup_task(self.path, [], cwd=self._cwd, needs=self._tasks_used_by(statements))
        self.startup = [task._replace(code=(code,))]

    def _setting(self, statement: ast.stmt) -> Setting:
        source = self._reviewed_source(statement)
        return Setting(source, _defined_names(statement), _computed_names(source))

    def _default_sessions(self, tree: ast.Module, functions: list[ast.FunctionDef]) -> list[str]:
        """Return what a bare `nox` runs: `nox.options.sessions`, or else each session that does not opt out."""
        for node in reversed(tree.body):
            if isinstance(node, ast.Assign) and _sets_defaults(node):
                return python.words(node.value, self._globals)
        names = []
        for function in functions:
            default = _session_option(function, "default")
            opts_out = isinstance(default, ast.Constant) and not default.value
            if _session_decorator(function) and not opts_out:
                names.append(self._task_names[function.name])
        return names

    def _task_name(self, function: ast.FunctionDef) -> str:
        if not _session_decorator(function):
            return f"{function.name}()"
        given = self._option_words(function, "name")
        return given[0] if given else function.name

    def _task(self, function: ast.FunctionDef) -> Task:
        name = self._task_names[function.name]
        needs = self._tasks_used_by([function])
        needs.extend(required.replace("-{python}", "") for required in self._option_words(function, "requires"))
        is_session = _session_decorator(function) is not None
        return Task(
            name=name,
            file=self.path,
            content=self._reviewed_source(function),
            scripts=tuple(python.commands(function, self._globals | python.assignments(function))),
            cwd=self._cwd,
            needs=tuple(needs),
            description=ast.get_docstring(function) or "",
            listed=is_session and not name.startswith("_") and UNKNOWN not in name,
            uses=_computed_names(ast.unparse(function)),
        )

    def _tasks_used_by(self, statements: Iterable[ast.stmt]) -> list[str]:
        """Return the functions that the statements name, and the sessions that they queue with `notify`."""
        names = []
        for statement in statements:
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and node.id in self._task_names:
                    names.append(self._task_names[node.id])
                elif isinstance(node, ast.Call) and python.called_name(node) == "notify" and node.args:
                    names.extend(python.words(node.args[0], self._globals))
        return names

    def _reviewed_source(self, statement: ast.stmt) -> str:
        """Return a statement as written, with its decorators, but without the versions of what it installs."""
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        lines = dict(enumerate(self._lines[first - 1 : statement.end_lineno], first))
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and python.called_name(node) in ("install", "conda_install"):
                for number in range(node.lineno, (node.end_lineno or 0) + 1):
                    lines[number] = _VERSION_SPECIFIER.sub("", lines[number])
        return "\n".join(lines.values())

    def _option_words(self, function: ast.FunctionDef, name: str) -> list[str]:
        value = _session_option(function, name)
        return python.words(value, self._globals) if value else []


def _defined_names(statement: ast.stmt) -> tuple[str, ...]:
    """Return the names that a statement defines, if that is all it does."""
    calls = [python.called_name(node) for node in ast.walk(statement) if isinstance(node, ast.Call)]
    if not all(_PURE_FUNCTIONS.fullmatch(name) for name in calls):
        return ()
    match statement:
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return (name,)
        case ast.Assign(targets=[ast.Attribute(attr="needs_version")]):
            return ("needs_version",)
        case ast.Expr(ast.Constant()):
            return ("__doc__",)
        case ast.Import(aliases) if all(_is_standard(alias.name) for alias in aliases):
            # Under its own name, a standard module means the same in every file.
            return tuple(alias.asname or _USED_BY_NOTHING for alias in aliases)
        case ast.ImportFrom(str(module), aliases, 0) if _is_standard(module) and aliases[0].name != "*":
            return tuple(alias.asname or alias.name for alias in aliases)
    return ()


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in _STANDARD_MODULES


def _computed_names(source: str) -> tuple[str, ...]:
    return (EVERY_NAME,) if re.search(r"\b(globals|vars|eval|exec)\(|sys\.modules", source) else ()


def _session_decorator(function: ast.FunctionDef) -> ast.expr | None:
    for decorator in function.decorator_list:
        if python.called_name(decorator) == "session":
            return decorator
    return None


def _session_option(function: ast.FunctionDef, name: str) -> ast.expr | None:
    """Return a keyword argument of `@nox.session(...)`."""
    decorator = _session_decorator(function)
    if isinstance(decorator, ast.Call):
        for keyword in decorator.keywords:
            if keyword.arg == name:
                return keyword.value
    return None


def _has_several_pythons(function: ast.FunctionDef, names: Mapping[str, ast.expr]) -> bool:
    value = _session_option(function, "python")
    if isinstance(value, ast.Name):
        value = names.get(value.id)
    if isinstance(value, ast.List | ast.Tuple):
        return len(value.elts) > 1
    return isinstance(value, ast.Call) and python.called_name(value) == "python_versions"


def _reads_the_python(node: ast.AST) -> bool:
    """Return whether it is `session.python`."""
    return isinstance(node, ast.Attribute) and node.attr == "python"


def _sets_defaults(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("options.sessions")
