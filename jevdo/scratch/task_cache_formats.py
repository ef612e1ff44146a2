"""How turbo and nx are pointed at a cache, and how its entries are listed and removed."""

import contextlib
import glob
import os
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from jevdo.files import names_in, read_text
from jevdo.packages.inventory import walk
from jevdo.scratch.copies import remove
from jevdo.tasks.data import json_object, table


class TaskResult(NamedTuple):
    """One entry. Its paths are relative to the workspace's root."""

    hash: str
    directory: str
    outputs: Sequence[str]


class CacheFormat(ABC):
    name: str
    settings: tuple[str, ...]
    overruled_variables: tuple[str, ...] = ()
    """The user's choices of a cache, which the tool refuses beside jev's."""

    @abstractmethod
    def variables(self, cache: str) -> dict[str, str]:
        """Return the variables under which it uses this directory, and no remote cache or daemon."""

    @abstractmethod
    def results(self, caches: Sequence[str], workspace: str) -> list[TaskResult]:
        """Return the entries whose task can be told after a run."""

    @abstractmethod
    def keep_only(self, cache: str, hashes: Collection[str]) -> None: ...


class Turbo(CacheFormat):
    name = "turbo"
    settings = ("turbo.json", "turbo.jsonc")
    overruled_variables = ("TURBO_FORCE", "TURBO_REMOTE_ONLY", "TURBO_REMOTE_CACHE_READ_ONLY")

    def variables(self, cache: str) -> dict[str, str]:
        return {
            "TURBO_CACHE_DIR": cache,
            "TURBO_CACHE": "local:rw",
            "TURBO_DAEMON": "false",
            "TURBO_RUN_SUMMARY": "true",
        }

    def results(self, caches: Sequence[str], workspace: str) -> list[TaskResult]:
        found = []
        for summary in glob.glob(f"{glob.escape(workspace)}/.turbo/runs/*.json"):
            for task in _read_json(summary).get("tasks") or ():
                outputs = task.get("expandedOutputs") or ()
                found.append(TaskResult(task.get("hash", ""), task.get("directory", ""), outputs))
        return found

    def keep_only(self, cache: str, hashes: Collection[str]) -> None:
        for name in names_in(cache):
            if re.split(r"[-.]", name)[0] not in hashes:
                remove(os.path.join(cache, name))


class Nx(CacheFormat):
    name = "nx"
    settings = ("nx.json",)

    def variables(self, cache: str) -> dict[str, str]:
        return {
            "NX_CACHE_DIRECTORY": f"{cache}/entries",
            "NX_WORKSPACE_DATA_DIRECTORY": f"{cache}/data",
            "NX_DAEMON": "false",
            "NX_NO_CLOUD": "true",
            "NX_SKIP_REMOTE_CACHE": "true",
        }

    def results(self, caches: Sequence[str], workspace: str) -> list[TaskResult]:
        found = []
        for cache in caches:
            projects = table(_read_json(f"{cache}/data/project-graph.json"), "nodes")
            rows = self._query(cache, "SELECT hash, project FROM cache_outputs JOIN task_details USING (hash)")
            for task_hash, project in rows or ():
                entry = f"{cache}/entries/{task_hash}"
                outputs = [os.path.relpath(file.path, entry).removeprefix("outputs/") for file in walk(entry)]
                found.append(TaskResult(task_hash, table(projects, project, "data").get("root", ""), outputs))
        return found

    def keep_only(self, cache: str, hashes: Collection[str]) -> None:
        removal = "DELETE FROM cache_outputs WHERE instr(?, ' ' || hash || ' ') = 0"
        if self._query(cache, removal, f" {' '.join(hashes)} ") is None:
            remove(cache)
        for directory in (f"{cache}/entries", f"{cache}/entries/terminalOutputs"):
            for name in set(names_in(directory)).difference(hashes, ["terminalOutputs"]):
                remove(os.path.join(directory, name))
        # The rest is its picture of the files, which goes by their times.
        for name in names_in(f"{cache}/data"):
            if ".db" not in name:
                remove(os.path.join(cache, "data", name))

    def _query(self, cache: str, statement: str, *values: str) -> list[Any] | None:
        """Return the rows from the database that indexes the cache; None if there is none that jev understands."""
        for file in glob.glob(f"{glob.escape(cache)}/data/*.db"):
            with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(file)) as database, database:
                return database.execute(statement, values).fetchall()
        return None


def _read_json(file: str) -> dict[str, Any]:
    return json_object(read_text(file))
