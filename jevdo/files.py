"""Files, text and digests, the same way everywhere."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator

PACKAGE = os.path.dirname(__file__)

# Only setting it tells what it was, which is safe here, before any thread starts.
UMASK = os.umask(0o077)
os.umask(UMASK)


def decode(data: bytes) -> str:
    """Text without a BOM, with `\\n` line ends."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def read_file(path: str, limit: int = -1) -> bytes | None:
    """The content, or its first `limit` bytes. None unless it is a regular file: reading a pipe could block."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read(limit)


def read_text(path: str) -> str:
    """Empty unless it is a regular file."""
    return decode(read_file(path) or b"")


def names_in(directory: str) -> list[str]:
    with contextlib.suppress(OSError):
        return sorted(os.listdir(directory))
    return []


def is_within(path: str, directory: str) -> bool:
    """Return whether a path is the directory or lies below it, going by their names alone."""
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def is_real_directory(path: str) -> bool:
    """Return whether a path is a directory itself, and not a link to one."""
    return os.path.isdir(path) and not os.path.islink(path)


def up_to(root: str, directory: str) -> Iterator[str]:
    """A directory and its parents, as far as the root."""
    while len(directory) > len(root):
        yield directory
        directory = os.path.dirname(directory)
    yield root


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def normalized(data: bytes) -> bytes:
    """Return a file's content so that a text is the same with any line ends, or with a BOM."""
    if b"\0" in data:
        return data
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def digest_of(value: object) -> str:
    """A digest of JSON-like data that does not depend on the order of keys."""
    return sha256(json.dumps(value, sort_keys=True).encode())


def signature(path: str) -> tuple[int, ...]:
    """Changes whenever the file is written or replaced; empty when it is absent."""
    try:
        stat = os.lstat(path)
    except OSError:
        return ()
    return stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size, stat.st_ino


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replace a file whole, so that a crash or a full disk leaves the old one."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    partial = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(partial, path)
    finally:
        if os.path.lexists(partial):
            os.unlink(partial)


def code_stamp() -> str:
    """Differs between installations of jev, so that none trusts what another one cached."""
    return str(os.stat(os.path.join(PACKAGE, "__init__.py")).st_ctime_ns)
