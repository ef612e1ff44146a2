"""Whether a step has to run, or an earlier result stands in for it."""

from jevdo.enums import FileScope, Outcome
from jevdo.receipts.key import ProofKey
from jevdo.receipts.proofs import Lookup, find_proof
from jevdo.running.command import OnChange
from jevdo.running.neighbours import Neighbours
from jevdo.running.placed_step import PlacedStep


def find_reusable(placed: PlacedStep, neighbours: Neighbours) -> Lookup:
    """Return a check's proof, or the last run of a set-up whose result is still there."""
    if not placed.step.reusable or placed.context.accept_only:
        return Lookup()
    if error := placed.digest_error():
        return Lookup(reason=error)
    if placed.step.is_check:
        if (whole := _proof_for_all_files(placed, neighbours)).receipt:
            return whole
        key = ProofKey(placed.calls, placed.key_source())
        explain = placed.context.caller.events.explaining
        return find_proof(placed.context.receipt_store, key, neighbours.terms_now, explain=explain)

    if placed.action.is_fix:
        return Lookup()
    if not placed.site.may_have_result_of(placed.step):
        return Lookup(reason="its result is not there, or what it reads has changed")
    found = placed.last_run().find(placed.key_source())
    if found.receipt and placed.action.accept:
        from jevdo.running.step_work import StepWork

        held = StepWork(placed, alone=False).still_holds()
        if held.outcome != Outcome.PASSED:
            return Lookup(reason=held.reason)
    return found


def key_to_share(placed: PlacedStep) -> ProofKey | None:
    """Return a check's key if a run in another process may stand in for this one's."""
    if not placed.step.reusable or placed.context.accept_only or placed.step.on_rewrite is OnChange.KEEP:
        return None
    key = placed.key_to_file_under()
    return key if key and not key.not_reusable else None


def _proof_for_all_files(placed: PlacedStep, neighbours: Neighbours) -> Lookup:
    """Return a proof on all matching files, which holds for the staged ones too.

    That of a hook manager does not, since a run on all files skips the hooks that judge the act of committing.
    """
    own, *needs = placed.calls
    if not own.sees_some_files_only or own.takes_staged_files:
        return Lookup()
    key = ProofKey([own._replace(scope=FileScope.ALL), *needs], placed.key_source())
    return find_proof(placed.context.receipt_store, key, neighbours.terms_now)


def reason_to_skip(placed: PlacedStep) -> str:
    """Return why it is left out: it has no files, or it would replace working packages. Empty if it is not."""
    if placed.action.paths and not placed.context.accept_only and not placed.files:
        return "no file matches its `paths`"
    packages = None if placed.step.goal else placed.own_packages()
    if packages and packages.are_current():
        return f"your packages were installed for this {packages.lock_file}"
    return ""
