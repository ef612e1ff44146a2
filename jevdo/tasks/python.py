"""Python source, read as a syntax tree and never imported: the modules it imports and the commands it starts."""

import ast
import re
from collections.abc import Iterable, Mapping

from jevdo.shell.scope import relative
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.python_syntax import parse
from jevdo.tasks.shell_text import UNKNOWN, as_script
from jevdo.tasks.sources import is_source

MAX_WORDS = 200
MAX_DEPTH = 5
_STARTS_PROCESS = re.compile(
    r"_?(run|run_(always|install|cmd|command|shell|process)|call|check_call|check_output|Popen|popen|system|sh|shell"
    r"|getoutput|getstatusoutput|execute|exec[lv]p?e?|spawn|run_path|cmd)"
)
_IMPORT_LINE = re.compile(r"^\s*(from\s+[\w.]+\s+import\s+[\w, ]*\w|import\s+[\w., ]*\w)", re.M)
# A helper is often handed one of these before its command: `run(session, "pytest")`.
_CONTEXT_NAMES = ("session", "ctx", "c")
_PATH_FUNCTIONS = ("str", "Path", "join", "fspath")

# The expression that each variable was first given.
Assignments = Mapping[str, ast.expr]


def _parse_leniently(text: str) -> ast.Module:
    """Return the syntax tree or, for syntax newer than this Python's, that of the import lines alone."""
    return parse(text) or parse("\n".join(_IMPORT_LINE.findall(text))) or ast.Module([], [])


def imported_files(project: Project, text: str, directory: str, cwd: str) -> list[str]:
    """Return the tooling that a script in `directory` imports."""
    tree = _parse_leniently(text)
    search_path = [directory, cwd]
    if "sys.path" in text:
        search_path.extend(upwards(directory))
        search_path.extend(_named_directories(project, tree, search_path))
    search_path = list(dict.fromkeys(search_path))

    files = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                files.extend(_module_files(project, alias.name, search_path, script_directory=directory))
        elif isinstance(node, ast.ImportFrom):
            files.extend(_from_import_files(project, node, search_path, directory))
    return list(dict.fromkeys(files))


def _named_directories(project: Project, tree: ast.Module, bases: list[str]) -> list[str]:
    """Return the directories that the script's strings name, since it may add any of them to `sys.path`."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch(r"[\w./-]+", node.value):
            names.add(node.value)
    directories = set()
    for name in names:
        for base in bases:
            path = relative(name, base)
            if path and project.is_directory(path):
                directories.add(path)
    return sorted(directories)


def _from_import_files(project: Project, node: ast.ImportFrom, search_path: list[str], directory: str) -> list[str]:
    files = []
    for alias in node.names:
        # In `from a import b`, `b` may be a module too.
        module = f"{node.module}.{alias.name}" if node.module else alias.name
        if node.level:
            package = list(upwards(directory))[node.level - 1 : node.level]
            files.extend(_module_files(project, module, package))
        else:
            files.extend(_module_files(project, module, search_path, script_directory=directory))
    return files


def _module_files(project: Project, module: str, search_path: list[str], *, script_directory: str = "") -> list[str]:
    """Return the tooling among the files of a module and its parent packages, from the first place that has any."""
    stems = [stem for stem in upwards(module.replace(".", "/")) if stem]
    for directory in search_path:
        candidates = [project.first(directory, f"{stem}/__init__.py", f"{stem}.py") for stem in stems]
        files = [path for path in candidates if path]
        if files:
            beside_script = directory != "" and directory == script_directory
            return [path for path in files if not is_source(project, path, beside_script=beside_script)]
    return []


def assignments(tree: ast.AST) -> dict[str, ast.expr]:
    """Return the first value that each plain name is given."""
    values: dict[str, ast.expr] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(name), *_], value=value):
                values.setdefault(name, value)
            case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value):
                values.setdefault(name, value)
    return values


def called_name(node: ast.expr) -> str:
    """Return the last name of a function that is called or used as a decorator: `run` for `session.run(...)`."""
    function = node.func if isinstance(node, ast.Call) else node
    if isinstance(function, ast.Attribute):
        return function.attr
    if isinstance(function, ast.Name):
        return function.id
    return ""


def commands_in_text(text: str) -> list[str]:
    """Return shell text for each program that a script starts."""
    tree = _parse_leniently(text)
    return commands(tree, assignments(tree))


def commands(tree: ast.AST, variables: Assignments) -> list[str]:
    """Return shell text for each call that starts a program, in the directory of the last `chdir` above it."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args]
    calls.sort(key=lambda call: (call.lineno, call.col_offset))
    scripts = []
    last_chdir = ""
    for call in calls:
        function = called_name(call)
        if function in ("chdir", "cd"):
            last_chdir = _cd(_argument_words(call, variables)[:1])
        elif _STARTS_PROCESS.fullmatch(function):
            command = _command(call, variables)
            if command is not None:
                scripts.append(last_chdir + command)
    return scripts


def _command(call: ast.Call, variables: Assignments) -> str | None:
    arguments = _argument_words(call, variables)
    if not arguments:
        return None
    # A single string is a whole command line.
    command = arguments[0] if len(arguments) == 1 else as_script(arguments)
    for keyword in call.keywords:
        if keyword.arg == "cwd":
            command = _cd(words(keyword.value, variables)) + command
    return command


def _cd(directory: list[str]) -> str:
    return f"cd {as_script(directory)}; "


def _argument_words(call: ast.Call, variables: Assignments) -> list[str]:
    found = []
    for argument in call.args:
        is_context = isinstance(argument, ast.Name) and argument.id in _CONTEXT_NAMES
        if not is_context:
            found.extend(words(argument, variables))
    return found


def words(node: ast.expr, variables: Assignments, depth: int = 0) -> list[str]:
    """Return the strings that an expression holds, with UNKNOWN for what only running it would tell."""
    if depth > MAX_DEPTH:
        return [UNKNOWN]

    def words_of(children: Iterable[ast.expr]) -> list[str]:
        found = []
        for child in children:
            found.extend(words(child, variables, depth + 1))
        return found[:MAX_WORDS]

    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.List(elements) | ast.Tuple(elements):
            return words_of(elements)
        case ast.Starred(value) | ast.FormattedValue(value) | ast.IfExp(orelse=value):
            return words_of([value])
        case ast.BoolOp(values=[*_, fallback]):
            return words_of([fallback])
        case ast.Name(name) if name in variables:
            return words_of([variables[name]])
        case ast.Attribute(attr="executable"):
            return ["python"]
        case ast.JoinedStr(pieces):
            return ["".join(words_of(pieces))]
        case ast.BinOp(left, ast.Div(), right):
            return ["/".join(words_of([left, right]))]
        case ast.BinOp(left, ast.Add(), right):
            joins_strings = isinstance(left, ast.Constant | ast.JoinedStr) or isinstance(right, ast.Constant)
            operands = words_of([left, right])
            return ["".join(operands)] if joins_strings else operands
        case ast.Call(args=arguments) if arguments and called_name(node) in _PATH_FUNCTIONS:
            return ["/".join(words_of(arguments))]
        case ast.Call(args=arguments) if arguments and called_name(node) == "split":
            lines = words_of(arguments)
            return lines[0].split() if lines else [""]
    return [UNKNOWN]
