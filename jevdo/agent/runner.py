"""Running a shared request's Actions one at a time, on a library that the agent may change in between."""

from collections.abc import Sequence

from jevdo.agent.journal import Journal
from jevdo.agent.stop_gate import active_fingerprint
from jevdo.commands.do import Request, run_selection
from jevdo.commands.result import Result
from jevdo.commands.stop import stop_services
from jevdo.commands.workspace import Workspace
from jevdo.errors import Refused
from jevdo.library.library import Library
from jevdo.running.plan import Pick, Plan
from jevdo.running.planning import make_plan
from jevdo.selection.selection import Selection, Selector


class ActionRunner:
    """Runs picks whose values and project are settled, and enters the runs in the journal."""

    def __init__(self, workspace: Workspace, request: Request, selection: Selection, journal: Journal) -> None:
        self._workspace = workspace
        self._selection = selection
        self._journal = journal
        # `--yes` confirmed the content from before the agent's edits.
        self._request = request._replace(params={}, project=None, yes=False)
        self._fingerprints: dict[str, str] = {}

    def plan(self, pick: Pick) -> Plan:
        return make_plan(self._workspace.library(), [pick], self._args(pick))

    def run(self, pick: Pick, *, outdated: bool) -> Result:
        """`outdated`: no selector chose this run. Raises Refused if one of its Actions was replaced."""
        workspace = self._workspace
        library = workspace.library()
        plan = make_plan(library, [pick], self._args(pick))
        self._require_unreplaced(library, plan)
        request = self._request._replace(args=self._args(pick))
        selection = self._selection._replace(picks=(pick,))
        if outdated:
            selection = Selection(Selector.NAME, (pick,), reason="the agent had been at work since its last run")
        result = run_selection(workspace, library, request, selection, self._remaining)
        self.record(result._replace(plan=plan))
        return result

    def record(self, result: Result) -> None:
        """Keep its receipts, and what its Actions are now."""
        library = self._workspace.library()
        self._journal.add_run(library, result)
        for name in {step.action.name for step in result.plan.steps}:
            if fingerprint := active_fingerprint(library, name):
                self._fingerprints[name] = fingerprint

    def _args(self, pick: Pick) -> Sequence[str]:
        return self._request.args if self._request.args and pick.action == self._selection.picks[0].action else ()

    def _require_unreplaced(self, library: Library, plan: Plan) -> None:
        """An edited Action is stale and goes to review. One that was removed, added and tried looks active."""
        for action in (step.action for step in plan.steps if step.action.name in self._fingerprints):
            if active_fingerprint(library, action.name) not in ("", self._fingerprints[action.name]):
                raise Refused(f"`{action.name}` was replaced during this request", f"read {action.file} and ask again")

    def _remaining(self, library: Library, plan: Plan) -> Plan:
        remaining = self._journal.remaining(library, plan)
        if not remaining.steps:
            self._workspace.caller.events.finished(
                plan.steps[-1].label, "skipped", "done earlier in this request", None
            )
        for step in remaining.steps:
            # Otherwise the service would go on with the code from before the agent's edits.
            if step.action.service and self._journal.is_outdated(library, step):
                stop_services(self._workspace, [step.action.name], step.action.project)
        return remaining
