"""The one loop over steps. It starts each when those that it waits for are done, side by side where it can."""

import graphlib
import heapq
import os
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Protocol

PARALLEL_STEPS = max(8, os.cpu_count() or 1)
_WAKE_SECONDS = 0.1
"""Signal handlers run only in the main thread, which is not woken when a step's thread receives the signal."""


class RunStep(Protocol):
    def __call__(self, position: int, *, alone: bool) -> bool:
        """Run a step, and return whether those that wait for it may start."""


class _ReadySteps:
    """The steps that wait for nothing more. The instant ones come first, and otherwise the plan's order holds."""

    def __init__(self, waits_for: Mapping[int, Sequence[int]], instant: Container[int]) -> None:
        self._instant = instant
        self._heap: list[tuple[bool, int]] = []
        self._sorter = graphlib.TopologicalSorter(waits_for)
        self._sorter.prepare()
        self._add_new()

    def __len__(self) -> int:
        return len(self._heap)

    @property
    def next_is_instant(self) -> bool:
        return self._heap[0][1] in self._instant

    def take(self) -> int:
        return heapq.heappop(self._heap)[1]

    def done(self, position: int) -> None:
        self._sorter.done(position)
        self._add_new()

    def _add_new(self) -> None:
        for position in self._sorter.get_ready():
            heapq.heappush(self._heap, (position not in self._instant, position))


def schedule(
    waits_for: Mapping[int, Sequence[int]], run: RunStep, must_stop: Callable[[], bool], instant: Container[int] = ()
) -> None:
    """Run the steps at the keys of `waits_for`.

    No thread is started for `instant` steps, such as proven checks, nor for a lone one, which may have the terminal.
    """
    ready = _ReadySteps(waits_for, instant)
    while ready and not must_stop():
        if len(ready) > 1 and not ready.next_is_instant:
            _run_in_parallel(ready, run, must_stop)
            return
        position = ready.take()
        if run(position, alone=True):
            ready.done(position)


def _run_in_parallel(ready: _ReadySteps, run: RunStep, must_stop: Callable[[], bool]) -> None:
    from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

    running: dict[Future[bool], int] = {}
    with ThreadPoolExecutor(PARALLEL_STEPS) as pool:
        while True:
            while ready and len(running) < PARALLEL_STEPS and not must_stop():
                position = ready.take()
                running[pool.submit(run, position, alone=False)] = position
            if not running:
                return
            for future in wait(running, timeout=_WAKE_SECONDS, return_when=FIRST_COMPLETED).done:
                position = running.pop(future)
                if future.result():
                    ready.done(position)
