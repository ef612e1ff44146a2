"""Turns the traces of an Action's scripts into the texts that its fingerprint covers."""

import re
from collections.abc import Iterable

from jevdo.files import decode
from jevdo.tasks.collector import ImplementationPart
from jevdo.tasks.model import SETTINGS
from jevdo.tasks.settings import Settings, names_in, texts_in_use
from jevdo.tasks.trace import Trace

# The only settings that a script file can read without their being exported by name.
_PACKAGE_CONFIG = re.compile(rb"npm_package_config_\w+")


def label_of(part: ImplementationPart) -> str:
    return part.path if part.task is None else f"{part.path}#{part.task}"


class Coverage:
    """Is given traces, and keeps their files and tasks, with only those settings that any of the tasks use."""

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}
        self._settings: dict[Settings, str] = {}
        self._used_names: set[str] = set()
        self._tasks: set[bytes] = set()

    def add(self, trace: Trace) -> None:
        self._settings |= trace.leads.settings
        self._used_names |= trace.leads.uses
        for part in trace.parts:
            if part.task == SETTINGS:
                continue
            reviewed = trace.leads.reviewed.get((part.path, part.task))
            if reviewed is None:
                self._contents[label_of(part)] = part.content
            elif reviewed:
                self._contents[label_of(part)] = f"{reviewed}\n".encode(errors="backslashreplace")
            if part.task is not None:
                self._tasks.add(part.content)
            else:
                self._used_names.update(map(decode, _PACKAGE_CONFIG.findall(part.content)))

    def contents(self, scripts: Iterable[str]) -> dict[str, bytes]:
        """Return the text of each part. The Action's own `scripts` may use settings too: `make FLAGS='$(FAST)'`."""
        names = set(self._used_names)
        for text in [*scripts, *map(decode, self._tasks)]:
            names |= names_in(text)

        texts_by_path: dict[str, dict[str, None]] = {}
        texts = texts_in_use(list(self._settings), names)
        for path, text in zip(self._settings.values(), texts, strict=True):
            if text:
                texts_by_path.setdefault(path, {})[text.removesuffix("\n")] = None

        contents = dict(self._contents)
        for path, file_texts in texts_by_path.items():
            contents[f"{path}#{SETTINGS}"] = "\n".join([*file_texts, ""]).encode(errors="backslashreplace")
        return contents
