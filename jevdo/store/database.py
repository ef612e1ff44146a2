"""The SQLite file behind receipts, services and caches. Trouble with it costs reuse, never a verdict."""

import contextlib
import hashlib
import json
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from jevdo.store.connection import IN_MEMORY, connect
from jevdo.store.gaps import GapMark

CACHE_SECONDS = 30 * 24 * 3600
"""For entries that can be computed again."""
INSTALL_SECONDS = 365 * 24 * 3600
"""For entries that say what was last installed or set up."""

_LIVE_ENTRIES = """
    SELECT CAST(value AS BLOB), checksum FROM entries JOIN checksums USING (space, key)
    WHERE (expires IS NULL OR expires > ?) AND space = ?
"""

T = TypeVar("T")


class Store:
    """Shared by a repository's worktrees, by processes and by threads.

    Besides the tables of receipts it holds entries: JSON values under a space and a key. One that is not exactly as it
    was written counts as absent, so a reader need not check its shape.
    """

    def __init__(
        self, common_dir: str, warn: Callable[[str], None] = lambda text: None, cache_directory: str | None = None
    ) -> None:
        self.directory = os.path.join(common_dir, "jev")
        self.path = os.path.join(self.directory, "jev.db")
        self.in_use_since = time.time()
        self.trouble: str | None = None
        """Why this process keeps its records in memory only."""
        self._gap = GapMark(self.directory, cache_directory)
        self._warn = warn
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @property
    def complete_since(self) -> float:
        """A run may have gone unrecorded before this time, and it may have been a failure."""
        return self._gap.latest()

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Run one statement, and return its rows."""
        return self._use(lambda connection: connection.execute(sql, _storable(values)).fetchall())

    def insert(self, sql: str, values: Sequence[object]) -> int:
        """Run an INSERT, and return the new row's id."""
        return self._use(lambda connection: connection.execute(sql, _storable(values)).lastrowid or 0)

    def close(self) -> None:
        with self._lock:
            if self.trouble:
                self._gap.mark()  # Another process may have recorded a pass while this one ran.
            self._disconnect()

    def get(self, space: str, key: str) -> Any:
        """Return the value under a key, or None."""
        values = _intact(self.execute(f"{_LIVE_ENTRIES} AND key = ?", (time.time(), space, key)))
        return values[0] if values else None

    def values(self, space: str) -> list[Any]:
        """Return the values in a space, in the order of their keys."""
        return _intact(self.execute(f"{_LIVE_ENTRIES} ORDER BY key", (time.time(), space)))

    def put(self, space: str, key: str, value: object, ttl: float | None = None) -> None:
        """Keep a value, for `ttl` seconds or for ever."""
        expires = None if ttl is None else time.time() + ttl
        text = json.dumps(value)
        checksum = zlib.crc32(text.encode())

        def write(connection: sqlite3.Connection) -> None:
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                connection.execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", _storable([space, key, text, expires]))
                connection.execute("REPLACE INTO checksums VALUES (?, ?, ?)", _storable([space, key, checksum]))

        self._use(write)

    def get_sealed(self, space: str, key: str, source: bytes) -> Any:
        """Return what `put_sealed` kept for this source, or None."""
        sealed = self.get(space, key)
        return None if sealed is None else json.loads(_encipher(bytes.fromhex(sealed), key, source))

    def put_sealed(self, space: str, key: str, source: bytes, value: object) -> None:
        """Cache what was read from a file that may hold secrets. Only that file's content, `source`, opens it."""
        self.put(space, key, _encipher(json.dumps(value).encode(), key, source).hex(), CACHE_SECONDS)

    def drop(self, space: str, key: str | None = None) -> None:
        """Remove an entry, or all of a space."""
        for table in ("entries", "checksums"):
            self.execute(f"DELETE FROM {table} WHERE space = ? AND key = coalesce(?, key)", (space, key))

    def drop_expired(self) -> None:
        self.execute("DELETE FROM entries WHERE expires < ?", (time.time(),))
        self.execute("DELETE FROM checksums WHERE (space, key) NOT IN (SELECT space, key FROM entries)")

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do some work on the file. If that fails, do it on a new file or in memory."""
        with self._lock:
            try:
                if self._connection is None:
                    self._connection = self._open()
                return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                if self.trouble:
                    raise
                self._connection = self._recover(error)
                return work(self._connection)

    def _open(self) -> sqlite3.Connection:
        if self.trouble:
            return connect(IN_MEMORY)
        self._gap.begin()
        return connect(self.path)

    def _disconnect(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _recover(self, error: Exception) -> sqlite3.Connection:
        self._disconnect()
        self._gap.mark()
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            with contextlib.suppress(sqlite3.Error, OSError):
                return self._start_again()
        self.trouble = str(error)
        self._warn(f"cannot use {self.path} ({error}); nothing is reused or recorded this time")
        return connect(IN_MEMORY)

    def _start_again(self) -> sqlite3.Connection:
        """Set the damaged file aside, and open a new one."""
        for suffix in ("-wal", "-shm", ""):
            if os.path.exists(self.path + suffix):
                os.replace(self.path + suffix, f"{self.path}.damaged{suffix}")
        connection = connect(self.path)
        self._warn(f"{self.path} was damaged; it is kept as jev.db.damaged, and checks will run afresh")
        return connection


def _storable(values: Sequence[object]) -> list[object]:
    """Escape text that came from bytes outside UTF-8, as file names and arguments may: SQLite does not take it."""
    return [value.encode("utf-8", "backslashreplace").decode() if isinstance(value, str) else value for value in values]


def _intact(rows: Sequence[tuple[bytes | None, object]]) -> list[Any]:
    """Return the values of the rows that fit their checksums."""
    values = []
    for data, checksum in rows:
        if data and zlib.crc32(data) == checksum:
            with contextlib.suppress(ValueError):  # It was damaged before it had a checksum.
                values.append(json.loads(data))
    return values


def _encipher(data: bytes, key: str, source: bytes) -> bytes:
    """XOR `data` with a stream that only `source` gives. Done twice, it gives `data` back."""
    stream = hashlib.shake_256(os.fsencode(key) + source).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
