"""A library indexed for selection. It is built once per library and kept in the store."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any

from jevdo.files import code_stamp
from jevdo.library.action import Action
from jevdo.library.library import Library
from jevdo.library.params import candidates
from jevdo.selection.lexicon import lexicon
from jevdo.selection.profiles import DESCRIPTION, Profile, Slot, describe, value_senses
from jevdo.selection.words import Word, content, plain, read, tokens
from jevdo.store.database import CACHE_SECONDS, Store

Lister = Callable[[str, str], list[str]]
"""The files or refs that an Action's parameter may take now."""

_VALUE, _EXAMPLE, _OPEN = "=", "!", "*"


class Catalogue:
    """Rows and postings stay text until they are asked for, so a large library costs little more than a small one."""

    def __init__(self, index: dict[str, Any], lister: Lister) -> None:
        self.names: list[str] = index["names"]
        self.digest: str = index.get("digest", "")
        self._index = index
        self._lister = lister
        self._profiles: dict[str, Profile] = {}
        self._postings: dict[str, dict[str, float]] = {}

    @classmethod
    def of(cls, actions: Iterable[Action]) -> "Catalogue":
        """For Actions that belong to no repository."""
        return cls(_build(actions), lambda action, param: [])

    @classmethod
    def of_library(cls, library: Library, store: Store) -> "Catalogue":
        def lister(action: str, param: str) -> list[str]:
            return candidates(library.get(action).params[param], library.snapshot)

        root, stamp = library.snapshot.repo.root, f"{library.digest} {lexicon().version} {code_stamp()}"
        index = store.get("catalogue", root)
        if index is None or index["stamp"] != stamp:
            index = _build(library.actions()) | {"stamp": stamp, "digest": library.digest}
            store.put("catalogue", root, index, CACHE_SECONDS)
        return cls(index, lister)

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            profile = Profile(*json.loads(self._index["rows"][name]))
            self._profiles[name] = profile._replace(slots=[Slot(*slot) for slot in profile.slots])
        return self._profiles[name]

    def __contains__(self, name: str) -> bool:
        return name in self._index["rows"]

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The library's words as they are written."""
        return frozenset(self._index["spellings"].split())

    def values(self, name: str, slot: Slot) -> list[str]:
        return self._lister(name, slot.name) if slot.source in ("files", "refs") else slot.choices

    def knowing(self, word: Word) -> dict[str, float]:
        """The Actions that have this word or its like, and how prominently."""
        return self._lookup(word, "")

    def offering(self, word: Word) -> dict[str, float]:
        """The Actions that have it as a parameter's value or a project."""
        return self._lookup(word, _VALUE)

    def open_ended(self) -> Collection[str]:
        """The Actions that take files or refs, whose values are not indexed."""
        return self.posted(_OPEN)

    def exemplified_by(self, request: str) -> Iterable[str]:
        return self.posted(_EXAMPLE + plain(request))

    def posted(self, key: str) -> dict[str, float]:
        if key not in self._postings:
            numbers = map(int, self._index["postings"].get(key, "").split())
            self._postings[key] = {self.names[number // 10]: number % 10 / 2 for number in numbers}
        return self._postings[key]

    def _lookup(self, word: Word, prefix: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for key, strength in word.wants().items():
            for name, weight in self.posted(prefix + key).items():
                if weight * strength > found.get(name, 0):
                    found[name] = weight * strength
        return found


def _build(actions: Iterable[Action]) -> dict[str, Any]:
    rows: dict[str, str] = {}
    postings = defaultdict(list)
    spellings = set()
    for position, action in enumerate(actions):
        profile, weights = describe(action)
        rows[action.name] = json.dumps(profile)
        choices = [choice for slot in profile.slots for choice in slot.choices]
        values = " ; ".join(choices)
        meant = [*tokens(values), *content(read(values)), *(part for one in choices for part in value_senses(one))]
        keys = [_VALUE + key for part in meant for key in part.offers()]
        keys += [_EXAMPLE + plain(example) for example in (*action.examples, *action.aliases, action.description)]
        keys += [_OPEN for slot in profile.slots if slot.source in ("files", "refs")]
        for key, weight in (weights | dict.fromkeys(keys, DESCRIPTION)).items():
            postings[key].append(str(position * 10 + round(weight * 2)))
        written = " ".join([action.name, action.description, *action.aliases, values])
        spellings |= {part.text for part in tokens(written)}
    return {
        "names": list(rows),
        "rows": rows,
        "postings": {key: " ".join(entries) for key, entries in postings.items()},
        "spellings": " ".join(sorted(spellings)),
    }
