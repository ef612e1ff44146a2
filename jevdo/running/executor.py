"""Runs a plan's steps in order, neighbouring checks in parallel, and reuses what is proven."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from jevdo.caller import STDERR, Caller
from jevdo.enums import Outcome, worst
from jevdo.errors import JevError, Unverifiable
from jevdo.git.snapshot import Snapshot
from jevdo.library.action import Action
from jevdo.receipts.key import KeySource
from jevdo.receipts.proofs import Lookup, proof_of
from jevdo.receipts.receipt import INTERRUPTED, Receipt
from jevdo.running.context import Context
from jevdo.running.joining import CheckLocks
from jevdo.running.neighbours import Neighbours
from jevdo.running.placed_step import PlacedStep
from jevdo.running.plan import Plan, Step
from jevdo.running.reuse import find_reusable, key_to_share, reason_to_skip
from jevdo.running.scheduler import schedule
from jevdo.running.shared_builds import racing_pairs
from jevdo.running.site import ActionSite
from jevdo.running.step_runner import StepRunner


class Execution(NamedTuple):
    receipts: list[Receipt]
    """In the plan's order. A step that was not reached has none."""
    refusal: JevError | None
    """Why a step was stopped as it started."""
    complete: bool
    notes: Sequence[str] = ()
    """What the verdict has to say about the proofs, such as whose packages were used."""
    fixed_paths: Sequence[str] = ()
    """What fixes rewrote, for a commit to keep. The checks have then not run."""
    fixed_content: Snapshot | None = None
    """The content with those files, once they have been taken out of the scratch checkout."""

    @property
    def outcome(self) -> Outcome:
        outcome = worst(receipt.outcome for receipt in self.receipts)
        if outcome != Outcome.PASSED:
            return outcome
        if self.refusal and not isinstance(self.refusal, Unverifiable):
            return Outcome.REFUSED
        return Outcome.PASSED if self.complete else Outcome.UNVERIFIED


def execute(plan: Plan, site: ActionSite, context: Context) -> Execution:
    return _Executor(plan, site, context).run()


def setups_left_out(plan: Plan, site: ActionSite, context: Context) -> list[Step]:
    """Return the set-ups that `execute` would now skip. Nothing is run but their acceptance checks."""
    return _Executor(plan, site, context).setups_left_out()


class _Executor:
    def __init__(self, plan: Plan, site: ActionSite, context: Context) -> None:
        self._plan = plan
        self._site = site
        self._context = context
        self._events = context.caller.events
        self._placed = [
            PlacedStep(plan, position, site, context, self._key_source) for position in range(len(plan.steps))
        ]
        self._neighbours = Neighbours(self._placed)
        self._runners = [StepRunner(placed, self._neighbours) for placed in self._placed]
        self._source: KeySource | None = None
        self._proven: dict[int, Lookup] = {}
        self._going_first: set[int] = set()
        """Checks that run again only because a neighbour changed. Before the others, their proofs are their own."""
        self._receipts: dict[int, Receipt] = {}
        self._refusal: JevError | None = None
        self._has_failed = False
        self._files_altered = False
        self._fixed_paths: list[str] = []

    def run(self) -> Execution:
        try:
            wanted = self._choose_steps()
            for batch in self._batches(wanted):
                if self._fixed_paths and self._runners[batch[0]].step.action.is_check:
                    break  # They are for the fixed content, in the next round.
                if not self._has_failed:
                    self._run_batch(batch)
        finally:
            self._stop_scratch_services()
            self._end_leftovers()

        not_reached = [position for position in wanted if position not in self._receipts]
        if not self._refusal and not self._fixed_paths:
            report_skipped(self._plan.only(not_reached), self._context.caller)
        receipts = [self._receipts[position] for position in sorted(self._receipts)]
        return Execution(
            receipts, self._refusal, complete=not not_reached, notes=self._notes(), fixed_paths=self._fixed_paths
        )

    def setups_left_out(self) -> list[Step]:
        left_out = []
        for placed in self._placed:
            if placed.action.is_check:
                continue
            if find_reusable(placed, self._neighbours).receipt or reason_to_skip(placed):
                left_out.append(placed.step)
        return left_out

    def _key_source(self) -> KeySource:
        content = self._site.content
        source = self._source
        if source is None or source.snapshot is not content:
            source = self._source = KeySource(content, self._site.user_env, self._context.receipt_store.store)
        return source

    def _choose_steps(self) -> list[int]:
        """Find the proven checks, and return the steps that are wanted: not the set-up that only they need."""
        for position, placed in enumerate(self._placed):
            found = find_reusable(placed, self._neighbours) if placed.step.is_check else Lookup()
            if found.receipt:
                self._proven[position] = found
            elif found.only_neighbours_differ:
                self._going_first.update([position, *placed.needs])
        if self._context.check_locks:
            self._join_runs_under_way(self._context.check_locks)

        while True:
            wanted = self._wanted_steps()
            # In the user's checkout a change may alter what a later check is about, so that one waits for its turn.
            first_change = self._first_change(wanted)
            too_early = [position for position in self._proven if position > first_change]
            if not too_early:
                return wanted
            for position in too_early:
                del self._proven[position]

    def _join_runs_under_way(self, locks: CheckLocks) -> None:
        """Wait for the checks that other processes are running, and take over their results."""
        keys = {}
        for position, placed in enumerate(self._placed):
            if position not in self._proven and (key := key_to_share(placed)):
                keys[position] = key
        if not keys:
            return
        labels = {position: self._plan.steps[position].label for position in keys}
        for position in locks.acquire(keys, labels):
            proven = find_reusable(self._placed[position], self._neighbours).receipt
            receipt = proven or locks.failure_meanwhile(position)
            if receipt:
                self._proven[position] = Lookup(receipt, f"another process has just run it (receipt {receipt.id})")
                self._run_or_reuse(position, alone=False)
        if locks.has_waited:
            self._source = None  # What is still to run meets the machine as it is now.

    def _first_change(self, wanted: Sequence[int]) -> int:
        """Return the position of the first step that may change the user's checkout; the plan's length if none does."""
        if not self._site.proves:
            for position in wanted:
                action = self._plan.steps[position].action
                if action.run and not action.is_check:
                    return position
        return len(self._plan.steps)

    def _wanted_steps(self) -> list[int]:
        """Return the goals and the checks, and what those of them need that are not proven."""
        steps = self._plan.steps
        needed = set(self._plan.transitive_needs(*range(len(steps))))
        wanted = set()
        for position, step in reversed(list(enumerate(steps))):
            if step.goal or step.is_check or position not in needed:
                wanted.add(position)
            if position in wanted and not self._needs_no_setup(position):
                wanted.update(step.needs, self._undeclared_builds(position))
        return sorted(wanted)

    def _undeclared_builds(self, position: int) -> list[int]:
        """Return the earlier builds of the packages that a step reaches without declaring them, and so may load."""
        action = self._plan.steps[position].action
        if not (self._site.proves and action.workspace and action.package):
            return []
        builds = {need.action for need in action.needs if need.upstream}
        if not builds:
            return []
        reached = self._key_source().package_inputs(action.workspace).reach.from_package(action.package.directory)
        found = []
        for earlier, step in enumerate(self._plan.steps[:position]):
            if step.action.name in builds and step.action.package and step.action.package.directory in reached:
                found.append(earlier)
        return found

    def _needs_no_setup(self, position: int) -> bool:
        """Return whether it is a proven check or, in the scratch checkout, an aggregate of proven checks."""
        step = self._plan.steps[position]
        if not (step.action.is_aggregate and step.action.is_check and self._site.proves):
            return position in self._proven
        checks = [need for need in step.needs if self._plan.steps[need].is_check]
        return bool(checks) and all(self._needs_no_setup(check) for check in checks)

    def _batches(self, wanted: Sequence[int]) -> Iterator[list[int]]:
        """Yield neighbouring checks together, neighbouring fixes likewise, and every other step by itself."""
        for (are_checks, _), group in itertools.groupby(wanted, self._batch_key):
            if are_checks:
                yield list(group)
            else:
                yield from ([position] for position in group)

    def _batch_key(self, position: int) -> tuple[bool, bool]:
        """Return whether it gives a verdict, and whether it can run in parallel. A batch's steps agree in both."""
        placed = self._placed[position]
        return placed.step.is_check, placed.runs_beside_others

    def _run_batch(self, batch: Sequence[int]) -> None:
        members = set(batch)
        needs = {position: list(members.intersection(self._placed[position].needs)) for position in batch}
        to_run = {position: self._plan.steps[position].action for position in batch if position not in self._proven}
        is_parallel = self._placed[batch[0]].runs_beside_others
        if is_parallel and len(to_run) > 1:
            for earlier, later in self._ordered_pairs(to_run):
                needs[later].append(earlier)
        # Fixes run one after another, each even if an earlier one failed: it may mend what that one found.
        without_thread = self._proven if is_parallel else members
        schedule(needs, self._run_step, self._must_stop, instant=without_thread)

    def _ordered_pairs(self, checks: Mapping[int, Action]) -> list[tuple[int, int]]:
        """Return the checks that must not run side by side, though neither needs the other. The earlier comes first."""
        first = {position: action for position, action in checks.items() if position in self._going_first}
        rest = {position: action for position, action in checks.items() if position not in first}
        implementation = self._context.implementation
        return [
            *racing_pairs(first, implementation),
            *itertools.product(first, rest),
            *racing_pairs(rest, implementation),
        ]

    def _must_stop(self) -> bool:
        return bool(self._refusal or self._context.caller.interrupt.count)

    def _run_step(self, position: int, *, alone: bool) -> bool:
        """Give a step its receipt, unless a joined run already has, and return whether it passed."""
        receipt = self._receipts.get(position) or self._run_or_reuse(position, alone=alone)
        if receipt and receipt.outcome != Outcome.PASSED:
            self._has_failed = True
        return receipt is not None and receipt.outcome == Outcome.PASSED

    def _run_or_reuse(self, position: int, *, alone: bool) -> Receipt | None:
        """Run or reuse one step, and return its receipt. One that is refused has none."""
        runner = self._runners[position]
        label = runner.step.label
        try:
            self._context.recheck_approval(runner.step)
            found = self._proven.get(position) or find_reusable(self._placed[position], self._neighbours)
        except JevError as refusal:
            self._refusal = refusal
            return None

        for need in runner.step.needs:
            runner.git_traits |= self._runners[need].git_traits
        if found.receipt:
            self._events.explain(label, f"reused: {found.reason}")
            receipt = runner.reuse(found.receipt)
            self._report_reused(label, receipt)
        elif reason := reason_to_skip(self._placed[position]):
            receipt = runner.skip(reason)
            self._events.finished(label, Outcome.PASSED, reason, None)
        else:
            if found.reason:
                self._events.explain(label, f"runs: {found.reason}")
            receipt = self._run_anew(runner, alone=alone)

        self._receipts[position] = receipt
        if self._context.check_locks:
            self._context.check_locks.release(position, receipt, runner.git_traits)
        return receipt

    def _report_reused(self, label: str, receipt: Receipt) -> None:
        if receipt.outcome == Outcome.PASSED:
            self._events.finished(label, Outcome.PASSED, f"reused from receipt {receipt.reused_from}", None)
            return
        output = self._context.receipt_store.log(receipt) + receipt.patch
        self._events.output(label, output.encode(), STDERR)
        self._events.finished(label, receipt.outcome, f"{receipt.reason} (receipt {receipt.reused_from})", None)

    def _run_anew(self, runner: StepRunner, *, alone: bool) -> Receipt:
        label = runner.step.label
        if not runner.step.action.is_aggregate:
            self._events.started(label, alone)
        receipt = runner.run(alone=alone, on_altered_files=self._files_altered)
        if runner.saw_changes or receipt.patch:
            self._files_altered = True
        if receipt.patch:
            self._fixed_paths += runner.fixed_paths
            if not runner.fixed_paths:
                self._events.output(label, receipt.patch.encode(), STDERR)
        self._events.finished(label, receipt.outcome, receipt.reason, receipt.seconds)
        return receipt

    def _notes(self) -> list[str]:
        notes = list(self._site.notes)
        for found in self._proven.values():
            if found.receipt and (proof := proof_of(found.receipt)):
                notes += proof.notes
        return list(dict.fromkeys(notes))

    def _end_leftovers(self) -> None:
        invocations = [runner.work.invocation for runner in self._runners if runner.work]
        if invocations:
            from jevdo.running.invocation import end_leftovers

            end_leftovers(invocations, self._context.caller.interrupt)

    def _stop_scratch_services(self) -> None:
        for runner in reversed(self._runners):
            if runner.work and runner.work.service and self._site.proves:
                from jevdo.running.service_records import stop

                stop(self._context.receipt_store.store, runner.work.service)


def report_skipped(plan: Plan, caller: Caller) -> None:
    """Say of each step that it was not reached."""
    why = INTERRUPTED if caller.interrupt.count else "an earlier step did not pass"
    for step in plan.steps:
        caller.events.finished(step.label, "skipped", why, None)
