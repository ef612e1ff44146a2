"""Writes review records. `review.py` reads them."""

from jevdo.git.worktree import write_file
from jevdo.library.house_style import json_text, same_json
from jevdo.library.implementation import READING
from jevdo.library.library import Library
from jevdo.library.review import FORMAT, Approval, ReviewRecord, complete_implementation, record_file


def approve(library: Library, name: str, how: Approval) -> None:
    """Record the content that `library` saw, which is what was shown or tried, even if it has changed since."""
    write_file(library.snapshot, record_file(name), record_text(library, name, how))


def record_text(library: Library, name: str, how: Approval) -> bytes:
    """Return a record. It holds no name or time, so that the same approval on two branches merges cleanly."""
    action = library.get(name)
    implementation = complete_implementation(library, action)
    hooks = sorted(set(action.hooks))
    record = ReviewRecord(how, implementation.fingerprint, implementation.parts, hooks, READING)
    text = json_text(library.snapshot, {"format": FORMAT, **record._asdict(), "hooks": " ".join(hooks)})
    earlier = library.snapshot.read(record_file(name))
    return earlier if earlier and same_json(earlier, text) else text  # The project's formatter may have laid it out.
