"""What a check learns from git, as part of a proof's key."""

from collections.abc import Collection

from jevdo.files import digest_of, sha256
from jevdo.git.reading import Reads
from jevdo.git.snapshot import Snapshot
from jevdo.git.state import branch_of, operation_of, refs_of


def git_state(snapshot: Snapshot, traits: Collection[str]) -> dict[str, str]:
    """Return digests of what a check with these traits can read in the scratch checkout, by their `--explain` names."""
    state: dict[str, object] = {}
    if Reads.CHANGES in traits or Reads.EVERYTHING in traits:
        state |= _changes(snapshot)
    if Reads.EVERYTHING in traits:
        state |= _history(snapshot)
    return {name: digest_of(value)[:16] for name, value in state.items()}


def _changes(snapshot: Snapshot) -> dict[str, object]:
    """The scratch checkout has the working tree as a commit, so there only the index differs from HEAD."""
    state: dict[str, object] = {}
    if snapshot.staged and snapshot.tree != snapshot.base_tree:
        state["what is staged"] = [snapshot.base_tree, snapshot.tree]
    if operation := operation_of(snapshot):
        state["the merge or rebase under way"] = {name: sha256(content) for name, content in operation.items()}
    return state


def _history(snapshot: Snapshot) -> dict[str, object]:
    from jevdo.git.mirror import shared_settings

    refs = refs_of(snapshot)
    tags = [ref for ref in refs if ref.name.startswith("refs/tags/")]
    branches = [ref for ref in refs if not ref.name.startswith("refs/tags/")]
    return {
        "the commit": [snapshot.commit, snapshot.tree],
        "the current branch": branch_of(snapshot),
        "a tag": tags,
        "a branch": branches,
        "git's settings": shared_settings(snapshot.repo),
    }
