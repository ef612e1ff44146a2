"""One copy of each package file for all the scratch checkouts, by hard links. None is ever a link to the user's.

A step that writes to such a file changes it for the others too. Each of them sees that in its inventory, and installs
its packages again.
"""

import contextlib
import filecmp
import hashlib
import os
import shutil
import stat

from jevdo.files import names_in

_DIRECTORY = "shared-files"
_SMALLEST_BYTES = 8192
"""Smaller files are most of the number, and little of the space."""


def share(file: str, pool_directory: str) -> None:
    """Make a file a link to the shared one with its content, or make it that one. It stays as it is on any error."""
    with contextlib.suppress(OSError):
        status = os.lstat(file)
        # One that has other names may be in a package manager's cache, and so among the user's packages.
        if not stat.S_ISREG(status.st_mode) or status.st_size < _SMALLEST_BYTES or status.st_nlink > 1:
            return
        with open(file, "rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        shared = os.path.join(pool_directory, _DIRECTORY, f"{digest}-{status.st_mode:o}")
        if _is_intact(shared, file):
            temporary = f"{file}.jev-link"
            os.link(shared, temporary)
            os.replace(temporary, file)
            return
        os.makedirs(os.path.dirname(shared), exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(shared)
        os.link(file, shared)


def unshare(file: str) -> None:
    """Put a copy in the place of a file that has other names, as one that an install linked to its store has."""
    status = os.lstat(file)
    if stat.S_ISREG(status.st_mode) and status.st_nlink > 1:
        temporary = f"{file}.jev-link"
        shutil.copy2(file, temporary)
        os.replace(temporary, file)


def remove_unused(pool_directory: str) -> None:
    """Remove the shared files that no scratch checkout has any more."""
    directory = os.path.join(pool_directory, _DIRECTORY)
    for name in names_in(directory):
        with contextlib.suppress(OSError):
            if os.lstat(os.path.join(directory, name)).st_nlink == 1:
                os.unlink(os.path.join(directory, name))
    with contextlib.suppress(OSError):
        os.rmdir(directory)


def _is_intact(shared: str, file: str) -> bool:
    if not os.path.exists(shared) or os.stat(shared).st_mode != os.stat(file).st_mode:
        return False
    return filecmp.cmp(shared, file, shallow=False)
