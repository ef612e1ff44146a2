"""When a needed `change` Action with `inputs`, such as an install, may be skipped because its result is still there."""

from collections.abc import Mapping, Sequence

from jevdo.enums import Outcome
from jevdo.files import digest_of
from jevdo.receipts.key import CONTENT, ActionCall, KeySource, call_identity
from jevdo.receipts.proofs import Lookup, describe_changes
from jevdo.receipts.receipt import Receipt
from jevdo.receipts.store import ReceiptStore
from jevdo.receipts.variables import CI_JOB_VARIABLES, variable_state
from jevdo.store.database import INSTALL_SECONDS


class LastRun:
    """The last run of one set-up in one place. `calls` is the set-up, followed by all that it needs.

    `place` is the checkout that it ran in.
    """

    def __init__(
        self, receipt_store: ReceiptStore, calls: Sequence[ActionCall], place: str, *, in_scratch: bool
    ) -> None:
        self._receipt_store = receipt_store
        self._calls = calls
        self._in_scratch = in_scratch
        action = calls[0].action
        self._store_key = digest_of([place, action.name, action.project])

    def terms(self, source: KeySource) -> dict[str, str]:
        """Return digests of what the set-up reads. It is skipped only while they stay the same."""
        readers = [call for call in self._calls if not call.action.is_aggregate]
        content = [source.snapshot.digest(call.action.inputs).id for call in readers]
        return {**call_identity(self._calls), CONTENT: digest_of(content)[:32], **self._variables(source)}

    def find(self, source: KeySource) -> Lookup:
        """Return the last run if it passed on the same terms."""
        action = self._calls[0].action
        if not action.reuse:
            return Lookup(reason="it has `reuse: false`")
        if unmatched := source.snapshot.digest(action.inputs).unmatched:
            return Lookup(reason=f"the input {unmatched[0]} matches no file")

        run = self._receipt_store.get(self._receipt_store.store.get("last-run", self._store_key) or 0)
        if run is None or run.outcome != Outcome.PASSED or not run.proof or "terms" not in run.proof:
            return Lookup(reason="its last run here was not a pass")
        if run.started < self._receipt_store.store.complete_since:
            return Lookup(reason="a later run may have gone unrecorded")
        if difference := describe_changes(run.proof["terms"], self.terms(source)):
            return Lookup(reason=difference)
        return Lookup(run, f"its last run here (receipt {run.id}) passed with the same inputs")

    def begin(self, receipt: Receipt) -> None:
        """Note a run as it starts, so that one that is killed replaces the pass before it."""
        self._receipt_store.store.put("last-run", self._store_key, receipt.id, INSTALL_SECONDS)

    def _variables(self, source: KeySource) -> Mapping[str, str]:
        declared: set[str] = set()
        mentioned: set[str] = set()
        for call in self._calls:
            declared.update(call.action.env_inputs)
            mentioned.update(call.implementation.variables)

        state = variable_state(source.env, declared, source.snapshot.repo.root)
        if self._in_scratch:
            return state  # A proof will rest on it.
        relevant = declared | mentioned | CI_JOB_VARIABLES
        return {name: digest for name, digest in state.items() if name.removeprefix("$") in relevant}
