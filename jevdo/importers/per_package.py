"""Turns the drafts that test, lint or build a whole workspace into drafts that do so in each of its packages."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from jevdo.enums import Effect
from jevdo.errors import JevError
from jevdo.importers import setups
from jevdo.importers.effects import classify
from jevdo.importers.managers import node_manager
from jevdo.importers.model import Candidate, Draft
from jevdo.importers.pipelines import has_pipeline
from jevdo.library.action import UPSTREAM
from jevdo.monorepo.members import chosen_projects, packages_of
from jevdo.monorepo.model import PackageChoice
from jevdo.tasks.data import table, text_of
from jevdo.tasks.project import Project
from jevdo.tasks.readers import workspaces
from jevdo.tools.ecosystems import NODE, PYTHON

_BUILD = "build"
_PYTHON_TESTS = ("test_*.py", "*_test.py")
# The usual command for a whole workspace, with its ecosystem and the command for one package.
_CONVENTIONS = {
    "cargo test --workspace": ("rust", 'cargo test --package "$JEV_PACKAGE"'),
    "cargo build --workspace": ("rust", 'cargo build --package "$JEV_PACKAGE"'),
    "cargo clippy --workspace --all-targets": ("rust", 'cargo clippy --package "$JEV_PACKAGE" --all-targets'),
    "go test ./...": ("go", "go test ./..."),
    "go build ./...": ("go", "go build ./..."),
    "go vet ./...": ("go", "go vet ./..."),
    "golangci-lint run": ("go", "golangci-lint run"),
}
_UV_PYTEST = re.compile(r"uv run ((?:--(?:group|extra) \S+ )?pytest)")
# The words of a script that only runs its namesake in every package.
_FAN_OUT = re.compile(r"-r|--recursive|recursive|-ws|--ws|--workspaces|workspaces")
_FILTER = re.compile(r"(?<!\S)(?:--filter|-F)[ =](\S+)")
_PLAIN_FILTER = re.compile(r"[\w@./*-]+")
_RUN_BUILD = re.compile(r"(npm run|bun run|pnpm( run)?|yarn( run)?) build")
_BESIDE_FAN_OUT = re.compile(
    r"npm|pnpm|yarn|bun|run|run-script|foreach|-[Aptvi]+|--workspace-concurrency=\d+"
    r"|--(if-present|parallel|stream|no-bail|sequential|aggregate-output|all|topological(-dev)?|verbose|silent)"
    r"|--(no-)?color|--reporter=\S+|--reporter-hide-prefix|--sort"
)


def per_package(drafts: Sequence[Draft], project: Project) -> list[Draft]:
    """Return the drafts under the same keys and names. One that cannot be split by package stays as it is."""
    split = [_split(draft, project, has_builds=False) for draft in drafts]
    builds = [draft for draft in split if _script_of(draft) == _BUILD]
    if not builds:
        return split
    # A script that builds first can be split only now that there are builds for it to need.
    for position, draft in enumerate(drafts):
        if split[position] is draft:
            split[position] = _split(draft, project, has_builds=True)
    return [_after_builds(draft, builds[0], project) if _script_of(draft) else draft for draft in split]


def _split(draft: Draft, project: Project, *, has_builds: bool) -> Draft:
    source = table(draft.keys.get("source"))
    is_build = source.get("task") == _BUILD and draft.keys.get("effect") == Effect.CHANGE
    if not (draft.keys.get("effect") == Effect.CHECK or is_build) or "params" in draft.keys:
        return draft
    try:
        if text_of(source.get("file")).endswith("package.json"):
            return _split_script(draft, source["task"], project, has_builds=has_builds)
        return _split_convention(draft, project)
    except JevError:
        return draft  # Discovery reports a malformed manifest.


def _split_convention(draft: Draft, project: Project) -> Draft:
    run = text_of(draft.keys.get("run"))
    root = draft.keys.get("cwd", "")
    if "projects" in draft.keys:
        return draft
    if run in _CONVENTIONS:
        ecosystem, command = _CONVENTIONS[run]
        if any(package.directory != root for package in packages_of(project, ecosystem, root)):
            return _in_each_package(draft, {"ecosystem": ecosystem}, run=command)
    pytest = _UV_PYTEST.fullmatch(run)
    if pytest and not _collects_other_files(project, root):
        # At the root pytest runs every test, and a member by itself may not load the root's conftest.py.
        testing = chosen_projects(project, PackageChoice(PYTHON, root, files=(*_PYTHON_TESTS, "conftest.py")))
        if testing and all(package.directory != root for package in testing.values()):
            workspace = {"ecosystem": PYTHON, "files": list(_PYTHON_TESTS)}
            return _in_each_package(draft, workspace, run=f"uv run --all-packages {pytest[1]}")
    return draft


def _collects_other_files(project: Project, root: str) -> bool:
    """Return whether pytest is set to find tests in files of other names than the usual ones."""
    names = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")
    return any(re.search(r"python_files|--doctest", project.text(posixpath.join(root, name))) for name in names)


def _split_script(draft: Draft, script: str, project: Project, *, has_builds: bool) -> Draft:
    chosen = chosen_projects(project, PackageChoice(NODE, script=script))
    labels = {package.directory: label for label, package in chosen.items()}
    drafted = {binding["cwd"] for binding in table(draft.keys.get("projects")).values()}
    drafted = drafted or {draft.keys.get("cwd", "")}
    is_fan_out = drafted == {""} and _only_fans_out(project, script, has_builds=has_builds)
    if not labels or not (is_fan_out or drafted <= set(labels)) or has_pipeline(project):
        return draft

    manager = node_manager(project, "")
    run = f"{manager} run {shlex.quote(script)}"
    workspace: dict[str, Any] = {"ecosystem": NODE, "script": script}
    overrides = {}
    for directory, label in labels.items():
        task = classify(project, Candidate(manager, posixpath.join(directory, "package.json"), script, run, directory))
        if task.effect != draft.keys["effect"] and not is_fan_out and directory not in drafted:
            workspace.setdefault("except", []).append(directory)
        elif task.candidate.run != run:
            overrides[label] = {"run": task.candidate.run}

    # The install also links the packages to each other.
    needs = list(draft.needs)
    for directory in labels:
        needs += setups.node_setup(project, directory)
    draft = draft._replace(needs=tuple(dict.fromkeys(needs)))
    return _in_each_package(draft, workspace, run=run, projects=overrides, cwd="")


def _only_fans_out(project: Project, script: str, *, has_builds: bool) -> bool:
    """Return whether a root script does no more than run its namesake in every package that has one."""
    scripts = _root_scripts(project)
    if f"post{script}" in scripts:
        return False
    if f"pre{script}" in scripts and not (has_builds and _builds_first(project, script)):
        return False

    command = text_of(scripts.get(script))
    filters = [value.strip("'\"") for value in _FILTER.findall(command)]
    if filters and not _select_all(project, filters, script):
        return False
    others = [word for word in _FILTER.sub("--recursive", command).split() if not _BESIDE_FAN_OUT.fullmatch(word)]
    fan_outs = [word for word in others if _FAN_OUT.fullmatch(word)]
    return bool(fan_outs) and [word for word in others if word not in fan_outs] == [script]


def _select_all(project: Project, filters: Sequence[str], script: str) -> bool:
    """Return whether filters of names and directories select every package that has the script."""
    if not all(_PLAIN_FILTER.fullmatch(selector) and "..." not in selector for selector in filters):
        return False
    return _directories_with(project, script) <= set(workspaces.members(project, "", filters))


def _builds_first(project: Project, script: str) -> bool:
    """Return whether the root's pre-script only builds, and no package but those that have the script."""
    if not _RUN_BUILD.fullmatch(text_of(_root_scripts(project).get(f"pre{script}")).strip()):
        return False
    if not _only_fans_out(project, _BUILD, has_builds=False):
        return False
    return _directories_with(project, _BUILD) <= _directories_with(project, script)


def _root_scripts(project: Project) -> dict[str, Any]:
    return table(workspaces.manifest(project, ""), "scripts")


def _directories_with(project: Project, script: str) -> set[str]:
    return {package.directory for package in chosen_projects(project, PackageChoice(NODE, script=script)).values()}


def _in_each_package(draft: Draft, workspace: dict[str, Any], **changes: object) -> Draft:
    description = draft.keys["description"].removesuffix(" in each package")
    if "cwd" in changes:
        description = description.removesuffix(f" in {draft.keys.get('cwd')}")
    keys = {"description": "", "workspace": workspace, **draft.keys, **changes}
    return draft._replace(keys=keys | {"description": f"{description} in each package"})


def _script_of(draft: Draft) -> str:
    return text_of(table(draft.keys.get("workspace")).get("script"))


def _after_builds(draft: Draft, build: Draft, project: Project) -> Draft:
    """Return the draft with the builds of each package's dependencies as needs, and its own if it may load that."""
    needs = [*draft.needs, UPSTREAM + build.key]
    script = _script_of(draft)
    if script != _BUILD and (_builds_first(project, script) or _has_built_entry_points(project, script)):
        needs.append(build.key)
    return draft._replace(needs=tuple(dict.fromkeys(needs)))


def _has_built_entry_points(project: Project, script: str) -> bool:
    """Return whether a package with this script says that it is loaded from a file that git does not have."""
    for package in chosen_projects(project, PackageChoice(NODE, script=script)).values():
        manifest = workspaces.manifest(project, package.directory)
        for path in _paths_in([manifest.get(key) for key in ("main", "module", "exports", "bin")]):
            if not project.paths(f"{path}*", package.directory, directories_too=True):
                return True
    return False


def _paths_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _paths_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _paths_in(item)
