"""Turn a published action into commands, by the table in known_actions.toml."""

import functools
import os
import re
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from jevdo.ci.github.contexts import ALL_FILES
from jevdo.ci.github.expressions import interpolate
from jevdo.ci.github.values import Partial, Value, is_known, unknown
from jevdo.ci.github.versions import install_step, requested_version
from jevdo.ci.model import CiStep, Role, SkipCause
from jevdo.git.snapshot import Snapshot

_ONLY_INSTALLS = re.compile(r"\s--(help|version)\b")
_READS_AN_INPUT = re.compile(r"\b(?:inputs|whole|quoted|each)\.([\w-]+)")
_FILE_LISTS = ("all_changed_files", "all_changed_and_modified_files", "all_modified_files", "modified_files")


class Translation(NamedTuple):
    """The local form of one use of a published action."""

    steps: list[CiStep]
    runtimes: dict[str, str]
    differences: list[str]
    outputs: Value
    """None if nothing is known about them."""


def name_of(uses: str) -> str:
    """Return an action's name without its ref or tag."""
    return re.sub(r"(@.*|:[\w.-]+)$", "", uses.strip()).lower()


def translate(uses: str, inputs: dict[str, Value], step: CiStep, snapshot: Snapshot) -> Translation | None:
    """Return the local form of an action, or None if it is not in the table. Its commands inherit from `step`."""
    entry = _table().get(name_of(uses))
    if entry is None:
        return None
    use = _ActionUse(entry, inputs, uses.partition("@")[2], snapshot)
    step = replace(step, name=step.name or name_of(uses), id="")
    steps = use.steps(step)
    unsupported = use.unsupported_inputs()
    if unsupported:
        steps = _held_back(steps, step, no_local_form(name_of(uses), unsupported))
    return Translation(steps, use.runtimes(), use.differences(), use.outputs())


def no_local_form(action: str, inputs: list[str]) -> str:
    """Say that jev cannot honour these inputs of an action."""
    return f"not reproduced: jev has no local form of `{'`, `'.join(inputs)}` for {action}"


def _held_back(steps: list[CiStep], use: CiStep, reason: str) -> list[CiStep]:
    """Return the steps with the check held back. If there is none, the use itself is listed as left out."""
    if any(step.is_check for step in steps):
        return [replace(step, reason=reason, unreproducible=True) if step.is_check else step for step in steps]
    return [use.skipped(reason), *steps]


@functools.cache
def _table() -> dict[str, dict[str, Any]]:
    with open(os.path.join(os.path.dirname(__file__), "known_actions.toml"), "rb") as file:
        entries = tomllib.load(file)
    table = {}
    for name, entry in entries.items():
        for alias in (name, *entry.get("also", ())):
            table[alias] = entry
    return table


class _ActionUse:
    """An entry of the table, with the inputs that a step gives it."""

    def __init__(self, entry: dict[str, Any], inputs: dict[str, Value], ref: str, snapshot: Snapshot) -> None:
        given = {name.lower(): value for name, value in inputs.items()}
        self._entry = entry
        self._inputs = entry.get("defaults", {}) | given
        self._contexts = _contexts(self._inputs, ref, entry.get("each", {}))
        self._snapshot = snapshot

    def unsupported_inputs(self) -> list[str]:
        """Return the inputs that are set, and that the entry neither uses nor lists as harmless."""
        harmless = self._entry.get("harmless", "").split()
        if "*" in harmless:
            return []
        supported = {*harmless, *_READS_AN_INPUT.findall(str(self._entry))}
        defaults = self._entry.get("defaults", {})
        changed = [name for name, value in self._inputs.items() if value != defaults.get(name, "")]
        unsupported = [name for name in changed if name not in supported]
        if self._field("unsupported"):
            unsupported.append(self._field("unsupported"))
        return unsupported

    def steps(self, step: CiStep) -> list[CiStep]:
        steps = self._install_steps(step)
        step = replace(step, cwd=self._field("cwd"))

        setup = self._field("setup")
        if setup:
            steps.append(replace(step, command=setup, role=Role.SETUP, may_assume_condition=True))

        run = self._field("run")
        if run:
            is_users_script = self._entry["run"].startswith("$")
            steps.append(replace(step, command=run if is_users_script else _one_line(run)))

        check = _one_line(self._field("check"))
        only_installs = self._field("only_installs") == "true" or _ONLY_INSTALLS.search(check)
        if check and not only_installs:
            steps.append(replace(step, command=check, role=Role.CHECK))

        if other_check := self._field("other_check"):
            return [step.ignored(f"not lint: {other_check}", cause=SkipCause.OTHER_CHECK)]
        return steps or [step.ignored(self._field("inert") or "what is installed here stands in for it")]

    def runtimes(self) -> dict[str, str]:
        runtimes = {}
        for program, template in self._entry.get("runtimes", {}).items():
            version = requested_version(interpolate(template, self._contexts), program, self._snapshot)
            if version and "${{" not in version:
                runtimes[program] = version
        return runtimes

    def differences(self) -> list[str]:
        difference = self._field("differs")
        return [difference] if difference else []

    def outputs(self) -> Value:
        if "files" in self._entry:
            return _changed_files(self._field("files"))
        if "fixed_outputs" in self._entry:
            return Partial("steps", self._entry["fixed_outputs"])
        declared = self._entry.get("outputs")
        if not declared:
            return None
        return Partial("steps", {name: unknown(f"runtime.{fact}", truth=True) for name, fact in declared.items()})

    def _install_steps(self, step: CiStep) -> list[CiStep]:
        steps = []
        for installer in ("pip", "npm"):
            package = self._field(installer)
            if package:
                version = requested_version(self._field("version"), package, self._snapshot)
                steps.append(install_step(step, installer, package, version, provides=self._field("provides")))
        return steps

    def _field(self, key: str) -> str:
        """Return one of the entry's texts, with its expressions evaluated."""
        template = " ".join(self._entry.get(key, "").split())
        return interpolate(template, self._contexts).strip()


def _contexts(inputs: dict[str, Value], ref: str, per_word: dict[str, str]) -> dict[str, Value]:
    """Return what the table's expressions see: the inputs as given, and in the forms that a command needs."""

    def converted(convert: Callable[[str], str]) -> dict[str, Value]:
        return {name: convert(value) if is_known(value) else value for name, value in inputs.items()}

    release = re.fullmatch(r"v?(\d+\.\d+\.\d+)", ref)
    return {
        "inputs": inputs,
        "whole": converted(shlex.quote),
        "quoted": converted(_lines_as_arguments),
        "each": {name: _for_each_word(inputs.get(name, ""), template) for name, template in per_word.items()},
        "action": {"ref": ref, "version": release[1] if release else ""},
        "github": Partial("github"),
    }


def _lines_as_arguments(value: str) -> str:
    return shlex.join(line.strip(" '\"") for line in value.splitlines() if line.strip())


def _for_each_word(value: Value, template: str) -> Value:
    if not is_known(value):
        return value
    return " ".join(template.replace("WORD", shlex.quote(word)) for word in value.split())


def _one_line(command: str) -> str:
    """Remove the line breaks of inputs and the gaps that unset ones leave. Quoted text stays as it is."""
    return re.sub(r"""('[^']*'|"[^"]*")|\s+""", lambda match: match[1] or " ", command)


def _changed_files(patterns: str) -> Value:
    """Return the outputs of an action that lists changed files. With no pull request, every file counts as changed."""
    if "{" in patterns or "'" in patterns:
        return None
    # To git, `**/` takes at least one directory, and `*` crosses any number.
    listing = unknown(" ".join([ALL_FILES, *patterns.replace("**/", "*").split()]))
    flags = {"any_changed": "true", "any_modified": "true"}
    return Partial("changed-files.outputs", flags | dict.fromkeys(_FILE_LISTS, listing))
