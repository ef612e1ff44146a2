"""The repository's files that a command names, where jev cannot see what the program does with them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from jevdo.enums import Trait
from jevdo.shell.interpreters import SHELL, SUFFIXES
from jevdo.shell.launchers import program, unwrap
from jevdo.shell.options import read_arguments
from jevdo.shell.parse import ShellCommand, file_behind
from jevdo.shell.scope import ROOT, relative
from jevdo.shell.traits import traits
from jevdo.tasks.collector import FILE_COMMANDS, PlacedCommand
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project, upwards
from jevdo.tasks.sources import is_application, is_in_test_suite, is_source, is_test, is_tooling
from jevdo.tools import ecosystems
from jevdo.tools.programs import Kind, tool

# A wildcard or a directory with more files than this is data.
MAX_MATCHES = 100
_PATH = re.compile(r"""[^\s"'`=:,;|&<>(){}]+""")
_ALL_BELOW = "/**/*"
_FILE_OPTIONS = "--file --filename --script"
_IMAGE_RECIPES = ("Containerfile", "Dockerfile")
_MOUNT_OPTIONS = "-v --volume --mount"
_OUTPUT_OPTIONS = "-o --out --output --outfile --out-file"
# With any other trait, a program is known to lint, build or print its files.
_MAY_RUN_ITS_FILES = frozenset({Trait.PUBLISHES, Trait.SYSTEM, Trait.WATCHES})
_APPLICATION_SUFFIXES = tuple(suffix for suffix, language in SUFFIXES.items() if language != SHELL)
_CODE_SUFFIXES = (
    *SUFFIXES,
    *(".sql", ".psql", ".cql", ".cypher", ".awk", ".jq", ".bat", ".cmd", ".fish", ".exp", ".tcl", ".vim", ".gdb"),
    *(".groovy", ".kts", ".csx", ".fsx", ".applescript", ".tf", ".hcl", ".bicep"),
)
_DATA_SUFFIXES = (".md", ".mdx", ".rst", ".adoc", ".html", ".css", ".svg", ".csv", ".tsv", ".log", ".lock")
_SECRET_FILE = re.compile(r"\..*|.*\.(env|pem|key|p12|tfvars)|id_\w+|.*(secret|credential|token|passw).*", re.I)
_SETTINGS_FILE = re.compile(r"\..*|.*\b(config|conf|rc)\.\w+|.*config\.json|.*\.(toml|ini|cfg)")


def all_named(project: Project, placed: PlacedCommand) -> list[str]:
    """Return every file that a command names, whatever the program. After `-f`, a directory names all that is in it."""
    command = placed.command
    name = program(command.words[0])
    # What a release commits, such as its changelog and its version, is its result.
    is_content = name == "git" and "apply" not in command.words and "am" not in command.words
    if is_content or name in ("echo", "printf"):
        return []
    texts = [*command.words, *(value for _, value in command.env), command.stdin or ""]
    files = _files_in(project, texts, placed) + _entry_point_module(project, placed)
    for word in _option_values(command.words, f"{_FILE_OPTIONS} -f -k"):
        directory = relative(word, placed.cwd)
        if directory and project.children(directory):
            files.extend(_matches(project, directory + _ALL_BELOW))
    if placed.file and placed.file.endswith(_APPLICATION_SUFFIXES):
        # The commands of a Python or JavaScript program are pieced together from its strings, which name much else.
        return [path for path in files if not path.endswith(_DATA_SUFFIXES)]
    return files


def _entry_point_module(project: Project, placed: PlacedCommand) -> list[str]:
    """Return the module behind the command's program, if that is one of the project's own `[project.scripts]`."""
    name = program((unwrap(placed.command.words) or placed.command.words)[0])
    for directory in upwards(placed.cwd):
        manifest = project.data(posixpath.join(directory, "pyproject.toml"))
        scripts = table(manifest, "tool", "poetry", "scripts") | table(manifest, "project", "scripts")
        if stem := text_of(scripts.get(name)).partition(":")[0].strip().replace(".", "/"):
            names = (f"{stem}.py", f"{stem}/__init__.py")
            module = project.first(directory, *names, *(f"src/{file}" for file in names))
            return [module] if module else []
    return []


def code_in_named_directories(project: Project, placed: PlacedCommand) -> list[str]:
    """Return what an outside program may execute in a directory that it is given: a chart, a stack, a Dockerfile."""
    command = placed.command
    directories = _directories_in(project, " ".join(command.words[1:]), placed.cwd)

    if tool(program(command.words[0])).kind == Kind.CONTAINER_ENGINE and "build" in command.words:
        recipes = [project.first(directory, *_IMAGE_RECIPES) for directory in directories]
        return [path for path in recipes if path]
    if not _may_run_its_files(command):
        return []
    files = []
    for directory in filter(None, directories):  # The root holds everything.
        files += _matches(project, directory + _ALL_BELOW)
    # A program in such a directory is what is being shipped.
    return [path for path in files if _looks_like_code(project, path) and not path.endswith(_APPLICATION_SUFFIXES)]


def may_hold_secrets(path: str) -> bool:
    """Whether a file is named like those that people keep out of git, and sometimes forget to ignore."""
    return bool(_SECRET_FILE.fullmatch(posixpath.basename(path)))


def given_as_code(project: Project, placed: PlacedCommand) -> list[str]:
    """Return the files that an outside program may execute: what it is fed, and the scripts among its arguments."""
    command = placed.command
    if not _may_run_its_files(command):
        return []
    fed = _option_values(command.words, _FILE_OPTIONS)
    if redirected := file_behind(command.stdin or ""):
        fed.append(redirected)
    files = _files_in(project, fed, placed)
    # What a wildcard matches is being linted or converted.
    arguments = [word for word in command.words[1:] if "*" not in word]
    for path in _files_in(project, [*arguments, command.stdin or ""], placed):
        if _looks_like_code(project, path):
            files.append(path)
    if placed.starts_application or Trait.WATCHES in traits(command):
        files = [path for path in files if not (path.endswith(_APPLICATION_SUFFIXES) and is_application(project, path))]

    outputs = _files_in(project, _option_values(command.words, _OUTPUT_OPTIONS), placed)
    return [path for path in files if path not in outputs and not _is_input(project, path)]


def _may_run_its_files(command: ShellCommand) -> bool:
    name = program(command.words[0])
    if name in FILE_COMMANDS or name == "git":
        return False
    if tool(name).kind == Kind.CONTAINER_ENGINE:
        return "run" in command.words or "exec" in command.words
    return traits(command) <= _MAY_RUN_ITS_FILES


def _looks_like_code(project: Project, path: str) -> bool:
    if path.endswith(_CODE_SUFFIXES) or project.has_shebang(path):
        return True
    if path.startswith("."):
        return False  # Hidden directories mostly hold linters' settings.
    # Playbooks, pipelines and manifests are YAML.
    return is_tooling(posixpath.dirname(path)) or path.endswith((".yml", ".yaml"))


def _is_input(project: Project, path: str) -> bool:
    """Whether a file is a source, a test, a setting or data, which a program only reads."""
    if is_test(path) or is_in_test_suite(path) or path.endswith(_DATA_SUFFIXES):
        return True
    if _SETTINGS_FILE.fullmatch(posixpath.basename(path)) or ecosystems.matches(path, ecosystems.dependency_files()):
        return True
    if b"\0" in (project.head(path, 1024) or b""):
        return True
    return is_source(project, path) and not path.endswith((".sh", ".bash", ".sql"))


def _option_values(words: Sequence[str], options: str) -> list[str]:
    return read_arguments(words[1:], options).all(options)


def _files_in(project: Project, texts: Sequence[str], placed: PlacedCommand) -> list[str]:
    """Return the files that stand anywhere in these texts, as in `--file=a.sql`, `@a.json` or `"bash a.sh"`."""
    mounted = _mounted_directories(project, placed)
    files = []
    for text in texts:
        for word in dict.fromkeys([text, *_PATH.findall(text)]):
            for path in _possible_paths(word.removeprefix("@"), placed.cwd, mounted):
                files.extend(_matches(project, path))
    return list(dict.fromkeys(files))


def _directories_in(project: Project, text: str, cwd: str) -> list[str]:
    """Return the directories that stand anywhere in a text, as in `./charts:/charts`."""
    paths = [relative(word, cwd) for word in _PATH.findall(text)]
    return [path for path in paths if path is not None and project.is_directory(path)]


def _possible_paths(word: str, cwd: str, mounted: Sequence[str]) -> Iterator[str]:
    if path := relative(word, cwd):
        yield path
    if word.startswith(ROOT):
        return
    # Inside a container, a mounted directory has any name.
    names = word.split("/")
    for directory in mounted:
        for start in range(len(names)):
            if path := relative("/".join(names[start:]), directory):
                yield path


def _mounted_directories(project: Project, placed: PlacedCommand) -> list[str]:
    words = placed.command.words
    if tool(program(words[0])).kind != Kind.CONTAINER_ENGINE:
        return []
    # An image or a compose file often holds the working directory.
    directories = [placed.cwd]
    for mount in _option_values(words, _MOUNT_OPTIONS):
        directories.extend(_directories_in(project, mount, placed.cwd))
    return list(dict.fromkeys(directories))


def _matches(project: Project, path: str) -> list[str]:
    """Return the file at a path, or what a wildcard matches other than sources and data."""
    if "*" not in path:
        return [path] if project.is_file(path) else []
    if "**" in path.removesuffix(_ALL_BELOW) or not path.strip("*./"):
        return []
    matches = project.glob(path)
    if len(matches) > MAX_MATCHES:
        return []
    return [match for match in matches if project.is_file(match) and not _is_input(project, match)]
