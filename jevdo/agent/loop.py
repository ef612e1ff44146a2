"""A request worked through in order: Actions do what they cover, and the agent does the rest."""

import itertools
from collections.abc import Callable, Sequence

from jevdo.agent import prompts
from jevdo.agent.agenda import MAX_FIXES, Agenda, Move, MoveKind
from jevdo.agent.conversation import Conversation
from jevdo.agent.evidence import AgentTask, final_outcome, with_implied_checks
from jevdo.agent.journal import Journal
from jevdo.agent.runner import ActionRunner
from jevdo.agent.stop_gate import Baseline, prove_changes, take_baseline
from jevdo.agent.wording import fixes_only_failures, forbids_running, says_to_fix
from jevdo.commands import permission
from jevdo.commands.do import Request, with_given
from jevdo.commands.result import Result
from jevdo.commands.workspace import Workspace
from jevdo.enums import GateRuling, Outcome
from jevdo.errors import JevError, Refused, Unverifiable
from jevdo.git.worktree import WorkTree
from jevdo.receipts.receipt import Verdict
from jevdo.running.plan import Pick, Plan, Step
from jevdo.running.planning import make_plan
from jevdo.selection.selection import RequestPart, Selection


class SharedRequest:
    """Makes the agenda's moves, and gives the request its outcome."""

    def __init__(self, workspace: Workspace, agent: str, request: Request, selection: Selection) -> None:
        self._workspace = workspace
        self._caller = workspace.caller
        self._request = request
        self._selection = selection
        self._journal = Journal(workspace)
        self._runner = ActionRunner(workspace, request, selection, self._journal)
        self._agent = Conversation(workspace, agent, request.text, self._journal)
        self._fix_unasked = request.agent or any(part.fix for part in selection.parts) or says_to_fix(request.text)
        self._parts_left: list[RequestPart] = []
        self._tasks: list[AgentTask] = []
        self._failures_handed_over: list[Pick] = []
        self._baseline: Baseline | None = None
        """The checkout before the agent's first turn, or as it was last proven."""
        self._gate_was_answered = False
        self._last_result = Result(Outcome.PASSED)
        self._first_result: Result | None = None
        """What the first move reports, because its Action ran before the hand-over began."""

    def start(self) -> Result:
        """Work through a request that Actions cover in part or not at all."""
        library = self._workspace.library()
        parts = self._settled_parts()
        if not forbids_running(self._request.text):
            parts = with_implied_checks(library, parts)
        self._parts_left = parts
        plan = make_plan(library, _picks_of(parts))
        try:
            self._require_permission(plan)
        except Refused as refusal:
            return self._result(plan, Verdict(Outcome.REFUSED, str(refusal)))
        self._runner.record(Result(Outcome.PLANNED, plan=plan))
        return self._result(plan, self._work_through(parts))

    def resume(self, tried: Result) -> Result:
        """Work through a request that Actions cover whole, after it did not pass."""
        self._runner.record(tried)
        self._first_result = tried
        picks = [step.pick for step in tried.plan.goals if self._journal.outcome_of(step) != Outcome.PASSED]
        # Checks run side by side, so the one that failed may come after one that was never reached.
        picks.sort(key=lambda pick: not self._failed_steps(pick))
        verdict = self._work_through([RequestPart(self._request.text, tuple(picks))])
        if not self._agent.turns:
            return tried
        return self._result(tried.plan, verdict)

    def _require_permission(self, plan: Plan) -> None:
        person = self._caller.person
        if waiting := permission.unreviewed(self._workspace.library(), plan):
            permission.require_review(waiting, person)
        if person is None:
            _require_nothing_irreversible(plan)

    def _settled_parts(self) -> list[RequestPart]:
        """Return the parts with every value and project known, so that the person is asked before the first step."""
        request = self._request
        library = self._workspace.library()
        parts = self._selection.parts or [RequestPart(request.text)]
        picks = with_given(library, _picks_of(parts), request)
        if request.args or (not picks and (request.params or request.project)):
            raise JevError("`--`, `-p` and `--project` are for an Action, not for the agent", "say it in the request")
        settled = []
        for part in parts:
            goals: list[Pick] = []
            for _ in part.picks:
                plan = make_plan(library, [picks.pop(0)], person=self._caller.person)
                goals += [step.pick for step in plan.goals]
            settled.append(part._replace(picks=tuple(goals)))
        return settled

    def _work_through(self, parts: Sequence[RequestPart]) -> Verdict:
        stop = self._why_it_stopped(lambda: self._follow_agenda(parts) and self._catch_up())
        if not self._agent.turns:
            return self._verdict(stop)
        judged = self._agent.conclude(self._verdict(stop).outcome)
        if stop is None:
            # An agent that was asked only for words may have changed files all the same.
            stop = self._why_it_stopped(self._passes_as_it_is)
        verdict = self._verdict(stop)
        if verdict.outcome == Outcome.PASSED and judged.outcome != Outcome.PASSED:
            return judged
        return verdict

    def _why_it_stopped(self, work: Callable[[], bool]) -> Verdict | None:
        """Do some work, and return why it stopped short, if it did."""
        try:
            finished = work()
        except Refused as refusal:
            return Verdict(Outcome.REFUSED, str(refusal))
        except JevError as error:
            return Verdict(Outcome.UNVERIFIED, str(error))
        if finished:
            return None
        return Verdict(Outcome.UNVERIFIED, self._last_result.reason)

    def _follow_agenda(self, parts: Sequence[RequestPart]) -> bool:
        """Make every move that the parts lead to, and return whether all ended well."""
        agenda = Agenda(parts, self._may_repeat, fix=self._fix_unasked)
        move = agenda.next()
        went_well = True
        while move.kind != MoveKind.DONE:
            went_well = self._make(move)
            if self._caller.interrupt.count:
                raise Unverifiable("interrupted")
            move = agenda.next(went_well=went_well)
        return went_well and move.pick is None

    def _make(self, move: Move) -> bool:
        if move.kind == MoveKind.ASK:
            person = self._caller.person
            return person is not None and person.confirm(f"{self._last_result.reason}\nHand this to your agent?")
        if move.kind == MoveKind.ACTION:
            assert move.pick
            return self._run_action(move.pick)
        if move.pick:
            self._failures_handed_over.append(move.pick)
        if move.pick and not move.text:
            self._hand_over_failure(move.pick)
        else:
            self._hand_over_parts(move.text, after_failure=move.pick is not None)
        return True

    def _give_turn(self, task: str, *, last: bool = False) -> range:
        if self._baseline is None:
            self._baseline = take_baseline(self._workspace)
        return self._agent.work(task, last=last)

    def _catch_up(self) -> bool:
        """Prove the agent's edits, and repeat what they have outdated. A fix on the way starts this again."""
        turns_covered = 0
        while turns_covered < self._agent.turns:
            if not self._prove_with_fixes():
                return False
            turns_covered = self._agent.turns
            picks = self._outdated()
            if picks:
                names = ", ".join(pick.action for pick in picks)
                self._caller.events.note(f"after the agent's work, once more: {names}")
                if not self._follow_agenda([RequestPart("", tuple(picks))]):
                    return False
        return True

    def _prove_with_fixes(self) -> bool:
        """Apply the stop gate: a failure goes back to the agent, for as long as it tries something new."""
        for _ in range(MAX_FIXES):
            if self._prove():
                return True
            if self._last_result.outcome != Outcome.FAILED:
                return False
            failing_tree = WorkTree(self._workspace.repo).tree
            self._give_turn(prompts.pass_the_checks(self._last_result.reason))
            if WorkTree(self._workspace.repo).tree == failing_tree:
                return False
        return self._prove()

    def _prove(self) -> bool:
        """Prove the working tree if it has changed, and return whether nothing is wrong with it."""
        if self._baseline is None or forbids_running(self._request.text):
            return True
        now = take_baseline(self._workspace)
        if now.tree == self._baseline.tree:
            return True
        result = prove_changes(self._workspace, self._baseline)
        self._journal.add_proof(self._workspace.library(), result)
        self._last_result = result
        if result.outcome == Outcome.PASSED:
            self._baseline = now
        return self._last_run_passed()

    def _passes_as_it_is(self) -> bool:
        """Catch up with the agent's last edits, without giving it another turn."""
        return self._prove() and all(self._passes_again(pick) for pick in self._outdated())

    def _outdated(self) -> list[Pick]:
        return self._journal.outdated(self._workspace.library())

    def _may_repeat(self, pick: Pick) -> bool:
        """Return whether it is a check, or has not passed yet: a bare "confirm" does not make a change twice."""
        step = self._runner.plan(pick).steps[-1]
        return step.action.is_check or self._journal.outcome_of(step) != Outcome.PASSED

    def _failed_steps(self, pick: Pick) -> list[Step]:
        steps = self._runner.plan(pick).steps
        return [step for step in steps if self._journal.outcome_of(step) not in (None, Outcome.PASSED)]

    def _run_action(self, pick: Pick) -> bool:
        """Run an Action, and return whether it passed. The agent may meet the gate's objection once."""
        self._last_result = self._first_result or self._run_if_sensible(pick)
        self._first_result = None
        if self._last_result.veto == GateRuling.MODIFY and not self._gate_was_answered:
            self._gate_was_answered = True
            self._give_turn(prompts.meet_the_gate(self._last_result.reason))
            return self._run_action(pick)
        return self._last_run_passed()

    def _run_if_sensible(self, pick: Pick) -> Result:
        plan = self._runner.plan(pick)
        outdated = pick in self._outdated()
        reason = self._journal.why_not_again(self._workspace.library(), plan)
        if reason and pick in self._failures_handed_over:
            raise Unverifiable(reason)
        if reason:
            return Result(Outcome.FAILED, reason=reason)
        if plan.irreversible and not self._catch_up():
            raise Unverifiable(f"{pick.action} was not run")
        if not plan.steps[-1].action.is_check:
            failures = self._journal.open_failures(self._workspace.library(), plan)
            if failures:
                raise Unverifiable(f"{pick.action} was not run, because {failures[0].label} failed")
        return self._runner.run(pick, outdated=outdated)

    def _passes_again(self, pick: Pick) -> bool:
        self._last_result = self._runner.run(pick, outdated=True)
        return self._last_run_passed()

    def _last_run_passed(self) -> bool:
        if self._last_result.outcome == Outcome.PASSED:
            return True
        self._agent.answer_is_final = False
        if self._last_result.outcome == Outcome.REFUSED:
            raise Refused(self._last_result.reason)
        return False

    def _hand_over_failure(self, pick: Pick) -> None:
        if any(step.action.is_irreversible for step in self._failed_steps(pick)):
            self._give_turn(prompts.investigate(pick.action), last=True)
        else:
            self._give_turn(prompts.fix(pick.action))

    def _hand_over_parts(self, text: str, *, after_failure: bool) -> None:
        """Give the agent the next parts that no Action covers, which together say `text`."""
        rest = list(itertools.dropwhile(lambda part: not part.is_open, self._parts_left))
        parts = list(itertools.takewhile(lambda part: part.is_open, rest))
        self._parts_left = rest[len(parts) :]
        if self._journal.receipts and not after_failure and fixes_only_failures(text):
            return
        later = make_plan(self._workspace.library(), _picks_of(self._parts_left))
        is_last = not self._parts_left and not after_failure
        positions = self._give_turn(prompts.do_part(text, later), last=is_last)
        self._tasks += [AgentTask(part, positions) for part in parts]

    def _verdict(self, stop: Verdict | None) -> Verdict:
        """Return the verdict of the receipts, together with why the work stopped short."""
        library = self._workspace.library()
        verdict = final_outcome(library, self._journal.latest_runs(library), self._tasks)
        if stop is None and self._caller.interrupt.count:
            stop = Verdict(Outcome.UNVERIFIED, "interrupted")
        if stop is None:
            return verdict
        if verdict.outcome == Outcome.FAILED and stop.outcome != Outcome.REFUSED:
            reasons = dict.fromkeys([*verdict.reason.split("\n"), stop.reason])
            return Verdict(Outcome.FAILED, "\n".join(reasons))
        return stop

    def _result(self, plan: Plan, verdict: Verdict) -> Result:
        return Result(
            verdict.outcome,
            self._selection.selector,
            verdict.reason,
            plan,
            receipts=self._journal.receipts,
            jev_calls=self._selection.jev_calls,
            agent_calls=self._agent.turns,
            answer=self._agent.answer,
        )


def _picks_of(parts: Sequence[RequestPart]) -> list[Pick]:
    return list(itertools.chain.from_iterable(part.picks for part in parts))


def _require_nothing_irreversible(plan: Plan) -> None:
    """Refuse with a hint of its own: naming the Actions with `--yes` would leave out the agent's parts."""
    if steps := plan.irreversible:
        hint = f"ask on a terminal; or leave it out, and afterwards run `{permission.command_for(steps)} --yes`"
        raise Refused(f"{', '.join(step.label for step in steps)} is irreversible and needs confirmation", hint)
