"""Keeps what the readers work out from a snapshot, so that no file is parsed twice."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

from jevdo.errors import JevError
from jevdo.git.snapshot import Snapshot

T = TypeVar("T")
_MAX_SHARED_CALLS = 256


class _Question(NamedTuple):
    """A call of one of a Snapshot's methods."""

    method: str
    arguments: tuple[Hashable, ...]


class _Call(NamedTuple):
    result: object
    """What the function returned, or the JevError that it raised."""
    opened: set[str]
    answers: dict[_Question, object]
    """All that it asked the snapshot, in order."""


_shared_calls: dict[Hashable, _Call] = {}


class CachingReader:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # The files whose text was used since this set was last emptied, also by way of a cached result.
        self.opened: set[str] = set()
        self._answers: dict[_Question, object] = {}
        self._calls: dict[Hashable, _Call] = {}

    def cached(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Return `function(self, *arguments)`, calling it only once. A JevError is cached too, and raised again."""
        key = (function, arguments)
        if key not in self._calls:
            self._calls[key] = self._call(function, arguments)
        call = self._calls[key]
        self.opened |= call.opened
        self._answers |= call.answers
        if isinstance(call.result, JevError):
            raise call.result
        return cast(T, call.result)

    def shared(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Like `cached`, but take over another reader's result if this snapshot gives the same answers as that one's.

        Each Action is traced with a reader of its own, to learn what it depends on. With an Action for each task,
        parsing their file anew would be quadratic. The function reads only through `ask`, and so never `snapshot`.
        """
        key = (function, arguments)
        if key in self._calls:
            return self.cached(function, *arguments)
        earlier = _shared_calls.get(key)
        if earlier and self._has_same_answers(earlier):
            self._calls[key] = earlier
        result = self.cached(function, *arguments)
        if len(_shared_calls) >= _MAX_SHARED_CALLS:
            _shared_calls.clear()
        _shared_calls[key] = self._calls[key]
        return result

    def ask(self, method: str, *arguments: Hashable) -> Any:
        """Return what one of the snapshot's methods answers."""
        answer = getattr(self.snapshot, method)(*arguments)
        self._answers[_Question(method, arguments)] = answer
        return answer

    def _has_same_answers(self, call: _Call) -> bool:
        """Ask in the same order, so that the snapshot is read exactly as a new call would read it."""
        for question, answer in call.answers.items():
            if self.ask(question.method, *question.arguments) != answer:
                return False
        return True

    def _call(self, function: Callable[..., object], arguments: tuple[Hashable, ...]) -> _Call:
        opened_before = self.opened
        answers_before = self._answers
        self.opened = set()
        self._answers = {}
        try:
            result = function(self, *arguments)
            return _Call(result, self.opened, self._answers)
        except JevError as error:
            return _Call(error, self.opened, self._answers)
        finally:
            self.opened = opened_before
            self._answers = answers_before
