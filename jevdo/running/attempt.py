"""One step, from its start to its receipt."""

import os
import time
from typing import TYPE_CHECKING

from jevdo.errors import Unverifiable
from jevdo.files import digest_of
from jevdo.git.worktree import WorkTree
from jevdo.masking import Masker
from jevdo.receipts.portability import obstacle
from jevdo.receipts.receipt import FAILED, PASSED, UNVERIFIED, Receipt, Verdict
from jevdo.receipts.reuse import Claim, Work, find_last_run, find_pass, make_claim
from jevdo.running.context import Context
from jevdo.running.invocation import Invocation
from jevdo.running.plan import Plan
from jevdo.running.sighting import Sighting
from jevdo.running.site import ScratchSite

if TYPE_CHECKING:
    from jevdo.running.acceptance import Acceptor
    from jevdo.running.services import Service


class Attempt:
    def __init__(self, plan: Plan, position: int, context: Context) -> None:
        self.step, self._context = plan.steps[position], context
        self._action, self._site = self.step.action, context.site
        steps = [self.step, *(plan.steps[need] for need in plan.beneath(position))]
        self._work, *self._needs = (Work(s.action, context.implementation(s.action), s.params, s.args) for s in steps)
        self._masker = Masker(context.caller.env, self._action.env, self.step.typed)
        self._claimed: tuple[object, Claim | None] = (None, None)
        self._invocation: Invocation | None = None
        self._acceptor: Acceptor | None = None
        self.service: Service | None = None

    def earlier_pass(self) -> tuple[Receipt | None, str]:
        """A pass that makes running needless now, and the reason for the hit or the miss."""
        if not self.step.reusable or self._context.accept_only:
            return None, ""
        if (claim := self._claim()) is None:
            return None, self._site.look().fault
        if self._action.is_check:
            return find_pass(self._context.ledger, self._work, claim, "commit" if self._site.scratch else "worktree")
        found, reason = find_last_run(self._context.ledger, self._place_key(), claim)
        if found and self._action.accept:
            self._prepare(alone=False)
            if self._acceptor and (held := self._acceptor.holds(ignoring=("output", "judge"))).outcome != PASSED:
                return None, held.reason
        return found, reason

    def reuse(self, earlier: Receipt) -> Receipt:
        receipt = self._opening()._replace(outcome=PASSED, reason="", reused_from=earlier.id)
        receipt = receipt._replace(exit_code=earlier.exit_code, accept=earlier.accept)
        return self._context.ledger.add(receipt, self._masker)

    def run(self, alone: bool, doubt: str = "") -> Receipt:
        """`doubt`: why a pass could not be reused, if that is known already."""
        ledger, claim, began = self._context.ledger, self._claim(), time.monotonic()
        for pathspec in claim.unmatched if claim else ():
            hint = "inputs are tracked or unignored files, named from the root; ignored files go in `carry`"
            self._context.caller.events.note(f"{self.step.label}: the input {pathspec} matches no file; {hint}")
        # Written first, so that a run that is killed leaves a receipt, and one that is no pass.
        receipt = ledger.add(self._opening(), self._masker, claim.subject if claim else None)
        try:
            receipt = self._perform(receipt, claim, alone, doubt)
        except (Unverifiable, OSError) as error:
            receipt = receipt._replace(reason=str(error))
        log = self._invocation.capture.text() if self._invocation else ""
        return ledger.complete(receipt._replace(seconds=round(time.monotonic() - began, 3)), self._masker, log)

    def _claim(self) -> Claim | None:
        """Made again once the checkout has been looked at again."""
        content = self._site.content
        if self._claimed[0] is not content:
            undigested = not self._site.scratch and self._site.look().fault
            self._claimed = (
                content,
                None if undigested else make_claim(self._work, self._needs, content, self._site.env),
            )
        return self._claimed[1]

    def _opening(self) -> Receipt:
        content, claim, choice = self._site.content, self._claim(), self._context.choice
        return Receipt(
            action=self._action.name,
            outcome=UNVERIFIED,
            reason="it has not finished",
            started=time.time(),
            project=self._action.project,
            params=self.step.shown.params,
            args=self.step.args,
            fingerprint=self._work.implementation.fingerprint,
            commit=content.commit,
            digest=claim.digest if claim else None,
            dirty=not (claim and content.commit and content.tree == content.repo.tree_of(content.commit)),
            place="scratch" if self._site.scratch else content.repo.root,
            door=self._context.caller.door,
            selector=choice.selector,
            why=choice.reason if self.step.goal else "another step needs it",
            request=choice.request,
            evidence=choice.evidence if self.step.goal else None,
        )

    def _place_key(self) -> str:
        """Of what a step makes in the scratch checkout, only installed dependencies outlast a move."""
        ground = self._site.ground
        lasting = not self._site.scratch or "installs" in self._work.implementation.traits
        generation = ground.generation if lasting else os.urandom(8).hex()
        return digest_of([ground.repo.root, generation, self._action.name, self._action.project])

    def _prepare(self, alone: bool) -> Invocation:
        in_place = self._action.ci or not (self._action.run or self._action.accept)
        root, env = (self._site.content.repo.root, self._site.env) if in_place else self._ground()
        self._invocation = Invocation(self.step, root, env, self._context.caller, alone)
        if self._action.accept or self._action.service:
            from jevdo.running.acceptance import Acceptor

            fresh_files = self._action.effect == "irreversible" and not self._context.accept_only
            self._acceptor = Acceptor(self._invocation, self._context.judge, fresh_files)
        return self._invocation

    def _ground(self) -> tuple[str, dict[str, str]]:
        return self._site.ground.repo.root, dict(self._site.ground.env)

    def _perform(self, receipt: Receipt, claim: Claim | None, alone: bool, doubt: str) -> Receipt:
        action, site = self._action, self._site
        invocation = self._prepare(alone)
        touches_site = bool(action.run or action.accept or (action.ci and not site.scratch))
        before = site.look() if touches_site else None
        if action.inputs and action.run and not action.is_check:
            self._context.ledger.store.put("last-run", self._place_key(), receipt.id, 365 * 24 * 3600)

        verdict = self._verdict(invocation, receipt.digest or "")
        accept = self._acceptor.results if self._acceptor else ()
        receipt = receipt._replace(outcome=verdict.outcome, reason=verdict.reason, accept=accept)
        receipt = receipt._replace(exit_code=invocation.exit_code)

        exact = isinstance(site, ScratchSite) and site.exact
        if before and (action.is_check or action.inputs or exact) and not self._context.caller.interrupt.count:
            receipt, disturbed = self._examine(receipt, before, claim, may_change=not (action.is_check or exact))
            doubt = doubt or disturbed
            if receipt.patch and not alone:
                receipt = receipt._replace(reason=f"{receipt.reason} (a check that ran beside it may be the cause)")
        elif before:
            site.forget()
        if self._context.caller.interrupt.count and receipt.outcome == PASSED and not action.service:
            return receipt._replace(outcome=UNVERIFIED, reason="interrupted")
        if claim and receipt.outcome == PASSED and (action.is_check or action.inputs):
            return receipt._replace(proof=self._proof(claim, before, doubt or claim.doubt))
        return receipt

    def _verdict(self, invocation: Invocation, digest: str) -> Verdict:
        context, acceptor = self._context, self._acceptor
        if context.accept_only:
            verdict = Verdict(PASSED)
        elif self._action.service and acceptor:
            from jevdo.running.services import ensure

            version = digest_of([self._work.implementation.fingerprint, self.step.args])
            started_as = {"version": version, "content": digest}
            root = self._site.ground.repo.root
            verdict, self.service = ensure(context.ledger.store, root, invocation, acceptor, started_as)
            return verdict
        elif self._action.ci and context.reproduce:
            verdict = context.reproduce(self.step, self._site.content, invocation.show)
        elif self._action.ci:
            verdict = Verdict(UNVERIFIED, "`ci: lint` cannot run here")
        else:
            verdict = invocation.run_scripts(self._work.implementation.tools)
        return acceptor.accept() if acceptor and verdict.outcome == PASSED else verdict

    def _examine(
        self, receipt: Receipt, before: Sighting, claim: Claim | None, may_change: bool
    ) -> tuple[Receipt, str]:
        """The receipt, failed if tracked files changed that must not; and how the inputs were disturbed."""
        site = self._site
        # Nobody but the steps writes in the scratch checkout.
        suspects = None if site.scratch else before.tree.start_stat_check()
        after = site.look(again=True)
        written = before.written_since(suspects()) if suspects else []

        # `ci: lint` runs elsewhere, so a change here is the user's own.
        if not (may_change or self._action.ci) and (changed := before.tracked_changes(after)):
            reason = f"tracked files changed while it ran: {', '.join(changed[:5])}{', …' if changed[5:] else ''}"
            outcome = UNVERIFIED if receipt.outcome == UNVERIFIED else FAILED
            reason = "; ".join(filter(None, [receipt.reason, reason]))
            return receipt._replace(outcome=outcome, reason=reason, patch=before.patch(after, changed)), ""
        if site.scratch or not claim:
            return receipt, ""
        if written and claim.inputs:
            written = sorted(set(written) & set(after.tree.list(*claim.inputs)))
        moved = before.id != after.id and ((now := self._claim()) is None or now.identity != claim.identity)
        return receipt, "its inputs changed while it ran" if written or moved else ""

    def _proof(self, claim: Claim, before: Sighting | None, doubt: str) -> dict[str, object]:
        if doubt or self._context.accept_only:
            doubt = doubt or "only its acceptance checks were run"
            return claim.proof(doubt, doubt)
        if not self._action.is_check or self._action.ci:
            return claim.proof()
        if self._site.scratch:
            set_up = any(not need.action.is_check and need.action.run for need in self._needs)
            return claim.proof(for_worktree="it passed after set-up in the scratch checkout" if set_up else "")
        tree = before.tree if before else self._site.content
        assert isinstance(tree, WorkTree)
        env = {**self._site.env, **self._action.env}
        return claim.proof(for_commit=obstacle(tree, self._action, claim.carried, claim.python_sites, env))
