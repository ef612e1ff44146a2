"""Holds the packages in `node_modules` against the versions that the content declares."""

import json
import os
import re
import tarfile
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from jevdo.environment import which
from jevdo.errors import Unverifiable
from jevdo.files import read_text, up_to
from jevdo.process import spawn
from jevdo.tasks.data import json_object, table

_SECONDS = 60
_EXACT = re.compile(r"\d+\.\d+\.\d+")
# Ranges are read by the semver library that npm itself comes with. A tag such as `latest` is no range.
_SATISFIES = """
const semver = require(require.resolve("semver", {paths: [process.argv[1]]}));
const pairs = JSON.parse(require("fs").readFileSync(0));
const options = {loose: true, includePrerelease: true};
const fits = ([version, range]) => !semver.validRange(range, options) || semver.satisfies(version, range, options);
console.log(JSON.stringify(pairs.map(fits)));
"""


class _Comparison(NamedTuple):
    manifest: str
    name: str
    wanted: str
    version: str

    def __str__(self) -> str:
        return f"{self.manifest} asks for {self.name}@{self.wanted}, and you have {self.version or 'another'}"


def misfit(root: str, directories: Iterable[str], env: Mapping[str, str], *, missing_counts: bool) -> str | None:
    """Return how the installed packages differ from what the package.json in each directory declares, if they do."""
    ranges = []
    for directory in directories:
        manifest = os.path.join(directory, "package.json")
        package = read_package(os.path.join(root, directory))
        optional = table(package, "optionalDependencies")
        for name, spec in (table(package, "devDependencies") | table(package, "dependencies") | optional).items():
            installed = _resolve(root, directory, name)
            if installed is None:
                if missing_counts and name not in optional:
                    return f"{manifest} asks for {name}, which you have not installed"
                continue
            wanted = _wanted_range(os.path.join(root, directory), str(spec))
            comparison = _Comparison(manifest, name, wanted, str(read_package(installed).get("version", "")))
            if wanted in ("", "*") or wanted.lstrip("^~") == comparison.version:
                continue
            if _EXACT.fullmatch(wanted):
                return str(comparison)
            ranges.append(comparison)
    return _first_outside_its_range(ranges, root, env) if ranges else None


def read_package(directory: str) -> dict[str, Any]:
    return json_object(read_text(os.path.join(directory, "package.json")))


def _resolve(root: str, directory: str, name: str) -> str | None:
    for parent in up_to(root, os.path.normpath(os.path.join(root, directory))):
        if os.path.isdir(installed := os.path.join(parent, "node_modules", name)):
            return installed
    return None


def _wanted_range(directory: str, spec: str) -> str:
    """Return the range that a dependency's version must be in; "" for a link, a workspace or a repository."""
    if spec.startswith("npm:"):
        return spec.removeprefix("npm:")[1:].partition("@")[2]
    if spec.endswith((".tgz", ".tar.gz")) and "://" not in spec:
        return _version_in_tarball(os.path.join(directory, spec.removeprefix("file:")))
    return "" if ":" in spec or "/" in spec else spec


def _version_in_tarball(path: str) -> str:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.name.partition("/")[2] == "package.json" and (file := archive.extractfile(member)):
                    return str(table(json.load(file)).get("version", ""))
    except (OSError, ValueError, EOFError, tarfile.TarError) as error:
        raise Unverifiable(f"cannot read the dependency {os.path.basename(path)}: {error}") from None
    return ""


def _first_outside_its_range(comparisons: list[_Comparison], root: str, env: Mapping[str, str]) -> str | None:
    node = spawn.run(["node", "-p", "process.execPath"], timeout=_SECONDS, cwd=root, env=env)
    prefix = os.path.dirname(os.path.dirname(os.fsdecode(node.stdout).strip()))
    pairs = json.dumps([[one.version, one.wanted] for one in comparisons]).encode()
    # `npm` on PATH may be a version manager's shim.
    for near_npm in (os.path.realpath(which("npm", env, root) or prefix), f"{prefix}/lib/node_modules/npm"):
        answer = spawn.run(["node", "-e", _SATISFIES, near_npm], timeout=_SECONDS, cwd=root, env=env, input=pairs)
        if answer.code == 0:
            fits = json.loads(answer.stdout)
            return next((str(one) for one, fit in zip(comparisons, fits, strict=True) if not fit), None)
    message = "without a lock file, npm is needed to compare your packages with package.json"
    raise Unverifiable(message, "commit a lock file, or install npm")
