"""Walk a job's steps: conditions, variables, directories, outputs and local composite actions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from jevdo.ci.github import checkout, known_actions
from jevdo.ci.github.contexts import WORKSPACE
from jevdo.ci.github.expressions import Contexts, fault_in, holds, inline_known_values, interpolate, resolve
from jevdo.ci.github.values import Partial, Unknown, Value, mapping, member, number, text, truth, unknown
from jevdo.ci.github.workflows import WorkflowFiles, is_composite
from jevdo.ci.model import Assumption, CiStep, Job
from jevdo.ci.name_heuristics import says_lint
from jevdo.errors import Invalid, Problem
from jevdo.files import is_within
from jevdo.git.snapshot import inside

MOST_LEVELS = 10  # GitHub's limit on composite actions
MOST_STEPS = 1000

_STARTS_AT_WORKSPACE = re.compile(rf"^({re.escape(WORKSPACE)}|\$\{{?GITHUB_WORKSPACE\}}?)")
_READS_ENV = re.compile(r"(?<![\w.])env(?:\.|\[\W*)(\w+)")
_EMPTY_INPUT = {"boolean": False, "number": 0.0}


class Inherited(NamedTuple):
    """What the steps of a job, or of a composite action in it, inherit."""

    contexts: dict[str, Value]
    env: dict[str, Value]
    run_defaults: dict[str, Value]
    parent: CiStep = CiStep("")
    """The step that uses the composite action."""
    level: int = 0


class _Location(NamedTuple):
    path: str
    """From the root of the checkout that holds it."""
    other_content: str | None = None
    """The repository or ref of that checkout, if it is not the commit under test."""


def variables(env: Value, contexts: Contexts) -> dict[str, Value]:
    """Evaluate an `env` or `with` mapping, whose values are always text."""
    resolved = mapping(resolve(env, contexts))
    return {name: value if isinstance(value, Unknown) else text(value) for name, value in resolved.items()}


def input_defaults(interface: Value, contexts: Contexts) -> dict[str, Value]:
    """Return the default of each input that an action or a reusable workflow declares."""
    defaults = {}
    for name in mapping(interface, "inputs"):
        declared = mapping(interface, "inputs", name)
        empty = _EMPTY_INPUT.get(text(declared.get("type")), "")
        defaults[name] = resolve(declared.get("default", empty), contexts)
    return defaults


def declared_outputs(interface: Value) -> dict[str, Value]:
    """Return the expression of each output that an action or a reusable workflow declares."""
    return {name: mapping(output).get("value") for name, output in mapping(interface, "outputs").items()}


def local_path(uses: str) -> str | None:
    """Return the path that `uses` names in this repository, or None if it names something else."""
    if not uses.startswith(("./", "$/")):
        return None
    return inside(uses[2:] or ".")


def undecided_note(condition: Value) -> str:
    """Say that an `if` cannot be decided here."""
    return f"taken as true, since only GitHub knows: {' '.join(text(condition).split())}"


def false_condition_reason(condition: Value) -> str:
    return f"its condition is false: {text(condition).strip()}"


class StepWalk:
    """Adds the commands of one job's steps to it."""

    def __init__(self, files: WorkflowFiles, job: Job) -> None:
        self._files = files
        self._job = job
        self._count = 0
        self._env_may_grow = False
        """An earlier step may have written to GITHUB_ENV."""
        self._exporting_words: set[str] = set()
        """The words of the commands that write to it, and so the names that they may set."""
        self._checkouts: dict[str, str | None] = {}
        """By directory in the workspace: the other content that is there, or None for this commit."""

    def add_steps(self, steps: list[Value], inherited: Inherited) -> Contexts:
        """Add the steps, and return the contexts as they stand afterwards."""
        results = Partial("steps")
        inherited = inherited._replace(contexts=inherited.contexts | {"steps": results})
        for data in _flattened(steps):
            self._count += 1
            if self._count > MOST_STEPS:
                message = f"`{self._job.id}` has more than {MOST_STEPS} steps"
                raise Invalid([Problem(self._job.workflow, None, message)])
            results[text(data.get("id"))] = self._add_step(data, inherited)
        return self._with_env(inherited.contexts, inherited.env)

    def _with_env(
        self, contexts: dict[str, Value], env: dict[str, Value], own: Collection[str] = ()
    ) -> dict[str, Value]:
        """Return the contexts with `env`. GITHUB_ENV overrides what a step inherits, and not its `own` variables."""
        if not self._env_may_grow:
            return contexts | {"env": env}
        overridden = self._exporting_words.intersection(env).difference(own)
        return contexts | {"env": Partial("exported", env | {name: unknown(f"exported.{name}") for name in overridden})}

    def _add_step(self, data: dict[str, Value], inherited: Inherited) -> Value:
        """Add one step's commands, and return its entry in the `steps` context."""
        outer = inherited.parent.own_variables
        own_env = variables(data.get("env"), self._with_env(inherited.contexts, inherited.env, outer))
        env = inherited.env | own_env
        scope = inherited._replace(contexts=self._with_env(inherited.contexts, env, (*outer, *own_env)), env=env)
        step = self._new_step(data, scope, own_variables=tuple(own_env))
        self._note_assumed_env(data, step, scope.contexts["env"])

        runs = holds(data.get("if"), scope.contexts)
        if runs is False:
            self._job.steps.append(step.ignored(false_condition_reason(data["if"])))
            return {"outcome": "skipped", "conclusion": "skipped", "outputs": {}}
        if runs is None:
            step = self._with_condition(step, data["if"], scope.contexts)
        # A step has an id so that a later one can fail the job for its outcome.
        if truth(resolve(data.get("continue-on-error"), scope.contexts)):
            step = replace(step, optional="id" not in data).with_note("CI goes on if it fails")

        add = self._add_script if "run" in data else self._add_action
        outputs = add(step, data, scope)
        if outputs is None:
            outputs = Partial(f"steps.{text(data.get('id'))}.outputs")
        return {"outcome": "success", "conclusion": "success", "outputs": outputs}

    def _note_assumed_env(self, data: dict[str, Value], step: CiStep, env: dict[str, Value]) -> None:
        """Record the values that the step's expressions took from `env`: a script may export others unseen."""
        for name in set(_READS_ENV.findall(str(data))).difference(step.own_variables):
            value = member(env, name)
            if not isinstance(value, Unknown):
                self._job.assumed_env.append(Assumption(step.number, name, text(value)))

    def _with_condition(self, step: CiStep, condition: Value, contexts: Contexts) -> CiStep:
        """Return the step under an `if` that the files do not decide."""
        fault = fault_in(condition, contexts)
        if fault:
            self._job.steps.append(CiStep(f"if: {text(condition)}").skipped(f"not reproduced: {fault}"))
        inlined = inline_known_values(condition, contexts)
        if step.condition:
            inlined = f"({step.condition}) && ({inlined})"
        return replace(step, condition=inlined).with_note(undecided_note(condition))

    def _new_step(self, data: dict[str, Value], scope: Inherited, own_variables: tuple[str, ...]) -> CiStep:
        minutes = number(resolve(data.get("timeout-minutes"), scope.contexts))
        return CiStep(
            _command_of(data, scope.contexts),
            reason=scope.parent.reason,
            name=interpolate(data.get("name"), scope.contexts),
            env={name: text(value) for name, value in scope.env.items()},
            own_variables=(*scope.parent.own_variables, *own_variables),
            id=f"{self._job.id}/{self._count}/{text(data['id'])}" if "id" in data else "",
            number=self._count,
            action_path=scope.parent.action_path,
            condition=scope.parent.condition,
            timeout=minutes * 60 if minutes > 0 else scope.parent.timeout,
            optional=scope.parent.optional,
        )

    def _add_script(self, step: CiStep, data: dict[str, Value], scope: Inherited) -> Value:
        """Add a `run` step, and return its outputs, which only a run will give."""
        settings = scope.run_defaults | data
        shell = interpolate(settings.get("shell"), scope.contexts)
        cwd = interpolate(settings.get("working-directory"), scope.contexts)
        self._add_command(replace(step, shell=shell, cwd=cwd))
        return Partial(f"output.{step.id}")

    def _add_command(self, step: CiStep) -> None:
        """Add a command, with its directory made relative to this repository's root."""
        if "GITHUB_ENV" in step.command:
            self._env_may_grow = True
            self._exporting_words.update(re.findall(r"(\w+)(?:=|<<)", step.command))
        location = self._locate(_STARTS_AT_WORKSPACE.sub(".", step.cwd))
        if location.other_content and not step.is_skipped:
            reason = f"not reproduced: it runs in {location.other_content}"
            self._job.steps.append(step.skipped(reason, unreproducible=step.is_check or says_lint(step.command)))
        else:
            self._job.steps.append(replace(step, cwd=location.path))

    def _locate(self, path: str) -> _Location:
        """Find the checkout that holds a path of the workspace."""
        normal = inside(path or ".")
        if normal is None:
            return _Location(path)
        for directory in sorted(self._checkouts, key=len, reverse=True):
            if not directory or is_within(normal, directory):
                return _Location(normal.removeprefix(directory).lstrip("/"), self._checkouts[directory])
        this_one_is_in_a_subdirectory = None in self._checkouts.values()
        if this_one_is_in_a_subdirectory:
            return _Location(f"../{normal}")
        return _Location(normal)

    def _add_action(self, step: CiStep, data: dict[str, Value], scope: Inherited) -> Value:
        """Add what a `uses` step does. Return its outputs, or None if nothing is known about them."""
        uses = text(data["uses"])
        inputs = variables(data.get("with"), scope.contexts)
        directory = local_path(uses)
        if directory is not None:
            if uses.startswith("./"):  # from the workspace, whereas `$/` is from this repository's root
                directory = self._locate(directory).path
            return self._add_local_action(step, directory, inputs, scope)

        name = known_actions.name_of(uses)
        if name == "actions/checkout":
            self._add_checkout(step, inputs)
            return None
        translation = known_actions.translate(self._files.with_release(uses), inputs, step, self._files.snapshot)
        if translation is None:
            self._add_unknown_action(step, name)
            return None
        for command in translation.steps:
            self._add_command(command)
        self._job.runtimes |= translation.runtimes
        self._job.differences += translation.differences
        return translation.outputs

    def _add_checkout(self, step: CiStep, inputs: dict[str, Value]) -> None:
        directory = inside(text(inputs.get("path")) or ".") or ""
        other_content = checkout.other_content(inputs)
        unsupported = checkout.unsupported_inputs(inputs)
        self._checkouts[directory] = other_content
        self._job.has_checkout = True
        if other_content:
            step = step.skipped(f"not reproduced: it checks out {other_content}")
        elif unsupported:
            step = step.skipped(known_actions.no_local_form("actions/checkout", unsupported))
        else:
            step = step.ignored("the scratch checkout stands in for it")
        self._job.steps.append(step)

    def _add_unknown_action(self, step: CiStep, name: str) -> None:
        self._env_may_grow = True
        seems_to_lint = says_lint(name.partition("/")[2]) or says_lint(step.name)
        reason = f"not reproduced: jev has no local form of {name}"
        self._job.steps.append(step.skipped(reason, unreproducible=seems_to_lint))

    def _add_local_action(self, step: CiStep, directory: str, inputs: dict[str, Value], scope: Inherited) -> Value:
        action = self._files.action(directory)
        if not action or not is_composite(action):
            self._add_unknown_action(step, f"./{directory}")
            return None
        if scope.level >= MOST_LEVELS:
            raise Invalid([action.problem((), "this action uses itself, or is nested too deeply")])
        github = Partial("github", scope.contexts["github"] | {"action_path": Unknown(f"{WORKSPACE}/{directory}")})
        inputs = variables(input_defaults(action.typed, scope.contexts), {}) | inputs
        contexts = scope.contexts | {"inputs": inputs, "github": github}
        inherited = Inherited(
            contexts,
            scope.env,
            run_defaults={},
            parent=replace(step, action_path=directory or "."),
            level=scope.level + 1,
        )
        contexts_after = self.add_steps(action.typed["runs"]["steps"], inherited)
        return variables(declared_outputs(action.typed), contexts_after)


def _command_of(data: dict[str, Value], contexts: Contexts) -> str:
    if "run" in data:
        return interpolate(data["run"], contexts).strip()
    return f"uses: {text(data['uses'])}"


def _flattened(steps: list[Value]) -> Iterator[dict[str, Value]]:
    """Yield the `run` and `uses` steps, those of `parallel` groups among them."""
    for step in steps:
        if "parallel" in step:
            yield from _flattened(step["parallel"])
        elif "run" in step or "uses" in step:
            yield step
