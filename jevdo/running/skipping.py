"""A plan without the checks that `JEV_SKIP` names."""

from collections.abc import Collection

from jevdo.caller import SKIP_VARIABLE, Caller
from jevdo.library.library import Library
from jevdo.running.plan import Plan


def without_skipped(plan: Plan, library: Library, caller: Caller) -> tuple[Plan, list[str]]:
    """Return the plan that remains, and the names of the checks that were skipped."""
    checks = {step.action.name for step in plan.steps if step.is_check}
    planned = {step.action.name for step in plan.steps}
    skipped = []
    for name in caller.env.get(SKIP_VARIABLE, "").replace(",", " ").split():
        if name in checks:
            caller.events.note(f"{SKIP_VARIABLE} skipped {name}, which is not verified")
            skipped.append(name)
        elif name in planned or not library.has(name):  # Any other may be a check of another hook.
            caller.events.note(f"{SKIP_VARIABLE} names {name}, which is no check here")
    if not skipped:
        return plan, []
    return _without(plan, skipped), skipped


def _without(plan: Plan, names: Collection[str]) -> Plan:
    """Leave out the named checks, what only they need, and aggregates, whose pass would vouch for them."""
    skipped = {position for position, step in enumerate(plan.steps) if step.action.name in names}
    goals = plan.goal_positions() - skipped

    wanted = set(goals)
    for position in reversed(range(len(plan.steps))):
        if position not in wanted:
            continue
        step = plan.steps[position]
        needs = set(step.needs) - skipped
        wanted |= needs
        if step.action.is_aggregate and not skipped.isdisjoint(plan.transitive_needs(position)):
            wanted.remove(position)
            goals |= {need for need in needs if plan.steps[need].is_check}

    steps = tuple(step._replace(goal=position in goals) for position, step in enumerate(plan.steps))
    return Plan(steps).only(wanted)
