"""Gives one step its receipt, and watches what the step does to tracked files and asks of git."""

import contextlib
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jevdo.enums import Outcome
from jevdo.errors import Unverifiable, first_few
from jevdo.git.changes import Changes, TreeState, tracked_changes
from jevdo.receipts.key import ProofKey
from jevdo.receipts.proofs import make_proof, proof_of
from jevdo.receipts.receipt import INTERRUPTED, Receipt
from jevdo.running.command import OnChange
from jevdo.running.neighbours import Neighbours
from jevdo.running.placed_step import PlacedStep

if TYPE_CHECKING:
    from jevdo.running.step_work import StepWork


class StepRunner:
    def __init__(self, placed: PlacedStep, neighbours: Neighbours) -> None:
        self.step = placed.step
        self.work: StepWork | None = None
        self.git_traits: set[str] = set()
        """The ways in which the step was seen to read git. The executor adds those of its needs."""
        self.fixed_paths: Sequence[str] = ()
        """The files that it rewrote, if it is a fix whose result is kept."""
        self.saw_changes = False
        """Tracked files changed while it ran, whoever changed them."""
        self._placed = placed
        self._neighbours = neighbours
        self._action = placed.action
        self._context = placed.context
        self._site = placed.site

    def skip(self, reason: str) -> Receipt:
        receipt = self._placed.opening_receipt()._replace(outcome=Outcome.PASSED, reason=reason)
        return self._context.receipt_store.add(receipt, self._context.masker)

    def reuse(self, earlier: Receipt) -> Receipt:
        """Record that an earlier pass, or the failure of a run that this one joined, stood in for this step."""
        if proof := proof_of(earlier):
            self.git_traits.update(proof.git_traits)
        if self._site.proves and not self.step.is_check:
            self._neighbours.note_present(self._placed)
        receipt = self._placed.opening_receipt()._replace(
            outcome=earlier.outcome,
            reason="" if earlier.outcome == Outcome.PASSED else earlier.reason,
            patch=earlier.patch,
            reused_from=earlier.id,
            exit_code=earlier.exit_code,
            accept=earlier.accept,
        )
        return self._context.receipt_store.add(receipt, self._context.masker)

    def run(self, *, alone: bool, on_altered_files: bool) -> Receipt:
        """Run the step. `on_altered_files`: an earlier step has changed tracked files, so a pass proves nothing."""
        receipt_store = self._context.receipt_store
        began = time.monotonic()
        self._report_unmatched_inputs()
        key = self._placed.key_to_file_under()

        # Written first, so that a run that is killed leaves a receipt, and one that is no pass.
        receipt = receipt_store.add(self._placed.opening_receipt(), self._context.masker, key.digest if key else None)
        try:
            if self._site.proves and self._placed.runs_at_site():
                self._lay_out(key)
                began = time.monotonic()
                receipt = receipt._replace(started=time.time())
            if own := self._placed.own_packages():
                own.note_started()
            if key and self._site.proves and not on_altered_files:
                receipt = self._prove(receipt, key, alone=alone)
            elif self._placed.is_skippable_setup():
                receipt = self._run_setup(receipt, alone=alone)
            else:
                receipt = self._run_watched(receipt, alone=alone)
            if receipt.outcome == Outcome.PASSED:
                self._note_installed_packages()
        except (Unverifiable, OSError) as error:
            receipt = receipt._replace(outcome=Outcome.UNVERIFIED, reason=str(error), proof=None)
        if self._site.proves and self._context.caller.interrupt.count and receipt.outcome == Outcome.UNVERIFIED:
            receipt = receipt._replace(reason=INTERRUPTED)

        log = ""
        if self.work:
            log = self.work.invocation.capture.text()
            self._context.masker.register(self.work.invocation.capture.secrets)
        receipt = receipt._replace(seconds=round(time.monotonic() - began, 3))
        return receipt_store.complete(receipt, self._context.masker, log)

    def _lay_out(self, key: ProofKey | None) -> None:
        """Wait for the scratch checkout and its packages, which is no part of any one step's time."""
        if key:
            key.machine_state()  # Read before the user's packages are copied.
        self._site.prepare()

    def _prove(self, receipt: Receipt, key: ProofKey, *, alone: bool) -> Receipt:
        key.machine_state()  # Read before the run, so that what the user changes meanwhile is not vouched for.
        receipt = self._run_watched(receipt, alone=alone)
        if receipt.outcome != Outcome.PASSED or self.fixed_paths or key.not_reusable or self.saw_changes:
            return receipt
        neighbours = self._neighbours.terms_met_by(self._placed, key)
        return receipt._replace(proof=make_proof(key, self.git_traits, neighbours, self._site.notes))

    def _run_setup(self, receipt: Receipt, *, alone: bool) -> Receipt:
        last_run = self._placed.last_run()
        terms = last_run.terms(self._placed.key_source())
        last_run.begin(receipt)
        receipt = self._run_watched(receipt, alone=alone)
        # One that changed its own inputs, as a formatter does, has to run again when those come back.
        # So has one that read git's state, which its terms leave out.
        if (
            receipt.outcome == Outcome.PASSED
            and not self.git_traits
            and not self._placed.digest_error()
            and terms == last_run.terms(self._placed.key_source())
        ):
            return receipt._replace(proof={"terms": terms})
        return receipt

    def _run_watched(self, receipt: Receipt, *, alone: bool) -> Receipt:
        """Run the step, and fail it if it changed tracked files where it must not."""
        is_watched = self._placed.runs_at_site() and self._placed.on_change() is not OnChange.ALLOW
        before = self._site.capture() if is_watched else None
        is_in_scratch = self._site.proves and self._placed.runs_at_site()
        if is_in_scratch:
            self._neighbours.note_started(self._placed)
        with self._staging_context():
            receipt = self._work(receipt, alone=alone)

        interrupted = self._context.caller.interrupt.count
        if before and not interrupted:
            if self._action.is_fix:
                receipt = self._judge_rewrites(receipt, before)
            else:
                after = self._site.recapture(beside_others=not alone)
                receipt = self._judge_changes(receipt, tracked_changes(before, after), alone=alone)
        elif self._placed.runs_at_site():
            self._site.forget_state()
        if is_in_scratch and not interrupted:
            self._neighbours.note_ended(self._placed)
        if interrupted and receipt.outcome == Outcome.PASSED and not self._action.service:
            return receipt._replace(outcome=Outcome.UNVERIFIED, reason=INTERRUPTED)
        return receipt

    def _work(self, receipt: Receipt, *, alone: bool) -> Receipt:
        """Do the step's own work, and note what it reads of git."""
        from jevdo.running.step_work import StepWork  # A proven hook starts no step.

        # An install's git commands set up hooks, as husky's do, and bear on no verdict.
        is_traced = self._placed.runs_at_site() and not self._placed.only_installs()
        watch = self._site.git_watch() if is_traced else None
        if watch is None:
            self.work = StepWork(self._placed, alone=alone)
            return self.work.run(receipt)
        with watch.step(self._placed.implementation.tools) as trace:
            self.work = StepWork(self._placed, alone=alone, git_trace=trace)
            receipt = self.work.run(receipt)
            # A pass on the staged files serves only another try at the same commit, and a search would slow each one.
            self.git_traits.update(watch.traits(trace, may_search=not self._placed.calls[0].sees_some_files_only))
        return receipt

    def _judge_rewrites(self, receipt: Receipt, before: TreeState) -> Receipt:
        from jevdo.running.rewrites import Rewrites

        rewrites = Rewrites(self._action, before, self._site.recapture())
        if self._site.proves and (strays := rewrites.remove_strays()):
            self._site.forget_state()
            self._context.caller.events.note(
                f"{self.step.label} made {first_few(strays)}, which `writes` does not name"
            )
        if not rewrites.changes.paths:
            return receipt
        must_not_rewrite = self._placed.on_change() is OnChange.FAIL
        if receipt.outcome == Outcome.UNVERIFIED or (must_not_rewrite and not self._site.proves):
            return self._judge_changes(receipt, rewrites.changes, alone=True)
        if must_not_rewrite:
            self.saw_changes = True
            return rewrites.refuse(receipt)

        receipt = rewrites.judge(receipt, self._placed.files)
        if receipt.outcome == Outcome.PASSED:
            rewrites.stage()
            self._site.forget_state()
            self.fixed_paths = rewrites.changes.paths
        return receipt

    def _staging_context(self) -> contextlib.AbstractContextManager[None]:
        """Return a context in which git shows every file as staged, if the step has to see them so."""
        if not self._placed.needs_all_files_staged() or not self._placed.runs_at_site():
            return contextlib.nullcontext()
        from jevdo.git.all_staged import all_files_staged

        return all_files_staged(self._site.prepare())

    def _judge_changes(self, receipt: Receipt, changes: Changes, *, alone: bool) -> Receipt:
        if not changes.paths:
            return receipt
        from jevdo.running.blame import Suspect, with_blame

        self.saw_changes = True
        return with_blame(Suspect(self._placed.own_plan(), receipt, changes, alone), self._site, self._context)

    def _report_unmatched_inputs(self) -> None:
        if self._placed.digest_error():
            return
        for pathspec in self._site.content.digest(self._action.inputs).unmatched:
            hint = "inputs are tracked or unignored files, named from the root; ignored files go in `carry`"
            self._context.caller.events.note(f"{self.step.label}: the input {pathspec} matches no file; {hint}")

    def _note_installed_packages(self) -> None:
        if self._placed.is_install():
            self._site.note_setup_passed(self.step)
        if own := self._placed.own_packages():
            own.note_installed()
