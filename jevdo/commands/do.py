"""`jev do`: choose the Actions that a request means, check that they may run, and run them."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from jevdo.caller import Caller, Interface
from jevdo.commands import permission
from jevdo.commands.result import Result
from jevdo.commands.run import run_plan
from jevdo.commands.workspace import Workspace
from jevdo.config import settings
from jevdo.enums import FileScope, GateRuling, Outcome
from jevdo.errors import JevError, Refused, Vetoed, did_you_mean
from jevdo.library.library import Library
from jevdo.receipts.receipt import Choice
from jevdo.running.fix_plans import with_fixes_as_checks, with_scope
from jevdo.running.plan import Pick, Plan
from jevdo.running.planning import make_plan
from jevdo.selection.names import by_name, misspelt_value
from jevdo.selection.selection import MAX_REQUEST_CHARACTERS, Selection, Selector


class Request(NamedTuple):
    words: Sequence[str]
    params: Mapping[str, str] = {}
    project: str | None = None
    args: Sequence[str] = ()
    dry_run: bool = False
    yes: bool = False
    agent: bool = False
    watch: bool = False
    changed: bool = False
    """Actions with `paths` get only the uncommitted files."""

    @property
    def text(self) -> str:
        return " ".join(self.words).strip()


HandOver = Callable[[Workspace, str, Request, Selection, Result | None], Result]
"""Shares a request with an agent command. The Result is that of running it, if Actions cover it whole."""


def do(workspace: Workspace, request: Request, hand_over: HandOver | None = None) -> Result:
    library = workspace.library()
    selection = select(workspace, library, request)
    if not selection.picks and (stopped := stop_if_asked(workspace, library, request)):
        return stopped._replace(jev_calls=selection.jev_calls)
    agent = _agent_for(workspace, library, request, selection) if hand_over else None
    result = run_selection(workspace, library, request, selection) if selection.picks else None
    if hand_over and agent and _leaves_work(result) and not workspace.caller.interrupt.count:
        return hand_over(workspace, agent, request, selection, result)
    return result or ask_the_person(workspace, library, request, selection) or declined(selection)


def stop_if_asked(
    workspace: Workspace, library: Library, request: Request, *, only_running: bool = False
) -> Result | None:
    """Do what `jev stop` does, if that is what the request means and, with `only_running`, all that it names runs."""
    from jevdo.commands.stop import running_services, stop_services
    from jevdo.selection.stopping import services_to_stop

    running = [service.action for service in running_services(workspace) if service.root == workspace.repo.root]
    names = services_to_stop(request.text, library, workspace.store, running)
    if not names or (only_running and not set(names) <= set(running)):
        return None
    if request.dry_run:
        return Result(Outcome.PLANNED, Selector.OFFLINE, f"it would stop {', '.join(names)}")
    labels = [service.label for service in stop_services(workspace, names, request.project)]
    reason = f"stopped {', '.join(labels)}" if labels else f"{', '.join(names)} was not running in this checkout"
    workspace.caller.events.note(reason)
    return Result(Outcome.PASSED, Selector.OFFLINE, reason)


def _leaves_work(result: Result | None) -> bool:
    """Return whether there is something that an agent could do about it."""
    if result is None:
        return True
    return result.outcome in (Outcome.FAILED, Outcome.UNVERIFIED) or result.veto == GateRuling.MODIFY


def _agent_for(workspace: Workspace, library: Library, request: Request, selection: Selection) -> str | None:
    """Return the agent's command, if this request may start it. A name, even a mistyped one, takes `--agent`."""
    if request.dry_run or not workspace.caller.may_start_agent:
        return None
    if selection.selector == Selector.NAME and not request.agent:
        return None

    agent = settings(workspace.caller.env).agent
    if request.agent and not agent:
        raise JevError("`--agent` needs an agent", "put its command in JEV_AGENT, or under `agent` in your config")
    if not agent or request.agent:
        return agent
    is_mistyped_name = " " not in request.text and did_you_mean(request.text, library.names())
    return None if is_mistyped_name else agent


def select(workspace: Workspace, library: Library, request: Request, *, use_jev: bool = True) -> Selection:
    """Return the Actions that a request names or means."""
    if not request.text:
        raise JevError("say what to do", "for example `jev do test`; `jev list` shows the Actions")
    if len(request.text) > MAX_REQUEST_CHARACTERS:
        raise JevError(f"the request is longer than {MAX_REQUEST_CHARACTERS} characters", "shorten it")
    words = request.words if len(request.words) > 1 else request.text.split()
    # A script or a workflow that lists two names means both.
    is_phrase = len(request.words) == 1 and workspace.caller.interface != Interface.GITHUB
    if picks := by_name(words, library, is_phrase=is_phrase):
        return Selection(Selector.NAME, tuple(picks), reason="asked for by name")
    if not library.names():
        return Selection(Selector.OFFLINE, (), reason="this repository has no Actions yet; `jev init` drafts them")

    from jevdo.selection.choose import choose, with_hint_about_arguments

    selection = choose(
        request.text, library, workspace.caller, workspace.store, request.params, request.project, use_jev=use_jev
    )
    if selection.picks:
        return selection
    if error := misspelt_value(request.text.split(), library):
        raise error
    return with_hint_about_arguments(selection, words, library)


def declined(selection: Selection) -> Result:
    return Result(
        Outcome.DECLINED,
        selection.selector,
        selection.reason,
        suggestions=selection.suggestions,
        jev_calls=selection.jev_calls,
    )


def run_selection(
    workspace: Workspace,
    library: Library,
    request: Request,
    selection: Selection,
    narrow: Callable[[Library, Plan], Plan] = lambda library, plan: plan,
) -> Result:
    """Run a selection's picks, if they may run. `narrow` gets the reviewed plan, to drop steps or to refuse it."""
    caller = workspace.caller
    began = time.time_ns()
    is_named = selection.selector == Selector.NAME
    plan = _plan_for(caller, library, request, selection)
    result = Result(Outcome.PLANNED, selection.selector, selection.reason, plan, jev_calls=selection.jev_calls)
    if not is_named and not request.dry_run:
        caller.events.note(f"{selection.selector}: {', '.join(step.label for step in plan.goals)}")
    try:
        if waiting := permission.unreviewed(library, plan):
            permission.require_review(waiting, None if request.dry_run else caller.person)
            return run_selection(workspace, workspace.library(), request, selection, narrow)
        plan = narrow(library, plan)
        if request.dry_run:
            return result
        permission.require_clean(plan, library.snapshot)
        permission.require_no_veto(workspace, request.text, plan)
        permission.require_confirmation(plan, caller, confirmed=request.yes and is_named)
    except Vetoed as veto:
        return result._replace(outcome=Outcome.REFUSED, reason=str(veto), veto=veto.verdict)
    except Refused as refusal:
        return result._replace(outcome=Outcome.REFUSED, reason=str(refusal))
    choice = Choice(selection.selector, selection.reason, request.text, selection.evidence)
    site = workspace.site(library.snapshot, since_ns=began)
    # Under a watch, a save during a check leads to another run anyway.
    result = run_plan(workspace, library, plan, site, choice, replay=not request.watch)
    return result._replace(jev_calls=selection.jev_calls)


def _plan_for(caller: Caller, library: Library, request: Request, selection: Selection) -> Plan:
    """Return the plan for the selection's picks, with the request's values, arguments and options."""
    if selection.selector == Selector.NAME:
        _refuse_contradictions(selection.picks, request)
    elif request.args:
        hint = f"try `jev do {selection.picks[0].action} -- …`"
        raise JevError("arguments after `--` go to an Action that is named", hint)

    picks = with_given(library, selection.picks, request)
    plan = make_plan(library, picks, request.args, person=caller.person, typed_in=caller.cwd)
    if request.changed:
        plan = with_scope(plan, FileScope.UNCOMMITTED)
    if caller.interface == Interface.GITHUB:
        plan = with_fixes_as_checks(plan)  # What a job rewrote in place would be thrown away, and pass.
    return plan


def _refuse_contradictions(picks: Sequence[Pick], request: Request) -> None:
    for pick in picks:
        clashes = [name for name, value in pick.params.items() if request.params.get(name, value) != value]
        if pick.project is not None and request.project not in (None, pick.project):
            clashes.append("the project")
        if clashes:
            raise JevError(f"`{pick.action}` is given two values for {clashes[0]}", "give one")


def with_given(library: Library, picks: Sequence[Pick], request: Request) -> list[Pick]:
    """Return the picks with `-p` and `--project` given to each that has them. Planning refuses one that none has."""
    actions = [library.get(pick.action) for pick in picks]
    any_has_projects = any(action.projects for action in actions)
    unknown = {name for name in request.params if not any(name in action.params for action in actions)}

    completed = []
    for pick, action in zip(picks, actions, strict=True):
        project = pick.project
        if request.project and (action.projects or not any_has_projects):
            project = request.project
        given = {name: value for name, value in request.params.items() if name in action.params or name in unknown}
        completed.append(Pick(pick.action, project, {**pick.params, **given}))
    return completed


def ask_the_person(workspace: Workspace, library: Library, request: Request, selection: Selection) -> Result | None:
    """Run the suggestion that the person picks, if there is a person and they pick one."""
    person = workspace.caller.person
    # One pick cannot stand for a request of several parts.
    if person is None or request.dry_run or not selection.suggestions or len(selection.parts) > 1:
        return None
    options = [f"{name}: {library.get(name).description}" for name in selection.suggestions]
    index = person.choose(f"Not sure what you mean: {selection.reason}", options)
    if index is None:
        return None

    import shlex

    from jevdo.selection.cache import remember_picks
    from jevdo.selection.choose import pick_suggestion

    name = selection.suggestions[index]
    pick = pick_suggestion(name, request.text, library, workspace.store)
    picked = selection._replace(selector=Selector.PERSON, picks=(pick,), reason="picked among suggestions")
    result = run_selection(workspace, library, request, picked)
    if result.receipts:
        remember_picks(request.text, picked.picks, library, workspace.store)
        share = shlex.join(["jev", "example", name, request.text])
        workspace.caller.events.note(f"remembered on this machine; to save it for everyone: {share}")
    return result
