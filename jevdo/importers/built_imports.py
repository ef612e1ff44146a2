"""Whether a JavaScript package's checks load what its build writes, which a clean checkout does not have."""

import posixpath
import re

from jevdo.enums import Trait
from jevdo.importers.task_tools import tools_of
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import workspaces
from jevdo.tasks.trace import Trace
from jevdo.tools.programs import Checks, checks

MAX_FILES = 100

_CHECKS_OF_SOURCES = (Checks.LINT, Checks.FORMAT, Checks.SPELLING)
_OUTPUT_DIRECTORIES = ("dist", "build", "lib", "out")
_TEST_FILES = ("test/*", "tests/*", "test/*/*", "tests/*/*", "spec/*", "__tests__/*", "test.*", "*.test.*")
_IMPORT = re.compile(rb"""(?:from|import|require)\s*\(?['"]([^'"\n]+)['"]""")


def install_builds(project: Project, cwd: str) -> bool:
    """Return whether installing the package's dependencies also runs its `build` script."""
    scripts = table(workspaces.manifest(project, cwd), "scripts")
    return any("build" in text_of(scripts.get(name)).split() for name in ("prepare", "postinstall"))


def reads_only_sources(trace: Trace) -> bool:
    """Return whether all that a check does is lint, or look at the format or the spelling."""
    if trace.unknown or not trace.traits <= {Trait.LINTS, Trait.HARMLESS}:
        return False
    return all(checks(name.split()) in _CHECKS_OF_SOURCES for name in tools_of(trace))


def tests_read_the_build(project: Project, cwd: str, trace: Trace) -> bool:
    """`trace` is that of the test task."""
    outputs = {name for name in _OUTPUT_DIRECTORIES if not project.exists(posixpath.join(cwd, name))}
    for command in trace.commands:
        if any("/" in word and posixpath.normpath(word).partition("/")[0] in outputs for word in command.words[1:]):
            return True

    package = workspaces.manifest(project, cwd)
    entry_points = str([package.get(key) for key in ("main", "module", "exports")])
    is_entry_built = any(re.search(rf"'(\./)?{name}/", entry_points) for name in outputs)
    for path in _test_files(project, cwd):
        for imported in _imports(project, path):
            target = _from_package(imported, path, cwd)
            is_own_package = target == "." or imported == text_of(package.get("name"))
            if target.partition("/")[0] in outputs or (is_own_package and is_entry_built):
                return True
    return False


def _test_files(project: Project, cwd: str) -> list[str]:
    paths: list[str] = []
    for pattern in _TEST_FILES:
        paths += project.paths(pattern, cwd)
    return [path for path in paths if path.endswith(("js", "ts", "jsx", "tsx"))][:MAX_FILES]


def _imports(project: Project, path: str) -> list[str]:
    names = _IMPORT.findall(project.read(path) or b"")
    return [name.decode() for name in names if name.isascii()]


def _from_package(imported: str, file: str, cwd: str) -> str:
    """Return a relative import as a path from the package's directory; empty for any other."""
    if not imported.startswith("."):
        return ""
    return posixpath.relpath(posixpath.join("/", posixpath.dirname(file), imported), f"/{cwd}")
