"""From the Actions asked for to a Plan: projects, parameter values, and needs, once each."""

import itertools
from collections.abc import Mapping, Sequence

from jevdo.caller import Person
from jevdo.errors import Invalid, JevError, did_you_mean
from jevdo.library.action import Action, Need
from jevdo.library.graph import cycle_fault, need_fault
from jevdo.library.library import Library
from jevdo.library.params import candidates, checked, describe
from jevdo.running.command import OnChange, scripts_for
from jevdo.running.plan import Pick, Plan, Step
from jevdo.running.typed_paths import args_for, params_for

MAX_STEPS = 2000
MAX_DEPTH = 100
_LONGEST_MENU = 20


def make_plan(
    library: Library,
    picks: Sequence[Pick],
    args: Sequence[str] = (),
    *,
    person: Person | None = None,
    reuse: bool = False,
    typed_in: str | None = None,
) -> Plan:
    """Return the plan that runs the picks after their needs.

    `person` is asked for a missing project or value. With `reuse` the picks too may reuse a proof, as in hooks.
    `typed_in` is the directory from which the arguments and values name files.
    """
    if args and len({pick.action for pick in picks}) != 1:
        raise JevError("arguments after `--` go to one Action", "name a single Action")
    root = library.snapshot.repo.root
    planner = _Planner(library, reuse_goals=reuse)
    # A hook picks each project by itself.
    for name, namesakes in itertools.groupby(picks, key=lambda pick: pick.action):
        action = library.get(name)
        goals = []
        for pick in namesakes:
            given = params_for(action, pick.params, root, typed_in or root)
            params = _values(library, action, given, person)
            bindings = [action.bind(project) for project in _projects(action, pick.project, person)]
            planner.add_needs_first(bindings, params)
            goals += [(bound, params) for bound in bindings]
        for bound, params in goals:
            if args:
                scripts_for(bound, args)  # Refuses arguments that the scripts would drop.
            own_args = args_for(bound, tuple(args), root, typed_in) if typed_in else tuple(args)
            planner.add_goal(bound, params, own_args)
    plan = Plan(tuple(_with_delivery(step, library) for step in planner.steps))
    return Plan(tuple(_with_clean_default(plan, position) for position in range(len(plan.steps))))


def _with_delivery(step: Step, library: Library) -> Step:
    if not step.args or step.action.paths:
        return step
    from jevdo.running.forwarding import forward

    return step._replace(delivery=forward(step.action, step.args, library.snapshot))


def _with_clean_default(plan: Plan, position: int) -> Step:
    """Return the step with `clean` decided: an irreversible Action's checks have to be about what ships."""
    step = plan.steps[position]
    if step.action.clean is None and step.action.is_irreversible:
        gated = any(plan.steps[need].action.is_check for need in plan.transitive_needs(position))
        return step._replace(action=step.action._replace(clean=gated))
    return step


def _projects(action: Action, project: str | None, person: Person | None) -> Sequence[str | None]:
    """Return the projects to run for. A check or a workspace's build runs for all of them; anything else needs one."""
    if project is not None:
        project = action.project_named(project) or project
    if project is not None and project not in action.projects:
        known = f"it has {', '.join(action.projects) or 'none'}"
        raise JevError(f"`{action.name}` has no project `{project}`", did_you_mean(project, action.projects) or known)
    if project is not None or not action.projects:
        return [project]
    if action.workspace and not (action.is_irreversible or action.service):
        return action.projects
    if action.is_check or action.is_fix or len(action.projects) == 1:
        return action.projects
    if person:
        index = person.choose(f"Which project should {action.name} run for?", action.projects)
        if index is not None:
            return [action.projects[index]]
    raise JevError(f"`{action.name}` needs a project", f"add `--project` with one of {', '.join(action.projects)}")


def _values(library: Library, action: Action, given: Mapping[str, str], person: Person | None) -> dict[str, str]:
    values = {name: checked(action, name, value, library.snapshot) for name, value in given.items()}
    for name, param in action.params.items():
        if name not in values:
            value = param.default if param.default is not None else _ask(library, action, name, person)
            values[name] = checked(action, name, value, library.snapshot)
    return {name: values[name] for name in action.params}


def _ask(library: Library, action: Action, name: str, person: Person | None) -> str:
    param = action.params[name]
    if person:
        question = f"{action.name} needs {name}"
        if param.description:
            question += f" ({param.description})"
        options = candidates(param, library.snapshot)
        if not 0 < len(options) <= _LONGEST_MENU:
            return person.ask(f"{question}: {describe(param, library.snapshot)}")
        index = person.choose(question, options)
        if index is not None:
            return options[index]
    hint = f"add `-p {name}=VALUE`, {describe(param, library.snapshot)}"
    raise JevError(f"`{action.name}` needs a value for `{name}`", hint)


class _Planner:
    def __init__(self, library: Library, *, reuse_goals: bool) -> None:
        self.steps: list[Step] = []
        self._library = library
        self._reuse_goals = reuse_goals
        self._positions: dict[object, int] = {}
        self._trail: list[Action] = []
        """The Actions whose needs are being added, outermost first."""

    def add_goal(self, action: Action, params: Mapping[str, str], args: tuple[str, ...]) -> None:
        position = self._add(action, params, args)
        step = self.steps[position]
        self.steps[position] = step._replace(
            goal=True, reusable=step.reusable and self._reuse_goals, on_rewrite=OnChange.ALLOW
        )
        if not action.is_check:
            # A check asked for, or needed, after this change is about other content than the same one before it.
            self._positions = {key: at for key, at in self._positions.items() if not self.steps[at].action.is_check}

    def add_needs_first(self, bindings: Sequence[Action], params: Mapping[str, str]) -> None:
        """Add what a workspace's checks need, so that no build stands between them and they run side by side."""
        for bound in bindings:
            # A check that needs its own namesakes has to go in their order.
            if bound.package and bound.is_check and all(need.action != bound.name for need in bound.needs):
                self._enter(bound)
                for need in bound.needs:
                    self._add_need(bound, params, need)
                self._trail.pop()

    def _add(self, action: Action, params: Mapping[str, str], args: tuple[str, ...] = ()) -> int:
        """Add a step after its needs, unless the plan has it already, and return its position."""
        key = (action.name, action.project, tuple(params.items()), args)
        if key not in self._positions:
            self._enter(action)
            needs = []
            for need in action.needs:
                needs += self._add_need(action, params, need)
            self._trail.pop()
            step = Step(action, params, args, tuple(dict.fromkeys(needs)), goal=False, reusable=_is_reusable(action))
            if action.is_fix and any(outer.is_check for outer in self._trail):
                step = step._replace(on_rewrite=OnChange.FAIL)
            self._positions[key] = len(self.steps)
            self.steps.append(step)
        return self._positions[key]

    def _enter(self, action: Action) -> None:
        """Put an Action on the trail. Raises Invalid on a cycle, or past the limits of a plan."""
        trail = [(step.name, step.project) for step in self._trail]
        if (action.name, action.project) in trail:
            names = [name for name, _ in trail[trail.index((action.name, action.project)) :]]
            raise Invalid([action.problem("needs", *cycle_fault([*names, action.name]))])
        if len(trail) >= MAX_DEPTH or len(self.steps) >= MAX_STEPS:
            limit = f"a plan has at most {MAX_STEPS} steps, and `needs` at most {MAX_DEPTH} levels"
            raise Invalid([action.problem("needs", limit, "split the work")])
        self._trail.append(action)

    def _add_need(self, action: Action, params: Mapping[str, str], need: Need) -> list[int]:
        if fault := need_fault(self._library, action, need):
            raise Invalid([action.problem(f"needs.{action.needs.index(need)}", *fault)])
        needed = self._library.get(need.action)
        inherited = {name: value for name, value in params.items() if name in needed.params}
        values = _values(self._library, needed, inherited | dict(need.params), None)
        bindings = [needed.bind(project) for project in _needed_projects(action, need, needed)]
        self.add_needs_first(bindings, values)
        return [self._add(bound, values) for bound in bindings]


def _is_reusable(action: Action) -> bool:
    checks_something = (action.is_check or action.is_fix) and bool(action.run or action.ci)
    return checks_something or action.is_skippable


def _needed_projects(action: Action, need: Need, needed: Action) -> Sequence[str | None]:
    if need.project:
        return [need.project]
    if action.package and needed.workspace and needed.workspace.is_beside(action.workspace):
        directories = action.package.upstream if need.upstream else [action.package.directory]
        return [project for project, package in needed.packages.items() if package.directory in directories]
    if action.project in needed.projects:
        return [action.project]
    return needed.projects or [None]
