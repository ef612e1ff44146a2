"""The SQLite file behind receipts, services and caches. Trouble with it costs reuse, never a verdict."""

import contextlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

FORMAT = 1
CACHE_SECONDS = 30 * 24 * 3600
"""For entries that can be computed again."""

_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (
        space TEXT, key TEXT, value TEXT NOT NULL, expires REAL, PRIMARY KEY (space, key)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS receipts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT NOT NULL, commit_id TEXT, subject TEXT, body TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS logs (receipt INTEGER PRIMARY KEY, text BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS receipts_by_action ON receipts (action, id);
    CREATE INDEX IF NOT EXISTS receipts_by_commit ON receipts (commit_id, id);
    CREATE INDEX IF NOT EXISTS receipts_by_subject ON receipts (subject, id);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Store:
    """Shared by a repository's worktrees, by processes and by threads."""

    def __init__(self, common_dir: str, warn: Callable[[str], None] = lambda text: None) -> None:
        self.directory = os.path.join(common_dir, "jev")
        self.path = os.path.join(self.directory, "jev.db")
        self.trouble: str | None = None
        """Why this process keeps its records in memory only."""
        self._gap = os.path.join(self.directory, "complete-since")
        self._warn = warn
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        # SQLite takes no text that came from bytes outside UTF-8, as file names and arguments may.
        values = [v.encode("utf-8", "backslashreplace").decode() if isinstance(v, str) else v for v in values]
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                return self._connection.execute(sql, values).fetchall()
            except (sqlite3.Error, OSError) as error:
                if self.trouble:
                    raise
                self._connection = self._recover(error)
                return self._connection.execute(sql, values).fetchall()

    def insert(self, sql: str, values: Sequence[object]) -> int:
        with self._lock:
            self.execute(sql, values)
            return int(self.execute("SELECT last_insert_rowid()")[0][0])

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @property
    def complete_since(self) -> float:
        """A run may have gone unrecorded before this time, and it may have been a failure."""
        return os.path.getmtime(self._gap) if os.path.exists(self._gap) else time.time()

    def get(self, space: str, key: str) -> Any:
        """The JSON value under a key, or None."""
        sql = "SELECT value FROM entries WHERE space = ? AND key = ? AND (expires IS NULL OR expires > ?)"
        rows = self.execute(sql, (space, key, time.time()))
        return json.loads(rows[0][0]) if rows else None

    def values(self, space: str) -> list[Any]:
        sql = "SELECT value FROM entries WHERE space = ? AND (expires IS NULL OR expires > ?) ORDER BY key"
        return [json.loads(value) for (value,) in self.execute(sql, (space, time.time()))]

    def put(self, space: str, key: str, value: object, ttl: float | None = None) -> None:
        expires = None if ttl is None else time.time() + ttl
        self.execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", (space, key, json.dumps(value), expires))

    def drop(self, space: str, key: str | None = None) -> None:
        sql = "DELETE FROM entries WHERE space = ? AND key = coalesce(?, key)"
        self.execute(sql, (space, key))

    def drop_expired(self) -> None:
        self.execute("DELETE FROM entries WHERE expires < ?", (time.time(),))

    def _open(self) -> sqlite3.Connection:
        if not os.path.exists(self._gap):
            os.makedirs(self.directory, exist_ok=True)
            self._mark_gap()
        return _connect(self.path)

    def _mark_gap(self) -> None:
        """An empty file's time can be set even on a full disk."""
        with open(self._gap, "a"):
            os.utime(self._gap)

    def _recover(self, error: Exception) -> sqlite3.Connection:
        with contextlib.suppress(sqlite3.Error, OSError):
            self.close()
            self._mark_gap()
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                for suffix in ("-wal", "-shm", ""):
                    if os.path.exists(self.path + suffix):
                        os.replace(self.path + suffix, f"{self.path}.damaged{suffix}")
                connection = _connect(self.path)
                self._warn(f"{self.path} was damaged; it is kept as jev.db.damaged, and checks will run afresh")
                return connection
        self.trouble = str(error)
        self._warn(f"cannot use {self.path} ({error}); nothing is reused or recorded this time")
        return _connect(":memory:")


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise sqlite3.OperationalError(f"it has format {version}; upgrade jev")
    # No wait for the disk: a killed process loses nothing, and a store damaged by a power cut is set aside.
    connection.execute("PRAGMA synchronous = OFF")
    if version < FORMAT:
        _create_tables(connection, path)
    return connection


def _create_tables(connection: sqlite3.Connection, path: str) -> None:
    import fcntl

    # SQLite does not wait for its lock when two processes switch a new file to WAL at once.
    turn = os.open(os.path.dirname(path) or os.sep, os.O_RDONLY)
    try:
        if path != ":memory:":
            fcntl.flock(turn, fcntl.LOCK_EX)
        connection.executescript(_SCHEMA)
    finally:
        os.close(turn)
