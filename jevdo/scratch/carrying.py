"""Lends the scratch checkout some of the user's ignored files, such as `.env`, for the length of one run."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator

from jevdo.files import is_within
from jevdo.git.repo import Repo
from jevdo.scratch.copies import remove
from jevdo.scratch.paths import PathMap

_LARGEST_SETTINGS_BYTES = 256 * 1024


@contextlib.contextmanager
def carried_in(repo: Repo, paths: Iterable[str], root: str, moves: PathMap) -> Iterator[None]:
    """Copy the files to the checkout at `root`, and remove them however the block ends. They may hold secrets.

    A path in them that leads to the user's own files, as `DATA=/home/me/app/data` does, then leads to the commit's.
    """
    with contextlib.ExitStack() as stack:
        for path in paths:
            target = os.path.join(root, path)
            if not os.path.lexists(target) and is_within(os.path.realpath(target), root):
                stack.callback(_take_back, target, root)
                os.makedirs(os.path.dirname(target), exist_ok=True)
                shutil.copy(repo.path(path), target)
                if os.path.getsize(target) <= _LARGEST_SETTINGS_BYTES:
                    moves.rewrite(target)
        yield


def _take_back(target: str, root: str) -> None:
    # A step may have put a link to somewhere else in the place of its directory.
    if is_within(os.path.realpath(os.path.dirname(target)), root):
        with contextlib.suppress(OSError):
            remove(target)
