"""A plan without some of its checks."""

from collections.abc import Collection

from jevdo.caller import SKIP_VARIABLE, Caller
from jevdo.running.plan import Plan


def without_skipped(plan: Plan, caller: Caller) -> tuple[Plan, list[str]]:
    """The plan that remains, and the names of the checks that the caller skips."""
    names = caller.env.get(SKIP_VARIABLE, "").replace(",", " ").split()
    checks = {step.action.name for step in plan.steps if step.action.is_check}
    for name in names:
        said = f"skipped {name}, which is not verified" if name in checks else f"names {name}, which is no check here"
        caller.events.note(f"{SKIP_VARIABLE} {said}")
    skipped = [name for name in names if name in checks]
    return _without(plan, skipped) if skipped else plan, skipped


def _without(plan: Plan, names: Collection[str]) -> Plan:
    """Also without what only they need, and without steps that just gather them, whose pass would vouch for them."""
    steps = plan.steps
    skipped = {at for at, step in enumerate(steps) if step.action.is_check and step.action.name in names}
    goals = {at for at, step in enumerate(steps) if step.goal} - skipped
    wanted = set(goals)
    for at in reversed(range(len(steps))):
        if at in wanted:
            action, needs = steps[at].action, set(steps[at].needs) - skipped
            wanted |= needs
            if action.only_gathers and not skipped.isdisjoint(plan.beneath(at)):
                wanted.remove(at)
                goals |= {need for need in needs if steps[need].action.is_check}

    places = {old: new for new, old in enumerate(sorted(wanted))}
    return Plan(
        tuple(
            steps[at]._replace(
                goal=at in goals, needs=tuple(places[need] for need in plan.beneath(at) if need in places)
            )
            for at in places
        )
    )
