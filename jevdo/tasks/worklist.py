"""The files and tasks that a trace has yet to read. They wait in a queue, so that a long chain needs no deep stack."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec

from jevdo.shell.scope import Scope

# Of one file or task. Past it, a call is followed only if it brings a new value and is not nested too deep. That ends a
# script which calls itself with ever new arguments, and one that is reached under every combination of its variables.
MAX_VISITS = 16
# How often a file or task may then be among its own callers. A script often calls itself for its subcommands.
MAX_SELF_NESTING = 2
P = ParamSpec("P")


class Worklist:
    def __init__(self) -> None:
        self._queue: deque[tuple[Callable[[], None], tuple[Hashable, ...]]] = deque()
        self._visits: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._values_seen: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._callers: tuple[Hashable, ...] = ()
        """The files and tasks that led to the step under way."""

    def defer(self, step: Callable[P, None], *arguments: P.args, **options: P.kwargs) -> None:
        """Queue a call of `step`."""
        self._queue.append((partial(step, *arguments, **options), self._callers))

    def drain(self) -> None:
        """Make the queued calls, and those that they queue."""
        while self._queue:
            step, self._callers = self._queue.popleft()
            step()

    @contextmanager
    def returning(self) -> Iterator[None]:
        """Wrap a visit that is made at once, after which the step under way goes on."""
        callers = self._callers
        yield
        self._callers = callers

    def first_visit(self, subject: Hashable, scope: Scope, arguments: Sequence[str] = ()) -> bool:
        """Note a visit, and return whether it is the first with this directory, these arguments and these variables."""
        place = (subject, scope.cwd, scope.unreachable, scope.muted)
        visits = self._visits[place]
        variables = frozenset((name, *values) for name, values in scope.variables.items())
        visit = (tuple(arguments), variables)
        if visit in visits:
            return False

        values = {*variables, *enumerate(arguments)}
        if len(visits) >= MAX_VISITS:
            brings_new_value = not values <= self._values_seen[place]
            if not brings_new_value or self._callers.count(subject) > MAX_SELF_NESTING:
                return False
        visits.add(visit)
        self._values_seen[place] |= values
        self._callers += (subject,)
        return True
