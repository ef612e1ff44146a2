"""A Plan is a graph of Steps. Selection, hooks and CI reproduction each build one."""

from collections.abc import Mapping
from typing import NamedTuple

from jevdo.library.action import Action
from jevdo.receipts.receipt import label_of


class Pick(NamedTuple):
    """An Action that was asked for."""

    action: str
    project: str | None
    params: Mapping[str, str]


class Step(NamedTuple):
    action: Action
    """With its project's overrides applied."""
    params: Mapping[str, str]
    args: tuple[str, ...] = ()
    needs: tuple[int, ...] = ()
    """Positions of earlier steps that must pass first."""
    goal: bool = True
    """Wanted for its own sake, not only as another step's need."""
    reusable: bool = False
    """An earlier pass may stand in for running it."""

    @property
    def label(self) -> str:
        return label_of(*self.pick)

    @property
    def pick(self) -> Pick:
        return Pick(self.action.name, self.action.project, self.params)


class Plan(NamedTuple):
    """Steps in running order. Neighbouring checks run in parallel as their needs allow; any other step runs alone."""

    steps: tuple[Step, ...]

    def beneath(self, position: int) -> list[int]:
        """The positions of everything that a step needs, however indirectly."""
        found = set(self.steps[position].needs)
        for earlier in range(position - 1, -1, -1):
            if earlier in found:
                found.update(self.steps[earlier].needs)
        return sorted(found)
