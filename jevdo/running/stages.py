"""Splits a `jev do` plan by where its steps run. The checks that an irreversible Action needs have to be proven."""

import itertools
from typing import NamedTuple

from jevdo.running.command import OnChange
from jevdo.running.plan import Plan


class Stage(NamedTuple):
    plan: Plan
    proves: bool
    """It runs in the scratch checkout, and otherwise in the user's."""


def split_into_stages(plan: Plan) -> list[Stage]:
    """Return the stages in running order.

    A proven check takes its needs along into the scratch checkout. Those that make something, such as a build, run in
    the user's checkout as well, because the irreversible Action may ship what they make.
    """
    to_prove = _checks_to_prove(plan)
    if not to_prove:
        return [Stage(plan, proves=False)]

    unused_services = _services_only_for(plan, to_prove)
    positions = [position for position in range(len(plan.steps)) if position not in unused_services]
    stages = []
    for proves, group in itertools.groupby(positions, to_prove.__contains__):
        members = list(group)
        if proves:
            members += plan.transitive_needs(*members)
        stages.append(Stage(plan.only(set(members)), proves))
    return stages


def _checks_to_prove(plan: Plan) -> set[int]:
    """Return the checks before an irreversible step, and the fixes that a check needs, which must not alter files.

    A smoke test, which needs an irreversible step, is not among them.
    """
    irreversible = {position for position, step in enumerate(plan.steps) if step.action.is_irreversible}
    checks = [need for need in plan.transitive_needs(*irreversible) if plan.steps[need].action.is_check]
    checks += [position for position, step in enumerate(plan.steps) if step.on_rewrite is OnChange.FAIL]
    return {check for check in checks if irreversible.isdisjoint(plan.transitive_needs(check))}


def _services_only_for(plan: Plan, checks: set[int]) -> set[int]:
    """Return the services that nothing else needs. In the user's checkout they would only take the port."""
    wanted = plan.goal_positions()
    for position, step in enumerate(plan.steps):
        if position not in checks:
            wanted.update(step.needs)
    return {position for position, step in enumerate(plan.steps) if step.action.service and position not in wanted}
