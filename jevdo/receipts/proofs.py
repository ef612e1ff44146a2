"""Proofs: passes in the scratch checkout, and when one stands in for a run. Any doubt is a miss."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from jevdo.caller import Interface
from jevdo.enums import Outcome
from jevdo.errors import first_few
from jevdo.receipts.key import CONTENT, ProofKey
from jevdo.receipts.receipt import SCRATCH, Receipt
from jevdo.receipts.store import ReceiptStore

MAX_AGE_SECONDS = 24 * 3600
_RUNS_SEARCHED = 50


class Proof(NamedTuple):
    """The terms of a pass, as a receipt's `proof` holds them."""

    identity: Mapping[str, str]
    conditions: Mapping[str, str]
    """The state of the machine."""
    git: Mapping[str, str]
    git_traits: Sequence[str]
    """The ways in which the check was seen to read git."""
    neighbours: Mapping[str, str]
    """The steps and carried files that it met without asking for them."""
    tree: str
    notes: Sequence[str]
    """What the verdict has to say about it, such as whose packages were used."""


class Lookup(NamedTuple):
    """The pass that stands in for a run, if there is one, and the reason for the hit or the miss."""

    receipt: Receipt | None = None
    reason: str = ""
    only_neighbours_differ: bool = False
    """It has a proof that would count, but for a change to what it met without asking for it."""


NeighboursNow = Callable[[Collection[str]], Mapping[str, str]]
"""Given the names of a proof's neighbours, returns the digests of those that the present plan has."""


def make_proof(
    key: ProofKey, git_traits: Collection[str], neighbours: Mapping[str, str], notes: Sequence[str]
) -> dict[str, Any]:
    git = key.git_state(git_traits)
    proof = Proof(key.identity, key.machine_state(), git, sorted(git_traits), neighbours, key.snapshot.tree, notes)
    return proof._asdict()


def proof_of(receipt: Receipt) -> Proof | None:
    """Return a receipt's proof. A run in the user's checkout has none, and neither has one that is in another form."""
    if receipt.outcome != Outcome.PASSED or not receipt.proof:
        return None
    try:
        proof = Proof(**receipt.proof)
        return Proof(
            dict(proof.identity),
            dict(proof.conditions),
            dict(proof.git),
            list(map(str, proof.git_traits)),
            dict(proof.neighbours),
            str(proof.tree),
            list(map(str, proof.notes)),
        )
    except (TypeError, ValueError):
        return None


def find_proof(
    receipt_store: ReceiptStore, key: ProofKey, neighbours_now: NeighboursNow, *, explain: bool = False
) -> Lookup:
    """Return a proof that counts for the key. With `explain`, a miss on new content names the files that differ."""
    if key.not_reusable:
        return Lookup(reason=key.not_reusable)

    runs = receipt_store.of_subject(key.digest, _RUNS_SEARCHED)
    misses = []
    for run in runs:
        proof = proof_of(run)
        if proof is None:
            continue
        objection = _later_failure(run, runs) or _expiry(receipt_store, run) or _changed_conditions(proof, key)
        if objection:
            misses.append(Lookup(reason=objection))
        elif proof.neighbours and (changes := describe_changes(proof.neighbours, neighbours_now(proof.neighbours))):
            misses.append(Lookup(reason=changes, only_neighbours_differ=True))
        else:
            return Lookup(run, f"receipt {run.id} passed on the same content, with the same tools and variables")

    if misses:
        return misses[0]
    if any(run.outcome == Outcome.PASSED and run.place != SCRATCH for run in runs):
        return Lookup(reason="a pass in your own checkout is no proof; `jev verify --worktree` makes one")
    if explain and not runs:
        return Lookup(reason=_difference_from_last_proof(receipt_store, key))
    return Lookup(reason="it has not passed on this content")


def describe_changes(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Return a phrase that names the digests which differ; empty if none does."""
    names = [name for name in {**then, **now} if then.get(name) != now.get(name)]
    return f"{' and '.join(names)} changed since it passed" if names else ""


def _later_failure(run: Receipt, runs: Sequence[Receipt]) -> str:
    ended = run.started + run.seconds
    for other in runs:
        # Someone who stops a later run may have seen it go wrong. Nobody has seen one in the background.
        if other.was_cut_short and (other.started <= ended or other.door == Interface.BACKGROUND):
            continue
        # Runs that overlap end in any order.
        is_later = other.id > run.id or other.started + other.seconds > ended
        if is_later and other.outcome != Outcome.PASSED:
            return f"a later run on this content did not pass (receipt {other.id})"
    return ""


def _expiry(receipt_store: ReceiptStore, run: Receipt) -> str:
    if not 0 <= time.time() - run.started < MAX_AGE_SECONDS:
        return "its pass is more than a day old"
    if run.started < receipt_store.store.complete_since:
        return "a later run may have gone unrecorded"
    return ""


def _changed_conditions(proof: Proof, key: ProofKey) -> str:
    then = {**proof.conditions, **proof.git}
    now = {**key.machine_state(), **key.git_state(proof.git_traits)}
    return describe_changes(then, now)


def _difference_from_last_proof(receipt_store: ReceiptStore, key: ProofKey) -> str:
    for run in receipt_store.recent(_RUNS_SEARCHED, key.action.name):
        proof = proof_of(run)
        if proof is None or run.project != key.action.project:
            continue
        difference = describe_changes(proof.identity, key.identity) or "it has not passed on this content"
        if proof.identity.get(CONTENT) != key.identity[CONTENT] and (files := key.changed_files(proof.tree)):
            return f"{difference}: {first_few(files)}"
        return difference
    return "it has not been proven here yet"
