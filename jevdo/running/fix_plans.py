"""What becomes of a plan's fixes and file lists in a hook, in `jev verify` and under `jev do --changed`."""

from jevdo.enums import FileScope
from jevdo.git.snapshot import Snapshot
from jevdo.running.command import OnChange
from jevdo.running.plan import Plan


def with_scope(plan: Plan, scope: FileScope) -> Plan:
    return Plan(tuple(step._replace(scope=scope) for step in plan.steps))


def with_message(plan: Plan, file: str) -> Plan:
    """Return the plan in which the commit-msg checks get the message's file. No earlier pass is about that."""
    steps = [step._replace(args=(file,), reusable=False) if step.goal else step for step in plan.steps]
    return Plan(tuple(steps))


def with_fixes_as_checks(plan: Plan) -> Plan:
    """Return the plan for the scratch checkout, where a fix that is not to be kept fails if it rewrites anything."""
    steps = []
    for step in plan.steps:
        rewrites_in_place = step.action.is_fix and step.on_rewrite is OnChange.ALLOW
        steps.append(step._replace(on_rewrite=OnChange.FAIL) if rewrites_in_place else step)
    return Plan(tuple(steps))


def with_fixes_kept(plan: Plan) -> Plan:
    """Return the plan for a commit. It keeps the work of the hook's own fixes, and of the fixes that those need."""
    steps = list(plan.steps)
    wanted = plan.goal_positions()
    for position in reversed(range(len(steps))):
        if position in wanted and steps[position].action.is_fix:
            steps[position] = steps[position]._replace(on_rewrite=OnChange.KEEP)
            wanted.update(steps[position].needs)
    return Plan(tuple(steps))


def without_idle_steps(plan: Plan, content: Snapshot) -> Plan:
    """Leave out the steps whose `paths` match no file and what only they need, so that nothing is set up for them."""
    wanted = plan.goal_positions()
    for position, step in reversed(list(enumerate(plan.steps))):
        if position not in wanted:
            continue
        if step.action.paths and not step.files_in(content):
            wanted.remove(position)
            # A check that it needs is wanted for its own verdict, and may have files of its own.
            wanted.update(need for need in step.needs if plan.steps[need].is_check)
        else:
            wanted.update(step.needs)
    return plan if len(wanted) == len(plan.steps) else plan.only(wanted)
