"""`jev do --watch`: run a request again whenever the files that it reads have changed."""

from collections.abc import Iterator, Sequence

import watchfiles

from jevdo.commands.do import Request, declined, run_selection, select, with_given
from jevdo.commands.result import Result
from jevdo.commands.stop import stop_services
from jevdo.commands.workspace import Workspace
from jevdo.errors import JevError
from jevdo.git.repo import Repo
from jevdo.library.library import Library
from jevdo.receipts.inputs import Inputs
from jevdo.running.plan import Pick, Plan, Step
from jevdo.running.planning import make_plan

_WAKE_MILLISECONDS = 200


def watch(workspace: Workspace, request: Request) -> Iterator[Result]:
    """Yield the result of each run, until jev is interrupted. Each run is planned and permitted anew."""
    caller = workspace.caller
    library = workspace.library()
    selection = select(workspace, library, request)
    if not selection.picks:
        yield declined(selection)
        return
    picks = with_given(library, selection.picks, request)
    plan = make_plan(library, picks, request.args, person=caller.person, typed_in=caller.cwd)
    _refuse_irreversible(library, plan)
    # What the person has just chosen or typed is not asked for again.
    selection = selection._replace(picks=tuple(_repeat_of(step, workspace.repo) for step in plan.goals))
    request = request._replace(params={})

    last_seen = None
    for _ in _saves(workspace):
        state = _input_state(workspace, plan.goals)
        if state == last_seen:
            continue
        services = [step.action.name for step in plan.goals if step.action.service]
        if services and last_seen is not None:
            stop_services(workspace, services, request.project)
        try:
            result = run_selection(workspace, workspace.library(), request, selection, _refuse_irreversible)
            plan = result.plan
            yield result
        except JevError as error:
            caller.events.note(str(error))
        if caller.interrupt.count:
            return

        # A save during a check calls for another run. What any other step wrote is its own doing.
        only_checks = all(step.action.is_check for step in plan.goals)
        last_seen = state if only_checks else _input_state(workspace, plan.goals)
        caller.events.note("watching for changes; Ctrl-C stops")


def _repeat_of(goal: Step, repo: Repo) -> Pick:
    """Return the pick that plans a goal again. Its files get full paths, which mean the same from any directory."""
    params = dict(goal.params)
    for name, value in goal.params.items():
        if goal.action.params[name].files:
            params[name] = repo.path(value)
    return goal.pick._replace(params=params)


def _saves(workspace: Workspace) -> Iterator[None]:
    """Yield once the watch is in place, so that nothing is missed, and then after each batch of writes."""
    batches = watchfiles.watch(
        workspace.repo.root, rust_timeout=_WAKE_MILLISECONDS, yield_on_timeout=True, ignore_permission_denied=True
    )
    for number, changes in enumerate(batches):
        if changes or number == 0:
            yield


def _input_state(workspace: Workspace, goals: Sequence[Step]) -> list[str]:
    """Return digests of what the goals read, and of the library. Ignored files are no part of it."""
    library = workspace.library()
    snapshot = library.snapshot
    if not all(step.action.inputs for step in goals):
        return [snapshot.tree]

    inputs = Inputs(snapshot, workspace.store)
    state = [inputs.digest(step.action.inputs, step.action.cwd).id for step in goals]
    scripts = [".jev"]
    for step in goals:
        if action := library.find(step.action.name):
            scripts += library.implementation(action).files
    return [*state, snapshot.digest_files(scripts)]


def _refuse_irreversible(library: Library, plan: Plan) -> Plan:
    if plan.irreversible:
        raise JevError(f"`{plan.irreversible[0].action.name}` is irreversible, so it is not run on every change")
    return plan
