"""Holds the packages in a Python environment against the versions that the content declares."""

import ast
import configparser
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from jevdo.dist_info import normal_name
from jevdo.git.snapshot import Snapshot
from jevdo.packages.install_inputs import parse_toml
from jevdo.packages.requirements import read_requirements
from jevdo.tasks import python_syntax
from jevdo.tasks.data import table

# Such a list describes another environment than the one for daily work.
_ALTERNATIVE = re.compile(r"(?<![a-z])(min|minimal|minimum|lowest|oldest|docs?)(?![a-z])")


class Declared(NamedTuple):
    requirement: Requirement
    file: str
    is_optional: bool
    """It need not be installed: it is in an extra, a group, a further requirements file or a constraint."""


def misfit(
    declared: Iterable[Declared], versions: Mapping[str, str], python: str, *, missing_counts: bool
) -> str | None:
    """Return how the installed `versions` differ from what is declared for that version of Python, if they do."""
    applicable = [one for one in declared if _applies(one.requirement, python)]
    for one in applicable:
        name = normal_name(one.requirement.name)
        if name not in versions:
            if missing_counts and not one.is_optional:
                return f"{one.file} asks for {one.requirement}, which you have not installed"
        elif not _allows(one.requirement, versions[name]) and not _has_rival_pin(one, applicable, versions[name]):
            return f"{one.file} asks for {one.requirement}, and you have {versions[name]}"
    return None


def declared_in(snapshot: Snapshot, manifests: Iterable[str], own_projects: Collection[str]) -> list[Declared]:
    found = []
    for path in manifests:
        for line, file, is_optional in _lines_of(snapshot, path):
            requirement = _parse(line)
            if requirement and normal_name(requirement.name) not in own_projects:
                found.append(Declared(requirement, file, is_optional))
    return found


def _lines_of(snapshot: Snapshot, path: str) -> Iterator[tuple[object, str, bool]]:
    name = posixpath.basename(path)
    if name.endswith(".txt") and not _ALTERNATIVE.search(name):
        for file in read_requirements(snapshot, [path]):
            for text in file.lines:
                yield text, file.path, file.only_constrains or name != "requirements.txt"
        return

    required, optional = _lists_in(name, snapshot.text(path) or "")
    for line in required:
        yield line, path, False
    for list_name, lines in optional.items():
        if isinstance(lines, list) and not _ALTERNATIVE.search(list_name):
            for line in lines:
                yield line, path, True


def _lists_in(manifest: str, text: str) -> tuple[list[object], dict[str, object]]:
    """Return a manifest's required packages, and its optional ones by the name of their list."""
    if manifest == "setup.py":
        return _literal_argument(text, "install_requires"), {}
    if manifest == "setup.cfg":
        config = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            config.read_string(text)
        except configparser.Error:
            return [], {}
        return list(config.get("options", "install_requires", fallback="").splitlines()), {}
    if manifest == "Pipfile":
        pipfile = parse_toml(text)
        return _from_table(table(pipfile, "packages")), {"dev": _from_table(table(pipfile, "dev-packages"))}
    if manifest != "pyproject.toml":
        return [], {}

    document = parse_toml(text)
    poetry = table(document, "tool", "poetry")
    required = _from_table(table(poetry, "dependencies"))
    if isinstance(dependencies := table(document, "project").get("dependencies"), list):
        required.extend(dependencies)
    optional = table(document, "project", "optional-dependencies") | table(document, "dependency-groups")
    for name, group in table(poetry, "group").items():
        optional[f"poetry {name}"] = _from_table(table(group, "dependencies"))
    return required, optional


def _literal_argument(source: str, keyword: str) -> list[object]:
    tree = python_syntax.parse(source)
    if tree is None:
        return []
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg == keyword and isinstance(node.value, ast.List | ast.Tuple):
            return [item.value for item in node.value.elts if isinstance(item, ast.Constant)]
    return []


def _from_table(versions: Mapping[str, object]) -> list[object]:
    """Return requirements for the entries of a Poetry or Pipfile table that are plain version ranges."""
    return [f"{name}{_range(text)}" for name, text in versions.items() if isinstance(text, str) and name != "python"]


def _range(text: str) -> str:
    if text == "*":
        return ""
    if text[:1].isdigit():
        return f"=={text}"
    shorthand = re.fullmatch(r"([~^])(\d+(?:\.\d+)*)", text)
    if not shorthand:
        return text
    parts = shorthand[2].split(".")
    if shorthand[1] == "~":
        fixed = parts[:2]
    else:
        first_nonzero = next((index for index, part in enumerate(parts) if part != "0"), len(parts))
        fixed = parts[: first_nonzero + 1]
    return f">={shorthand[2]},=={'.'.join(fixed)}.*"


def _parse(line: object) -> Requirement | None:
    if not isinstance(line, str):
        return None
    try:
        if line.endswith(".whl"):
            name, version, _, _ = parse_wheel_filename(posixpath.basename(line))
            return Requirement(f"{name}=={version}")
        return Requirement(line)
    except (InvalidRequirement, InvalidWheelFilename, InvalidVersion):
        return None


def _applies(requirement: Requirement, python: str) -> bool:
    if requirement.marker is None:
        return True
    environment = {"extra": ""}
    if python:
        environment |= {"python_version": ".".join(python.split(".")[:2]), "python_full_version": python}
    try:
        return requirement.marker.evaluate(environment)
    except (ValueError, KeyError):
        return False


def _allows(requirement: Requirement, version: str) -> bool:
    try:
        return requirement.specifier.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return not requirement.specifier


def _has_rival_pin(unmet: Declared, declared: Iterable[Declared], version: str) -> bool:
    """Return whether an optional list is an alternative to another, which pins the version that is installed."""
    if not unmet.is_optional:
        return False
    name = normal_name(unmet.requirement.name)
    for other in declared:
        is_pin = any(specifier.operator == "==" for specifier in other.requirement.specifier)
        is_rival = other.is_optional and normal_name(other.requirement.name) == name
        if is_rival and is_pin and _allows(other.requirement, version):
            return True
    return False
