"""A Plan is a graph of Steps. Selection, hooks and CI reproduction each build one."""

from collections.abc import Mapping
from typing import NamedTuple

from jevdo.library.action import Action
from jevdo.masking import MASK, is_secret_name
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
        return label_of(*self.shown)

    @property
    def typed(self) -> dict[str, str]:
        """The values that the caller typed freely. Only these can be secrets."""
        return {name: value for name, value in self.params.items() if self.action.params[name].pattern}

    @property
    def shown(self) -> Pick:
        """`pick`, without the values of secret-named parameters."""
        return self.pick._replace(params={**self.params, **{name: MASK for name in self.typed if is_secret_name(name)}})

    @property
    def pick(self) -> Pick:
        return Pick(self.action.name, self.action.project, self.params)


class Plan(NamedTuple):
    """Steps in running order. Neighbouring checks run in parallel as their needs allow; any other step runs alone."""

    steps: tuple[Step, ...]

    @property
    def goals(self) -> list[Step]:
        return [step for step in self.steps if step.goal]

    @property
    def irreversible(self) -> list[Step]:
        return [step for step in self.steps if step.action.is_irreversible]

    def beneath(self, position: int) -> list[int]:
        """The positions of everything that a step needs, however indirectly."""
        found = set(self.steps[position].needs)
        for earlier in range(position - 1, -1, -1):
            if earlier in found:
                found.update(self.steps[earlier].needs)
        return sorted(found)
