"""An Action: one reviewed operation."""

import os
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from jevdo.enums import Effect
from jevdo.errors import Problem
from jevdo.git.snapshot import inside
from jevdo.monorepo.model import PackageChoice, PackageProject

ACTIONS_DIR = ".jev/actions"
REVIEWS_DIR = ".jev/reviews"
FORMAT = 1
MAX_ACTION_BYTES = 64 * 1024
DEFAULT_SHELL = "bash -eo pipefail"
UPSTREAM = "^"
"""Before a name in `needs`: that Action in the packages that this package depends on."""
_SECONDS = {"s": 1, "m": 60, "h": 3600}


class Param(NamedTuple):
    """Exactly one of `choices`, `files`, `refs` and `pattern` is set."""

    choices: tuple[str, ...] = ()
    files: str | None = None
    refs: str | None = None
    pattern: str | None = None
    default: str | None = None
    description: str = ""


class Need(NamedTuple):
    action: str
    project: str | None
    params: Mapping[str, str]
    upstream: bool = False


class AcceptKind(StrEnum):
    RUN = "run"
    FILE = "file"
    OUTPUT = "output"
    HTTP = "http"
    PORT = "port"
    JUDGE = "judge"


OUTPUT_KINDS = (AcceptKind.OUTPUT, AcceptKind.JUDGE)
"""The acceptance checks that need a run's output."""


class Acceptance(NamedTuple):
    kind: AcceptKind
    value: str


class Action(NamedTuple):
    name: str
    file: str
    data: Mapping[str, Any]
    """The validated file, every scalar as typed."""
    lines: Mapping[str, int]
    """The line of each value, by its path joined with dots."""
    project: str | None
    """Set once a project's overrides are applied."""
    description: str
    aliases: tuple[str, ...]
    examples: tuple[str, ...]
    effect: Effect
    run: tuple[str, ...]
    shell: str | None
    ci: str | None
    params: Mapping[str, Param]
    needs: tuple[Need, ...]
    projects: tuple[str, ...]
    workspace: PackageChoice | None
    packages: Mapping[str, PackageProject]
    """With `workspace`, the package behind each project. A Library fills it in."""
    accept: tuple[Acceptance, ...]
    cwd: str
    env: Mapping[str, str]
    env_files: tuple[str, ...]
    timeout: float | None
    inputs: tuple[str, ...]
    paths: tuple[str, ...]
    writes: tuple[str, ...]
    watch: tuple[str, ...]
    service: bool
    hooks: tuple[str, ...]
    carry: tuple[str, ...]
    """With `env_files`."""
    reuse: bool
    env_inputs: tuple[str, ...]
    clean: bool | None
    """None: decided by the effect and the needs."""
    source: Mapping[str, str] | None

    @property
    def is_check(self) -> bool:
        return self.effect == Effect.CHECK and not self.service

    @property
    def is_fix(self) -> bool:
        return self.effect == Effect.FIX

    @property
    def is_irreversible(self) -> bool:
        return self.effect == Effect.IRREVERSIBLE

    @property
    def is_aggregate(self) -> bool:
        """It has needs, and nothing of its own to run or accept."""
        return not (self.run or self.ci or self.accept)

    @property
    def is_skippable(self) -> bool:
        """It is a set-up that says what it reads, so as a need it is skipped while its result is still there."""
        return self.effect == Effect.CHANGE and not (self.service or self.paths) and bool(self.inputs and self.run)

    @property
    def scripts(self) -> list[str]:
        """Those of `run`, then those of its acceptance checks."""
        return [*self.run, *(check.value for check in self.accept if check.kind == AcceptKind.RUN)]

    @property
    def package(self) -> PackageProject | None:
        """The workspace package that it is bound to."""
        return self.packages.get(self.project or "")

    def project_named(self, word: str) -> str | None:
        """Return the project that a word names. A package also goes by its directory, and by its name."""
        if word in self.projects:
            return word
        for project, package in self.packages.items():
            if word == package.name or os.path.normpath(word) == package.directory:
                return project
        unscoped = [project for project, package in self.packages.items() if package.name.endswith(f"/{word}")]
        return unscoped[0] if len(unscoped) == 1 else None

    def bind(self, project: str | None) -> "Action":
        """Return this Action with one project's overrides applied."""
        if project is None:
            return self
        return build_action(self.name, self.file, self.data, self.lines, project, packages=self.packages)

    def problem(self, key: str, message: str, hint: str | None = None) -> Problem:
        """Return a problem at a key such as `needs.0`, in the project's overrides if it is there."""
        line = self.lines.get(f"projects.{self.project}.{key}") or self.lines.get(key, 1)
        return Problem(self.file, line, message, hint)

    def bindings(self) -> list["Action"]:
        """Return every form in which it can run: one for each project."""
        return [self.bind(project) for project in self.projects] or [self]


def build_action(
    name: str,
    file: str,
    data: Mapping[str, Any],
    lines: Mapping[str, int] | None = None,
    project: str | None = None,
    *,
    packages: Mapping[str, PackageProject] | None = None,
) -> Action:
    """Return an Action from data that the schema accepts. A project adds to `env` and replaces other keys."""
    overrides: Mapping[str, Any] = {}
    if project:
        overrides = data.get("projects", {}).get(project) or {}
    if project and packages:
        package = packages[project]
        env = {"JEV_PACKAGE": package.name, **overrides.get("env", {})}
        overrides = {"cwd": package.directory, **overrides, "env": env}
    keys = {**data, **overrides}
    cwd = os.path.normpath(keys.get("cwd", "."))
    default_effect = Effect.CHECK if "ci" in keys else Effect.CHANGE
    return Action(
        name=name,
        file=file,
        data=data,
        lines=lines or {},
        project=project,
        description=keys["description"].strip(),
        aliases=_listed(keys.get("aliases")),
        examples=_listed(keys.get("examples")),
        effect=Effect(keys.get("effect", default_effect)),
        run=_listed(keys.get("run")),
        shell=keys.get("shell"),
        ci=keys.get("ci"),
        params={key: _param(param) for key, param in keys.get("params", {}).items()},
        needs=tuple(map(_need, keys.get("needs", ()))),
        projects=tuple(packages or data.get("projects", ())),
        workspace=_package_choice(data) if "workspace" in data else None,
        packages=packages or {},
        accept=tuple(map(_acceptance, keys.get("accept", ()))),
        cwd="" if cwd == "." else cwd,
        env={**data.get("env", {}), **overrides.get("env", {})},
        env_files=_listed(keys.get("env_file")),
        timeout=_seconds(keys["timeout"].strip()) if "timeout" in keys else None,
        inputs=_listed(keys.get("inputs")),
        paths=_listed(keys.get("paths")),
        writes=_listed(keys.get("writes")),
        watch=_listed(keys.get("watch")),
        service=_is_true(keys.get("service", "false")),
        hooks=_listed(keys.get("hooks")),
        carry=_listed(keys.get("carry")) + _listed(keys.get("env_file")),
        reuse=_is_true(keys.get("reuse", "true")),
        env_inputs=_listed(keys.get("env_inputs")),
        clean=_is_true(keys["clean"]) if "clean" in keys else None,
        source=keys.get("source"),
    )


def _listed(value: str | list[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def _is_true(text: str) -> bool:
    return text.lower() == "true"


def _seconds(text: str) -> float:
    return float(text.rstrip("smh")) * _SECONDS.get(text[-1], 1)


def _param(data: Mapping[str, Any]) -> Param:
    return Param(**{**data, "choices": _listed(data.get("choices"))})


def _package_choice(data: Mapping[str, Any]) -> PackageChoice:
    keys = data["workspace"]
    return PackageChoice(
        ecosystem=keys["ecosystem"],
        root=inside(data.get("cwd", "")) or "",
        script=keys.get("script", ""),
        files=_listed(keys.get("files")),
        excluded=tuple(inside(path) or "" for path in _listed(keys.get("except"))),
    )


def _acceptance(data: Mapping[str, str]) -> Acceptance:
    [(kind, value)] = data.items()
    return Acceptance(AcceptKind(kind), value)


def _need(data: str | Mapping[str, Any]) -> Need:
    if isinstance(data, str):
        return Need(data.removeprefix(UPSTREAM), None, {}, upstream=data.startswith(UPSTREAM))
    return Need(data["action"], data.get("project"), data.get("params", {}))
