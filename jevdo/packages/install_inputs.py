"""What an install reads of the content. Where it runs code that could read anything, that is the whole tree."""

import posixpath
import re
from collections.abc import Iterable
from typing import Any

from jevdo.files import digest_of
from jevdo.git.snapshot import Snapshot
from jevdo.monorepo.install_terms import install_terms
from jevdo.packages import projects
from jevdo.packages.requirements import read_requirements
from jevdo.tasks.data import json_object, table
from jevdo.tools import ecosystems
from jevdo.tools.ecosystems import NODE, PYTHON

_BACKEND = re.compile(r"""(?m)^\s*build-backend\s*=\s*["']([^"']*)""")
# In pyproject.toml: values computed from other files, build hooks, and files that even an editable install copies.
_COMPUTED = re.compile(
    r"\b(dynamic|build|data)\s*=|\.hooks\b|poetry\.build|pdm\.build|force-include|(shared|external)-(data|scripts)"
)
_COPIED_DIRECTORY = {
    PYTHON: re.compile(r'\bdirectory = "|type = "directory"|"(path|file)": "|(?m:^path = ")'),
    # A space after the colon makes it the end of a package's name, as in `load-json-file: 4.0.0`.
    NODE: re.compile(r"""\b(file|exec|portal):(?!\s|[^\s"',]*\.(tgz|tar\.gz))|\binjected"?: true"""),
}
_NAMES_THAT_A_BUILD_READS = ("README*", "LICEN[CS]E*", "COPYING*", "__init__.py")


def declared_digest(snapshot: Snapshot, ecosystem: str, named_files: Iterable[str] = ()) -> str:
    """Return a digest of the manifests, lock files, settings, patches and local archives, in every workspace.

    `named_files` are further files that an install command names.
    """
    names = ecosystems.dependency_files(ecosystem) + ecosystems.named(ecosystem).install_reads
    paths = set(named_files)
    if ecosystem == PYTHON:
        lists = [path for path in projects.manifests(snapshot, PYTHON) if path.endswith((".txt", ".in"))]
        paths.update(file.path for file in read_requirements(snapshot, [*lists, *paths]))
    paths.update(_submodules(snapshot))
    inside = sorted(path for path in paths if not path.startswith(("/", "../")))
    # A package.json counts by its terms alone.
    whole = [name for name in names if name != "package.json"]
    matching = snapshot.digest_matching([*projects.pathspecs(whole), *(f":(literal){path}" for path in inside)])
    terms = {}
    for path in ecosystems.matching(projects.manifests(snapshot, ecosystem), ecosystems.manifests(ecosystem)):
        # What a link leads to is not in the digest of its entry.
        if ecosystem == NODE or not projects.is_foreign(path):
            terms[path] = install_terms(path, snapshot.text(path) or "")
    return digest_of([matching, terms])


def reads_whole_tree(snapshot: Snapshot, ecosystem: str, directory: str) -> bool:
    """Return whether installing the project in a directory runs code on its files, or copies some of them."""
    below = [path for path in projects.manifests(snapshot, ecosystem) if projects.contains(directory, path)]
    locked = projects.locked_projects(snapshot, ecosystem)
    own = projects.nearest(locked, directory)
    if own:
        below = [path for path in below if projects.owner(snapshot, locked, posixpath.dirname(path)) == own]

    for path in below:
        name = posixpath.basename(path)
        if name == "setup.py" or (name == "pyproject.toml" and _has_custom_build(snapshot.text(path) or "")):
            return True
        if name == "package.json" and _runs_scripts(snapshot, path):
            return True
        if name in ecosystems.lock_files(ecosystem) and _lock_reaches_into_tree(snapshot, ecosystem, path):
            return True
    return False


def can_skip_scripts(snapshot: Snapshot, lock_file: str) -> bool:
    """Return whether a Node install takes `--ignore-scripts`, which Yarn 2 does not, and then reads only manifests."""
    text = projects.lock_text(snapshot, lock_file)
    return not (lock_file.endswith(".lockb") or "__metadata:" in text or _COPIED_DIRECTORY[NODE].search(text))


def layout_digest(snapshot: Snapshot) -> str:
    """Return a digest of the names by which a plain editable build of a Python project finds its files."""
    return digest_of(snapshot.list(*projects.pathspecs(_NAMES_THAT_A_BUILD_READS)))


def read_json(snapshot: Snapshot, path: str) -> dict[str, Any]:
    """Return the object in a JSON file; an empty one if the file is absent or holds anything else."""
    return json_object(snapshot.text(path) or "")


def parse_toml(text: str | None) -> dict[str, Any]:
    """Return a TOML document; an empty one if it is absent or malformed."""
    import tomllib  # Slow to import.

    try:
        return tomllib.loads(text or "")
    except ValueError:
        return {}


def _submodules(snapshot: Snapshot) -> list[str]:
    return re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", snapshot.text(".gitmodules") or "")


def _has_custom_build(pyproject: str) -> bool:
    backend = _BACKEND.search(pyproject)
    if backend is None:
        return bool(re.search(r"\[build-system\]|\bpackage\s*=\s*true|\[tool\.setuptools", pyproject))
    return backend[1] not in ecosystems.named(PYTHON).plain_backends or bool(_COMPUTED.search(pyproject))


def _runs_scripts(snapshot: Snapshot, manifest: str) -> bool:
    node = ecosystems.named(NODE)
    package = read_json(snapshot, manifest)
    if "binding.gyp" in snapshot.children(posixpath.dirname(manifest)):
        return True
    for name, script in table(package, "scripts").items():
        if name not in node.install_scripts:
            continue
        for command in re.split(r"&&|\|\||;", str(script)):
            if re.sub(r"^(npx( -y| --yes)?|pnpm exec) ", "", command.strip()) not in node.self_contained_scripts:
                return True
    allowed_to_build = table(package, "pnpm").get("onlyBuiltDependencies") or package.get("trustedDependencies")
    if isinstance(allowed_to_build, list):
        return any(name not in node.self_contained_packages for name in allowed_to_build)
    return False


def _lock_reaches_into_tree(snapshot: Snapshot, ecosystem: str, lock_file: str) -> bool:
    """Return whether a lock file has a local directory that is copied, or an unknown package with an install script."""
    text = projects.lock_text(snapshot, lock_file)
    if "pnpmfileChecksum" in text or lock_file.endswith(".lockb") or _COPIED_DIRECTORY[ecosystem].search(text):
        return True
    if '"hasInstallScript"' not in text:
        return False
    for path, package in table(read_json(snapshot, lock_file), "packages").items():
        _, is_installed, name = path.rpartition("node_modules/")
        has_script = is_installed and table(package).get("hasInstallScript")
        if has_script and name not in ecosystems.named(NODE).self_contained_packages:
            return True
    return False
