"""The reviews that a hook waits for, and the command that gives them."""

from collections.abc import Mapping, Sequence

from jevdo.commands.hook_review import Waiting
from jevdo.commands.review import pending_reviews
from jevdo.commands.workspace import Workspace
from jevdo.library.library import Library


def waiting_for(workspace: Workspace, library: Library, reasons: Mapping[str, str]) -> Waiting:
    names = list(reasons)
    pending, _ = pending_reviews(library, names)
    lines = [f"`{name}` {reason}" for name, reason in reasons.items()]
    lines.append(f"  {_next_step(workspace, library, names)}")
    return Waiting(library, pending, "\n".join(lines))


def _next_step(workspace: Workspace, library: Library, names: Sequence[str]) -> str:
    """Return the command to run. A plain `jev review` reads the working tree, which may hold something else."""
    listed = " ".join(names)
    snapshot = library.snapshot
    checkout = workspace.library()
    is_checked_out = snapshot.commit == checkout.snapshot.commit and all(
        _fingerprint(library, name) == _fingerprint(checkout, name) for name in names
    )
    if snapshot.staged and not is_checked_out:
        return f"run `jev review --staged {listed}`"
    if snapshot.is_commit and snapshot.commit and not is_checked_out:
        return f"run `jev review --commit {snapshot.commit[:10]} {listed}`"
    return f"run `jev review {listed}`, and commit .jev/"


def _fingerprint(library: Library, name: str) -> str | None:
    action = library.find(name)
    return library.implementation(action).fingerprint if action else None
