"""A step together with the site and the run that it is in, and what follows from those."""

import functools
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from jevdo.enums import FileScope, Outcome, Trait
from jevdo.receipts.key import ActionCall, KeySource, ProofKey
from jevdo.receipts.receipt import UNFINISHED, Receipt
from jevdo.receipts.setups import LastRun
from jevdo.running.command import OnChange
from jevdo.running.context import Context
from jevdo.running.plan import Plan, Step
from jevdo.running.site import ActionSite

if TYPE_CHECKING:
    from jevdo.receipts.own_packages import OwnPackages


class PlacedStep:
    """`key_source` gives the site's content as it is at the moment, for making keys."""

    def __init__(
        self, plan: Plan, position: int, site: ActionSite, context: Context, key_source: Callable[[], KeySource]
    ) -> None:
        self.step = plan.steps[position]
        self.action = self.step.action
        self.site = site
        self.context = context
        self.key_source = key_source
        self._plan = plan
        self._position = position
        self.needs = plan.transitive_needs(position)
        """The positions of all that it needs."""
        needs = [plan.steps[need] for need in self.needs]
        self.calls = [self._call_of(step) for step in (self.step, *needs)]
        self.implementation = self.calls[0].implementation

    def own_plan(self) -> Plan:
        """Return its needs, and last the step itself."""
        return self._plan.only([*self.needs, self._position])

    @property
    def runs_beside_others(self) -> bool:
        """Whether it is a check that leaves files and HEAD alone, so that others can run at the same time."""
        return self.action.is_check and not self.needs_all_files_staged()

    @functools.cached_property
    def files(self) -> list[str]:
        """The files that it is given, as of its turn. Without `paths`, a fix has every file of its scope to work on."""
        return self.step.files_in(self.site.content)

    def needs_all_files_staged(self) -> bool:
        """Return whether it is to be proven on all files, though its command looks only at the staged ones."""
        return self.site.proves and self.step.scope is FileScope.ALL and self.calls[0].takes_staged_files

    def opening_receipt(self) -> Receipt:
        """Return its receipt as it starts, which is unverified."""
        content = self.site.content
        choice = self.context.choice
        has_digest = not self.digest_error()
        is_commit = has_digest and content.commit and content.tree == content.repo.tree_of(content.commit)
        return Receipt(
            action=self.action.name,
            outcome=Outcome.UNVERIFIED,
            reason=UNFINISHED,
            started=time.time(),
            project=self.action.project,
            params=self.step.shown.params,
            args=self.step.args,
            fingerprint=self.implementation.fingerprint,
            commit=content.commit,
            digest=content.digest(self.action.inputs).id if has_digest else None,
            dirty=not is_commit,
            place=self.site.name,
            door=self.context.caller.interface,
            selector=choice.selector,
            why=choice.reason if self.step.goal else "another step needs it",
            request=choice.request,
            evidence=choice.evidence if self.step.goal else None,
        )

    def key_to_file_under(self) -> ProofKey | None:
        """Return a check's key. A run in the user's checkout is filed too, since its failure casts doubt on a proof."""
        if not self.step.is_check or self.action.is_aggregate or self.context.is_replay or self.digest_error():
            return None
        return ProofKey(self.calls, self.key_source())

    def last_run(self) -> LastRun:
        return LastRun(self.context.receipt_store, self.calls, self.site.prepare().root, in_scratch=self.site.proves)

    def is_install(self) -> bool:
        is_setup = not self.step.is_check and not self.context.accept_only
        return is_setup and Trait.INSTALLS in self.implementation.traits and self.runs_at_site()

    def own_packages(self) -> "OwnPackages | None":
        """Return the user's packages that it would replace, if it is a plain install in their checkout."""
        if self.site.proves or not self.is_install() or self.step.args or self.digest_error():
            return None
        from jevdo.receipts.own_packages import own_packages

        return own_packages(self.action, self.site.content, self.context.receipt_store.store)

    def is_skippable_setup(self) -> bool:
        return self.action.is_skippable and not self.context.accept_only and not self.digest_error()

    def on_change(self) -> OnChange:
        if self.step.on_rewrite is not OnChange.ALLOW:
            return self.step.on_rewrite
        # In the scratch checkout no step may change files, or the checks after it would not be about the commit.
        return OnChange.FAIL if self.action.is_check or self.site.proves else OnChange.ALLOW

    def only_installs(self) -> bool:
        traits = self.implementation.traits
        return not self.step.is_check and Trait.INSTALLS in traits and Trait.BUILDS not in traits

    def runs_at_site(self) -> bool:
        """Return whether the site has to be prepared. An aggregate runs nothing, and an expansion runs elsewhere."""
        return not (self.action.is_aggregate or self.step.expands)

    def digest_error(self) -> str:
        """Return why the content has no digest, which can happen only in a working tree."""
        return "" if self.site.proves else self.site.capture().error

    def _call_of(self, step: Step) -> ActionCall:
        return ActionCall(step.action, self.context.implementation(step.action), step.params, step.args, step.scope)
